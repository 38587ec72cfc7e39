"""Several workers at once. ./dev test runs these under ThreadSanitizer too."""

import signal

import pytest

from harness.processes import wait_until
from harness.program import INCONCLUSIVE, INVALID, result_load
from harness.servers import fixture_command
from harness.transports import H1, H1_TLS, H2, each_transport

WORKERS = ["-t", 3, "-c", 6]


@each_transport
def test_closed_loop(abload, fixture_server, transport):
    server = fixture_server("--error-share", "10%", transport=transport)
    streams = ["-m", 4] if transport.is_http2 else []
    requests = abload.run(*server.target(), *WORKERS, *streams, "-n", 600).target["requests"]
    stats = server.stats()
    assert (requests["ok"], requests["failed"]) == (stats["ok"], stats["errors"])
    assert requests["scheduled"] == 600


@pytest.mark.parametrize("transport", [H1, H2], ids=str)
def test_open_loop(abload, fixture_server, transport):
    server = fixture_server(transport=transport)
    arm = abload.run(*server.target(), *WORKERS, "-R", 400, "-n", 120).target
    assert arm["requests"]["ok"] == server.stats()["ok"] == 120


def test_resumed_sessions(abload, nginx):
    arm = abload.run(*nginx(H1_TLS).target(), *WORKERS, "-n", 60, "--tls-resume",
                     "--requests-per-connection", 2).target
    assert arm["requests"]["ok"] == 60 and arm["handshakes"]["resumed"] > 0


def test_slices_of_a_comparison(abload):
    # Two rounds give no verdict, and a busy machine can make them invalid.
    outcome = abload.compare(
        "--baseline-start", fixture_command(), "--candidate-start", fixture_command(), *WORKERS,
        "--rounds", 2, "-R", 400, "-d", "150ms", "--slice", "50ms", "--warmup", "50ms",
        status=(INCONCLUSIVE, INVALID))
    assert len(outcome.case["rounds"]) == 2
    for arm in outcome.case["arms"].values():
        assert arm["requests"]["ok"] > 0 and arm["requests"]["failed"] == 0


@pytest.mark.parametrize("rate", ["max", 500])
def test_interruption(abload, fixture_server, tmp_path, rate):
    server = fixture_server("--delay", "1ms")
    process = abload.start("run", *server.target(), *WORKERS, "-R", rate, "-d", 100,
                           "--warmup", 0, "--json", "result.json")
    try:
        wait_until(lambda: server.stats()["ok"] > 50, "some replies")
    finally:
        process.send_signal(signal.SIGINT)
    abload.finish(process, status=128 + signal.SIGINT)
    (case,) = result_load(tmp_path / "result.json")["cases"]
    assert case["ending"] == "interrupted"
    assert 0 < case["arms"]["target"]["requests"]["ok"] <= server.stats()["ok"]
