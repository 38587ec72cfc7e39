"""Each stored result opens whole, and every format gives its verdict, figures and findings.

Facts are held against the stored file. Sentences may be reworded, so they are held against the JSON
that today's program makes of it.
"""

import csv
import io
import json
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from harness.paths import SAMPLES
from harness.program import INCONCLUSIVE, INVALID, PASS, REGRESSION, Abload
from harness.reports import (figures, histogram_decode, one_line, shows_after, shows_in_order,
                             visible_text)

FORMATS = ("text", "json", "markdown", "html", "junit", "csv", "hlog")
STATUSES = {"pass": PASS, "regression": REGRESSION, "inconclusive": INCONCLUSIVE,
            "invalid": INVALID}
SENTENCES = {"headline", "message", "reason", "next_step", "why", "limited_by", "caveat", "loads"}
LABELS = {"throughput": "throughput", "error_rate": "error rate",
          "cpu_per_request": "CPU per request", "latency_p50": "latency p50",
          "latency_p99": "latency p99", "memory_peak": "peak memory"}


@dataclass
class Sample:
    stored: dict
    status: int
    reports: dict

    @property
    def today(self):
        return json.loads(self.reports["json"])

    @property
    def is_search(self):
        return self.stored["command"] == "capacity"

    @property
    def is_of_commits(self):
        return self.stored["command"] in ("bisect", "history")

    def answers(self):
        """The cases, or the searches of `capacity`: each as it was stored, and as it is today."""
        if self.is_of_commits:
            return ()
        return zip(*(result["capacity"]["arms"] if self.is_search else result["cases"]
                     for result in (self.stored, self.today)), strict=True)


