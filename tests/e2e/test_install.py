"""The installed program works away from its sources."""

import re
import subprocess

import pytest

from harness.paths import BUILD
from harness.program import Abload


@pytest.fixture
def prefix(tmp_path):
    folder = tmp_path / "a prefix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True)
    return folder


@pytest.mark.quiet
def test_installed_demo_finds_the_costlier_variant(prefix, tmp_path):
    outcome = Abload(tmp_path, prefix / "bin" / "abload").measure("demo", timeout_s=120)
    cpu = outcome.metrics["cpu_per_request"]
    assert outcome.result["verdict"] == "regression"
    assert 0 < cpu["interval"][0] <= cpu["change"] <= cpu["interval"][1]
    row = next(line for line in outcome.stdout.splitlines()
               if re.match(r"\W*cpu.per.request", line, re.IGNORECASE))
    printed = [float(number) for number in re.findall(r"[-+]\d+(?:\.\d+)?", row)]
    for figure in (cpu["change"], *cpu["interval"]):
        assert pytest.approx(100 * figure, abs=0.51) in printed


def test_installed_examples_are_valid(prefix, tmp_path):
    examples = sorted((prefix / "share" / "abload" / "examples").glob("*.yaml"))
    assert examples
    for example in examples:
        Abload(tmp_path, prefix / "bin" / "abload")("check", example)
