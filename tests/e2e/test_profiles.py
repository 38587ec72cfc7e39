"""Profiles and counters of real servers. How small a change they find is for the calibration."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.paths import ROOT
from harness.program import INCONCLUSIVE, INVALID, REGRESSION, USAGE

CHECKOUT = shlex.quote(str(ROOT / "bench-fixtures" / "configs" / "checkout.js"))
BRIEF = ("-R", "max", "-n", 40, "-c", 2, "--rounds", 3, "--restart", "never", "--fail-on", "none")


def profiled(abload, baseline, candidate, *flags):
    outcome = abload.compare("--baseline-start", baseline, "--candidate-start", candidate, *BRIEF,
                             "--profile", *flags)
    profile = outcome.case["profile"]
    lacks = {finding["code"]: finding for finding in profile["findings"]}
    if "forbidden" in lacks.get("profile_failed", {}).get("message", ""):
        assert outcome.case["rounds_credited"] == 3
        # That is the kernel's own refusal, where its setting allows a user's own code.
        assert "(Permission denied)" not in lacks["profile_failed"]["message"]
        pytest.skip(lacks["profile_failed"]["message"])
    assert outcome.case["rounds_credited"] == len(outcome.case["rounds"]) == 3
    return outcome, profile["functions"], lacks


@pytest.mark.slow
@pytest.mark.parametrize("dearer, function", [
    ("--threads 2 --slow-path / --slow-work 1000", "work_run_slow_path"),
    ("--processes 2 --child-work 1000", "work_run")], ids=["threads", "children"])
def test_the_dearer_function_is_named_in_every_report(abload, dearer, function):
    outcome, functions, _ = profiled(abload, '"$ABLOAD_FIXTURE"', f'"$ABLOAD_FIXTURE" {dearer}',
                                     "--html", "page", "--folded", "stacks")
    assert functions[0]["name"] == function and functions[0]["stands_out"]
    assert functions[0]["interval"][0] < functions[0]["change_us"] < functions[0]["interval"][1]
    assert function in outcome.stdout
    assert f"title='{function}: " in (abload.folder / "page").read_text()
    stacks = [line.rsplit(" ", 1) for line in (abload.folder / "stacks").read_text().splitlines()]
    heaviest = max(stacks, key=lambda stack: int(stack[1]))[0].split(";")
    assert (heaviest[0], heaviest[-1]) == ("candidate", function)
    assert abload("report", "result.json", status=None).stdout == outcome.stdout


@pytest.mark.slow
def test_nodes_code_is_named_from_its_map(abload):
    start = f'cd "$ABLOAD_TMP" && exec node --perf-basic-prof {CHECKOUT}'
    _, functions, lacks = profiled(abload, f"{start} 1", f"{start} 1000000")
    assert functions[0]["name"] == "checkCoupon" and "symbols_missing" not in lacks


@pytest.mark.slow
def test_an_ordinary_users_profile_of_a_stripped_program_says_what_it_lacks(abload):
    shutil.copy(abload.program.with_name("abload-fixture"), abload.folder / "server")
    subprocess.run(["strip", "server"], cwd=abload.folder, check=True)
    if os.geteuid() == 0:
        wrapper = abload.folder / "unprivileged"
        wrapper.write_text("#!/bin/sh\nexec setpriv --bounding-set=-all --inh-caps=-all "
                           f'{shlex.quote(str(abload.program))} "$@"')
        wrapper.chmod(0o755)
        abload.program = wrapper
    _, functions, lacks = profiled(abload, "./server", "./server --work 1000")
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    assert ("kernel_hidden" in lacks) == (paranoid >= 2)
    assert functions[0]["name"] == "[the executable]"
    assert "strip" in lacks["symbols_missing"]["next_step"]


def test_a_comparison_that_failed_keeps_its_verdict_and_has_no_profile(abload):
    outcome = abload.compare("--baseline-start", '"$ABLOAD_FIXTURE"', "--candidate-start", "false",
                             "--profile", status=REGRESSION)
    assert outcome.case["profile"]["functions"] == [] and "profile_failed" in outcome.stdout


def counted(abload, baseline, candidate, *flags, status, **keys):
    scenario = abload.scenario(
        **keys, baseline={"start": f"node {CHECKOUT} {baseline}"},
        candidate={"start": f"node {CHECKOUT} {candidate}"},
        counters={"lookups": 'lookups_total{table="coupons"}', "absent": "lookups",
                  "idle": 'lookups_total{table="users"}'})
    return abload.compare(scenario, *BRIEF[:-2], "--gate", "throughput=off", "--gate",
                          "cpu_per_request=off", *flags, status=status)


def test_a_counter_is_a_metric_per_request(abload):
    outcome = counted(abload, 2, 3, status=REGRESSION, gates={"lookups": "10%", "idle": "0%"})
    lookups, idle, absent = (outcome.metrics[name] for name in ("lookups", "idle", "absent"))
    assert (lookups["baseline"], lookups["candidate"], lookups["change"]) == (2, 3, 0.5)
    assert (idle["change"], idle["target_met"], absent["verdict"]) == (0, True, "not_measured")
    assert outcome.case["arms"]["baseline"]["identity"]["cpu_source"] == "process_tree"
    assert "lookups per request 3.00 (baseline 2.00)" in outcome.case["headline"]
    again = abload("report", "result.json", "--gate", "lookups=60%", "--json", "-", status=None)
    assert again.status != REGRESSION
    abload("report", "result.json", "--gate", "lookups=off", "--gate", "absent=5%", status=INVALID)


def test_a_counter_that_was_zero_or_has_a_limit_is_judged(abload):
    outcome = counted(abload, 0, 1, "--gate", "lookups=5%", "--limit", "lookups<0.5",
                      status=REGRESSION)
    assert outcome.metrics["lookups"]["verdict"] == "regression"
    limit = outcome.metrics["lookups"]["limit"]
    assert (limit["max"], limit["value"], limit["met"]) == (0.5, 1, False)


@pytest.mark.parametrize("counters, cause", [
    ({"throughput": "a"}, "cannot name a counter"), ({"a": "rate(b[1m])"}, "takes a series"),
    ({"a": 'b{c=~"d"}'}, "takes a series"), ({f"c{i}": "a" for i in range(33)}, "up to 32")])
def test_a_bad_counter_is_refused(abload, counters, cause):
    scenario = abload.scenario(target="http://127.0.0.1:1/", counters=counters)
    assert cause in abload("check", scenario, status=USAGE).stderr


@pytest.mark.parametrize("candidate", ["http://127.0.0.1:1/",
                                       {"url": "http://127.0.0.1:2/", "resolve": "127.0.0.2"}])
def test_a_page_that_may_be_another_servers_is_refused(abload, candidate):
    scenario = abload.scenario(baseline="http://127.0.0.1:1/", candidate=candidate,
                               counters={"queries": "queries_total"})
    assert "to the candidate alone" in abload("check", scenario, status=USAGE).stderr


def test_runs_with_counters_give_a_diff_that_opens_again(abload):
    scenario = abload.scenario(target={"start": f"node {CHECKOUT} 2"},
                               counters={"lookups": "lookups_total"})
    assert abload.run(scenario, "-n", 10).metrics["lookups"]["target"] == 2
    abload("diff", "result.json", "result.json", "--json", "diff.json", status=INCONCLUSIVE)
    abload("report", "diff.json", status=INCONCLUSIVE)
    assert "diff.json did not measure the counter" in abload(
        "report", "result.json", "diff.json", "--limit", "lookups<3", status=USAGE).stderr
