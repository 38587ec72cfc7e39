"""The ways to arrange a comparison, what becomes of a server that fails, and the findings."""

import json
import os
import subprocess
import sys

import pytest

from harness.ports import free_port
from harness.program import INCONCLUSIVE, INVALID, REGRESSION
from harness.servers import fixture_command

PLAIN = fixture_command()
WAITING = fixture_command("--delay", "2ms")
BRIEF = ("-c", 2, "-R", "max", "-n", 20)
FAULT_STATUS = {"baseline": INVALID, "candidate": REGRESSION}


def arms(baseline=PLAIN, candidate=PLAIN):
    return "--baseline-start", baseline, "--candidate-start", candidate


def test_whole_turns_on_the_same_instances(abload, tmp_path):
    noted = "echo $ABLOAD_ARM >> starts; "
    slower = fixture_command("--delay", "50ms", "--body-size", "1KB")
    outcome = abload.compare(*arms(noted + WAITING, noted + slower), "-c", 2, "-R", "max",
                             "-n", 4, "--rounds", 3, "--slice", "off", "--restart", "never",
                             status=None)
    assert sorted((tmp_path / "starts").read_text().split()) == ["baseline", "candidate"]
    assert {arm["phases"]["saturation"]["slices"]
            for each in outcome.case["rounds"] for arm in each["arms"].values()} == {1}
    found = outcome.findings
    assert "slices are off" in found["whole_turns"]["message"]
    assert "13 B against 1.00 kB" in found["body_size_differs"]["message"]
    assert found["same_instances"]["next_step"]


