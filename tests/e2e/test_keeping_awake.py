"""The spinners: where they run, whose time they are, and that they never outlive abload."""

import os
import signal
from pathlib import Path

import pytest

from harness.processes import process_is_alive, wait_until
from harness.servers import fixture_command


def spinners_of(pid):
    children = (child for task in Path(f"/proc/{pid}/task").iterdir()
                for child in (task / "children").read_text().split())
    return [int(child) for child in children
            if b"abload-awake" in Path(f"/proc/{child}/cmdline").read_bytes()]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_they_spin_at_idle_priority_until_abload_is_gone(abload, tmp_path, ending):
    cpu = min(os.sched_getaffinity(0))
    process = abload.start("run", "--start", "touch up; " + fixture_command(), "--keep-awake", "on",
                           "--pin-driver", cpu, "--pin-server", cpu, "-R", 10, "-d", "2m")
    try:
        wait_until((tmp_path / "up").exists, "the server")
        (spinners,) = spinners_of(process.pid)
        idle = [task for task in map(int, os.listdir(f"/proc/{spinners}/task"))
                if os.sched_getscheduler(task) == os.SCHED_IDLE]
        assert {cpu} in [os.sched_getaffinity(task) for task in idle]
    finally:
        process.send_signal(ending)
        process.communicate()
    wait_until(lambda: not process_is_alive(spinners), "the spinners to end")


def test_their_time_is_nobodys_and_the_result_says_that_they_ran(abload):
    def run(setting):
        return abload.run("--start", fixture_command(), "-R", 20, "-d", "500ms", "--warmup", 0,
                          "--keep-awake", setting)

    awake, idle = run("on"), run("off")
    assert "cores kept awake" in awake.stderr and "kept awake" not in idle.stderr
    assert awake.case["plan"]["keeps_awake"] and not idle.case["plan"]["keeps_awake"]
    assert [each.result["driver"]["method_version"] for each in (awake, idle)] == [2, 1]
    assert awake.case["fingerprint"] != idle.case["fingerprint"]
    sample = awake.case["rounds"][0]["arms"]["target"]["phases"]["equal_load"]
    assert sample["usage"]["cpu_ns"] + sample["counts"]["driver_cpu_ns"] < sample["phase_ns"] / 4
