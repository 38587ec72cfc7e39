"""A signal at any stage loses nothing that was measured, and leaves no server behind."""

import asyncio
import os
import signal
import subprocess

import pytest

from harness.broken import Broken, Peer, cases
from harness.processes import process_is_alive, wait_until
from harness.program import INCONCLUSIVE, result_load
from harness.scripted import Scripted
from harness.servers import fixture_command
from harness.transports import H1, H1_TLS, H2C, each_cleartext

each_signal = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM],
                                      ids=["INT", "TERM"])


def interrupt(abload, arguments, is_time, number=signal.SIGINT):
    """Signals once `is_time()`, and gives the outcome, which must be marked as incomplete."""
    process = abload.start(*arguments, "--json", "result.json")
    try:
        wait_until(is_time, "the moment to interrupt")
    finally:
        process.send_signal(number)
    outcome = abload.finish(process, status=128 + number, timeout_s=60)
    outcome.result = result_load(abload.folder / "result.json")
    assert outcome.result["complete"] is False and outcome.case["ending"] == "interrupted"
    assert outcome.result["verdict"] != "pass"
    assert "interrupted" in outcome.stdout.lower()
    return outcome


def pids_read(folder):
    path = folder / "pids"
    return path.read_text().split() if path.exists() else []


def survivors(folder):
    return [pid for pid in pids_read(folder) if process_is_alive(pid)]


@each_signal
@pytest.mark.parametrize("load", cases(
    ("closed", ["-d", 100]), ("open", ["-d", 100, "-R", 500]), ("fixed", ["-n", "1000M"]),
    ("threads", ["-d", 100, "-t", 3]),
))
def test_while_measuring(abload, fixture_server, load, number):
    server = fixture_server("--delay", "1ms")
    arm = interrupt(abload, ["run", *server.target(), "-c", 3, "--warmup", 0, *load],
                    lambda: server.stats()["ok"] > 50, number).target
    requests = arm["requests"]
    assert requests["failed"] == 0 and arm["throughput"] > 0
    assert 47 < requests["ok"] <= server.stats()["ok"] <= requests["ok"] + requests["unsent"]


@each_signal
def test_while_warming_up(abload, fixture_server, number):
    server = fixture_server("--delay", "1ms")
    arm = interrupt(abload, ["run", *server.target(), "-c", 2, "--warmup", 100],
                    lambda: server.stats()["ok"] > 5, number).target
    assert arm["requests"]["scheduled"] == 0 and arm["throughput"] is None


@each_signal
def test_in_the_pilot(abload, fixture_server, number):
    baseline, candidate = fixture_server("--delay", "1ms"), fixture_server("--delay", "1ms")
    outcome = interrupt(abload, ["compare", baseline.url(), candidate.url(), "-c", 2,
                                 "--warmup", 100], lambda: candidate.stats()["ok"] > 0, number)
    assert outcome.case["rounds"] == []


def test_finished_rounds_are_kept(abload, tmp_path):
    start = f"echo $$ >>pids; exec {fixture_command()}"
    outcome = interrupt(abload, ["compare", "--baseline-start", start, "--candidate-start", start,
                                 "--rounds", 60, "-R", 500, "-d", "100ms", "-c", 2, "--warmup", 0],
                        lambda: len(pids_read(tmp_path)) > 6)
    assert outcome.case["rounds_credited"] >= 2
    assert all(arm["requests"]["ok"] >= 100 for arm in outcome.case["arms"].values())
    assert not survivors(tmp_path)


@each_signal
def test_while_waiting_for_a_server(abload, tmp_path, number):
    interrupt(abload, ["run", "--start", "echo $$ >pids; exec sleep 100"],
              lambda: pids_read(tmp_path), number)
    assert not survivors(tmp_path)


def test_while_a_readiness_request_hangs(abload, serve):
    server = serve(Broken, lambda peer: (peer.request(), peer.hang()), H1)
    interrupt(abload, ["run", *server.target(), "--ready-path", "/", "--timeout", 100,
                       "--ready-timeout", 100], lambda: server.requests)


