"""A hang, an outage or overwhelming errors decide a case, in whichever round they come."""

import asyncio
import os
import re
import signal

import pytest

from harness.program import INCONCLUSIVE, INVALID, REGRESSION
from harness.scripted import Scripted
from harness.servers import fixture_command
from harness.transports import H1

BRIEF = ("-c", 4, "-d", "100ms", "-R", "max")
WIDE = ("--gate", "throughput=90%", "--gate", "cpu_per_request=900%")


def in_round(number, flawed):
    """A start command whose server has these options in one round only."""
    return (f"if [ $ABLOAD_ROUND = {number} ]; then exec {fixture_command(*flawed)}; "
            f"else exec {fixture_command()}; fi")


@pytest.mark.slow
def test_a_candidate_that_hangs_is_a_regression(abload, fixture_server):
    baseline, candidate = fixture_server(), fixture_server()
    stop = f"[ $ABLOAD_ROUND$ABLOAD_ARM != 4candidate ] || kill -STOP {candidate.process.pid}"
    scenario = abload.scenario(baseline={"url": baseline.url()},
                               candidate={"url": candidate.url()}, hooks={"before_phase": stop})
    try:
        outcome = abload.compare(scenario, *BRIEF, *WIDE, "--warmup", "40ms", "--timeout", "2s",
                                 status=REGRESSION)
    finally:
        os.kill(candidate.process.pid, signal.SIGCONT)
    assert outcome.case["rule"] == "candidate_down"
    # It gives up after three timeouts.
    assert re.search(r"stopped answering \(an outage of [67]\.", outcome.case["headline"])
    assert outcome.case["rounds_credited"] == 3
    assert outcome.case["arms"]["candidate"]["errors"]["timeout"] > 0


@pytest.mark.slow
def test_errors_in_the_pilot_alone_are_a_regression(abload):
    outcome = abload.compare("--baseline-start", fixture_command(), "--candidate-start",
                             in_round(0, ["--error-share", "50%"]), *BRIEF, *WIDE, "--rounds", 3,
                             status=REGRESSION)
    assert outcome.case["rule"] == "candidate_errors"
    assert outcome.case["arms"]["candidate"]["requests"]["failed"] == 0
    pilot, *rounds = outcome.case["rounds"]
    assert pilot["is_pilot"] and len(rounds) == 3
    seen = pilot["arms"]["candidate"]["unmeasured"]
    assert seen["failed"] == pytest.approx(seen["ok"], rel=0.2)
    assert "503" in outcome.case["headline"]


def test_overwhelming_errors_need_no_third_round(abload):
    outcome = abload.compare("--baseline-start", fixture_command(), "--candidate-start",
                             fixture_command("--error-share", "92%"), *BRIEF, "--rounds", 2,
                             "--warmup", 0, "--fail-on", "regression,invalid",
                             status=REGRESSION)
    assert "fails 92% of all its requests" in outcome.case["headline"]


def test_running_out_of_time_is_inconclusive(abload):
    scenario = abload.scenario(baseline={"start": fixture_command()},
                               candidate={"start": fixture_command()},
                               hooks={"before_round": "sleep 1"})
    outcome = abload.compare(scenario, "--rounds", 1, "--max-time", "1500ms", status=INCONCLUSIVE)
    assert outcome.case["rule"] == "out_of_time"


LIMITED = ("-c", 4, "-d", "3s", "--warmup", 0, "--limit", "error_rate<0.5%")


def test_a_server_that_is_gone_for_good_has_crashed(abload, fixture_server):
    outcome = abload.run(fixture_server("--crash-after", 100).url(), *LIMITED, status=INVALID)
    assert outcome.stdout.startswith("INVALID: the target crashed (an outage of ")
    assert list(outcome.findings)[:2] == ["server_crashed", "outage"]


def test_an_outage_breaks_an_error_limit_by_its_length(abload, serve):
    async def script(request):
        if request.index == 100:
            server.go_away()
            await asyncio.sleep(0.7)
            await server.listen()
        else:
            await request.reply()

    server = serve(Scripted, H1, script)
    outcome = abload.run(*server.target(), *LIMITED, status=REGRESSION)
    assert outcome.stdout.startswith("REGRESSION: the target was down for ")
    assert outcome.metrics["error_rate"]["limit"]["value"] > 0.1
    assert "connects_failed" not in outcome.findings


@pytest.mark.parametrize("share, opening", [("30%", "ERRORS: "), ("0.2%", "PASS: ")])
def test_a_run_with_many_errors_does_not_open_with_pass(abload, fixture_server, share, opening):
    outcome = abload.run(fixture_server("--error-share", share).url(), "-n", 1000)
    assert outcome.stdout.startswith(opening)
    assert outcome.result["verdict"] == "pass"


def test_a_pass_opens_with_a_large_change_that_has_no_gate(abload):
    outcome = abload.compare("--baseline-start", fixture_command(), "--candidate-start",
                             fixture_command("--leak", "12MB"), "-n", 4, "-c", 2, "-R", 50,
                             "--rounds", 3, "--gate", "cpu_per_request=off",
                             "--gate", "latency_p50=100000000%")
    first_line = " ".join(outcome.stdout.split("\nscenario")[0].split())
    assert first_line.startswith("PASS: but ") and "times the peak memory" in first_line
    assert "--gate memory_peak=" in outcome.findings["ungated_change"]["message"]


def test_a_url_that_never_answered_is_no_regression(abload, fixture_server, refusing_url):
    outcome = abload.compare(fixture_server().url(), refusing_url, *BRIEF, status=INVALID)
    assert outcome.case["rule"] == "candidate_unreached"


def test_failures_in_a_warm_up_that_was_asked_for_are_excused(abload, serve):
    server = serve(Scripted, H1, lambda request: request.reply(500 if request.index == 30 else 200))
    outcome = abload.compare(serve(Scripted, H1).target()[0], *server.target(), "-c", 1, "-R", 100,
                             "--warmup", "500ms", "-d", "20ms", "--rounds", 1, status=None)
    assert server.replies(500) == 1
    assert not [each for each in outcome.case["rounds"]
                if each["arms"]["candidate"].get("unmeasured", {}).get("failed")]
