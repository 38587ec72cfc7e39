"""What the end-to-end tests share: the program under test, and real servers to aim it at."""

import pytest

pytest.register_assert_rewrite("harness.program", "harness.servers")
