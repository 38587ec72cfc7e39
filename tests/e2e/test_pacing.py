"""What a server sees of a fixed rate. A busy machine can delay an arrival, but not hasten it."""

import time

import pytest

from harness.scripted import Scripted, ends
from harness.transports import H1, each_cleartext, each_transport

NO_WARMUP = ("--warmup", 0)


def offsets_s(server, rate):
    """For each arrival, when the schedule began if that request was on time."""
    return sorted(request.arrived_s - request.index / rate for request in server.requests)


@pytest.mark.parametrize("rate", [70, 78, 333])
@each_cleartext
def test_the_server_sees_the_rate(abload, serve, transport, rate):
    server = serve(Scripted, transport)
    launched_s = time.monotonic()
    arm = abload.run(*server.target(), "-R", rate, "-d", 1, "-c", 4, *NO_WARMUP).target
    assert ends(arm) == {"ok": rate} and len(server.requests) == rate
    assert offsets_s(server, rate)[0] >= launched_s
    assert arm["throughput"] <= rate * 1.001


def test_a_rate_below_one_a_second(abload, serve):
    server = serve(Scripted, H1)
    launched_s = time.monotonic()
    arm = abload.run(*server.target(), "-R", 0.5, "-n", 2, "-c", 4).target
    assert ends(arm) == {"ok": 2} and len(server.requests) == 2
    assert offsets_s(server, 0.5)[0] >= launched_s
    assert arm["throughput"] == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize("threads", [1, 4])
def test_threads_share_one_staggered_schedule(abload, serve, threads):
    server = serve(Scripted, H1)
    launched_s = time.monotonic()
    arm = abload.run(*server.target(), "-R", 4, "-d", 1, "-c", 4, "-t", threads, *NO_WARMUP).target
    assert ends(arm) == {"ok": 4} and len(server.requests) == 4
    # Threads that fired together would send the last request 750 ms early.
    assert offsets_s(server, 4)[0] >= launched_s


def test_the_timer_is_finer_than_a_millisecond(abload, fixture_server):
    lag = abload.run(fixture_server().url(), "-R", 500, "-n", 500, "-c", 4).target["send_lag_us"]
    # A timer of whole milliseconds would make even the best of these late.
    assert lag["count"] == 500 and lag["min"] < 1000


@each_transport
def test_starting_many_workers_is_outside_the_window(abload, serve, transport):
    server = serve(Scripted, transport)
    arm = abload.run(*server.target(), "-R", 200, "-d", "500ms", "-c", 32, "-t", 16,
                     *NO_WARMUP).target
    assert ends(arm) == {"ok": 100} and len(server.requests) == 100
    assert 100 <= arm["throughput"] <= 200.1
