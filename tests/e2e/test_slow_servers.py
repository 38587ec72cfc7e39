"""Servers that stall, hang or fail fast. Only bounds that a busy machine cannot break are held."""

import asyncio
import time

from harness.program import INVALID
from harness.scripted import Scripted, each_wire, ends
from harness.transports import each_transport

NO_WARMUP = ("--warmup", 0)


def ignoring(is_ignored):
    async def script(request):
        if not is_ignored(request):
            await request.reply()
    return script


@each_wire
def test_a_server_that_never_replies(abload, serve, transport):
    server = serve(Scripted, transport, ignoring(lambda request: True))
    outcome = abload.run(*server.target(), "-d", "300ms", "-c", 3, "--timeout", 1, *NO_WARMUP,
                         status=INVALID)
    assert ends(outcome.target) == {"timeout": 3} and len(server.requests) == 3
    assert outcome.target["throughput"] in (0, None)


@each_wire
def test_timeouts_are_in_the_percentiles(abload, serve, transport):
    async def script(request):
        await asyncio.sleep(30 if request.index % 10 == 9 else 0)
        await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 40, "-c", 5, "--timeout", 1).target
    assert ends(arm) == {"ok": 36, "timeout": 4}
    assert (len(server.requests), server.replies()) == (40, 36)
    assert arm["latency_us"]["count"] == 40 and arm["latency_us"]["p95"] >= 999_000


@each_transport
def test_a_request_that_hangs_past_the_end_is_counted(abload, serve, transport):
    server = serve(Scripted, transport, ignoring(lambda request: request.index == 5))
    arm = abload.run(*server.target(), "-d", "300ms", "-c", 10, "--timeout", 1, *NO_WARMUP).target
    assert ends(arm) == {"ok": len(server.requests) - 1, "timeout": 1}


@each_transport
def test_idle_connections_do_not_time_out(abload, serve, transport):
    server = serve(Scripted, transport)
    arm = abload.run(*server.target(), "-R", 1, "-d", 2, "-c", 10, "--timeout", "800ms",
                     *NO_WARMUP).target
    assert ends(arm) == {"ok": 2} and len(server.requests) == 2


@each_transport
def test_one_stall_is_one_sample(abload, serve, transport):
    async def script(request):
        await asyncio.sleep(0.3 if request.index == 2 else 0.002)
        await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-d", "600ms", "-c", 1, *NO_WARMUP).target
    assert arm["latency_us"]["count"] == arm["requests"]["ok"] == len(server.requests)
    assert arm["latency_us"]["max"] >= 299_000
    # Little's law: one request is under way at all times. The first counts at the mean of the rest.
    under_way = arm["throughput"] * arm["latency_us"]["mean"] / 1e6
    assert 0.999 - 1 / arm["latency_us"]["count"] < under_way < 1.001


@each_wire
def test_a_pause_delays_every_request_that_was_due_in_it(abload, serve, transport):
    async def script(request):
        if request.index >= 50:
            await asyncio.sleep(server.requests[50].arrived_s + 0.5 - time.monotonic())
        await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-R", 100, "-d", 1, "-c", 1, *NO_WARMUP).target
    assert ends(arm) == {"ok": 100} and len(server.requests) == 100
    assert arm["latency_us"]["p75"] >= 240_000


@each_transport
def test_instant_errors_are_neither_throughput_nor_latency(abload, serve, transport):
    async def script(request):
        await asyncio.sleep(0 if request.index % 2 else 0.02)
        await request.reply(503 if request.index % 2 else 200)

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-R", 100, "-d", "400ms", "-c", 8, *NO_WARMUP).target
    assert ends(arm) == {"ok": 20, "status": 20}
    assert server.replies(200) == server.replies(503) == 20
    assert 0 < arm["throughput"] <= 50.01
    assert arm["latency_us"]["count"] == 20 and arm["latency_us"]["min"] >= 19_900


@each_transport
def test_trouble_in_the_warm_up_is_left_out(abload, serve, transport):
    async def script(request):
        if request.index < 4:
            await asyncio.sleep(0.1)
            await request.reply(500)
            request.wire.close()
        else:
            await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-R", 50, "--warmup", "600ms", "-d", "200ms", "-c", 4).target
    assert server.replies(500) == 4
    assert ends(arm) == {"ok": 10} and arm["statuses"] == {"200": 10}
    assert arm["latency_us"]["count"] == 10 and arm["failure_latency_us"]["count"] == 0


@each_transport
def test_successes_in_the_warm_up_alone_are_invalid(abload, serve, transport):
    server = serve(Scripted, transport,
                   lambda request: request.reply(200 if request.index < 5 else 500))
    arm = abload.run(*server.target(), "-R", 50, "--warmup", "200ms", "-d", "200ms", "-c", 1,
                     status=INVALID).target
    assert ends(arm) == {"status": 10} and server.replies() == 5
