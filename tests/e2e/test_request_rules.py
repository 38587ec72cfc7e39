"""Gates and limits for one request of a mix."""

import csv
import json
from xml.etree import ElementTree

import pytest

from harness.program import INCONCLUSIVE, PASS, REGRESSION, USAGE
from harness.servers import fixture_command

NAME = "=check<out>, \"now\""


def mix(**rules):
    return [{"name": "browse", "path": "/browse", "weight": 9, "gates": {"error_rate": "50%"}},
            {"name": NAME, "path": "/slow", **rules}]


def test_a_gate_finds_the_request_that_the_whole_mix_hides(abload, tmp_path):
    slower = fixture_command("--slow-path", "/slow", "--slow-work", 30_000)
    scenario = abload.scenario(
        baseline={"start": fixture_command()}, candidate={"start": slower},
        gates={"throughput": "off", "cpu_per_request": "off"},
        requests=mix(gates={"latency_p50": "10%"}, limits={"error_rate": {"max": "1%"}}))
    outcome = abload.compare(scenario, "-c", 1, "-R", "max", "-n", 60, "--rounds", 6, "--csv",
                             "rows.csv", "--junit", "checks.xml", "--html", "page.html",
                             status=REGRESSION)
    assert f"times the latency p50 of {NAME}" in outcome.case["headline"]
    judged = {(each["request"], each["metric"]): each for each in outcome.case["request_metrics"]}
    assert judged["browse", "error_rate"]["target_met"] is True
    assert judged[NAME, "error_rate"]["limit"]["met"] is True
    assert judged[NAME, "latency_p50"]["candidate"] > outcome.metrics["latency_p50"]["candidate"]
    with open(tmp_path / "rows.csv", newline="") as rows:
        verdicts = {row["metric"]: row["verdict"] for row in csv.DictReader(rows)}
    assert verdicts[f"latency_p50[{NAME}]"] == "regression"
    checks = ElementTree.parse(tmp_path / "checks.xml").iter("testcase")
    failed = [case.get("name") for case in checks if case.find("failure") is not None]
    assert failed == [f"gate latency_p50[{NAME}]"]
    assert "<out>" not in (tmp_path / "page.html").read_text()

    assert NAME in abload("report", "result.json", status=REGRESSION).stdout
    del outcome.result["cases"][0]["rules"]["named"]
    (tmp_path / "cut.json").write_text(json.dumps(outcome.result))
    assert "rules.named" in abload("report", "cut.json", status=USAGE).stderr


@pytest.mark.parametrize("limited, status", [("good", PASS), ("bad", REGRESSION)])
def test_a_limit_counts_only_its_own_requests_errors(abload, limited, status):
    requests = [{"name": "good"}, {"name": "bad", "expect": {"status": 404}}]
    for request in requests:
        if request["name"] == limited:
            request["limits"] = {"error_rate": {"max": "1%"}}
    outcome = abload.run(abload.scenario(target={"start": fixture_command()}, requests=requests),
                         "-n", 40, "-c", 1, status=status)
    (judged,) = outcome.case["request_metrics"]
    assert judged["limit"]["value"] == (limited == "bad")


def test_a_gated_request_that_was_never_sent_does_not_pass(abload):
    arm = {"start": fixture_command()}
    requests = [{"weight": 1_000_000}, {"name": "rare", "gates": {"latency_p50": "900%"}}]
    outcome = abload.compare(
        abload.scenario(baseline=arm, candidate=dict(arm), requests=requests,
                        gates={"throughput": "off", "cpu_per_request": "off"}),
        "-c", 1, "-R", "max", "-n", 10, "--rounds", 3, "--seed", 1, status=None)
    assert outcome.status >= INCONCLUSIVE and outcome.case["rule"] == "required_missing"
    assert "latency p50 of rare" in outcome.case["headline"]


@pytest.mark.parametrize("rules, cause", [
    ("limits: {cpu_per_request: {max: 1ms}}", "measured for all requests together"),
    ("limits: {latency_p98: {max: 1ms}}", "unknown metric"),
    ("gates: {latency_p50: 5%}", "for one server, use limits")])
def test_a_rule_that_cannot_hold_for_one_request_is_refused(abload, rules, cause):
    scenario = abload.scenario(f"target: http://127.0.0.1:1/\nrequests:\n- path: /\n  {rules}\n")
    message = abload("check", scenario, status=USAGE).stderr
    assert "scenario.yaml:4" in message and cause in message


def test_a_secret_in_a_requests_name_reaches_no_output(abload, monkeypatch):
    monkeypatch.setenv("HOOK", "s3cr3tvalue")
    scenario = abload.scenario(target={"start": fixture_command()}, requests=[
        {"name": "hook ${env:HOOK}", "limits": {"latency_p50": {"max": "1us"}}}])
    outcome = abload.run(scenario, "-n", 2, "-c", 1, status=REGRESSION)
    assert "latency p50 of hook (secret)" in outcome.case["headline"]
    assert "s3cr3t" not in f"{outcome}{outcome.result}{abload('check', scenario)}"
