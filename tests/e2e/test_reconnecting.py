"""Servers that close, refuse and limit: a request is resent only if it was not processed."""

import asyncio

import pytest
from h2.errors import ErrorCodes
from h2.settings import SettingCodes

from harness.processes import wait_until
from harness.scripted import Scripted, each_h2, each_wire, ends
from harness.transports import H2, H2C, each_transport

STREAM_LIMIT = SettingCodes.MAX_CONCURRENT_STREAMS


@pytest.mark.parametrize("transport", [H2, H2C], ids=str)
@pytest.mark.parametrize("streams", [32, 128])
def test_nginx_goes_away_every_100_requests(abload, nginx, transport, streams):
    server = nginx(transport, "keepalive_requests 100;")
    arm = abload.run(*server.target(), "-n", 10000, "-c", 4, "-m", streams).target
    assert ends(arm) == {"ok": 10000} and len(server.access_log()) == 10000
    assert arm["connections_opened"] >= 100


@each_h2
def test_goaway_in_two_steps(abload, serve, transport):
    async def script(request):
        wire = request.wire
        if request.index_on_connection == 4:
            wire.goaway(2**31 - 1)
            await asyncio.sleep(0.01)
            wire.goaway(wire.requests[-1].stream_id)
        await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 100, "-c", 2, "-m", 4, "--body", "x").target
    assert ends(arm) == {"ok": 100} and len(server.requests) == 100
    assert server.connections_used() > 2


@each_h2
def test_our_own_close_begins_with_goaway(abload, serve, transport):
    server = serve(Scripted, transport)
    abload.run(*server.target(), "-n", 7, "-c", 1, "--requests-per-connection", 4)
    wait_until(lambda: all(wire.goaways for wire in server.wires), "a GOAWAY on each connection")
    assert [wire.goaways for wire in server.wires] == [[ErrorCodes.NO_ERROR]] * 2


@each_h2
def test_refused_streams_are_resent_and_reset_ones_are_not(abload, serve, transport):
    async def script(request):
        if request.index < 20 and request.index % 2:
            code = ErrorCodes.REFUSED_STREAM if request.index > 6 else ErrorCodes.INTERNAL_ERROR
            request.wire.reset(request, code)
        else:
            await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 30, "-c", 1, "-m", 4, "-X", "POST").target
    assert ends(arm) == {"ok": 27, "reset": 3} and arm["requests"]["retries"] == 7
    assert (len(server.requests), server.replies()) == (37, 27)


@each_h2
def test_waiting_for_a_stream_counts_as_latency(abload, serve, transport):
    async def script(request):
        await asyncio.sleep(0.01)
        await request.reply()

    server = serve(Scripted, transport, script, {STREAM_LIMIT: 2})
    arm = abload.run(*server.target(), "-n", 50, "-c", 1, "-m", 50).target
    assert ends(arm) == {"ok": 50} and len(server.requests) == 50
    assert arm["negotiated"]["streams"] == 2 and arm["requests"]["retries"] == 0
    assert arm["latency_us"]["max"] >= 249_000


@pytest.mark.parametrize("limit", [0, 1])
@each_h2
def test_the_stream_limit_falls_and_rises(abload, serve, transport, limit):
    async def script(request):
        await request.reply()
        if request.index == 20:
            for streams in (limit, 8):
                request.wire.h2.update_settings({STREAM_LIMIT: streams})
                request.wire.flush()
                await asyncio.sleep(0.1)

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 200, "-c", 1, "-m", 8).target
    assert ends(arm) == {"ok": 200} and len(server.requests) == 200


@pytest.mark.parametrize("method", ["GET", "POST"])
@each_transport
def test_a_request_that_is_read_and_dropped_is_an_error(abload, serve, transport, method):
    async def script(request):
        if request.index_on_connection == 2:
            request.wire.drop()
        else:
            await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 12, "-c", 1, "-X", method).target
    # A busy host can leave a connection idle for long enough to excuse a drop.
    assert arm["errors"]["reset"] + arm["requests"]["retries"] == len(server.requests) // 3
    assert arm["errors"]["reset"] > 0 and set(ends(arm)) == {"ok", "reset"}
    assert method == "GET" or arm["requests"]["retries"] == 0


@pytest.mark.parametrize("pace", [[], ["-R", 400]], ids=["closed", "open"])
@pytest.mark.parametrize("resets", [False, True], ids=["close", "reset"])
@each_transport
def test_rare_drops_are_errors(abload, serve, transport, resets, pace):
    async def script(request):
        if request.index % 20 == 19 and request.index > 100:
            request.wire.drop(resets)
        else:
            await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 400, "-c", 4, "--warmup", 0, *pace).target
    drops = len(server.requests) - server.replies()
    assert arm["errors"]["reset"] + arm["requests"]["retries"] == drops
    assert arm["errors"]["reset"] > drops / 2


@pytest.mark.parametrize("method", ["GET", "POST"])
@each_transport
def test_a_close_that_crosses_a_request(abload, serve, transport, method):
    async def script(request):
        await request.reply()
        if request.index_on_connection == 1:
            request.wire.close_unread()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 12, "-c", 1, "-X", method).target
    if method == "GET":
        assert ends(arm) == {"ok": 12} and arm["requests"]["retries"] == 5
    else:
        assert ends(arm) == {"ok": 8, "reset": 4} and arm["requests"]["retries"] == 0
    assert len(server.requests) == arm["requests"]["ok"]


@pytest.mark.parametrize("transport", [H2, H2C], ids=str)
def test_a_close_that_crosses_several_streams(abload, serve, transport):
    async def script(request):
        if request.index == 2:  # three replies in one write, so that three requests follow in one
            for held in server.requests:
                request.wire.h2.send_headers(held.stream_id, [(":status", "200")], end_stream=True)
            request.wire.flush()
            request.wire.close_unread()
        elif request.index > 2:
            await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 6, "-c", 1, "-m", 3).target
    assert ends(arm) == {"ok": 6} and arm["requests"]["retries"] == 3
    assert len(server.requests) == 6


@each_wire
def test_idle_connections_that_the_server_closes(abload, serve, transport):
    async def script(request):
        await request.reply()
        await asyncio.sleep(0.01)
        if transport.is_http2:
            request.wire.goaway(request.wire.requests[-1].stream_id)
        request.wire.close()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-R", 5, "-d", "600ms", "-c", 1, "--warmup", 0).target
    assert ends(arm) == {"ok": 3} and server.replies() == 3


@each_transport
def test_a_server_that_goes_away_and_comes_back(abload, serve, transport):
    async def script(request):
        if request.index == 10:
            server.go_away()
            await asyncio.sleep(0.2)
            await server.listen()
        else:
            await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-R", 100, "-d", "1500ms", "-c", 1, "--warmup", 0).target
    assert arm["requests"]["scheduled"] == 150
    assert arm["requests"]["ok"] == server.replies() > 10
    assert arm["errors"]["connect"] > 0 and set(ends(arm)) <= {"ok", "connect", "reset", "tls"}
