"""Ramps and bursts, and what is recorded over time."""

import pytest

from harness.program import USAGE
from harness.servers import fixture_command
from harness.transports import H1_TLS

STAGES = [{"name": "up", "duration": "200ms", "to": 1000}, {"duration": "50ms", "rate": 0},
          {"name": "burst", "duration": "50ms", "rate": "4k"}]


def paced_sample(outcome, arm="target"):
    return outcome.case["rounds"][0]["arms"][arm]["phases"]["equal_load"]


def successes(sample):
    return [stage.get("outcomes", {}).get("ok", 0) for stage in sample["stages"]]


@pytest.mark.parametrize("threads", [1, 3])
def test_stages_keep_their_connections(abload, fixture_server, threads):
    server = fixture_server(transport=H1_TLS)
    scenario = abload.scenario(target={"url": server.url()}, load={"stages": STAGES, "warmup": 0})
    outcome = abload.run(scenario, "-k", "-c", 6, "-t", threads)
    sample = paced_sample(outcome)
    assert successes(sample) == [100, 0, 200]
    assert server.stats()["ok"] == sum(moment.get("ok", 0) for moment in sample["timeline"]) == 300
    assert outcome.target["connections_opened"] == 6
    assert sample["connect"]["count"] == sample["handshake"]["count"] == 6
    assert "burst" in outcome.stdout


def test_a_ramp_starts_where_the_last_stage_ended(abload, fixture_server):
    stages = [{"duration": "100ms", "rate": 200}, {"duration": "100ms", "to": 400}]
    scenario = abload.scenario(target={"url": fixture_server().url()},
                               load={"stages": stages, "warmup": 0})
    assert successes(paced_sample(abload.run(scenario, "-c", 2))) == [20, 30]


def test_both_arms_get_the_same_stages(abload):
    arm = {"start": fixture_command()}
    scenario = abload.scenario(baseline=arm, candidate=arm, load={"stages": STAGES, "warmup": 0})
    outcome = abload.compare(scenario, "--rounds", 1, "--slice", "20ms", status=None)
    for name in outcome.case["arms"]:
        assert successes(paced_sample(outcome, name)) == [100, 0, 200]


@pytest.mark.parametrize("load, words", [
    ("{stages: [{duration: 1s}]}", "either a `rate` or"),
    ("{stages: [{duration: 1s, rat: 5}]}", 'did you mean'),
    ("{stages: [{duration: 1s, rate: 0}]}", "no request"),
    ("{stages: [{duration: 1s, rate: 5}], rate: 7}", "sets this already"),
])
def test_bad_stages_name_their_line(abload, load, words):
    scenario = abload.scenario(f"target: {{url: 'http://127.0.0.1:1/'}}\nload: {load}\n")
    message = abload("check", scenario, status=USAGE).stderr
    assert "scenario.yaml:2:" in message and words in message