@pytest.mark.parametrize("way", ["asked", "one port"])
def test_one_server_is_alive_at_a_time(abload, tmp_path, way):
    arm = {"start": f"echo start >> events; {PLAIN}", "stop": "echo stop >> events"}
    if way == "one port":
        port = free_port()
        arm.update(start=arm["start"].replace("$PORT", str(port)), url=f"http://127.0.0.1:{port}/")
    outcome = abload.compare(abload.scenario(baseline=arm, candidate=dict(arm)), *BRIEF,
                             "--rounds", 3, *(["--exclusive"] if way == "asked" else []),
                             status=None)
    events = (tmp_path / "events").read_text().split()
    assert len(events) >= 12 and events == ["start", "stop"] * (len(events) // 2)
    assert outcome.case["rounds_credited"] == 3
    assert "one server is alive at a time" in outcome.findings["whole_turns"]["message"]
    assert "same_instances" not in outcome.findings


def test_fixed_work_meets_cold_servers(abload, tmp_path):
    start = PLAIN + " --stats-file $ABLOAD_ARM.$ABLOAD_ROUND"
    outcome = abload.compare(*arms(start, start), *BRIEF, "--rounds", 3, status=None)
    for name, arm in outcome.case["arms"].items():
        assert arm["requests"]["ok"] == 60
        for number in (1, 2, 3):
            assert json.loads((tmp_path / f"{name}.{number}").read_text())["requests"] == 20
    assert not {"body_size_differs", "same_instances"} & set(outcome.findings)


def test_each_phase_of_fixed_work_meets_cold_servers(abload, tmp_path):
    start = PLAIN + " --stats-file $ABLOAD_ARM.$ABLOAD_ROUND"
    abload.compare(*arms(start, start), "-c", 2, "-n", 20, "--rounds", 1, status=None)
    for name in ("baseline", "candidate"):
        starts = (tmp_path / f"{name}.1").read_text().splitlines()
        assert [json.loads(line)["requests"] for line in starts] == [20, 20]


def test_each_half_of_a_phase_has_its_own_throughput(abload):
    slowing = fixture_command("--bucket-rate", 40, "--bucket-burst", 20)
    outcome = abload.compare(*arms(candidate=slowing), "-c", 1, "-R", "max", "-n", 40,
                             "--rounds", 1, status=None)
    (only,) = outcome.case["rounds"]
    first, second = only["arms"]["candidate"]["phases"]["saturation"]["half_throughput"]
    assert first > second


def test_the_plan_comes_before_the_first_round(abload, tmp_path):
    gated = f"until test $ABLOAD_ROUND = 0 -o -e seen; do sleep 0.01; done; {PLAIN}"
    process = abload.start("compare", *arms(gated, gated), *BRIEF, "--rounds", 2,
                           "--json", "result.json")
    line = next((line for line in process.stderr if line.split()[:1] == ["rounds"]), "")
    (tmp_path / "seen").touch()
    abload.finish(process, status=INCONCLUSIVE)
    assert "2, each a fresh start; about" in line


@pytest.mark.parametrize("arm", FAULT_STATUS)
@pytest.mark.parametrize("number", [0, 3], ids=["pilot", "round 3"])
@pytest.mark.parametrize("fault, code, fate, log", [
    ("set -- --crash-after 5", "server_crashed", "crashed", "crashing after 5"),
    ("echo no database; exit 3", "server_not_started", "not_started", "no database"),
], ids=["crash", "no start"])
def test_a_failing_server_is_a_result(abload, arm, number, fault, code, fate, log):
    start = f'if test $ABLOAD_ROUND = {number}; then {fault}; fi; {PLAIN} "$@"'
    # A busy host could overload the baseline at a rate that the pilot chose.
    pace = ["-R", "max"] if number else []
    outcome = abload.compare(*arms(**{arm: start}), "-c", 2, "-n", 20, "--rounds", 4, *pace,
                             status=FAULT_STATUS[arm])
    assert arm in outcome.case["headline"]
    assert log in outcome.findings[code]["log_tail"] and log in outcome.stdout
    assert outcome.case["rounds_credited"] == max(number - 1, 0)
    assert outcome.case["rounds"][-1]["arms"][arm]["fate"] == fate
    if number:
        assert len(outcome.case["rounds"]) == number
        assert f"in round {number}" in outcome.findings[code]["message"]
    else:
        assert "equal load" not in outcome.stdout


def test_max_time_cuts_the_rounds_short(abload):
    outcome = abload.compare(*arms(WAITING, WAITING), *BRIEF, "--rounds", 1000,
                             "--max-time", "1500ms", status=None)
    assert outcome.case["ending"] == "max_time"
    assert outcome.case["rounds_credited"] < 1000
    assert "--max-time" in outcome.stdout


def test_a_run_that_waits_is_bound_by_concurrency(abload):
    outcome = abload.run("--start", fixture_command("--delay", "50ms"), "-c", 2, "-n", 12)
    assert "2 requests in flight" in outcome.findings["concurrency_bound"]["message"]


def test_a_run_that_cannot_sustain_its_rate(abload):
    outcome = abload.run("--start", fixture_command("--delay", "20ms"), "-c", 2, "-R", 400,
                         "-d", "200ms", "--warmup", "off")
    assert "400/s" in outcome.findings["cannot_sustain_rate"]["message"]
    assert "sustain" in outcome.case["headline"]


@pytest.mark.slow
@pytest.mark.parametrize("arm", FAULT_STATUS)
def test_an_arm_that_cannot_sustain_the_rate(abload, arm):
    outcome = abload.compare(*arms(**{arm: fixture_command("--delay", "60ms")}), "-c", 1,
                             "-R", 50, "-n", 8, "--rounds", 6, "--slice", "off",
                             status=FAULT_STATUS[arm])
    assert arm in outcome.findings["cannot_sustain_rate"]["message"]
    assert "sustain" in outcome.case["headline"]


def test_other_load_on_the_pinned_core(abload):
    cpu = min(os.sched_getaffinity(0))
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            os.sched_setaffinity(busy.pid, {cpu})
            outcome = abload.run("--start", PLAIN, "-c", 1, "-R", 50, "-d", "700ms",
                                 "--warmup", "off", "--pin-driver", cpu, "--pin-server", cpu)
        finally:
            busy.kill()
    assert outcome.findings["other_load"]["next_step"]


@pytest.mark.parametrize("seed", range(4))
def test_when_neither_arm_starts_the_baseline_is_at_fault(abload, seed):
    outcome = abload.compare("http://127.0.0.1:${PORT}/items", "--baseline-start", "exit 1",
                             "--candidate-start", "exit 1", "--seed", seed, status=INVALID)
    assert [arm["identity"]["url"] for arm in outcome.case["arms"].values()] \
        == ["http://127.0.0.1:${PORT}/items"] * 2
