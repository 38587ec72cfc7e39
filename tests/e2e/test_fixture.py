"""The fixture server, checked with clients that are not abload.

Times appear only as lower bounds, which a slow machine cannot break.
"""
import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ABLOAD_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
FIXTURE = str(BUILD / "abload-fixture")
HELLO = b"Hello, world\n"
# The fixture's flags, curl's, and the version that they must agree on.
PROTOCOLS = {
    "h1": ([], ["--http1.1"], "1.1"),
    "h2c": ([], ["--http2-prior-knowledge"], "2"),
    "h1-declines-upgrade": ([], ["--http2"], "1.1"),
    "h1-tls": (["--tls"], ["--http1.1"], "1.1"),
    "h2": (["--tls"], ["--http2"], "2"),
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, timeout=60, **options)


class Server:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line.startswith("listening on "), process.stderr.read()
        self.url = line.split()[-1]
        self.port = int(self.url.rstrip("/").rsplit(":", 1)[1])

    def stats(self):
        return json.loads(run("curl", "-sk", "--noproxy", "*", self.url + "__stats").stdout)

    def statuses(self, count, path="/"):
        client = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        with contextlib.closing(client):
            statuses = []
            for _ in range(count):
                client.request("GET", path)
                reply = client.getresponse()
                reply.read()
                statuses.append(reply.status)
            return statuses

    def exchange(self, *parts):
        """Sends the parts one by one, and returns all that arrives before the close."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=30) as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for part in parts:
                client.sendall(part)
                time.sleep(0.001)
            return b"".join(iter(lambda: client.recv(65536), b""))

    def stop(self):
        self.process.terminate()
        return self.process.wait(timeout=30)


@contextlib.contextmanager
def serving(*flags):
    with subprocess.Popen([FIXTURE, *map(str, flags)], env={**os.environ, "PORT": "0"}, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("size", [0, 13, 9_000_001])
def test_bodies_go_both_ways(protocol, size):
    flags, curl_flags, version = PROTOCOLS[protocol]
    with serving("--body-size", size, "--delay", "100us", *flags) as server:
        curl = ["curl", "-sk", "--noproxy", "*", *curl_flags, server.url]
        reply = run(*curl, "--data-binary", "@-", "-w", "%{stderr}%{http_version}",
                    input=b"x" * 300_000)
        assert (reply.returncode, reply.stderr.decode()) == (0, version)
        assert reply.stdout == (HELLO * (size // 13 + 1))[:size]
        head = run(*curl, "--head")
        assert head.returncode == 0
        assert f"content-length: {size}\r\n".encode() in head.stdout.lower()
        assert server.stats()["requests"] == 2


@pytest.mark.parametrize("client", [["--h1"], ["-m", "8"]])
@pytest.mark.parametrize("flags", [[], ["--tls"], ["--threads", 3], ["--processes", 2],
                                   ["--busy-poll"], ["--hold", "5ms", "--hold-every", 7]])
def test_counts_agree_with_the_client(flags, client):
    with serving("--error-share", "25%", *flags) as server:
        output = run("h2load", "-n", "400", "-c", "8", *client, server.url, text=True).stdout
        assert "300 2xx, 0 3xx, 0 4xx, 100 5xx" in output
        server.stats()
        stats = server.stats()
        assert stats.pop("cpu_ns") > 0
        assert stats == {"requests": 400, "ok": 300, "errors": 100, "connections": 8}


@pytest.mark.parametrize("percent", [0, 1, 50, 92, 100])
def test_errors_are_spread_evenly(percent):
    with serving("--error-share", f"{percent}%") as server:
        statuses = server.statuses(100)
    for count in range(101):
        assert statuses[:count].count(503) == count * percent // 100


def test_pipelined_replies_keep_their_order():
    with serving("--error-share", "50%", "--delay", "5ms") as server:
        replies = server.exchange(b"HEAD / HTTP/1.1\r\n\r\n" * 39 + b"GET / HTTP/1.0\r\n\r\n")
    assert re.findall(rb"HTTP/1.1 (\d+)", replies) == [b"200", b"503"] * 20
    assert HELLO not in replies


def test_a_request_that_starts_like_the_preface_may_come_byte_by_byte():
    request = b"PROPFIND / HTTP/1.1\r\nConnection: close\r\n\r\n"
    with serving() as server:
        assert server.exchange(*(bytes([byte]) for byte in request)).endswith(HELLO)


def test_a_malformed_request_is_refused_and_not_counted():
    with serving() as server:
        assert server.exchange(b"hello\r\n\r\n").startswith(b"HTTP/1.1 400 ")
        assert server.stats()["requests"] == 0


def test_a_client_may_leave_before_its_reply():
    with serving("--delay", "20ms") as server:
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert server.statuses(2) == [200, 200]


@pytest.mark.parametrize("flags, least_s", [
    (["--delay", "10ms"], 0.1),
    (["--hold", "50ms", "--hold-every", 5], 0.1),
    (["--bucket-rate", 50, "--bucket-burst", 5], 0.1),
    (["--start-delay", "100ms"], 0.1),
    (["--stall", "99ms", "--stall-every", "100ms", "--delay", "1ms"], 0.5),
])
def test_replies_are_never_early(flags, least_s):
    start_s = time.monotonic()
    with serving(*flags) as server:
        assert server.statuses(10) == [200] * 10
        assert time.monotonic() - start_s >= least_s


@pytest.mark.parametrize("flags, status", [
    (["--bucket-rate", "0.001", "--bucket-burst", 10], 200),
    (["--error-share", "100%", "--delay", "1000s", "--work", "1000M"], 503),
    (["--slow-path", "/slow", "--slow-work", "1000M"], 200),
])
def test_what_is_exempt_does_not_wait(flags, status):
    with serving(*flags) as server:
        assert server.statuses(10) == [status] * 10


@pytest.mark.parametrize("flags", [
    ["--work", "10k"],
    ["--work", "10k", "--processes", 2],
    ["--child-work", "10k"],
    ["--defer-work", "10k"],
    ["--slow-path", "/slow", "--slow-work", "10k"],
    ["--work", 10, "--cold-time", "100s", "--cold-factor", 1000],
])
def test_work_is_done_and_billed_wherever_it_runs(flags, tmp_path):
    least_ns = 10_000_000  # 60 million dependent steps, at one cycle each and 6 GHz
    path = tmp_path / "stats.jsonl"
    path.write_text("earlier\n")
    with serving("--stats-file", path, *flags) as server:
        server.statuses(10, "/slow/item")
        deadline_s = time.monotonic() + 30
        while server.stats()["cpu_ns"] < least_ns and time.monotonic() < deadline_s:
            time.sleep(0.01)
        assert server.stop() == 0
    earlier, line = path.read_text().splitlines()
    stats = json.loads(line)
    assert (earlier, stats["ok"]) == ("earlier", 10)
    assert stats["cpu_ns"] >= least_ns
    assert 0 < stats["serving_cpu_ns"] < stats["cpu_ns"]


@pytest.mark.parametrize("client", [["--h1"], []])
def test_serving_time_lasts_until_the_body_is_sent(client, tmp_path):
    with serving("--stats-file", tmp_path / "stats", "--body-size", "1000MB") as server:
        assert "1 succeeded" in run("h2load", "-n", "1", *client, server.url, text=True).stdout
        assert server.stop() == 0
    stats = json.loads((tmp_path / "stats").read_text())
    assert stats["serving_cpu_ns"] > stats["cpu_ns"] / 2


def test_serves_a_given_certificate(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=fixture",
        "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key, check=True)
    with serving("--tls", "--cert", cert, "--key", key) as server:
        assert run("curl", "-s", "--noproxy", "*", "--cacert", cert, server.url).stdout == HELLO


def test_without_requests_the_serving_time_is_missing(tmp_path):
    with serving("--stats-file", tmp_path / "stats") as server:
        assert server.stop() == 0
    assert json.loads((tmp_path / "stats").read_text())["serving_cpu_ns"] is None


def test_leaked_memory_is_resident():
    with serving("--leak", "4MiB") as server:
        server.statuses(10)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    assert int(re.search(r"RssAnon:\s+(\d+)", status)[1]) >= 40 * 1024


@pytest.mark.parametrize("processes, status", [(1, -signal.SIGABRT), (2, 1)])
def test_crashes_after_its_last_request(processes, status):
    with serving("--crash-after", 3, "--processes", processes) as server:
        assert server.statuses(3) == [200] * 3
        with pytest.raises(ConnectionError):
            server.statuses(1)
        assert server.process.wait(timeout=30) == status
        assert "crashing after 3 requests" in server.process.stderr.read()


def test_never_shares_a_port_with_another_server():
    with serving("--threads", 2) as server:
        second = run(FIXTURE, "--port", str(server.port), "--threads", "2", text=True)
    assert second.returncode == 1
    assert "Address already in use" in second.stderr


@pytest.mark.parametrize("flags, message", [
    ("--wrok 1", "unknown option '--wrok'"),
    ("--work", "--work: needs a value"),
    ("--delay=soon", "soon"),
    ("--hold 1ms", "--hold needs --hold-every"),
    ("--stall 1s --stall-every 1s", "shorter than"),
    ("--threads 0", "from 1 to 64"),
    ("--port 70000", "at most 65535"),
    ("--host 0.0.0.0", "not a loopback address"),
    ("--tls --cert missing.pem --key missing.pem", "missing.pem: No such file"),
])
def test_bad_options_are_explained(flags, message):
    result = run(FIXTURE, "--port", "0", *flags.split(), text=True)
    assert result.returncode > 0
    assert message in result.stderr
