"""Slices must neither hide nor invent what continuous load would show.

A busy host moves every speed, so these tests hold what follows from counts and from the plan.
"""

import json
import os

import pytest

from harness.program import INVALID
from harness.servers import fixture_command

ONE_ROUND = ("--warmup", "50ms", "--rounds", 1)
LAST_CPU = max(os.sched_getaffinity(0))


def compare(abload, baseline, candidate, *options, **keys):
    scenario = abload.scenario(baseline={"start": fixture_command(*baseline)},
                               candidate={"start": fixture_command(*baseline, *candidate)}, **keys)
    return abload.compare(scenario, *ONE_ROUND, *options, status=None)


def candidate_phase(outcome, phase):
    return outcome.case["rounds"][-1]["arms"]["candidate"]["phases"][phase]


def requests_under_way(arm):
    """By Little's law. In a closed loop that is timed well, it is the number of connections."""
    return arm["throughput"] * arm["latency_us"]["mean"] / 1e6


@pytest.fixture
def sharing_a_core(fixture_server):
    """Two running servers on one core, of which the second polls without sleeping."""
    servers = fixture_server("--work", 60), fixture_server("--work", 60, "--busy-poll")
    for server in servers:
        for thread in os.listdir(f"/proc/{server.process.pid}/task"):
            os.sched_setaffinity(int(thread), {LAST_CPU})
    return servers


def test_a_held_reply_costs_one_connection_and_not_the_whole_slice(abload):
    outcome = compare(abload, ["--delay", "5ms"], ["--hold", "300ms", "--hold-every", 200],
                      "-R", "max", "-c", 16, "-n", 600, "--slice", "40ms")
    candidate = outcome.case["arms"]["candidate"]
    assert candidate["latency_us"]["max"] >= 300_000
    # Timing the wait for the held reply as if all connections were busy would give under 5.
    assert 10 < requests_under_way(candidate) < 16.1


@pytest.mark.quiet
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs a core for the servers")
def test_a_polling_server_is_paused_while_it_rests(abload, tmp_path):
    watch = ("(until grep -q '^State:.T' /proc/$ABLOAD_PID/status; do sleep 0.01; done; "
             "touch $ABLOAD_ARM.paused) &")
    outcome = compare(abload, ["--work", 60], ["--busy-poll"], "-R", "max", "-d", 0.6,
                      "--pin-server", LAST_CPU, hooks={"before_phase": watch})
    assert outcome.case["plan"]["pause_resting"] and "cpu_at_rest" in outcome.findings
    assert (tmp_path / "candidate.paused").exists()


@pytest.mark.quiet
def test_a_polling_server_that_cannot_be_paused_is_invalid(abload, sharing_a_core):
    outcome = abload.compare(*(server.url() for server in sharing_a_core), "--warmup", "50ms",
                             status=INVALID)
    assert "cpu_at_rest" in outcome.findings


@pytest.mark.quiet
def test_a_pause_that_misses_the_server_is_not_trusted(abload, sharing_a_core):
    """As with a container, the process that is metered lies outside the tree of `start`."""
    arms = {name: {"start": fixture_command(), "pid_command": f"echo {server.process.pid}"}
            for name, server in zip(("baseline", "candidate"), sharing_a_core)}
    outcome = abload.compare(abload.scenario(**arms), *ONE_ROUND, "-R", "max", status=INVALID)
    assert not outcome.case["plan"]["pause_resting"] and "cpu_at_rest" in outcome.findings


def test_deferred_work_is_billed(abload, tmp_path):
    outcome = compare(abload, ["--work", 500], ["--defer-work", 2000, "--stats-file", "stats"],
                      "-R", 200, "-d", 0.3, "--warmup", 0)
    own = json.loads((tmp_path / "stats").read_text().splitlines()[-1])
    assert own["requests"] == 60
    assert candidate_phase(outcome, "equal_load")["usage"]["cpu_ns"] == pytest.approx(
        own["serving_cpu_ns"], rel=0.05)


@pytest.mark.slow
def test_a_stall_shows_in_the_tail(abload):
    outcome = compare(abload, [], ["--stall", "100ms", "--stall-every", "1s"], "-R", 2000,
                      "--gate", "latency_p95=10%")
    assert outcome.case["plan"]["phases"]["equal_load"]["slice_ns"] >= 1e9
    assert outcome.case["arms"]["candidate"]["latency_us"]["p95"] > 25_000


@pytest.mark.quiet
def test_a_server_that_refills_at_rest_gets_whole_turns(abload):
    outcome = compare(abload, ["--delay", "1ms"], ["--bucket-rate", 500, "--bucket-burst", 30],
                      "-R", "max", "-c", 8, "-d", 0.3, "--slice", "40ms")
    assert outcome.case["plan"]["turns"] == "refills" and "whole_turns" in outcome.findings
    assert candidate_phase(outcome, "saturation")["slices"] == 1


@pytest.mark.quiet
def test_the_warm_up_outlasts_a_cold_start(abload):
    cold = fixture_command("--work", 60, "--cold-time", "400ms", "--cold-factor", 100)
    outcome = abload.run("--start", cold, "--warmup", "auto", "-c", 4, "-d", 0.1,
                         "--max-time", "48s")
    assert outcome.case["plan"]["warmup_ns"] >= 300e6


@pytest.mark.slow
def test_an_endpoint_that_takes_200_ms(abload):
    outcome = compare(abload, ["--delay", "200ms"], [], "-R", "max")
    assert outcome.case["plan"]["phases"]["saturation"]["slice_ns"] >= 800e6
    for arm in outcome.case["arms"].values():
        assert arm["requests"]["ok"] >= 200 and arm["throughput"] <= 64 / 0.2
        assert requests_under_way(arm) == pytest.approx(64, rel=0.15)
