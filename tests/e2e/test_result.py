"""The result file: its fixed fields, and figures that follow from its raw rounds."""

import json
import math
import re

import numpy
import pytest
from scipy import stats

from harness.paths import SAMPLES
from harness.program import PERCENTILES
from harness.servers import fixture_command

METRICS = {"throughput", "error_rate", "cpu_per_request", "cpu_total", "latency_p50", "latency_p90",
           "latency_p95", "latency_p99", "latency_p999", "memory_peak", "memory_growth",
           "startup_time", "startup_cpu", "latency_mean", "latency_max", "memory_per_request"}
ERRORS = {"status", "check", "timeout", "connect", "tls", "reset", "protocol"}
ALPHA = 0.05
DEFAULT_GATES = 3


def fields_check(outcome, command, arms):
    result, case = outcome.result, outcome.case
    assert (result["format"], result["command"], result["complete"]) == (1, command, True)
    assert result.keys() >= {"verdict", "driver", "host", "labels"}
    assert case.keys() >= {"name", "params", "verdict", "headline", "plan", "findings", "rounds"}
    assert re.fullmatch("[0-9a-f]{64}", case["fingerprint"])
    assert all(finding["code"] and finding["message"] for finding in case["findings"])
    assert case["arms"].keys() == arms
    for arm in case["arms"].values():
        assert arm.keys() >= {"identity", "statuses", "body_bytes", "connections_opened",
                              "throughput", "error_rate", "cpu_per_request_us", "by_request"}
        assert arm["requests"].keys() >= {"scheduled", "ok", "failed", "unsent", "retries"}
        assert arm["errors"].keys() == ERRORS
        for name in ("latency_us", "service_us", "send_lag_us"):
            assert arm[name].keys() >= {"count", "mean", *PERCENTILES}
        (request,) = arm["by_request"].values()
        assert request.keys() >= {"requests", "errors", "latency_us"}
    assert case["metrics"].keys() == METRICS
    for metric in case["metrics"].values():
        assert metric.keys() >= {"baseline", "candidate", "change", "interval", "margin",
                                 "verdict", "target_met", "exception"}


def test_fields_of_a_run(abload, fixture_server):
    outcome = abload.run(fixture_server().url(), "-n", 50, "--label", "release=1.2")
    fields_check(outcome, "run", {"target"})
    assert outcome.result["labels"] == {"release": "1.2"}


def test_fields_of_a_comparison(abload):
    outcome = abload.compare("--baseline-start", fixture_command("--work", 200),
                             "--candidate-start", fixture_command("--work", 400), "--rounds", 3,
                             "-d", "120ms", "--warmup", "20ms", "-c", 4, "--fail-on", "none",
                             "--gate", "cpu_per_request=2%")
    fields_check(outcome, "compare", {"baseline", "candidate"})
    assert outcome.metrics["cpu_per_request"]["margin"] == 0.02
    ungated = outcome.metrics["latency_p99"]
    assert (ungated["margin"], ungated["target_met"]) == (None, None)


def test_the_fingerprint_follows_the_load_and_not_the_port_or_seed(abload, fixture_server):
    def fingerprint(*flags):
        return abload.run(fixture_server().url(), "-n", 10, *flags).case["fingerprint"]

    first = fingerprint("-c", 2, "--seed", 1)
    assert first == fingerprint("-c", 2, "--seed", 2)
    assert first != fingerprint("-c", 3, "--seed", 1)


def throughput_of(phases):
    sample = phases["saturation"]
    return sample["counts"]["outcomes"]["ok"] / sample["measured_ns"]


def cpu_per_request_of(phases):
    sample = phases["equal_load"]
    return sample["usage"]["cpu_ns"] / sample["counts"]["outcomes"]["ok"]


def log_ratios(case, figure_of):
    return numpy.array([math.log(figure_of(each["arms"]["candidate"]["phases"])
                                 / figure_of(each["arms"]["baseline"]["phases"]))
                        for each in case["rounds"]])


@pytest.mark.parametrize("rounds", [3, 7])
def test_the_paired_interval_matches_scipy(abload, rounds):
    stored = json.loads((SAMPLES / "compare-slices.json").read_text())
    (case,) = stored["cases"]
    case["plan"]["rounds"] = rounds
    del case["rounds"][rounds:]
    (abload.folder / "stored.json").write_text(json.dumps(stored))
    outcome = abload.measure("report", "stored.json", status=None)
    # The end that can show a regression shares its alpha among the gates.
    strict, plain = ALPHA / DEFAULT_GATES, ALPHA
    for name, figure_of, low_alpha, high_alpha in (
            ("throughput", throughput_of, plain, strict),
            ("cpu_per_request", cpu_per_request_of, strict, plain)):
        ratios = log_ratios(outcome.case, figure_of)
        assert len(ratios) == rounds
        ends = stats.t.ppf([low_alpha, 1 - high_alpha], rounds - 1, ratios.mean(),
                           stats.sem(ratios))
        metric = outcome.metrics[name]
        assert metric["change"] == pytest.approx(math.expm1(ratios.mean()), rel=1e-5), name
        assert metric["interval"] == pytest.approx(numpy.expm1(ends), rel=1e-5, abs=1e-6), name
