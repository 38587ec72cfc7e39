"""Progress goes to standard error: one line on a terminal, and plain lines in a log."""

import os
import pty
import re
import subprocess
import termios

from harness.paths import ABLOAD


def test_a_narrow_terminal_gets_one_line_that_fits(fixture_server):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 40))
    process = subprocess.Popen(
        [ABLOAD, "run", fixture_server().url(), "-R", "200", "-d", "2", "--warmup", "0"],
        stdout=subprocess.PIPE, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # the other side has closed
        os.close(ours)
    assert b"\x1b" not in process.communicate()[0]
    lines = re.findall(r"\r\x1b\[K(measuring[^\r]*)", shown.decode())
    assert lines and all(len(line) < 40 for line in lines)
    assert any(re.match(r"measuring \| 0:0\d left \| [\d.]+/s", line) for line in lines)
    assert set(re.findall(r"\x1b\[[\d;]*.", shown.decode())) == {"\x1b[K"}  # no colour


def test_a_log_gets_no_escape_codes(abload, fixture_server):
    outcome = abload("run", fixture_server().url(), "-R", 200, "-d", 0.6, "--warmup", 0)
    assert "Plan" in outcome.stderr and not re.search("[\x1b\r]", outcome.stderr)
