"""Runs abload as a user does, and holds every result to the rules that are always true."""

import json
import subprocess
from dataclasses import dataclass

import pytest
import yaml

from harness import sanitizers
from harness.paths import ABLOAD
from harness.processes import PATIENCE_S

PASS, REGRESSION, USAGE, INCONCLUSIVE, INVALID = range(5)
PERCENTILES = ("p50", "p90", "p95", "p99", "p999", "max")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    result: dict = None

    @property
    def case(self):
        (only,) = self.result["cases"]
        return only

    @property
    def findings(self):
        return {finding["code"]: finding for finding in self.case["findings"]}

    @property
    def target(self):
        return self.case["arms"]["target"]

    @property
    def metrics(self):
        return self.case["metrics"]

    def __str__(self):
        return f"exit status {self.status}\n{self.stdout}\n{self.stderr}"


def counts_check(part):
    requests = part["requests"]
    assert requests["scheduled"] == requests["ok"] + requests["failed"] + requests["unsent"]
    assert sum(part["errors"].values()) == requests["failed"]
    assert min(*requests.values(), *part["errors"].values()) >= 0


def arm_check(arm):
    counts_check(arm)
    for request in arm["by_request"].values():
        counts_check(request)
    for count in ("ok", "failed"):
        by_request = sum(request["requests"][count] for request in arm["by_request"].values())
        assert by_request == arm["requests"][count]
    for name in ("latency_us", "service_us", "send_lag_us"):
        if arm[name] and arm[name]["count"]:
            figures = [arm[name][percentile] for percentile in PERCENTILES]
            assert figures == sorted(figures), name


def constant_refuse(name):
    raise ValueError(f"{name} is not JSON")


def result_load(path):
    result = json.loads(path.read_text(encoding="utf-8"), parse_constant=constant_refuse)
    for case in result["cases"]:
        for arm in case["arms"].values():
            arm_check(arm)
    return result


class Abload:
    def __init__(self, folder, program=ABLOAD):
        self.folder = folder
        self.program = program

    def __call__(self, *arguments, status=PASS, timeout_s=PATIENCE_S):
        """Runs to the end. `status` is the exit status to insist on, or several, or None."""
        return self.finish(self.start(*arguments), status=status, timeout_s=timeout_s)

    def measure(self, *arguments, **expectations):
        """As a plain call, and the outcome holds the checked result file."""
        path = self.folder / "result.json"
        path.unlink(missing_ok=True)
        outcome = self(*arguments, "--json", path, **expectations)
        outcome.result = result_load(path)
        return outcome

    def run(self, *arguments, **expectations):
        return self.measure("run", *arguments, **expectations)

    def compare(self, *arguments, **expectations):
        return self.measure("compare", *arguments, **expectations)

    def start(self, *arguments):
        """For a test that acts while abload runs, and then calls `finish`."""
        return subprocess.Popen(
            [self.program, *map(str, arguments)], cwd=self.folder, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")

    def finish(self, process, status=PASS, timeout_s=PATIENCE_S):
        try:
            stdout, stderr = process.communicate(timeout=timeout_s)
        except subprocess.TimeoutExpired:
            process.terminate()  # so that it can stop its servers
            try:
                _, stderr = process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
                stderr = "and it ignored SIGTERM"
            pytest.fail(f"{process.args} took over {timeout_s} s\n{stderr}")
        outcome = Outcome(process.returncode, stdout, stderr)
        print(process.args, outcome, sep="\n")  # pytest shows it if the test fails
        assert outcome.status >= 0 and outcome.status != sanitizers.EXIT_STATUS, "it crashed"
        if status is not None:
            assert outcome.status in (status if isinstance(status, tuple) else (status,))
        return outcome

    def scenario(self, text=None, **keys):
        """Writes a scenario file, from its text or its keys, and returns its path."""
        path = self.folder / "scenario.yaml"
        path.write_text(text or yaml.safe_dump({"version": 1, **keys}, sort_keys=False),
                        encoding="utf-8")
        return path