@pytest.fixture(scope="module", params=sorted(SAMPLES.glob("*.json")), ids=lambda path: path.stem)
def sample(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    outputs = [word for name in FORMATS for word in (f"--{name}", name)]
    outcome = Abload(folder)("report", request.param, *outputs, status=None)
    return Sample(json.loads(request.param.read_text(encoding="utf-8")), outcome.status,
                  {name: (folder / name).read_text(encoding="utf-8") for name in FORMATS})


def kept_check(today, stored, path=()):
    """Fields may be added and sentences reworded, but every stored value and figure stays."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in today, (*path, key)
            kept_check(today[key], value, (*path, key))
    elif isinstance(stored, list):
        assert len(today) == len(stored), path
        for index, value in enumerate(stored):
            kept_check(today[index], value, (*path, index))
    elif isinstance(stored, float):
        assert today == pytest.approx(stored, rel=1e-6), path
    elif path[-1] in SENTENCES and stored:
        assert today and set(figures(stored)) <= set(figures(today)), path
    else:
        assert today == stored, path


def test_every_command_has_a_sample():
    commands = {json.loads(path.read_bytes())["command"] for path in SAMPLES.glob("*.json")}
    assert commands >= {"run", "compare", "capacity", "diff", "bisect", "history", "report"}


def test_json_keeps_every_field(sample):
    kept_check(sample.today, sample.stored)
    assert sample.status == STATUSES[sample.stored["verdict"]]


def metric_figures(metric):
    """The arms' values, the change and its interval, as far as they are known."""
    values = [(metric.get(arm), metric["unit"]) for arm in ("baseline", "candidate", "target")
              if metric["unit"] != "1/request"]  # a bare number is not told from other text
    changes = [(change, "fraction") for change in (metric["change"], *(metric["interval"] or ()))]
    return [figure for figure in values + changes if figure[0] is not None]


def case_figures_check(text, case):
    for name, label in LABELS.items():
        metric = case["metrics"][name]
        # A run shows its latency in a table of percentiles, which has no label for each.
        if "target" in case["arms"] and name.startswith("latency"):
            assert shows_in_order(figures(text), metric_figures(metric)), name
        elif metric_figures(metric):
            assert shows_after(text, label, metric_figures(metric)), name
    for arm in case["arms"].values():
        assert all(cause in text for cause in arm["error_causes"].values())


def search_figures_check(text, search, cases):
    wanted = []
    for trial in search["trials"]:
        wanted += [(trial["rate"], "1/s")] if trial["rate"] else []
        wanted += [(cases[trial["case"]]["arms"]["target"]["throughput"], "1/s")]
    assert shows_in_order(figures(text), wanted)


@pytest.mark.parametrize("kind", ["text", "markdown", "html"])
def test_a_report_for_people(sample, kind):
    text = visible_text(sample.reports[kind], kind)
    first_verdict = re.search(rf"\b({'|'.join(STATUSES)})\b", text.lower())[0]
    assert first_verdict == sample.stored["verdict"]
    if sample.is_of_commits:
        assert one_line(sample.today[sample.stored["command"]]["headline"]) in text
    is_sweep = len(sample.stored["cases"]) > 1 and not sample.is_search
    for stored, today in sample.answers():
        if is_sweep and kind == "text" and stored["verdict"] == "pass":
            assert all(value in text for value in stored["params"].values())  # a row, no details
            continue
        assert one_line(today["headline"]) in text
        assert all(function["name"] in text
                   for function in (stored.get("profile") or {}).get("functions", ())[:1])
        for finding in today["findings"]:
            assert finding["code"] in text and one_line(finding["message"]) in text
            assert all(one_line(line) in text for line in (finding["log_tail"] or "").splitlines())
        if sample.is_search:
            search_figures_check(text, stored, sample.stored["cases"])
        else:
            case_figures_check(text, stored)


def junit_outcome(test):
    return next((child.tag for child in test if child.tag != "system-out"), "passed")


def junit_words(element):
    messages = [child.get("message", "") for child in element.iter()]
    return one_line(" ".join([*element.itertext(), *messages]))


def test_junit(sample):
    root = ElementTree.fromstring(sample.reports["junit"])
    for suite in root.iter("testsuite"):
        counts = Counter(map(junit_outcome, suite.iter("testcase")))
        assert [int(suite.get(name)) for name in ("tests", "failures", "errors")] == [
            counts.total(), counts["failure"], counts["error"]]
    if sample.is_of_commits:
        assert list(map(junit_outcome, root.iter("testcase"))) == ["failure"]
    for stored, today in sample.answers():
        (suite,) = [suite for suite in root.iter("testsuite")
                    if sample.is_search or suite.get("name") == stored["name"]]
        outcomes = set(map(junit_outcome, suite.iter("testcase")))
        assert ("failure" in outcomes) == (stored["verdict"] == "regression")
        assert ("error" in outcomes) == (stored["verdict"] == "invalid")
        assert "skipped" in outcomes or stored["verdict"] != "inconclusive"
        assert one_line(today["headline"]) in junit_words(suite)
        for finding in today["findings"]:
            assert f"{finding['code']}: {one_line(finding['message'])}" in junit_words(suite)
        tests = {tuple(test.get("name").split()[:2]): test for test in suite.iter("testcase")}
        for name, metric in stored.get("metrics", {}).items():
            outcome_of = {True: "passed", False: "failure", None: "skipped"}
            if metric["margin"] is not None:
                gate = tests["gate", name]
                is_met = None if metric["verdict"] == "inconclusive" else metric["target_met"]
                assert junit_outcome(gate) == outcome_of[is_met]
                assert shows_in_order(figures(junit_words(gate)), metric_figures(metric))
            if metric["limit"]:
                limit = tests["limit", name]
                assert junit_outcome(limit) == outcome_of[metric["limit"]["met"]]
                assert shows_in_order(figures(junit_words(limit)),
                                      [(metric["limit"]["value"], metric["unit"])])


def csv_rows_wanted(sample):
    for point in sample.stored.get("history", {}).get("points", ()):
        for name, change in point["cumulative"].items():
            yield {"commit": point["commit"], "metric": name, "cumulative": change}
    for stored, _ in sample.answers():
        if sample.is_search:
            yield {"missed_rate": stored["bracket"][1], **{key: stored[key] for key in (
                "scenario", "arm", "rate", "confirmed", "driver_limited", "verdict")}}
        for name, metric in stored.get("metrics", {}).items():
            low, high = metric["interval"] or (None, None)
            yield {"case": stored["name"], "case_verdict": stored["verdict"], "metric": name,
                   "interval_low": low, "interval_high": high,
                   **{f"limit_{key}": (metric["limit"] or {}).get(key)
                      for key in ("min", "max", "value", "met")},
                   **{key: metric.get(key) for key in (
                       "unit", "baseline", "candidate", "target", "rounds", "change", "margin",
                       "verdict", "target_met")}}


def test_csv(sample):
    rows = list(csv.DictReader(io.StringIO(sample.reports["csv"], newline="")))
    for wanted in csv_rows_wanted(sample):
        (row,) = [row for row in rows
                  if all(row.get(key) == wanted.get(key)
                         for key in ("case", "metric", "arm", "commit"))]
        found = {key: row[key] if isinstance(value, str) else json.loads(row[key] or "null")
                 for key, value in wanted.items()}
        assert found == pytest.approx(wanted, rel=1e-6)


def test_histogram_log(sample):
    sums, starts_s = defaultdict(Counter), defaultdict(set)
    for tag, start_s, encoded in re.findall(r"^Tag=([^,]*),([^,]*),.*,(.*)$",
                                            sample.reports["hlog"], re.M):
        key = tuple(map(unquote, tag.split("/")))
        sums[key] += histogram_decode(encoded)
        starts_s[key].add(float(start_s))
    for case in sample.stored["cases"]:
        phase = "equal_load" if case["plan"]["phases"]["equal_load"]["is_run"] else "saturation"
        for name, arm in case["arms"].items():
            key = case["name"], name, phase
            phases = [each["arms"].get(name, {}).get("phases", {}).get(phase)
                      for each in case["rounds"]]
            assert starts_s[key] <= {round(each.get("start_ns", 0) / 1e9, 3)
                                     for each in phases if each}
            latency, values_ns = arm["latency_us"], sorted(sums[key].elements())
            assert len(values_ns) == latency["count"]
            for percentile, share in (("p50", 0.5), ("p99", 0.99), ("max", 1)) if values_ns else ():
                value_ns = values_ns[math.ceil(share * len(values_ns)) - 1]
                assert value_ns / 1000 == pytest.approx(latency[percentile], rel=1e-3)
