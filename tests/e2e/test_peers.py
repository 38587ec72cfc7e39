"""Counts agree with those of HAProxy, nghttpx and Node, in every protocol that each speaks."""

import hashlib
import random
from collections import Counter

import pytest

from harness.peers import H2C_UPGRADE, Haproxy, Nghttpx, Node
from harness.processes import wait_until
from harness.transports import H1, H1_TLS, H2, H2C, each_transport
from harness.witness import Witness, values

each_way = pytest.mark.parametrize("transport", [H1, H1_TLS, H2, H2C, H2C_UPGRADE], ids=str)


def load(transport, count):
    return ["-n", count, "-c", 3, "-t", 1, "-m", 4 if transport.is_http2 else 1,
            "--expect-body", "Hello, world"]


def agreement_check(abload, server):
    arm = abload.run(*server.target(), *load(server.transport, 200)).target
    assert (arm["requests"]["ok"], arm["requests"]["failed"]) == (200, 0)
    wait_until(lambda: server.output().count("{") >= 200, "the server's log")
    log = server.access_log()
    assert len(log) == 200
    assert len(values(log, "connection")) == arm["connections_opened"] == 3
    return Counter(entry["protocol"] for entry in log)


@each_transport
def test_haproxy(abload, serve, transport):
    protocols = agreement_check(abload, serve(Haproxy, transport))
    assert set(protocols) == {"HTTP/2.0" if transport.is_http2 else "HTTP/1.1"}


@each_transport
def test_node(abload, serve, transport):
    protocols = agreement_check(abload, serve(Node, transport))
    assert set(protocols) == {"2.0" if transport.is_http2 else "1.1"}


@each_way
def test_nghttpx(abload, serve, nginx, transport):
    backend = nginx()
    protocols = agreement_check(abload, serve(Nghttpx, transport, backend))
    assert protocols["http/1.1"] <= (3 if transport.is_http2 else 200)
    assert len(backend.access_log()) == 200


@pytest.mark.parametrize("body", [[], ["--body", "some text"]], ids=["get", "post"])
def test_every_new_connection_upgrades(abload, serve, nginx, body):
    backend = nginx()
    server = serve(Nghttpx, H2C_UPGRADE, backend)
    arm = abload.run(*server.target("/upload" if body else "/"), "-n", 40, "-c", 1, "-m", 4,
                     "--requests-per-connection", 10, *body).target
    assert arm["requests"]["ok"] == len(backend.access_log()) == 40
    assert arm["connections_opened"] == len(values(server.access_log(), "connection")) == 4


@each_transport
@pytest.mark.parametrize("each", [1, 7])
def test_requests_per_connection(abload, serve, transport, each):
    server = serve(Witness, transport)
    arm = abload.run(*server.target(), "-n", 28, "-c", 1, "-m", 3 if transport.is_http2 else 1,
                     "--requests-per-connection", each).target
    carried = Counter(entry["connection"] for entry in server.access_log())
    assert list(carried.values()) == [each] * (28 // each)
    assert arm["connections_opened"] == len(carried)
    assert (arm["requests"]["ok"], arm["requests"]["retries"]) == (28, 0)


@each_transport
def test_large_uploads_arrive_intact(abload, serve, transport, tmp_path):
    body = random.Random(1).randbytes(6_000_001)
    (tmp_path / "body").write_bytes(body)
    server = serve(Node, transport)
    arm = abload.run(*server.target(), "--body-file", "body", "--timeout", 50,
                     *load(transport, 4)).target
    assert arm["requests"]["ok"] == 4
    digests = [entry["sha256"] for entry in server.access_log()]
    assert digests == [hashlib.sha256(body).hexdigest()] * 4


@each_transport
def test_a_reply_before_the_upload_ends(abload, nginx, transport, tmp_path):
    (tmp_path / "body").write_bytes(bytes(20_000_000))
    server = nginx(transport, "client_max_body_size 1k;")
    arm = abload.run(*server.target("/upload"), "--body-file", "body", "-n", 6, "-c", 2,
                     "--expect-status", 413).target
    assert arm["statuses"] == {"413": 6} and arm["requests"]["ok"] == 6
    assert server.output().count("client intended to send too large body") == 6
