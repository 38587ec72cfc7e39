"""Servers that serve one connection at a time must never be left waiting on a spare one."""

import pytest

from harness.program import INCONCLUSIVE, INVALID, PASS, REGRESSION
from harness.scripted import ends
from harness.serial import Gunicorn, HttpServer, gunicorn_command

each_thread_count = pytest.mark.parametrize("threads", [1, 2])


@each_thread_count
@pytest.mark.parametrize("kind", [[Gunicorn], [HttpServer], [HttpServer, "HTTP/1.1"]],
                         ids=["gunicorn", "http-1.0", "http-1.1"])
def test_one_request_beside_spare_connections(abload, serve, kind, threads):
    server = serve(*kind)
    arm = abload.run(*server.target(), "-n", 1, "-c", 4, "--threads", threads).target
    assert ends(arm) == {"ok": 1} and server.request_count() == 1


@pytest.mark.parametrize("pace", [[], ["-R", 200]], ids=["closed", "open"])
@each_thread_count
@pytest.mark.parametrize("kind", [Gunicorn, pytest.param(HttpServer, marks=pytest.mark.quiet)])
def test_the_default_connections_lose_no_request(abload, serve, kind, pace, threads):
    server = serve(kind)
    arm = abload.run(*server.target(), "-n", 150, "--warmup", 0, "--threads", threads, *pace).target
    assert ends(arm) == {"ok": 150} and server.request_count() == 150
    assert arm["requests"]["retries"] == 0


@pytest.mark.slow
@each_thread_count
def test_gunicorn_against_itself(abload, tmp_path, threads):
    start = gunicorn_command(tmp_path)
    outcome = abload.compare("--baseline-start", start, "--candidate-start", start, "--rounds", 2,
                             "-d", "400ms", "--warmup", "200ms", "--threads", threads,
                             status=(PASS, INCONCLUSIVE, REGRESSION, INVALID))  # times are noisy
    for arm in outcome.case["arms"].values():
        assert set(ends(arm)) == {"ok"} and arm["requests"]["retries"] == 0


def test_a_server_that_holds_on_to_one_connection_is_named(abload, serve):
    server = serve(HttpServer, "HTTP/1.1")
    outcome = abload.run(*server.target(), "-n", 50, "-c", 2, "--timeout", "2s")
    assert "serves one connection at a time" in " ".join(outcome.stdout.split())
    arm = abload.run(*server.target(), "-n", 50, "-c", 4, "-H", "Connection: close").target
    assert ends(arm) == {"ok": 50}
