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


@pytest.mark.quiet
@pytest.mark.parametrize("threads", [1, 4])
def test_threads_share_one_staggered_schedule(abload, serve, threads):
    server = serve(Scripted, H1)
    arm = abload.run(*server.target(), "-R", 20, "-d", 1, "-c", 4, "-t", threads, *NO_WARMUP).target
    assert ends(arm) == {"ok": 20} and len(server.requests) == 20
    # Threads that fired together would put three arrivals in four a whole gap or more off.
    offsets = offsets_s(server, 20)
    assert offsets[7] - offsets[0] < 0.04
    # A timer of whole milliseconds would make even the best of these late.
    assert arm["send_lag_us"]["count"] == 20 and arm["send_lag_us"]["min"] < 1000


@each_transport
def test_starting_many_workers_is_outside_the_window(abload, serve, transport):
    server = serve(Scripted, transport)
    arm = abload.run(*server.target(), "-R", 200, "-d", "500ms", "-c", 32, "-t", 16,
                     *NO_WARMUP).target
    assert ends(arm) == {"ok": 100} and len(server.requests) == 100
    assert 100 <= arm["throughput"] <= 200.1
