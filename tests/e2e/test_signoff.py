"""One document from several stored results."""

import json
from xml.etree import ElementTree

import pytest

from harness.paths import SAMPLES
from harness.program import REGRESSION, USAGE
from harness.reports import one_line, visible_text

NAMES = ("capacity.json", "compare-1.json", "sweep.json", "run-1.json", "diff.json")
PATHS = [SAMPLES / name for name in NAMES]


def test_each_case_keeps_its_own_figures_and_the_worst_verdict_stands(abload):
    signed = abload.measure("report", *PATHS, status=REGRESSION).result
    cases = {case["name"]: case for case in signed["cases"]}
    for path in PATHS:
        alone = json.loads(abload("report", path, "--json", "-", status=None).stdout)
        (part,) = [part for part in signed["results"] if part["source"] == path.name]
        assert part["verdict"] == alone["verdict"]
        for case in alone["cases"]:
            joined = cases.pop(f"{path.name}: {case['name']}")
            assert [joined[key] for key in ("verdict", "metrics", "arms")] == [
                case[key] for key in ("verdict", "metrics", "arms")]
    assert not cases
    assert json.loads(abload("report", "result.json", "--json", "-",
                             status=REGRESSION).stdout) == signed


@pytest.mark.parametrize("kind", ["text", "markdown", "html"])
def test_it_names_each_result_with_its_host(abload, kind):
    text = visible_text(abload("report", *PATHS, f"--{kind}", "-", status=REGRESSION).stdout, kind)
    assert "the worst of 5 results" in text
    for path in PATHS:
        assert one_line(f"{path.name} ({json.loads(path.read_text())['host']['cpu_model']}") in text


def test_junit_has_the_cases_and_the_search(abload):
    root = ElementTree.fromstring(abload("report", *PATHS, "--junit", "-", status=None).stdout)
    assert {test.get("classname").split(":")[0] for test in root.iter("testcase")} == set(NAMES)


def test_a_result_that_cannot_be_used_is_named(abload):
    assert "absent.json" in abload("report", PATHS[1], "absent.json", status=USAGE).stderr
    assert "which commits" in abload("history", PATHS[1], status=USAGE).stderr
    assert "takes those of `compare`" in abload("history", PATHS[0], status=USAGE).stderr
