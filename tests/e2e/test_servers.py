"""Servers that abload starts: waited for, metered as a whole tree, and stopped as one."""

import sys

import pytest

from harness.processes import process_is_alive
from harness.program import INVALID
from harness.servers import fixture_command

# Forks a worker that spends 2 ms of CPU on each request, by its own clock.
BURNER = """
import os, socket, time
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
if os.fork():
    os.wait()
    raise SystemExit
while True:
    with listener.accept()[0] as client:
        while client.recv(65536):
            until = time.process_time() + 0.002
            while time.process_time() < until:
                pass
            client.sendall(b"HTTP/1.1 200 OK\\r\\nContent-Length: 0\\r\\n\\r\\n")
"""


def test_cpu_of_a_forked_worker_is_metered(abload, tmp_path):
    (tmp_path / "burner.py").write_text(BURNER)
    arm = abload.run("--start", f"{sys.executable} burner.py", "-n", 200, "-c", 1).target
    assert arm["requests"]["ok"] == 200
    # Counted twice it would be 4000, and without the worker close to nothing.
    assert 1950 <= arm["cpu_per_request_us"] < 3900


def test_the_whole_tree_is_stopped(abload, tmp_path):
    start = ("echo $$ >pids; sleep 60 & echo $! >>pids; "
             f"{fixture_command()} & echo $! >>pids; wait")
    assert abload.run("--start", start, "-n", 20, "-c", 2).target["requests"]["ok"] == 20
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) == 3
    assert not [pid for pid in pids if process_is_alive(pid)]


def test_a_slow_start_is_waited_for(abload):
    arm = abload.run("--start", f"sleep 0.5; exec {fixture_command()}", "-n", 20, "-c", 2).target
    assert (arm["requests"]["ok"], arm["requests"]["failed"]) == (20, 0)


def test_a_server_that_exits_leaves_its_log(abload):
    outcome = abload.run("--start", "echo no $((6 * 7)) here >&2; exit 7", "-n", 5, status=INVALID)
    assert "no 42 here" in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("arm", ["baseline", "candidate"])
def test_an_arm_that_does_not_start(abload, arm):
    starts = {"baseline": fixture_command(), "candidate": fixture_command(), arm: "exit 7"}
    outcome = abload.compare("--baseline-start", starts["baseline"],
                             "--candidate-start", starts["candidate"], "--fail-on", "none")
    assert outcome.result["verdict"] == {"baseline": "invalid", "candidate": "regression"}[arm]


def test_each_round_starts_both_arms_afresh(abload, tmp_path):
    arm = {"start": f'echo "$ABLOAD_ARM $ABLOAD_ROUND $$" >>starts; exec {fixture_command()}'}
    scenario = abload.scenario(baseline=arm, candidate=dict(arm))
    outcome = abload.compare(scenario, "--rounds", 3, "-R", 500, "-d", "100ms", "-c", 2,
                             "--warmup", 0, "--fail-on", "none")
    starts = [line.split() for line in (tmp_path / "starts").read_text().splitlines()]
    rounds = {name: {number for each, number, _ in starts if each == name}
              for name in ("baseline", "candidate")}
    assert rounds["baseline"] == rounds["candidate"] and len(rounds["baseline"]) >= 3
    assert not [pid for _, _, pid in starts if process_is_alive(pid)]
    for measured in outcome.case["arms"].values():
        assert measured["requests"]["ok"] == 3 * 50
