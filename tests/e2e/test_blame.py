"""A candidate is blamed for not starting only once the machine and the baseline are ruled out."""

import shlex
import sys

from harness.ports import free_port
from harness.program import INVALID, PASS, REGRESSION
from harness.servers import fixture_command

BRIEF = ("-c", 4, "-d", "100ms", "--warmup", "40ms", "--rounds", 3, "-R", "max",
         "--gate", "throughput=99%", "--gate", "cpu_per_request=100000%")


def holding(port, command):
    """`command`, in a process that first binds a second, fixed port."""
    script = (f"import os, socket; s = socket.create_server(('127.0.0.1', {port})); "
              f"s.set_inheritable(True); os.execlp('sh', 'sh', '-c', {'exec ' + command!r})")
    return shlex.join([sys.executable, "-S", "-c", script])


def compare(abload, baseline, candidate, status, **keys):
    scenario = abload.scenario(baseline={"start": baseline}, candidate={"start": candidate}, **keys)
    return abload.compare(scenario, *BRIEF, status=status).case


def turns_check(case):
    assert case["plan"]["turns"] == "exclusive"
    (finding,) = [item for item in case["findings"] if item["code"] == "whole_turns"]
    assert "with both up the candidate exited with status 1" in finding["message"]


def test_servers_that_share_a_fixed_port_take_turns(abload):
    command = holding(free_port(), fixture_command())
    turns_check(compare(abload, command, command, PASS))


def test_a_candidate_that_starts_only_first_takes_turns(abload):
    baseline = f"touch up; trap 'rm up' EXIT; trap exit TERM; {fixture_command()} & wait"
    turns_check(compare(abload, baseline, f"[ ! -e up ] && exec {fixture_command()}", PASS))


def test_a_start_that_fails_only_now_and_then_is_still_a_regression(abload):
    candidate = f"mkdir tried 2>/dev/null && exit 3; exec {fixture_command()}"
    assert compare(abload, fixture_command(), candidate, REGRESSION)["rule"] == "candidate_down"


def test_what_stops_the_baseline_too_is_not_the_candidates_fault(abload):
    command = f"mkdir lock && exec {fixture_command()}"
    case = compare(abload, command, command, INVALID)
    assert case["rule"] == "machine_trouble"
    assert "the baseline does not start in its place either" in case["headline"]


def test_a_port_that_another_process_took_is_not_the_candidates_fault(abload):
    squat = ("import os, socket, time; s = socket.socket(); "
             "s.bind(('127.0.0.1', int(os.environ['PORT']))); os.fork() or time.sleep(20)")
    hook = f"[ $ABLOAD_ARM = baseline ] || {shlex.join([sys.executable, '-c', squat])}"
    case = compare(abload, fixture_command(), fixture_command(), INVALID,
                   hooks={"before_round": hook})
    assert case["rule"] == "machine_trouble"
    assert "another process took its port" in case["headline"]
