"""Whatever a server does, each request is a counted error, memory is bounded and the run ends."""

import itertools
import random
import struct

import pytest

from harness.broken import (CONTINUATION, DATA, END_HEADERS, END_STREAM, GOAWAY, HEADERS, PING,
                            PRIORITY, RST_STREAM, SETTINGS, STATUS_200, WINDOW_UPDATE, Broken,
                            Peer, cases, frame)
from harness.memory import run_within
from harness.program import INVALID, PASS
from harness.transports import H1, H1_TLS, H2, H2C, each_cleartext, each_transport

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
GARBAGE = random.Random(1).randbytes(4096)
ONE = struct.pack(">I", 1)
H2_FIELD = b"\x00\x01x\x64" + b"y" * 100
H2_OK = frame(HEADERS, END_HEADERS, 1, STATUS_200)


def failures_check(abload, server, classes, *options):
    """Two requests, on a connection each, both of which must fail in one of `classes`."""
    # Only a run that waits for the timeout gets a short one, which a busy machine might meet.
    timeout = "300ms" if "timeout" in classes else "20s"
    arm = run_within(abload, 64, *server.target(), "-n", 2, "-c", 2, "--timeout", timeout,
                     *options, status=INVALID, timeout_s=30).target
    assert (arm["requests"]["scheduled"], arm["requests"]["failed"]) == (2, 2)
    assert sum(arm["errors"][name] for name in classes.split()) == 2


def reply(start, go_on, piece):
    def behave(peer):
        if peer.server.transport.is_http2:
            peer.greet()
        peer.request()
        peer.send(start)
        go_on(peer, piece)

    return behave


@pytest.mark.parametrize("start, go_on, piece, classes", cases(
    ("headers", OK, Peer.flood, b"X: y\r\n", "protocol"),
    ("one-header", OK + b"X: ", Peer.flood, b"y", "protocol"),
    ("reason", b"HTTP/1.1 200 ", Peer.flood, b"y", "protocol"),
    ("1xx", b"", Peer.flood, b"HTTP/1.1 100 Continue\r\n\r\n", "protocol"),
    ("trailers", CHUNKED + b"0\r\n", Peer.flood, b"X: y\r\n", "protocol"),
    ("blank-lines", b"", Peer.flood, b"\r\n", "protocol timeout"),
    ("chunk-extension", CHUNKED + b"1;", Peer.flood, b"y", "protocol timeout"),
    ("chunks", CHUNKED, Peer.flood, b"1\r\ny\r\n", "timeout"),
    ("body", OK + b"\r\n", Peer.flood, b"y", "timeout"),
    ("dripped-header", OK + b"X: ", Peer.drip, b"y", "timeout"),
    ("dripped-body", OK + b"Content-Length: 1000000\r\n\r\n", Peer.drip, b"y", "timeout"),
    ("garbage", b"", Peer.flood, GARBAGE, "protocol"),
))
def test_an_endless_h1_reply(abload, serve, start, go_on, piece, classes):
    failures_check(abload, serve(Broken, reply(start, go_on, piece), H1), classes)


@pytest.mark.parametrize("start, go_on, piece, classes", cases(
    ("ping", b"", Peer.flood, frame(PING, payload=bytes(8)), "protocol"),
    ("settings", b"", Peer.flood, frame(SETTINGS), "protocol"),
    ("continuation", frame(HEADERS, 0, 1, STATUS_200), Peer.flood,
     frame(CONTINUATION, 0, 1, H2_FIELD), "protocol"),
    ("empty-continuation", frame(HEADERS, 0, 1, STATUS_200), Peer.flood,
     frame(CONTINUATION, 0, 1), "protocol"),
    ("empty-data", H2_OK, Peer.flood, frame(DATA, 0, 1), "protocol"),
    ("window-update", b"", Peer.flood, frame(WINDOW_UPDATE, payload=ONE), "protocol"),
    ("priority", b"", Peer.flood, frame(PRIORITY, 0, 1, bytes(5)), "protocol"),
    ("unknown", b"", Peer.flood, frame(200), "protocol"),
    ("rst", b"", Peer.flood, frame(RST_STREAM, 0, 1, ONE), "reset protocol"),
    ("goaway", b"", Peer.flood, frame(GOAWAY, payload=ONE + bytes(4)), "protocol"),
    ("1xx", b"", Peer.flood, frame(HEADERS, END_HEADERS, 1, b"\x08\x03103"), "protocol"),
    ("body", H2_OK, Peer.flood, frame(DATA, 0, 1, bytes(16384)), "timeout"),
    ("dripped-body", H2_OK, Peer.drip, frame(DATA, 0, 1, b"y"), "timeout"),
    ("garbage", b"", Peer.flood, GARBAGE, "protocol"),
))
def test_an_endless_h2_reply(abload, serve, start, go_on, piece, classes):
    failures_check(abload, serve(Broken, reply(start, go_on, piece), H2C), classes)


