"""Where a reply ends, and whether it is a success, however the server frames it."""

import asyncio

import pytest

from harness.program import INVALID
from harness.scripted import Scripted, each_h1, each_h2, each_wire, ends
from harness.scripted_wires import BODY
from harness.transports import each_transport

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = (OK + b"Transfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n"
           b"2;note=x\r\nhe\r\n3\r\nllo\r\n0\r\nSum: 5\r\n\r\n")


def raw(reply, closes=False):
    async def script(request):
        request.wire.write(reply)
        if closes:
            request.wire.close()
    return script


@pytest.mark.parametrize("method, status", [("HEAD", 200), ("GET", 204), ("GET", 304)])
@each_wire
def test_a_length_without_a_body(abload, serve, transport, method, status):
    server = serve(Scripted, transport,
                   lambda request: request.reply(status, b"", [("content-length", "1234")]))
    arm = abload.run(*server.target(), "-X", method, "-n", 20, "-c", 1).target
    assert ends(arm) == {"ok": 20} and server.replies(status) == 20
    assert arm["body_bytes"] == 0
    assert arm["connections_opened"] == server.connections_used() == 1
    assert not transport.is_http2 or not server.requests[0].wire.resets


@each_wire
def test_interim_replies_do_not_end_a_request(abload, serve, transport):
    async def script(request):
        request.interim(100)
        request.interim(103)
        await asyncio.sleep(0.02)
        await request.reply()

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 6, "-c", 2, "--body", "text",
                     "-H", "Expect: 100-continue").target
    assert ends(arm) == {"ok": 6} and arm["statuses"] == {"200": 6}
    assert [request.body_bytes for request in server.requests] == [4] * 6
    assert arm["latency_us"]["count"] == 6 and arm["latency_us"]["min"] >= 19_900


KEEPING = {
    "http-1.0-keep-alive": b"HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 5\r\n"
                           b"\r\nhello",
    "no-reason": b"HTTP/1.1 200\r\nContent-Length: 5\r\n\r\nhello",
    "same-length-twice": OK + b"Content-Length: 5\r\nA: b\r\ncontent-length: 5\r\n\r\nhello",
    "list-of-one-length": OK + b"Content-Length: 5, 5\r\n\r\nhello",
    "later-version": b"HTTP/1.2 200 OK\r\nContent-Length: 5\r\n\r\nhello",
    "empty-coding": OK + b"Transfer-Encoding: chunked,\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
    "bare-line-feeds": b"HTTP/1.1 200 OK\nA: b\nEmpty:\nContent-Length: 5\n\nhello",
    "bare-line-feeds-chunked": b"HTTP/1.1 200\nTransfer-Encoding: chunked\n\n"
                               b"5\nhello\n0\n\n",
    "chunk-extensions": OK + b"Transfer-Encoding: chunked\r\n\r\n"
                             b'2 \r\nhe\r\n3 ; a = "\\";"\r\nllo\r\n0;b\r\n\r\n',
    "folded-value": OK + b"A: b\r\n c\r\nContent-Length:  005 \r\n\r\nhello",
    "bytes-above-ascii": b"HTTP/1.1 200 \xe9\r\nA: \xff\r\nContent-Length: 5\r\n\r\nhello",
    "offers-an-upgrade": OK + b"Upgrade: h2,h2c\r\nConnection: Upgrade\r\nContent-Length: 5\r\n"
                              b"\r\nhello",
    "two-codings": OK + b"Transfer-Encoding: gzip, Chunked\r\n\r\n05\r\nhello\r\n000\r\n\r\n",
}
CLOSING = {
    "until-close": OK + b"\r\nhello",
    "http-1.0": b"HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello",
    "http-1.0-until-close": b"HTTP/1.0 200 OK\r\n\r\nhello",
    "bare-line-feeds-close": b"HTTP/1.1 200 OK\nConnection: close\nContent-Length: 5\n\nhello",
    "connection-close": OK + b"Connection: close\r\nContent-Length: 5\r\n\r\nhello",
}
BROKEN = {
    "short-body": (OK + b"Content-Length: 9\r\n\r\nhello", "reset"),
    "no-last-chunk": (OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n", "reset"),
    "short-head": (OK + b"Content-Le", "reset"),
    "two-lengths": (OK + b"Content-Length: 4\r\nContent-Length: 5\r\n\r\nhello", "protocol"),
    "length-and-chunks": (OK + b"Content-Length: 5\r\n" + CHUNKED[len(OK):], "protocol"),
}


@pytest.mark.parametrize("name", [*KEEPING, *CLOSING])
@each_h1
def test_unusual_http_1_replies(abload, serve, transport, name):
    server = serve(Scripted, transport, raw({**KEEPING, **CLOSING}[name], name in CLOSING))
    arm = abload.run(*server.target(), "-n", 10, "-c", 1, "-X", "POST").target
    assert ends(arm) == {"ok": 10} and len(server.requests) == 10
    assert arm["body_bytes"] == 50
    assert server.connections_used() == (10 if name in CLOSING else 1)


@pytest.mark.parametrize("name", BROKEN)
@each_h1
def test_broken_http_1_replies(abload, serve, transport, name):
    reply, error = BROKEN[name]
    server = serve(Scripted, transport, raw(reply, closes=True))
    arm = abload.run(*server.target(), "-n", 5, "-c", 1, status=INVALID).target
    assert ends(arm) == {error: 5} and len(server.requests) == 5
    assert arm["body_bytes"] == 0


@each_h1
def test_a_chunked_reply_split_at_every_byte(abload, serve, transport):
    async def script(request):
        request.wire.write(CHUNKED[:request.index])
        await asyncio.sleep(0.002)
        request.wire.write(CHUNKED[request.index:])

    server = serve(Scripted, transport, script)
    count = len(CHUNKED)
    arm = abload.run(*server.target(), "-n", count, "-c", 1, "--expect-body", "hello").target
    assert ends(arm) == {"ok": count} and len(server.requests) == count
    assert arm["body_bytes"] == 5 * count
    assert server.connections_used() == 1


@each_h2
def test_trailers_padding_and_expected_text_across_frames(abload, serve, transport):
    def script(request):
        return request.reply(body=BODY if request.index % 2 else BODY.upper(), frame_bytes=3,
                             trailers=[("sum", "5")], padding=200)

    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 40, "-c", 1, "-m", 4, "--expect-body", "world").target
    assert ends(arm) == {"ok": 20, "check": 20} and server.replies() == 40
    assert arm["body_bytes"] == 20 * len(BODY)


