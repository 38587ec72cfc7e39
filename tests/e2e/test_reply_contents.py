"""What is inside a reply: a compressed body, and the status of a gRPC call."""

import gzip
import struct

import pytest

from harness.program import INVALID
from harness.scripted import Scripted, each_wire, ends
from harness.transports import H1, each_cleartext, each_transport

GRPC = ("content-type", "application/grpc")
GRPC_WEB = ("content-type", "application/grpc-web+proto")


def frame(payload, flags=0):
    return struct.pack(">BI", flags, len(payload)) + payload


def reply(request, fields, body=frame(b"hi"), **more):
    return request.reply(200, body, [*fields, ("content-length", str(len(body)))], **more)


def words(outcome):
    return " ".join(outcome.stdout.split())


@each_transport
def test_a_check_sees_what_nginx_compressed(abload, nginx, transport):
    server = nginx(transport, "gzip on; gzip_types *;")
    text = "".join(f"line {number}\n" for number in range(30000))
    (server.folder / "long.txt").write_text(text)
    target = [*server.target("/files/long.txt"), "-H", "Accept-Encoding: gzip", "-n", 4, "-c", 2]
    arm = abload.run(*target, "--expect-body", "line 29999").target
    assert ends(arm) == {"ok": 4} and 0 < arm["body_bytes"] < 4 * len(text) / 3
    arm = abload.run(*target, "--expect-body", "line 30000", status=INVALID).target
    assert ends(arm) == {"check": 4}


@pytest.mark.parametrize("coding, cause", [("compress", "cannot decode"), ("gzip", "not valid")])
@each_wire
def test_a_body_that_cannot_be_decoded_fails_only_a_check(abload, serve, transport, coding, cause):
    server = serve(Scripted, transport,
                   lambda request: reply(request, [("content-encoding", coding)]))
    assert ends(abload.run(*server.target(), "-n", 3, "-c", 1).target) == {"ok": 3}
    outcome = abload.run(*server.target(), "-n", 3, "-c", 1, "--expect-body", "x", status=INVALID)
    assert ends(outcome.target) == {"check": 3}
    assert f"its coding is {coding}" in words(outcome) and cause in words(outcome)


CALLS = {
    "headers": lambda request, code: reply(request, [GRPC, ("grpc-status", code)], b""),
    "trailers": lambda request, code: reply(request, [GRPC], trailers=[("grpc-status", code)]),
    "web": lambda request, code: reply(request, [GRPC_WEB], frame(bytes(30000)) + frame(
        f"grpc-message: m\r\ngrpc-status: {code}\r\n".encode(), 0x80)),
    "web-in-gzip": lambda request, code: reply(
        request, [("content-encoding", "gzip"), GRPC_WEB],
        gzip.compress(frame(f"grpc-status:{code}\r\n".encode(), 0x80))),
}


@pytest.mark.parametrize("place", CALLS)
@each_wire
def test_a_failed_grpc_call_is_an_error(abload, serve, transport, place):
    server = serve(Scripted, transport,
                   lambda request: CALLS[place](request, "14" if request.index % 3 else "0"))
    outcome = abload.run(*server.target(), "-n", 12, "-c", 1, "-X", "POST")
    assert ends(outcome.target) == {"ok": 4, "status": 8}
    assert outcome.target["statuses"] == {"200": 12} and server.connections_used() == 1
    assert "grpc-status 14 (UNAVAILABLE)" in words(outcome)


@pytest.mark.parametrize("content", [GRPC, GRPC_WEB], ids=["grpc", "web"])
@each_wire
def test_a_grpc_reply_needs_a_status(abload, serve, transport, content):
    server = serve(Scripted, transport, lambda request: reply(request, [content]))
    outcome = abload.run(*server.target(), "-n", 3, "-c", 1, status=INVALID)
    assert ends(outcome.target) == {"status": 3} and "without a grpc-status" in words(outcome)


@pytest.mark.parametrize("fields, body, more, cause", [
    ([GRPC, ("grpc-status", "14")], frame(b""), {"trailers": [("grpc-status", "0")]},
     "UNAVAILABLE"),
    ([GRPC_WEB, ("grpc-status", "0")], frame(b"packed", 0x81), {}, "cannot be read"),
], ids=["failure-then-ok", "compressed-trailers"])
@each_cleartext
def test_one_good_grpc_status_excuses_no_other(abload, serve, transport, fields, body, more, cause):
    server = serve(Scripted, transport, lambda request: reply(request, fields, body, **more))
    outcome = abload.run(*server.target(), "-n", 3, "-c", 1, status=INVALID)
    assert ends(outcome.target) == {"status": 3} and cause in words(outcome)


def test_a_bad_status_comes_before_a_bad_body(abload, serve):
    server = serve(Scripted, H1, lambda request: request.reply(
        503, b"junk", [("content-encoding", "gzip"), ("content-length", "4")]))
    outcome = abload.run(*server.target(), "-n", 3, "-c", 1, "--expect-body", "x", status=INVALID)
    assert ends(outcome.target) == {"status": 3}