@pytest.mark.parametrize("transport, start, piece, classes", cases(
    ("h1-headers", H1_TLS, OK, b"X: y\r\n", "protocol"),
    ("h1-body", H1_TLS, OK + b"\r\n", b"y", "timeout"),
    ("h2-ping", H2, b"", frame(PING, payload=bytes(8)), "protocol"),
    ("h2-body", H2, H2_OK, frame(DATA, 0, 1, bytes(16384)), "timeout"),
))
def test_an_endless_reply_over_tls_that_is_searched(abload, serve, transport, start, piece,
                                                    classes):
    server = serve(Broken, reply(start, Peer.flood, piece), transport)
    slow_handshake = " connect tls" if classes == "timeout" else ""
    failures_check(abload, server, classes + slow_handshake, "--expect-body", "never")


@pytest.mark.parametrize("behave, classes", cases(
    ("garbage", lambda peer: peer.flood(GARBAGE), "tls"),
    ("silence", Peer.hang, "tls connect timeout"),
))
def test_a_broken_handshake(abload, serve, behave, classes):
    failures_check(abload, serve(Broken, behave, H1_TLS, speaks_tls=False), classes)


@each_cleartext
def test_a_server_that_never_reads(abload, serve, tmp_path, transport):
    def behave(peer):
        if transport.is_http2:
            window = 2**31 - 1
            peer.greet(struct.pack(">HI", 4, window))
            peer.send(frame(WINDOW_UPDATE, payload=struct.pack(">I", window - 65535)))
        peer.hang()

    (tmp_path / "body").write_bytes(bytes(8 << 20))
    failures_check(abload, serve(Broken, behave, transport), "timeout", "--body-file", "body")


def test_a_stream_limit_of_zero(abload, serve):
    def behave(peer):
        peer.greet(struct.pack(">HI", 3, 0))
        peer.request()

    server = serve(Broken, behave, H2C)
    failures_check(abload, server, "timeout")
    assert not server.requests


@pytest.mark.parametrize("refusal", cases(
    ("refused", lambda stream: frame(RST_STREAM, 0, stream, struct.pack(">I", 7))),
    ("goaway", lambda stream: frame(GOAWAY, payload=bytes(8))),
))
def test_endless_refusals(abload, serve, refusal):
    def behave(peer):
        peer.greet()
        while True:
            peer.send(refusal(peer.request()))

    failures_check(abload, serve(Broken, behave, H2C), "reset connect timeout")


def test_a_refused_stream_is_resent_32_times(abload, serve):
    def behave(peer):
        peer.greet()
        while True:
            peer.send(frame(RST_STREAM, 0, peer.request(), struct.pack(">I", 7)))

    server = serve(Broken, behave, H2C)
    arm = abload.run(*server.target(), "-n", 1, "-c", 1, "--timeout", 20, status=INVALID).target
    assert (arm["errors"]["reset"], arm["requests"]["retries"], len(server.requests)) == (1, 32, 33)


@pytest.mark.parametrize("frames", cases(
    ("status-101", frame(HEADERS, END_HEADERS, 1, b"\x08\x03101") + H2_OK),
    ("open-trailers", H2_OK + frame(HEADERS, END_HEADERS, 1, H2_FIELD)),
))
def test_h2_headers_that_are_out_of_place(abload, serve, frames):
    whole = frames + frame(DATA, END_STREAM, 1)
    server = serve(Broken, reply(whole, lambda peer, _: peer.hang(), None), H2C)
    failures_check(abload, server, "protocol")


@each_transport
@pytest.mark.parametrize("rate", ["max", 200])
def test_accept_and_close(abload, serve, transport, rate):
    server = serve(Broken, lambda peer: None, transport, speaks_tls=False)
    requests = run_within(abload, 64, *server.target(), "-R", rate, "-d", "200ms", "-c", 2,
                          "--warmup", 0, "--timeout", 1, status=INVALID).target["requests"]
    assert requests["ok"] == 0 and requests["failed"] > 0


@each_cleartext
@pytest.mark.parametrize("end", [Peer.reset, lambda peer: None], ids=["reset", "close"])
def test_a_reply_that_is_cut_at_each_byte(abload, serve, transport, end):
    whole = CHUNKED + b"5\r\nhello\r\n0\r\n\r\n"
    if transport.is_http2:
        whole = H2_OK + frame(DATA, 0, 1, b"hello") + frame(DATA, END_STREAM, 1, b"!")
    lengths = itertools.count()

    def behave(peer):
        if transport.is_http2:
            peer.greet()
        peer.request()
        length = next(lengths)
        peer.send(whole[:length])
        if length < len(whole):
            end(peer)
        else:
            peer.hang()

    server = serve(Broken, behave, transport)
    # A POST is never sent again, so each request meets one cut, and the last meets none.
    arm = abload.run(*server.target(), "-X", "POST", "-n", len(whole) + 1, "-c", 8,
                     status=PASS).target
    assert (arm["requests"]["ok"], arm["errors"]["reset"]) == (1, len(whole))
    assert len(server.requests) == len(whole) + 1
