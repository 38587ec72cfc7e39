"""A CPU figure is right, or is withheld with its cause, for servers that are easy to misread."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import spender
from harness.program import INVALID
from harness.servers import fixture_command

ANY_CPU = ("--limit", "cpu_per_request<1s")


def spender_command(*options):
    return shlex.join(map(str, [sys.executable, spender.__file__, *options]))


def usages(outcome, arm):
    return [sample["usage"] for each in outcome.case["rounds"]
            for sample in each["arms"][arm]["phases"].values()]


def median_cpu_us(outcome, arm):
    """A virtual machine now and then bills a thread for a time in which it did not run."""
    return outcome.metrics["cpu_per_request"]["over_rounds"][arm]["median"]


def cause_of_no_cpu(abload, *arguments):
    outcome = abload.run(*arguments, *ANY_CPU, status=INVALID)
    assert outcome.target["cpu_per_request_us"] is None
    return outcome.metrics["cpu_per_request"]["reason"]


@pytest.mark.parametrize("way", ["thread", "child", "timer"])
def test_a_run_bills_deferred_work_but_not_the_warm_ups(abload, way):
    start = spender_command("--work", 500, "--defer", 4500, "--defer-to", way)
    outcome = abload.run("--start", start, "-c", 2, "-n", 40, "--warmup", "40ms", "--rounds", 3)
    assert 5000 < median_cpu_us(outcome, "target") < 6500


@pytest.mark.parametrize("way, turns", [
    ("child", ["--exclusive"]), ("timer", ["--exclusive"]), ("timer", ["--slice", "off"]),
    ("thread", [])])
def test_a_comparison_bills_deferred_work(abload, way, turns):
    outcome = abload.compare(
        "--baseline-start", spender_command("--work", 4000), "--candidate-start",
        spender_command("--work", 2000, "--defer", 6000, "--defer-to", way),
        *turns, "-R", "max", "-c", 2, "-n", 20, "--warmup", "20ms", "--rounds", 3, status=None)
    assert 1.7 < median_cpu_us(outcome, "candidate") / median_cpu_us(outcome, "baseline") < 2.2


@pytest.mark.slow
def test_a_timer_that_runs_out_in_the_other_arms_turn_is_remembered(abload):
    outcome = abload.compare(
        "--baseline-start", spender_command("--work", 15000), "--candidate-start",
        spender_command("--work", 2000, "--defer", 6000, "--defer-to", "timer"), "--slice", "off",
        "-R", "max", "-c", 2, "-n", 20, "--warmup", "20ms", "--rounds", 3, "--seed", 1, status=None)
    assert [usage["cpu_ns"] >= 160e6 for usage in usages(outcome, "candidate")] == [True] * 3


@pytest.mark.slow
def test_a_timer_is_remembered_when_the_server_restarts(abload):
    outcome = abload.compare(
        "--baseline-start", spender_command("--work", 4000), "--candidate-start",
        spender_command("--work", 2000, "--defer", 6000, "--defer-to", "timer"),
        "--exclusive", "-R", "max", "-c", 2, "-n", 10, "--warmup", 0, "--rounds", 3, status=None)
    assert [usage["cpu_ns"] >= 80e6 for usage in usages(outcome, "candidate")] == [True] * 3


@pytest.mark.slow
def test_a_backlog_that_outlasts_the_wait_gives_no_figure(abload):
    start = spender_command("--defer", 60_000_000, "--defer-to", "child")
    assert "still working" in cause_of_no_cpu(abload, "--start", start, "-c", 1, "-n", 1)


def test_a_server_that_always_spins_is_still_metered(abload):
    outcome = abload.run("--start", fixture_command("--busy-poll", "--work", 100), "-n", 200)
    assert outcome.target["cpu_per_request_us"] > 50


def compare_by_page(abload, *options, flags=()):
    arms = {name: {"start": spender_command("--work", work, *options),
                   "metrics_url": "http://127.0.0.1:${PORT}/metrics"}
            for name, work in (("baseline", 450), ("candidate", 650))}
    return abload.compare(abload.scenario(**arms), "-c", 4, "-R", "max", "--warmup", "20ms",
                          "--rounds", 1, *flags, status=None)


def test_a_counter_of_whole_seconds_is_too_coarse_for_the_time_there_is(abload):
    outcome = compare_by_page(abload, "--unit", 1, flags=("--max-time", "50s"))
    cpu = outcome.metrics["cpu_per_request"]
    assert cpu["verdict"] == "not_measured" and "steps of 1.00 s" in cpu["reason"]
    assert outcome.case["plan"]["phases"]["saturation"]["duration_ns"] < 10e9


def test_the_step_of_a_counter_is_its_resolution(abload):
    outcome = abload.run("--start", spender_command("--work", 2000, "--unit", 0.05),
                         "--metrics-url", "http://127.0.0.1:${PORT}/metrics", "-c", 2, "-n", 300)
    (usage,) = usages(outcome, "target")
    assert usage["resolution_ns"] >= 50e6
    assert usage["cpu_ns"] >= 600e6 - usage["resolution_ns"]


def test_a_counter_that_is_rarely_refreshed_gives_no_figure(abload):
    start = spender_command("--work", 1000, "--unit", 1e-6, "--refresh", 3600)
    assert "did not move" in cause_of_no_cpu(
        abload, "--start", start, "--metrics-url", "http://127.0.0.1:${PORT}/metrics", "-n", 50)


def test_a_page_of_one_worker_among_several_gives_no_figure(abload):
    assert "several workers" in cause_of_no_cpu(
        abload, "--start", spender_command("--work", 1000, "--workers", 3), "--metrics-url",
        "http://127.0.0.1:${PORT}/metrics", "-c", 64, "-n", 640)


@pytest.mark.parametrize("children", ["ignored", "nocldwait"])
def test_children_that_nobody_waits_for_give_no_figure(abload, children):
    assert "SA_NOCLDWAIT" in cause_of_no_cpu(
        abload, "--start", spender_command("--children", children), "-c", 1, "-n", 60)


def test_children_that_are_waited_for_are_billed(abload):
    outcome = abload.run("--start", spender_command("--children", "waited"), "-c", 1, "-n", 60)
    assert outcome.target["cpu_per_request_us"] > 4500


def test_a_remote_pid_that_matches_a_busy_local_process(abload, fixture_server, tmp_path):
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as bystander:
        try:
            (tmp_path / "ssh").write_text(f"echo {bystander.pid}\n")
            cause = cause_of_no_cpu(abload, fixture_server().url(), "--pid-command",
                                    f"sh {tmp_path}/ssh host cat pid", "-n", 100)
        finally:
            bystander.kill()
    assert f"process {bystander.pid} (sh) is not the server" in cause


def test_the_memory_of_a_process_that_is_not_the_server_is_withheld(abload, fixture_server):
    server, other = fixture_server(), fixture_server()
    outcome = abload.run(server.url(), "--pid", other.process.pid, "-c", 1, "-n", 5)
    assert outcome.metrics["memory_peak"]["verdict"] == "not_measured"
    assert outcome.target["usage"]["memory_peak_bytes"] is None


def test_the_pid_of_one_worker_among_several(abload, fixture_server):
    server = fixture_server("--processes", 3, "--work", 100)
    abload.run(server.url(), "-n", 100)
    master = server.process.pid
    worker = Path(f"/proc/{master}/task/{master}/children").read_text().split()[0]
    assert "one of several" in cause_of_no_cpu(abload, server.url(), "--pid", worker, "-n", 100)


def test_the_pid_of_a_server_behind_a_proxy(abload, fixture_server):
    server = fixture_server("--work", 2000)
    proxy = spender_command("--relay", server.port)
    outcome = abload.run("--start", proxy, "--pid-command", f"echo {server.process.pid}",
                         "-c", 2, "-n", 50)
    assert server.stats()["requests"] == 50
    assert outcome.target["cpu_per_request_us"] > 500
