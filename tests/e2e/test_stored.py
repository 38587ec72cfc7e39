"""`report` and `diff`, and the formats that programs read."""

import copy
import csv
import json
import math
import shlex
from xml.etree import ElementTree

import pytest
from scipy import stats

from harness.program import INCONCLUSIVE, INVALID, REGRESSION, USAGE

FORMATS = ("text", "json", "markdown", "html", "junit", "csv", "hlog")
BRIEF = ("-c2", "--warmup", 0, "-R", 2000, "-n", 50)


def outputs(prefix):
    return [word for name in FORMATS for word in (f"--{name}", f"{prefix}.{name}")]


def outputs_are_alike(folder):
    for name in FORMATS:
        assert (folder / f"live.{name}").read_bytes() == (folder / f"again.{name}").read_bytes()


def junit_read(path):
    return {test.get("name"): test[0].tag for test in ElementTree.parse(path).iter("testcase")}


@pytest.fixture
def stored(abload, fixture_server):
    """stored(NAME, CPU...) writes a run with a round for each CPU time per request, in us."""
    measured = abload.run(fixture_server().url(), *BRIEF).result

    def write(name, *costs_us, change=lambda result: None):
        result = copy.deepcopy(measured)
        case = result["cases"][0]
        case["rounds"] = [copy.deepcopy(case["rounds"][0]) for _ in costs_us]
        for each, cost_us in zip(case["rounds"], costs_us):
            sample = each["arms"]["target"]["phases"]["equal_load"]
            sample["usage"].update(cpu_ns=cost_us * 1000 * 50, resolution_ns=0)
            sample["counts"]["latency_floor_ns"] = [0] * 4
        change(result)
        (abload.folder / name).write_text(json.dumps(result))
        return name

    return write


def test_report_repeats_every_format(abload, fixture_server):
    url = fixture_server().url()
    name = '=a "b" <c> & \x1b \uffff'
    live = abload("compare", url, url, *BRIEF, "--rounds", 3, "--slice", "off", "--name", name,
                  "--limit", "latency_p50<1ns", *outputs("live"), status=None)
    abload("report", "live.json", *outputs("again"), status=live.status)
    outputs_are_alike(abload.folder)
    assert {"gate throughput", "gate cpu_per_request", "gate error_rate",
            "limit latency_p50"} <= set(junit_read(abload.folder / "live.junit"))
    with open(abload.folder / "live.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    metrics = json.loads((abload.folder / "live.json").read_text())["cases"][0]["metrics"]
    assert [row["metric"] for row in rows] == list(metrics)
    for row in rows:
        assert row["case"].startswith("'=a \"b\"") and None not in (*row, *row.values())
        for column in ("baseline", "candidate", "change"):
            assert (float(row[column]) if row[column] else None) == metrics[row["metric"]][column]


def test_the_command_line_has_the_seed_and_no_secret(abload, fixture_server):
    url = fixture_server().url()
    result = abload.run(url + "?k=canary1", *BRIEF, "-H", "X-Key: canary1", "-H", "X-Who: canary2",
                        "--body", "canary3", "--name", "it's", "-q").result
    assert "canary" not in json.dumps(result)
    assert shlex.split(result["command_line"]) == [
        "abload", "run", url + "?k=(secret)", "--connections", "2", "--warmup", "0",
        "--rate", "2000", "--requests", "50", "--header", "X-Key: (secret)",
        "--header", "X-Who: (secret)", "--body", "(secret)", "--name", "it's",
        "--seed", str(result["cases"][0]["plan"]["seed"])]


def test_report_judges_by_other_rules(abload, stored):
    path = stored("a.json", 100)
    assert not abload.measure("report", path).result["is_rejudged"]
    rule = ("--limit", "cpu_per_request<99us")
    outcome = abload.measure("report", path, *rule, "--junit", "out.xml", status=REGRESSION)
    assert outcome.result["is_rejudged"]
    assert junit_read(abload.folder / "out.xml") == {"limit cpu_per_request": "failure"}
    abload("report", path, *rule, "--fail-on", "none")
    assert "need a baseline" in abload("report", path, "--gate", "throughput=1%",
                                       status=USAGE).stderr
    assert "does not apply" in abload("report", path, "-H", "a: b", status=USAGE).stderr


def test_bad_files_are_named_and_the_input_is_kept(abload, stored):
    whole = (abload.folder / stored("a.json", 100)).read_text()
    for contents, cause in ((whole[:500], "cut off"), ('{"format": 99}', "newer"),
                            ("{}", "not an abload result"), ("Requests/sec: 5", "wrk"),
                            ("finished in 1s, 5 req/s", "h2load")):
        (abload.folder / "bad").write_text(contents)
        for command in (("report", "bad"), ("diff", "a.json", "bad")):
            message = abload(*command, status=USAGE).stderr
            assert "cannot read bad" in message and cause in message
    (abload.folder / "link").symlink_to("a.json")
    assert "overwrite" in abload("report", "a.json", "--csv", "link", status=USAGE).stderr
    assert (abload.folder / "a.json").read_text() == whole


def test_diff_gives_a_verdict_only_with_drift(abload, stored):
    old, new = stored("old.json", 100), stored("new.json", 120)
    cost = abload.measure("diff", old, new, status=INCONCLUSIVE).metrics["cpu_per_request"]
    assert (cost["change"], cost["interval"]) == (pytest.approx(0.2), None)
    abload("diff", old, old, "--drift", "2%")
    abload("diff", old, new, "--drift", "20%", status=INCONCLUSIVE)
    abload("diff", old, new, "--drift", "10%", *outputs("live"), status=REGRESSION)
    abload("report", "live.json", *outputs("again"), status=REGRESSION)
    outputs_are_alike(abload.folder)
    for name in FORMATS:
        assert "unpaired" in (abload.folder / f"live.{name}").read_text().lower(), name
    assert "abload report" in abload("diff", old, "live.json", status=USAGE).stderr


def test_diff_adds_the_spread_of_rounds_to_the_drift(abload, stored):
    costs = ([100, 104, 98], [120, 118, 125, 121])
    outcome = abload.measure("diff", stored("old.json", *costs[0]), stored("new.json", *costs[1]),
                             "--drift", "3%", status=None)
    old, new = ([math.log(cost) for cost in arm] for arm in costs)
    reach = stats.t.ppf(0.95, 2) * math.hypot(stats.sem(old), stats.sem(new)) + math.log(1.03)
    high = math.expm1(sum(new) / 4 - sum(old) / 3 + reach)
    assert outcome.metrics["cpu_per_request"]["interval"][1] == pytest.approx(high, rel=1e-5)


def test_diff_refuses_other_settings_and_hosts(abload, stored):
    old = stored("old.json", 100)
    changes = {
        "load.connections: 2 against 9":
            lambda result: result["cases"][0]["held_fixed"].update({"load.connections": "9"}),
        "host.cpu_model": lambda result: result["host"].update(cpu_model="another"),
    }
    for named, change in changes.items():
        outcome = abload.measure("diff", old, stored("new.json", 120, change=change), "--drift",
                                 "1%", "--junit", "out.xml", status=INVALID)
        assert named in outcome.case["headline"]
        assert outcome.metrics["cpu_per_request"]["change"] is None
        assert junit_read(abload.folder / "out.xml")["case verdict (unpaired)"] == "error"
