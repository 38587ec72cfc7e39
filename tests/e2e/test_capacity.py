"""The search for the highest rate, against servers whose capacity is known."""

from xml.etree import ElementTree

import pytest

from harness.program import INCONCLUSIVE, INVALID, PASS, REGRESSION, USAGE
from harness.servers import fixture_command

BRIEF = ("--warmup", 0, "-c", 4, "--rounds", 1)


def test_a_bucket_bounds_the_rate_and_failed_trials_fail_nothing(abload, tmp_path):
    server = fixture_command("--bucket-rate", 400, "--bucket-burst", 4)
    outcome = abload.measure("capacity", "--start", server, *BRIEF, "-d", "200ms",
                             "--junit", "junit.xml", status=(PASS, INCONCLUSIVE))
    (arm,) = outcome.result["capacity"]["arms"]
    # A busy machine can lower the answer, and nothing can raise it.
    assert (arm["rate"] or 0) < 480
    assert arm["confirmed"] == (outcome.status == PASS)
    if arm["confirmed"]:
        assert arm["rate"] < arm["bracket"][1] <= arm["rate"] * 1.05
    assert "No limits were given" in outcome.stdout
    assert outcome.stderr.count("trial") == len(outcome.result["cases"])
    assert not ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")


def test_two_arms_alternate_and_no_rate_meets_an_impossible_limit(abload):
    arm = {"start": fixture_command("--bucket-rate", 400)}
    scenario = abload.scenario(baseline=arm, candidate=arm, limits={"memory_peak": {"max": "1KB"}})
    outcome = abload.measure("capacity", scenario, *BRIEF, "-d", "50ms",
                             status=(REGRESSION, INCONCLUSIVE))
    arms = outcome.result["capacity"]["arms"]
    assert [(arm["arm"], arm["rate"]) for arm in arms] == [("baseline", None), ("candidate", None)]
    assert [[trial["case"] for trial in arm["trials"][:2]] for arm in arms] == [[0, 2], [1, 3]]
    assert (outcome.status == INCONCLUSIVE) == all(arm["driver_limited"] for arm in arms)
    assert "not a paired comparison" in outcome.stdout


def test_no_successes_is_invalid_and_a_rate_is_refused(abload, refusing_url):
    outcome = abload.measure("capacity", refusing_url, status=INVALID)
    assert len(outcome.result["cases"]) == 1
    assert "does not apply" in abload("capacity", refusing_url, "-R", 10, status=USAGE).stderr


def test_each_search_of_a_sweep_keeps_its_own_trials(abload):
    arm = {"start": fixture_command("--bucket-rate", 400), "env": {"WORD": "scenario"}}
    scenario = abload.scenario(name="shop", target=arm, matrix={"size": [1, 2]},
                               requests=[{"path": "/${matrix:size}"}])
    outcome = abload.measure("capacity", scenario, *BRIEF, "-d", "20ms", "--max-time", "1ms",
                             status=INCONCLUSIVE)
    assert len(outcome.result["capacity"]["arms"]) == 2
    again = abload("report", "result.json", "--limit", "throughput>1", status=INCONCLUSIVE)
    assert "Judged again" in again.stdout and "Judged again" not in outcome.stdout


def test_an_arm_is_built_though_the_other_build_fails(abload, tmp_path):
    scenario = abload.scenario(baseline={"start": "true", "build": "false"},
                               candidate={"start": "true", "build": "touch built"})
    abload("capacity", scenario, status=INVALID)
    assert (tmp_path / "built").exists()


@pytest.mark.slow
def test_a_trial_lasts_long_enough_for_a_limited_percentile(abload):
    # p50 needs 20 samples, which take 4 s at the 5 or so requests a second that this server bears.
    outcome = abload.measure("capacity", "--start", fixture_command("--bucket-rate", 5), "-c", 1,
                             "--warmup", 0, "--limit", "latency_p50<10s", "--max-time", "9s",
                             status=None)
    plan = outcome.result["cases"][1]["plan"]
    assert plan["phases"]["equal_load"]["duration_ns"] / 1e9 * plan["rate"] >= 20
