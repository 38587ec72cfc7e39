"""Slices must neither hide nor invent what continuous load would show.

Each candidate here is one that naive slices misread by a wide margin, so the bounds are wide too.
"""

import os

import pytest

from harness.program import INVALID
from harness.servers import fixture_command

pytestmark = pytest.mark.quiet


def compare(abload, baseline, candidate, *options):
    return abload.compare("--baseline-start", fixture_command(*baseline),
                          "--candidate-start", fixture_command(*baseline, *candidate),
                          "--warmup", "50ms", "--rounds", 1, *options, status=None)


def findings(outcome):
    return [finding["code"] for finding in outcome.case["findings"]]


def test_a_held_reply_costs_one_connection_and_not_the_whole_slice(abload):
    outcome = compare(abload, ["--delay", "1ms"], ["--hold", "100ms", "--hold-every", 2000],
                      "-R", "max", "-d", 0.4, "--slice", "20ms")
    # The truth is -4.7%; timing the drain would give -67%.
    assert -0.35 < outcome.metrics["throughput"]["change"] < 0.35
    assert outcome.case["arms"]["candidate"]["latency_us"]["max"] >= 100_000


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs a core for the servers")
def test_a_polling_server_is_paused_while_it_rests(abload):
    cpu = max(os.sched_getaffinity(0))
    outcome = compare(abload, ["--work", 60], ["--work", 90, "--busy-poll"], "-R", "max",
                      "-d", 0.3, "--pin-server", cpu)
    assert outcome.case["plan"]["pause_resting"] and "cpu_at_rest" in findings(outcome)
    # Left to take half of the baseline's core, it would seem the faster.
    assert outcome.metrics["throughput"]["change"] < 0


def test_a_polling_server_that_cannot_be_paused_is_invalid(abload, fixture_server):
    servers = fixture_server("--work", 60), fixture_server("--work", 60, "--busy-poll")
    for server in servers:
        for thread in os.listdir(f"/proc/{server.process.pid}/task"):
            os.sched_setaffinity(int(thread), {max(os.sched_getaffinity(0))})
    outcome = abload.compare(*(server.url() for server in servers), "--warmup", "50ms",
                             status=INVALID)
    assert "cpu_at_rest" in findings(outcome)


def test_a_pause_that_misses_the_server_is_not_trusted(abload, fixture_server):
    """As with a container, the process that is metered lies outside the tree of `start`."""
    servers = fixture_server("--work", 60), fixture_server("--work", 60, "--busy-poll")
    arms = {}
    for name, server in zip(("baseline", "candidate"), servers):
        for thread in os.listdir(f"/proc/{server.process.pid}/task"):
            os.sched_setaffinity(int(thread), {max(os.sched_getaffinity(0))})
        arms[name] = {"start": fixture_command(), "pid_command": f"echo {server.process.pid}"}
    outcome = abload.compare(abload.scenario(**arms), "--warmup", "50ms", "--rounds", 1,
                             "-R", "max", status=INVALID)
    assert not outcome.case["plan"]["pause_resting"] and "cpu_at_rest" in findings(outcome)


def test_deferred_work_is_billed(abload):
    outcome = compare(abload, ["--work", 100], ["--defer-work", 100], "-R", 2000, "-d", 0.3)
    assert 0.5 < outcome.metrics["cpu_per_request"]["change"] < 1.3


def test_a_stall_shows_in_the_tail(abload):
    outcome = compare(abload, [], ["--stall", "100ms", "--stall-every", "1s"], "-R", 2000,
                      "--gate", "latency_p95=10%")
    assert outcome.case["plan"]["phases"]["equal_load"]["slice_ns"] >= 1e9
    assert outcome.case["arms"]["candidate"]["latency_us"]["p95"] > 25_000


def test_a_server_that_refills_at_rest_gets_whole_turns(abload):
    outcome = compare(abload, ["--work", 20], ["--bucket-rate", 4000, "--bucket-burst", 200],
                      "-R", "max", "-c", 16, "-d", 0.3)
    assert outcome.case["plan"]["turns"] == "refills" and "whole_turns" in findings(outcome)
    assert outcome.metrics["throughput"]["candidate"] < 4400  # slices would give 8,000


def test_the_warm_up_outlasts_a_cold_start(abload):
    cold = fixture_command("--work", 60, "--cold-time", "400ms", "--cold-factor", 5)
    outcome = abload.run("--start", cold, "--warmup", "auto", "-d", 0.1)
    assert outcome.case["plan"]["warmup_ns"] >= 300e6


def test_an_endpoint_that_takes_200_ms(abload):
    outcome = compare(abload, ["--delay", "200ms"], [], "-R", "max")
    assert outcome.case["plan"]["phases"]["saturation"]["slice_ns"] >= 800e6
    for arm in outcome.case["arms"].values():
        assert arm["requests"]["ok"] >= 200
        assert arm["throughput"] == pytest.approx(64 / 0.2, rel=0.15)
