"""What other programs read: JUnit files, and the recipes for CI systems."""

import re
from xml.etree import ElementTree

import yaml

from harness.paths import ROOT, SAMPLES

# Of what abload writes, the attributes that Jenkins's xUnit plugin requires, and those it allows.
COUNTS = {"name", "tests", "failures", "errors"}
ATTRIBUTES = {
    "testsuites": (set(), COUNTS), "testsuite": (COUNTS, {"skipped", "time"}),
    "testcase": ({"name"}, {"classname"}), "system-out": (set(), set()),
    **{outcome: (set(), {"message", "type"}) for outcome in ("failure", "error", "skipped")}}


def junit_check(path):
    root = ElementTree.parse(path).getroot()
    assert root.findall("testsuite/testcase")
    for element in root.iter():
        required, optional = ATTRIBUTES[element.tag]
        assert required <= set(element.attrib) <= required | optional, element.tag


def test_jenkins_accepts_the_junit_files(abload):
    for path in SAMPLES.glob("*.json"):
        abload("report", path, "--junit", "out.xml", status=None)
        junit_check(abload.folder / "out.xml")
    abload("capacity", "--start", "exit 1", "--junit", "search.xml", status=None)
    junit_check(abload.folder / "search.xml")


def test_the_recipes_need_nothing_that_a_fork_lacks():
    github = (ROOT / "docs" / "ci" / "github.yml").read_text()
    gitlab = yaml.safe_load((ROOT / "docs" / "ci" / "gitlab.yml").read_text())["abload"]
    assert not re.search(r"\b(vars|secrets)\.\w", github)
    install = yaml.safe_load(github)["jobs"]["compare"]["steps"][0]
    assert install["run"].splitlines() == gitlab["before_script"]
    assert set(install["env"]) == {"ABLOAD_GIT_URL", "ABLOAD_REF"} <= set(gitlab["variables"])
