"""The user's commands around a server: builds, hooks, `stop`, and readiness over TLS."""

import os
import signal

import pytest

from harness.paths import FIXTURE
from harness.processes import process_is_alive, wait_until
from harness.program import INVALID, PASS, REGRESSION
from harness.servers import fixture_command

BRIEF = ("--warmup", 0, "-R", 200, "-d", "20ms", "-c", 2)
PAIRED = (*BRIEF, "--rounds", 1, "--slice", "off")
SERVER = {"start": fixture_command()}


def note(event):
    return f"echo {event} $ABLOAD_ARM $ABLOAD_ROUND $PORT >>events"


def events_read(folder):
    return [line.split() for line in (folder / "events").read_text().splitlines()]


def test_hooks_surround_each_arm_in_the_pilot_and_the_rounds(abload, tmp_path):
    arm = {"start": f"{note('start')}; exec {fixture_command()}", "stop": note("stop")}
    names = ("before_round", "before_phase", "after_phase", "after_round")
    scenario = abload.scenario(baseline=arm, candidate=arm, hooks={n: note(n) for n in names})
    abload.compare(scenario, "--exclusive", "--warmup", 0, "-R", "max", "-c", 2, "--rounds", 1,
                   "-n", 20, status=None)
    turns = {}
    for event, *turn in events_read(tmp_path):
        turns.setdefault(tuple(turn), []).append(event)
    pilot = ["before_round", "start", "stop", "after_round"]
    measured = [*pilot[:2], "before_phase", "after_phase", *pilot[2:]]
    assert sorted(turn[:2] for turn in turns) == [
        (name, number) for name in ("baseline", "candidate") for number in "01"]
    assert [event[0] for event in events_read(tmp_path)] == pilot * 2 + measured * 2


def test_a_phase_hook_gets_the_server_and_may_leave_a_profiler(abload, tmp_path):
    hooks = {"before_phase": "readlink /proc/$ABLOAD_PID/exe >serving; echo $ABLOAD_PHASE >phase; "
                             "sleep 60 & echo $! >$ABLOAD_TMP/profiler",
             "after_phase": "cp $ABLOAD_TMP/profiler . && kill -0 $(cat profiler)"}
    scenario = abload.scenario(target={"start": f"{fixture_command()}; true"}, hooks=hooks)
    outcome = abload.run(scenario, *BRIEF)
    assert outcome.case["plan"]["is_profiled"]
    assert os.path.samefile((tmp_path / "serving").read_text().strip(), FIXTURE)
    assert (tmp_path / "phase").read_text() == "equal_load\n"
    assert not process_is_alive(int((tmp_path / "profiler").read_text()))


@pytest.mark.parametrize("hook", ["before_round", "after_phase", "after_round"])
def test_a_failed_hook_is_invalid_and_shows_its_output(abload, hook):
    scenario = abload.scenario(target=SERVER, hooks={hook: "echo no database >&2; exit 3"})
    shown = abload.run(scenario, *BRIEF, status=INVALID).stdout
    assert hook in shown and "exited with status 3" in shown and "no database" in shown


def test_a_hook_has_a_time_limit(abload):
    scenario = abload.scenario(target=SERVER, hooks={"before_round": "sleep 60", "timeout": "50ms"})
    assert "did not end within" in abload.run(scenario, *BRIEF, status=INVALID).stdout


def test_a_hook_that_trips_over_a_failed_start_does_not_hide_it(abload):
    scenario = abload.scenario(baseline=SERVER, candidate={"start": "exit 7"},
                               hooks={"after_round": "false"})
    outcome = abload.compare(scenario, *PAIRED, status=REGRESSION)
    assert "did not start" in outcome.stdout and "after_round" in outcome.stderr


WAIT = "echo $$ >waiting.new; mv waiting.new waiting; exec sleep 1000"


@pytest.mark.parametrize("keys, cleans_up", [
    ({"target": {**SERVER, "build": WAIT}, "hooks": {"after_round": "touch clean"}}, False),
    ({"target": SERVER, "hooks": {"before_phase": WAIT, "after_round": "touch clean",
                                  "timeout": "1h"}}, True),
])
def test_a_signal_cuts_a_command_short(abload, tmp_path, keys, cleans_up):
    process = abload.start("run", abload.scenario(**keys), *BRIEF)
    wait_until((tmp_path / "waiting").exists, "the command")
    process.send_signal(signal.SIGTERM)
    abload.finish(process, status=128 + signal.SIGTERM)
    assert not process_is_alive(int((tmp_path / "waiting").read_text()))
    assert (tmp_path / "clean").exists() == cleans_up


def test_each_distinct_build_runs_once_before_anything_starts(abload, tmp_path):
    arm = {"build": "echo build $KIND >>events", "start": f"echo start >>events; {SERVER['start']}"}
    first = abload.scenario(baseline=arm, candidate=arm).rename(tmp_path / "first.yaml")
    second = abload.scenario(baseline=arm, candidate={**arm, "env": {"KIND": "other"}})
    abload.compare(first, second, *PAIRED, status=None)
    events = events_read(tmp_path)
    assert events[:2] == [["build"], ["build", "other"]]
    assert {event[0] for event in events[2:]} == {"start"}


@pytest.mark.parametrize("broken, status", [("baseline", INVALID), ("candidate", REGRESSION)])
def test_a_failed_build_starts_nothing_and_shows_its_output(abload, tmp_path, broken, status):
    arm = {"start": "touch started",
           "build": f"test $ABLOAD_ARM != {broken} || {{ echo syntax error; exit 2; }}"}
    outcome = abload.compare(abload.scenario(baseline=arm, candidate=arm), status=status)
    assert f"{broken} did not start" in outcome.stdout and "syntax error" in outcome.stdout
    assert not (tmp_path / "started").exists()


def test_a_failed_stop_is_shown_once(abload):
    scenario = abload.scenario(target={**SERVER, "stop": "echo no such container; exit 5"})
    outcome = abload.run(scenario, *BRIEF, "--rounds", 2, "-q", status=PASS)
    assert outcome.stderr.count("`stop` command exited with status 5: no such container") == 1


@pytest.mark.parametrize("protocol", ["h1", "h2"])
def test_readiness_is_asked_over_tls(abload, protocol):
    def run(share, timeout, status):
        target = {"url": "https://127.0.0.1:${PORT}/",
                  "start": fixture_command("--tls", "--error-share", share)}
        scenario = abload.scenario(target=target, ready={"path": "/health", "timeout": timeout})
        return abload.run(scenario, "-k", "--protocol", protocol, "-n", 4, "-c", 1, status=status)

    assert run("0%", "30s", PASS).target["requests"]["ok"] == 4
    assert "was not ready" in run("100%", "200ms", INVALID).stdout


def test_readiness_uses_the_host_header_and_takes_a_redirect(abload, nginx):
    server = nginx(directives='location /ready { if ($host = shop.test) { return 302 /; } '
                              'return 503; }')
    abload.run(server.url(), "-H", "Host: shop.test", "--ready-path", "/ready", "-n", 1, "-c", 1)
    assert [entry["status"] for entry in server.access_log()] == ["302", "200"]


def test_a_hook_runs_in_the_scenarios_folder(abload, tmp_path):
    (tmp_path / "inner").mkdir()
    scenario = abload.scenario(target={**SERVER, "cwd": "/"}, hooks={"before_round": "touch here"})
    abload.run(scenario.rename(tmp_path / "inner" / "scenario.yaml"), *BRIEF)
    assert (tmp_path / "inner" / "here").exists()
