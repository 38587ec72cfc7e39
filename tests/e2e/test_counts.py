"""abload's counts against the servers' own."""

from collections import Counter

import pytest

from harness.nginx import BODY
from harness.program import INVALID
from harness.transports import H2, H2C, each_cleartext, each_transport


def all_ok(count):
    return {"scheduled": count, "ok": count, "failed": 0, "unsent": 0}


def ends(arm):
    return {name: arm["requests"][name] for name in ("scheduled", "ok", "failed", "unsent")}


@pytest.mark.parametrize("threads", [1, 2])
@each_transport
def test_fixed_work_agrees_with_the_access_log(abload, nginx, transport, threads):
    server = nginx(transport)
    streams = 8 if transport.is_http2 else 1
    arm = abload.run(*server.target(), "-n", 20000, "-c", 8, "-m", streams, "-t", threads).target
    log = server.access_log()

    assert len(log) == 20000
    assert ends(arm) == all_ok(20000)
    assert arm["statuses"] == Counter(entry["status"] for entry in log) == {"200": 20000}
    assert arm["body_bytes"] == 20000 * len(BODY)
    assert arm["latency_us"]["count"] == 20000
    version = "HTTP/2.0" if transport.is_http2 else "HTTP/1.1"
    assert {(entry["protocol"], bool(entry["tls"])) for entry in log} == {(version, transport.tls)}


@pytest.mark.parametrize("count", [1, 7, 1001])
def test_fixed_work_that_does_not_divide_evenly(abload, nginx, count):
    server = nginx()
    arm = abload.run(*server.target(), "-n", count, "-c", 5, "-t", 2).target
    assert ends(arm) == all_ok(count)
    assert len(server.access_log()) == count


@each_transport
def test_connections_are_kept_alive(abload, nginx, transport):
    server = nginx(transport)
    arm = abload.run(*server.target(), "-n", 600, "-c", 3).target
    assert arm["connections_opened"] == 3
    assert len({entry["connection"] for entry in server.access_log()}) <= 3


@each_transport
def test_reconnects_when_the_server_ends_connections(abload, nginx, transport):
    server = nginx(transport, "keepalive_requests 20;")
    streams = 8 if transport.is_http2 else 1
    arm = abload.run(*server.target(), "-n", 1000, "-c", 2, "-m", streams).target
    assert ends(arm) == all_ok(1000)
    assert len(server.access_log()) == 1000
    assert arm["connections_opened"] >= 50


@pytest.mark.parametrize("transport", [H2, H2C], ids=str)
def test_multiplexing_against_nghttpd(abload, nghttpd, transport):
    server = nghttpd(transport=transport)
    (server.folder / "page").write_bytes(b"x" * 70000)  # more than HTTP/2's default window
    arm = abload.run(*server.target("/page"), "-n", 500, "-c", 2, "-m", 16).target
    server.stop()
    assert ends(arm) == all_ok(500)
    assert arm["body_bytes"] == 500 * 70000
    assert server.output().count(":path: /page") == 500


@each_transport
def test_errors_agree_with_the_server(abload, fixture_server, transport):
    server = fixture_server("--error-share", "25%", "--body-size", 100, transport=transport)
    arm = abload.run(*server.target(), "-n", 2000, "-c", 4).target
    stats = server.stats()
    assert stats["requests"] == 2000 and 0 < stats["errors"] < 2000
    assert arm["requests"]["ok"] == stats["ok"]
    assert arm["errors"]["status"] == arm["requests"]["failed"] == stats["errors"]
    assert arm["statuses"] == {"200": stats["ok"], "503": stats["errors"]}
    assert arm["error_rate"] == pytest.approx(stats["errors"] / 2000)
    assert arm["body_bytes"] == 100 * stats["ok"]


@each_cleartext
def test_timed_closed_loop_drains(abload, fixture_server, transport):
    server = fixture_server("--delay", "5ms", transport=transport)
    arm = abload.run(*server.target(), "-d", "300ms", "--warmup", 0, "-c", 4).target
    assert ends(arm) == all_ok(server.stats()["requests"])
    assert arm["latency_us"]["p50"] >= 4990


def test_warm_up_is_sent_but_not_counted(abload, nginx):
    server = nginx()
    arm = abload.run(*server.target(), "-R", 200, "-d", "500ms", "--warmup", "500ms").target
    assert ends(arm) == all_ok(100)
    assert arm["latency_us"]["count"] == 100
    assert len(server.access_log()) == 200


@each_transport
def test_late_replies_are_timeouts(abload, fixture_server, transport):
    server = fixture_server("--delay", "30s", transport=transport)
    outcome = abload.run(*server.target(), "-n", 4, "-c", 4, "--timeout", "500ms", status=INVALID)
    arm = outcome.target
    assert outcome.result["verdict"] == "invalid"
    assert arm["errors"]["timeout"] == arm["requests"]["scheduled"] == 4
    assert arm["latency_us"]["count"] == 4
    assert arm["latency_us"]["p50"] >= 499_000  # a lower bound, to the histogram's precision