@pytest.mark.parametrize("transport", [H1_TLS, H2C], ids=str)
def test_while_connecting(abload, serve, transport):
    server = serve(Broken, Peer.hang, transport, speaks_tls=False)
    arm = interrupt(abload, ["run", *server.target(), "-c", 4, "--timeout", 100],
                    lambda: server.connections).target
    assert arm["requests"]["failed"] == 0


@each_cleartext
@pytest.mark.parametrize("rate", ["max", 100])
def test_hung_requests_are_not_the_servers_errors(abload, fixture_server, transport, rate):
    server = fixture_server("--delay", 100, transport=transport)
    arm = interrupt(abload, ["run", *server.target(), "-c", 2, "-R", rate, "--warmup", 0,
                             "--timeout", 100], lambda: server.stats()["requests"] == 2).target
    assert arm["requests"]["unsent"] == arm["requests"]["scheduled"] >= 2


def test_with_a_backlog_too_long_to_count(abload, fixture_server):
    server = fixture_server("--delay", "10ms")
    arm = interrupt(abload, ["run", *server.target(), "-c", 1, "-R", "1000M", "--warmup", 0,
                             "--timeout", 100], lambda: server.stats()["ok"] > 100).target
    assert arm["requests"]["failed"] == 0 and arm["requests"]["unsent"] > 0.9e9


def test_further_signals_lose_nothing(abload, tmp_path):
    start = f"(trap '' TERM; exec sleep 100) & echo $! $$ >pids; exec {fixture_command()}"
    process = abload.start("run", "--start", start, "-c", 1, "-R", 100, "--json", "result.json")
    wait_until(lambda: pids_read(tmp_path), "the server")
    wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None, "the end")
    process.communicate()
    assert process.returncode in (130, -signal.SIGINT)
    assert result_load(tmp_path / "result.json")["complete"] is False
    assert not survivors(tmp_path)


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL", "group"])
@pytest.mark.parametrize("start", cases(
    ("daemon", "(setsid sh -c 'echo $$ >pids; exec sleep 100' &)"),
    ("deaf", "trap '' TERM HUP INT; echo $$ >pids; exec sleep 100"),
    ("paused", "echo $$ >pids; kill -STOP $$; exec sleep 100"),
))
def test_no_server_outlives_abload(abload, tmp_path, start, ending):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    process = subprocess.Popen([abload.program, "run", "--start", start], cwd=tmp_path,
                               env={**os.environ, "TMPDIR": str(scratch)}, start_new_session=True)
    try:
        wait_until(lambda: survivors(tmp_path), "the server")
    finally:
        if ending == "group":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.send_signal(signal.Signals[ending])
    process.wait(60)
    wait_until(lambda: not survivors(tmp_path) and not any(scratch.iterdir()), "the clean-up",
               timeout_s=0 if ending == "SIGTERM" else 60)


@each_cleartext
@pytest.mark.parametrize("rate", ["max", 200])
def test_a_frozen_driver_does_not_blame_the_server(abload, serve, transport, rate):
    async def script(request):
        if request.index == 7:
            process.send_signal(signal.SIGSTOP)
            server.loop.call_later(2.2, process.send_signal, signal.SIGCONT)
        await asyncio.sleep(0.005)
        await request.reply()

    server = serve(Scripted, transport, script)
    process = abload.start("run", *server.target(), "-c", 8, "-R", rate, "-d", "2500ms",
                           "--warmup", 0, "--timeout", 2, "--json", "result.json")
    abload.finish(process, status=(0, INCONCLUSIVE))
    (case,) = result_load(abload.folder / "result.json")["cases"]
    assert case["arms"]["target"]["requests"]["failed"] == 0
    assert [finding for finding in case["findings"] if finding["code"].startswith("driver_")]
