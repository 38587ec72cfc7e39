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
    ("driver/load/a.c", "<sys/eventfd.h>", False),
    ("driver/cli/a.c", "<malloc.h>", False),
    ("compare/judge/a.c", "<linux/types.h>", False),
    ("driver/os/a.c", "<sys/eventfd.h>", True),
    ("driver/server/a.c", '"compare/judge/verdict.h"', False),
    ("driver/experiment/a.c", '"compare/judge/verdict.h"', True),
    ("driver/experiment/a.c", '"compare/report/report.h"', False),
    ("driver/os/a.c", '"compare/result/result.h"', False),
    ("driver/load/a.c", '"driver/os/clock.h"', True),
    ("driver/engine/a.c", '"driver/load/load.h"', False),
    ("driver/simulation/a.c", '"driver/experiment/experiment.h"', False),
    ("driver/experiment/a.c", '"driver/simulation/simulation.h"', False),
    ("driver/study/a.c", '"compare/study/study.h"', True),
    ("compare/study/a.c", '"driver/study/study.h"', False),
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
    ("driver/load/a.c", "strerror_r(code, buffer, size)", False),
    ("driver/server/a.c", "sigabbrev_np(number)", False),
    ("driver/meter/a.c", 'fopen("/proc/stat", "r")', False),
    ("driver/os/a.c", 'fopen("/proc/stat", "r")', True),
])
def test_clocks_and_linux_calls_keep_to_their_folders(tmp_path, source, call, allowed):
    assert_checked(tmp_path, {source: f"#include <time.h>\n{call};\n"}, source, allowed)


def including(*names):
    return "".join(f'#include "scenarios/{name}"\n' for name in names)


@pytest.mark.parametrize("files, circles", [
    ({"a.h": including("b.h", "c.h"), "b.h": including("c.h"), "c.h": "", "a.c": including("a.h")},
     []),
    ({"a.h": including("b.h"), "b.h": including("a.h")}, ["2 modules: a.h, b.h"]),
    ({"a.h": "", "a.c": including("b.h"), "b.h": including("c.h"), "c.h": including("a.h"),
      "user.h": including("a.h")}, ["3 modules: a.h, b.h, c.h"]),
    ({"a.h": including("b.h"), "b.h": including("a.h", "c.h"), "c.h": including("d.h"),
      "d.h": including("c.h")}, ["2 modules: a.h, b.h", "2 modules: c.h, d.h"]),
    ({"a.h": "int *f(void);", "b.h": including("a.h"), "f.c": including("b.h") + "int *f(void)"},
     ["2 modules: a.h, b.h"]),
    ({"a.h": "extern int n[2];", "b.h": including("a.h"), "f.c": including("b.h") + "int n[] = {"},
     ["2 modules: a.h, b.h"]),
    ({"a.h": "int f(void); /* not main() */", "b.h": including("a.h"),
      "main.c": including("a.h", "b.h") + "static int f(void)\nint main(void)\n{\n    f();"}, []),
    ({"x/a.h": including("y/b.h"), "y/b.h": "", "y/c.h": including("x/d.h"), "x/d.h": ""},
     ["2 folders: x/, y/"]),
    ({"a.h": including("x/b.h"), "x/b.h": including("c.h"), "c.h": ""}, ["2 folders: , x/"]),
])
def test_circles(tmp_path, files, circles):
    files = {f"scenarios/{name}": text for name, text in files.items()}
    listed = check_run(tmp_path, files, "--list-circles")
    lines = listed.stdout.replace("scenarios/", "").splitlines()
    assert [line for line in lines if line[0] != " "] == [f"circle among {c}" for c in circles]
    assert listed.returncode == 0
    checked = check_run(tmp_path, files)
    assert (checked.returncode, checked.stdout) == (1 if circles else 0, listed.stdout)


def test_a_circle_is_printed_with_its_lines(tmp_path):
    files = {"scenarios/a.h": "", "scenarios/a.c": including("a.h", "b.h"),
             "scenarios/b.h": including("a.h")}
    assert check_run(tmp_path, files, "--list-circles").stdout == (
        "circle among 2 modules: scenarios/a.h, scenarios/b.h\n"
        "    scenarios/a.c:2: includes scenarios/b.h\n"
        "    scenarios/b.h:1: includes scenarios/a.h\n")


def check_run(tmp_path, files, *options):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, ROOT / "tests" / "check_includes.py", *options, tmp_path]
    return subprocess.run(command, capture_output=True, text=True)


def assert_checked(tmp_path, files, source, allowed):
    check = check_run(tmp_path, files)
    assert check.returncode == (0 if allowed else 1)
    assert check.stdout.startswith(f"{source}:2: ") != allowed
