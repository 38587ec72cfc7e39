"""Running abload in surroundings of its own."""

import socket
import subprocess

import pytest

from harness.program import Abload


def ipv6_require():
    try:
        with socket.socket(socket.AF_INET6) as listener:
            listener.bind(("::1", 0))
    except OSError as error:
        pytest.skip(f"there is no IPv6 loopback: {error}")


def abload_after(abload, setup, unshare=None):
    """The program, run after the shell command `setup`, in the namespaces of an unshare flag.

    Skips the test where the machine does not allow that.
    """
    shell = ["unshare", "--map-root-user", unshare, "sh"] if unshare else ["sh"]
    done = subprocess.run([*shell, "-c", setup], cwd=abload.folder, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"cannot prepare the surroundings: {done.stderr}")
    (abload.folder / "inner.sh").write_text(f'{setup} && exec "{abload.program}" "$@"\n')
    wrapper = abload.folder / "outer.sh"
    wrapper.write_text(f'#!/bin/sh\nexec {" ".join(shell)} inner.sh "$@"\n')
    wrapper.chmod(0o755)
    return Abload(abload.folder, wrapper)
