"""Outputs are checked before any load is sent, and are written whole or not at all."""

import json
import os
import resource
import shlex
import signal
import stat
import subprocess

import pytest

from harness.processes import wait_until
from harness.program import INVALID, PASS, USAGE, result_load


@pytest.fixture
def server(fixture_server):
    return fixture_server()


@pytest.fixture
def shell(abload, server, tmp_path):
    """Runs a line of bash, in which `load` is a run of five requests."""
    def run(line, *prefix, **options):
        load = shlex.join(map(str, [abload.program, *server.target(), "-n", 5, "-c", 1]))
        done = subprocess.run(
            [*prefix, "bash", "-c", f'set -o pipefail; load() {{ {load} "$@"; }}; {line}'],
            cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True,
            text=True, timeout=60, **options)
        print(done)
        return done

    return run


def result_check(text):
    assert json.loads(text)["cases"][0]["arms"]["target"]["requests"]["ok"] == 5


@pytest.mark.parametrize("path", [
    "missing/result.json", ".", "new/", "file/result.json", "loop", "dangling", "x" * 300,
    "/proc/result.json", "/dev/fd/9", "/dev/full", "/dev/stdin <file", "- 1<file",
], ids=lambda path: path[:20])
def test_a_bad_path_is_refused_before_the_load(shell, server, tmp_path, path):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "dangling").symlink_to("missing/result.json")
    done = shell(f"load --json {path}")
    assert done.returncode == USAGE and "cannot write" in done.stderr
    assert server.stats()["requests"] == 0
    assert sorted(os.listdir(tmp_path)) == ["dangling", "file", "loop"]


@pytest.mark.parametrize("second", ["out", "./out", "link"])
def test_two_outputs_cannot_share_a_file(shell, server, tmp_path, second):
    (tmp_path / "link").symlink_to("out")
    assert shell(f"load --json out --text {second}").returncode == USAGE
    assert server.stats()["requests"] == 0


@pytest.mark.parametrize("line", [
    "load --json -", "load --json /dev/stdout | cat", "load --json /dev/stdout >out; cat out",
    "load --json out >out; cat out", "load --json >(cat) --text /dev/null",
    "mkfifo fifo; cat fifo & load --json fifo >/dev/null; wait",
])
def test_a_stream_gets_only_the_result(shell, line):
    done = shell(line)
    assert done.returncode == PASS
    result_check(done.stdout)


def test_a_closed_pipe_costs_no_file(shell, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(f"load --json out >&{writer} 2>&1", pass_fds=[writer])
    os.close(writer)
    assert done.returncode == PASS
    result_check((tmp_path / "out").read_text())


def test_a_fifo_without_a_reader_can_be_interrupted(abload, server, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    process = abload.start(*server.target(), "-n", 5, "--text", "fifo", "--json", "out")
    wait_until((tmp_path / "out").exists, "the file")
    wait_until(lambda: process.terminate() or process.poll() is not None, "the end")
    process.communicate()
    assert process.returncode in (143, -signal.SIGTERM)
    assert result_load(tmp_path / "out")["complete"] is True


def test_a_link_and_a_mode_are_kept(shell, tmp_path):
    (tmp_path / "out").touch(0o600)
    (tmp_path / "link").symlink_to("out")
    assert shell("load --json link").returncode == PASS
    assert (tmp_path / "link").is_symlink()
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600
    result_check((tmp_path / "out").read_text())


def test_a_killed_run_leaves_the_old_file(abload, server, tmp_path):
    (tmp_path / "out").write_text("old")
    process = abload.start(*server.target(), "-R", 100, "--json", "out")
    wait_until(lambda: server.stats()["ok"], "the load")
    process.kill()
    process.communicate()
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "old"


def test_a_write_that_fails_halfway_leaves_the_old_file(shell, tmp_path):
    (tmp_path / "out").write_text("old")
    done = shell("load --json out",
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert done.returncode == INVALID and "cannot write out" in done.stderr
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("used_bytes, status", [(8192, USAGE), (4096, INVALID)])
def test_a_full_disk(shell, tmp_path, used_bytes, status):
    mount = "mkdir -p disk && mount -t tmpfs -o size=8k tmpfs disk"
    if shell(mount, "unshare", "-rm").returncode != 0:
        pytest.skip("cannot mount in a private namespace")
    done = shell(f"{mount}; head -c {used_bytes} /dev/zero >disk/filler; load --json disk/out; "
                 "status=$?; ls -A disk >listing; exit $status", "unshare", "-rm")
    assert done.returncode == status and "No space left" in done.stderr
    assert (tmp_path / "listing").read_text() == "filler\n"
    if status == INVALID:
        (rescued,) = tmp_path.glob("abload-rescued-*")
        assert rescued.name in done.stderr
        result_check(rescued.read_text())
