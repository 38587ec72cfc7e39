"""What a result says of secrets, sweeps and exceptions."""

import base64
import getpass
import re
import socket
from urllib.parse import quote

from harness.paths import SAMPLES
from harness.program import INCONCLUSIVE, INVALID, PASS, REGRESSION
from harness.servers import fixture_command

BRIEF = ("-R", "max", "-n", 20, "-c", 2, "--slice", "off")


def test_a_server_that_logs_its_environment_leaks_nothing(abload, monkeypatch):
    token, password, own = "t0k/en+of ours", "hunter2pass", "arm-0nly-value"
    home = abload.folder / "somebody"
    monkeypatch.setenv("TOKEN", token)
    monkeypatch.setenv("HOME", str(home))
    start = ('env | grep -E "^(TOKEN|OWN|MODE|HOME)="; printf %s "$TOKEN" | base64; '
             f'echo "{quote(token, safe="")} renewed by $(id -un) at $(uname -n)"; exit 1')
    scenario = abload.scenario(
        name="shop ${env:TOKEN}", labels={"key": "${env:TOKEN}"},
        target={"start": start, "env": {"OWN": own, "MODE": "new", "ONE": "1"},
                "url": f"http://me:{password}@127.0.0.1:${{PORT}}/?key={own}"},
        requests=[{"name": own}, {"name": "${env:TOKEN}"}])
    outcome = abload.run(scenario, "-n", 10, status=INVALID)
    checked = abload("check", scenario)
    published = (abload.folder / "result.json").read_text() + outcome.stdout + outcome.stderr
    for secret in (token, quote(token, safe=""), base64.b64encode(token.encode()).decode(),
                   password, own):
        assert secret not in published + checked.stdout
    assert str(home) not in published
    finding = outcome.case["findings"][0]
    assert "status 1" in finding["message"]
    assert "MODE=(secret)" in finding["log_tail"] and "renewed by (user)" in finding["log_tail"]
    assert not {getpass.getuser(), socket.gethostname()} - {"localhost"} & set(
        finding["log_tail"].split())
    assert len(outcome.target["by_request"]) == 2


def test_a_sweep_has_one_table_and_details_only_where_needed(abload):
    scenario = abload.scenario(
        name="shop", matrix={"status": [200, 201, 418]}, target={"start": fixture_command()},
        requests=[{"path": "/", "expect": {"status": [200, "${matrix:status}"]}}],
        hooks={"before_round": "test ${matrix:status} != 418 || { echo no teapot; exit 1; }"})
    outcome = abload.run(scenario, "-n", 20, "-c", 1, status=INVALID)
    assert outcome.stdout.startswith("INVALID: the worst of 3 cases (1 invalid, 2 pass)\n")
    assert re.findall(r"^  .*status=(\d+) .* (\w+)$", outcome.stdout, re.M)[:3] == [
        ("200", "pass"), ("201", "pass"), ("418", "invalid")]
    assert "PASS:" not in outcome.stdout and "| no teapot" in outcome.stdout
    assert outcome.result["planned_cases"] == 3
    assert abload("check", scenario).stdout.count("started by") == 1


def test_an_exception_holds_only_for_its_release(abload):
    scenario = abload.scenario(
        baseline={"start": fixture_command()},
        candidate={"start": fixture_command("--leak", "256KiB")},
        gates={"memory_peak": "15%", "cpu_per_request": "off", "throughput": "off",
               "error_rate": "off"},
        exceptions=[{"metric": "memory_peak", "margin": "1000000%", "max_increase": "10GB",
                     "when": {"release": "one"}, "expires": "2999-01-01", "reason": "A cache."}])
    flags = (*BRIEF, "--rounds", 3)
    waived = abload.compare(scenario, *flags, "--label", "release=one", status=PASS)
    memory = waived.metrics["memory_peak"]
    assert memory["target_met"] is False and memory["exception"]["reason"] == "A cache."
    assert "APPLIED" in waived.stdout

    other = abload.compare(scenario, *flags, "--label", "release=two", status=REGRESSION)
    memory = other.metrics["memory_peak"]
    assert memory["exception"] is None
    assert memory["exception_not_applied"]["why"] == "the label release is two"


def test_a_scenario_of_format_1_opens(abload):
    shown = abload("check", SAMPLES / "compare-1.yaml").stdout
    for part in ("connections=2", "before_round: true", "CPU per request 5%", "up to 25%"):
        assert part in shown


def test_the_fingerprint_is_of_the_load_alone(abload, monkeypatch):
    def case_of(name, mode, user, spread):
        monkeypatch.setenv("USER", user)
        hole = "${random:1-%d}" % spread
        scenario = abload.scenario(
            target={"start": fixture_command(), "env": {"MODE": mode}},
            requests=[{"path": f"/shop/{hole}", "headers": {"Accept": "text/json", "Key": hole}}])
        case = abload.run(scenario, "-n", 4, "-c", 1).case
        (abload.folder / "result.json").rename(abload.folder / name)
        return case

    first = case_of("first", "json", "shop", 10)
    second = case_of("second", "plain", "somebody", 10)
    assert first["fingerprint"] == second["fingerprint"]
    abload("diff", "first", "second", status=INCONCLUSIVE)
    assert list(second["arms"]["target"]["by_request"]) == ["GET /shop/${random:1-10}"]
    assert case_of("third", "plain", "somebody", 99)["fingerprint"] != second["fingerprint"]


def test_a_url_from_the_environment_stays_private(abload, fixture_server, monkeypatch):
    monkeypatch.setenv("URL", fixture_server().url("/hook/canarytoken").replace("//", "//u:pw@"))
    outcome = abload.run(abload.scenario(target={"url": "${env:URL}"}), "-n", 4, "-c", 1)
    assert "canary" not in (abload.folder / "result.json").read_text() + outcome.stdout
