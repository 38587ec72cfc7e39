"""Watching processes."""

import time
from pathlib import Path

# Only ends a test that hangs, so it is far beyond what any wait takes on a busy host.
PATIENCE_S = 240


def wait_until(condition, what, timeout_s=PATIENCE_S):
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(0.01)


def process_is_alive(pid):
    """A zombie is not: in a container there may be no init to reap it."""
    try:
        status = Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return status.rpartition(")")[2].split()[0] not in "ZX"
