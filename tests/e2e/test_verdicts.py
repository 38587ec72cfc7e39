"""Real comparisons. The effects are large and the margins wide, so that noise flips none.

The number of rounds is left open, so a busy host costs more rounds and not the verdict.
"""

import random
import re

import pytest

from harness.nginx import nginx_config
from harness.paths import EXAMPLES
from harness.program import PASS, REGRESSION
from harness.serial import gunicorn_command
from harness.servers import fixture_command
from harness.transports import each_transport

pytestmark = pytest.mark.quiet

BRIEF = ("-d", "100ms", "--warmup", "40ms", "-c", 4)
WIDE = ("--gate", "throughput=30%", "--gate", "cpu_per_request=40%", "--gate", "error_rate=5pp")


def gzip_compare(abload, certificates, transport, levels, status):
    words = "the order was not packed paid and sent on time to a shop".split()
    text = abload.folder / "orders.txt"
    text.write_text(" ".join(random.Random(1).choices(words, k=3000)))
    arms = {}
    for name, level in zip(("baseline", "candidate"), levels):
        directives = (f"gzip on; gzip_types text/plain; gzip_comp_level {level};"
                      f"location = /orders.txt {{ alias {text}; }}")
        (abload.folder / f"{name}.conf").write_text(
            nginx_config("${PORT}", transport, certificates, directives, log=False))
        arms[name] = {"url": transport.scheme + "://127.0.0.1:${PORT}/orders.txt",
                      "templates": [f"{name}.conf"],
                      "start": f'cd "$ABLOAD_TMP" && exec nginx -e stderr -p "$PWD" -c {name}.conf'}
    return abload.compare(abload.scenario(**arms), *transport.flags(certificates),
                          "-H", "Accept-Encoding: gzip", *BRIEF, *WIDE, status=status)


def costlier_check(outcome):
    throughput, cpu = outcome.metrics["throughput"], outcome.metrics["cpu_per_request"]
    assert outcome.result["verdict"] == throughput["verdict"] == cpu["verdict"] == "regression"
    assert throughput["interval"][0] <= throughput["change"] <= throughput["interval"][1] < 0
    assert 0 < cpu["interval"][0] <= cpu["change"] <= cpu["interval"][1]
    for arm in outcome.case["arms"].values():
        assert arm["requests"]["failed"] == 0


def pass_check(outcome):
    assert outcome.result["verdict"] == "pass"
    for name in ("throughput", "cpu_per_request", "error_rate"):
        assert outcome.metrics[name]["verdict"] == "within_margin"


@each_transport
def test_gzip_level_9_is_a_regression(abload, certificates, transport):
    costlier_check(gzip_compare(abload, certificates, transport, (1, 9), REGRESSION))


@each_transport
def test_the_same_configuration_twice_passes(abload, certificates, transport):
    pass_check(gzip_compare(abload, certificates, transport, (1, 1), PASS))


def test_gunicorns_default_worker_passes_against_itself(abload, tmp_path):
    # Its starts are slow, so the same two instances serve every round.
    start = gunicorn_command(tmp_path)
    outcome = abload.compare("--baseline-start", start, "--candidate-start", start,
                             "--restart", "never", "-d", "200ms", "--warmup", "100ms", *WIDE)
    pass_check(outcome)
    for arm in outcome.case["arms"].values():
        assert arm["requests"]["failed"] == arm["requests"]["retries"] == 0


def test_the_gzip_example(abload):
    costlier_check(abload.compare(EXAMPLES / "nginx-gzip.yaml", *BRIEF, status=REGRESSION))


def test_a_cheaper_candidate_is_an_improvement(abload):
    outcome = abload.compare("--baseline-start", fixture_command("--work", 800),
                             "--candidate-start", fixture_command("--work", 200), *BRIEF, *WIDE)
    for name in ("throughput", "cpu_per_request"):
        assert outcome.metrics[name]["verdict"] == "improvement"


def test_instant_errors_are_failing_not_faster_or_slower(abload):
    outcome = abload.compare(
        "--baseline-start", fixture_command("--work", 200),
        "--candidate-start", fixture_command("--work", 200, "--error-share", "92%"),
        *BRIEF, status=REGRESSION)
    headline = outcome.case["headline"]
    assert outcome.metrics["error_rate"]["verdict"] == "regression"
    assert outcome.metrics["error_rate"]["change"] == pytest.approx(0.92, abs=0.02)
    assert outcome.metrics["cpu_per_request"]["verdict"] == "not_measured"
    assert re.search(r"fails 9[0-3](\.\d+)?% of requests", headline)
    assert not re.search("faster|slower|throughput is|(more|less) throughput", headline)
    assert headline.lower() in " ".join(outcome.stdout.lower().split())