@each_h2
def test_a_malformed_http_2_reply_fails_alone(abload, serve, transport):
    faults = [
        {"fields": [("content-length", "99")]},
        {"fields": [("content-length", "2")]},
        {"fields": [("content-length", "13x")]},
        {"fields": [("content-length", "12"), ("content-length", "13")]},
        {"fields": [("connection", "close")]},
        {"fields": [("transfer-encoding", "chunked")]},
        {"fields": [("Capital", "x")]},
        {"fields": [("a", "b\nc")]},
        {"fields": [(":status", "200")]},
        {"fields": [(":path", "/")]},
        {"trailers": [(":path", "/")]},
        {"status": 204},
        {"status": "2000"},
    ]
    server = serve(Scripted, transport, lambda request: request.reply(
        **({} if request.index % 2 else faults[request.index // 2])))
    arm = abload.run(*server.target(), "-n", 2 * len(faults), "-c", 1).target
    assert ends(arm) == {"ok": len(faults), "protocol": len(faults)}
    assert len(server.requests) == 2 * len(faults) and server.connections_used() == 1


@each_transport
def test_a_large_body_is_counted_to_the_byte(abload, serve, transport):
    body = bytes(50_000_001)
    server = serve(Scripted, transport, lambda request: request.reply(body=body))
    arm = abload.run(*server.target(), "-n", 1, "-c", 1, "--timeout", 50).target
    assert ends(arm) == {"ok": 1} and server.replies() == 1
    assert arm["body_bytes"] == len(body)
    if transport.is_http2:
        assert server.requests[0].wire.window_waits == 0
        assert arm["negotiated"]["window_bytes"] > len(body)


@each_wire
def test_large_uploads_arrive_whole(abload, serve, transport, tmp_path):
    (tmp_path / "upload").write_bytes(bytes(1_000_003))
    server = serve(Scripted, transport)
    arm = abload.run(*server.target(), "-n", 4, "-c", 1, "-m", 3 if transport.is_http2 else 1,
                     "--body-file", "upload").target
    assert ends(arm) == {"ok": 4}
    assert [request.body_bytes for request in server.requests] == [1_000_003] * 4


@each_transport
def test_a_reply_before_the_upload_ends(abload, serve, transport, tmp_path):
    async def script(request):
        await request.reply(413, early=True)
        if transport.is_http2:
            request.wire.reset(request, 0)

    (tmp_path / "upload").write_bytes(bytes(20_000_000))
    server = serve(Scripted, transport, script)
    arm = abload.run(*server.target(), "-n", 4, "-c", 1, "--body-file", "upload",
                     "--expect-status", 413).target
    assert ends(arm) == {"ok": 4} and server.replies(413) == 4
