"""`report` refuses a result that has lost a part, and leaves no temporary file behind."""

import fcntl
import json
import os
import signal
import subprocess

import pytest

from harness.paths import SAMPLES
from harness.program import USAGE

SAMPLE = SAMPLES / "compare-1.json"


@pytest.mark.parametrize("part, named", [
    ("rules", "rules"), ("rules.gates", "rules.gates.throughput"),
    ("rules.gates.cpu_per_request", "rules.gates.cpu_per_request"),
    ("rules.gates.cpu_per_request.origin", "rules.gates.cpu_per_request"),
    ("rules.limits", "rules.limits.latency_p99"), ("ending", "ending"),
    ("held_fixed", "held_fixed"), ("plan.phases", "plan.phases.saturation.is_run")])
def test_a_case_without_a_part_is_refused(abload, part, named):
    result = json.loads(SAMPLE.read_text())
    *outer, last = part.split(".")
    owner = result["cases"][0]
    for key in outer:
        owner = owner[key]
    del owner[last]
    (abload.folder / "cut.json").write_text(json.dumps(result))
    assert f"cases[0].{named}: it is missing" in abload("report", "cut.json", status=USAGE).stderr


def test_a_result_without_one_of_its_cases_is_refused(abload):
    result = json.loads(SAMPLE.read_text())
    count = len(result["cases"])
    (abload.folder / "cut.json").write_text(json.dumps({**result, "planned_cases": count + 1}))
    assert f"it has {count} of {count + 1}" in abload("report", "cut.json", status=USAGE).stderr


def test_a_large_file_is_refused_unread(abload):
    with open(abload.folder / "large.json", "wb") as large:
        large.truncate(2**30 + 1)
    process = abload.start("report", "large.json")
    _, _, usage = os.wait4(process.pid, 0)
    assert "larger than 1 GiB" in process.communicate()[1]
    assert usage.ru_maxrss * 1024 < 2**30


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_leaves_no_temporary_file(abload, number):
    out = abload.folder / "out"
    out.mkdir()
    with subprocess.Popen([abload.program, "report", "-", "--html", out / "report.html"],
                          stdin=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        # The kernel sends the signal at the moment when a file is made in the folder.
        folder = os.open(out, os.O_RDONLY)
        fcntl.fcntl(folder, fcntl.F_SETSIG, number)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)
        fcntl.fcntl(folder, fcntl.F_SETOWN, process.pid)
        process.communicate(SAMPLE.read_bytes(), timeout=60)
        os.close(folder)
    assert process.returncode == -number
    assert not list(out.glob(".*"))
