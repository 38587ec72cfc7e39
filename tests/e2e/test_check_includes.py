"""The check of includes refuses what the architecture forbids, and only that."""

import subprocess
import sys

import pytest

from harness.paths import ROOT


@pytest.mark.parametrize("source, header, allowed", [
    ("protocols/a.c", "<openssl/ssl.h>", True),
    ("protocols/a.c", "<uv.h>", False),
    ("protocols/a.c", '"scenarios/base/error.h"', False),
    ("scenarios/a.c", "<sys/socket.h>", False),
    ("scenarios/base/a.c", '"scenarios/scenario.h"', False),
    ("compare/judge/a.c", "<openssl/evp.h>", True),
    ("compare/judge/a.c", "<openssl/ssl.h>", False),
    ("compare/judge/a.c", "<time.h>", True),
    ("compare/judge/a.c", "<sys/time.h>", False),
    ("compare/judge/a.c", '"../../driver/load/load.h"', False),
    ("driver/load/a.c", '"driver/server/server.h"', False),
    ("driver/server/a.c", '"compare/judge/verdict.h"', False),
    ("driver/experiment/a.c", '"compare/judge/verdict.h"', True),
    ("driver/experiment/a.c", '"compare/report/report.h"', False),
    ("driver/experiment/a.c", '"compare/judge/capacity/capacity.h"', True),
    ("driver/cli/a.c", '"compare/report/report.h"', True),
])
def test_includes(tmp_path, source, header, allowed):
    files = {source: f"/* a */\n#include {header}\n"}
    if header.startswith('"') and ".." not in header:
        files[header.strip('"')] = ""
    assert_checked(tmp_path, files, source, allowed)


@pytest.mark.parametrize("source, call, allowed", [
    ("compare/judge/a.c", "time(NULL)", False),
    ("scenarios/a.c", "clock_gettime(CLOCK_MONOTONIC, &now)", False),
    ("protocols/a.c", "timespec_get(&now, TIME_UTC)", False),
    ("compare/report/a.c", "units_time(timegm(&date))", True),
    ("driver/load/a.c", "clock_gettime(CLOCK_MONOTONIC, &now)", True),
])
def test_only_the_driver_reads_a_clock(tmp_path, source, call, allowed):
    assert_checked(tmp_path, {source: f"#include <time.h>\n{call};\n"}, source, allowed)


def assert_checked(tmp_path, files, source, allowed):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    check = subprocess.run([sys.executable, ROOT / "tests" / "check_includes.py", tmp_path],
                           capture_output=True, text=True)
    assert check.returncode == (0 if allowed else 1)
    assert check.stdout.startswith(f"{source}:2: ") != allowed
