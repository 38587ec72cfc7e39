"""A soak, and the metrics that come with it."""

import pytest

from harness.program import REGRESSION, USAGE
from harness.servers import fixture_command

PLAIN = fixture_command()


def test_a_soak_names_what_one_long_lived_candidate_keeps(abload, tmp_path):
    noted = "echo $ABLOAD_ARM >> starts; "
    outcome = abload.compare(
        "--baseline-start", noted + PLAIN, "--candidate-start",
        noted + fixture_command("--leak", "2KB"), "--soak", "3s", "-R", 2000, "--warmup", "20ms",
        "--limit", "memory_per_request<1KB", status=REGRESSION)
    assert sorted((tmp_path / "starts").read_text().split()) == ["baseline", "candidate"]
    assert outcome.case["rounds_credited"] == 8
    assert "a leak of 2." in outcome.case["headline"]
    assert outcome.case["soak"]["leak_bytes_per_request"] == pytest.approx(2040, rel=0.04)
    kept = outcome.metrics["memory_per_request"]
    assert kept["candidate"] == pytest.approx(2040, rel=0.04) and kept["limit"]["met"] is False
    again = abload.measure("report", (tmp_path / "result.json").rename(tmp_path / "soak.json"),
                           status=REGRESSION)
    assert again.case["headline"] == outcome.case["headline"]


def test_the_mean_and_the_longest_latency_can_be_limited(abload):
    outcome = abload.run("--start", fixture_command("--hold", "300ms", "--hold-every", 10),
                         "-n", 10, "-c", 1, "--limit", "latency_max<250ms",
                         "--limit", "latency_mean<25ms", status=REGRESSION)
    times = outcome.target["latency_us"]
    for name in ("mean", "max"):
        limit = outcome.metrics[f"latency_{name}"]["limit"]
        assert limit["value"] == pytest.approx(times[name], rel=2e-3) and limit["met"] is False


@pytest.mark.parametrize("flags, cause", [
    (("-d", "1s"), "cannot have load.duration"), (("-n", 5), "cannot have load.requests"),
    (("--exclusive",), "cannot have experiment.exclusive"),
    (("--rounds", 5), "cannot have experiment.rounds"),
    (("--restart", "round"), "cannot have experiment.restart"),
    (("--max-time", "1m"), "longer than the soak"), (("--soak", "0.5s"), "1")])
def test_what_contradicts_a_soak_is_refused(abload, flags, cause):
    outcome = abload("compare", "--baseline-start", PLAIN, "--candidate-start", PLAIN,
                     "--soak", "2m", *flags, status=USAGE)
    assert cause in outcome.stderr


def test_the_flag_overrides_a_files_duration_and_time_limit(abload):
    scenario = abload.scenario(baseline={"start": PLAIN}, candidate={"start": PLAIN},
                               load={"duration": "7s"}, experiment={"max_time": "1m"})
    plan = abload("check", scenario, "--soak", "2h").stdout
    assert "soak" in plan and "7.00 s" not in plan


def test_servers_that_listen_in_one_place_cannot_soak(abload):
    arm = {"start": PLAIN, "url": "http://localhost/", "unix_socket": "server.sock"}
    outcome = abload("check", abload.scenario(baseline=arm, candidate=dict(arm)), "--soak", "1m",
                     status=USAGE)
    assert "listen in one place" in outcome.stderr
