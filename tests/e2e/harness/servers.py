"""Servers that a test starts on loopback and stops again."""

import json
import os
import shlex
import signal
import socket
import ssl
import subprocess
from http.client import HTTPConnection, HTTPSConnection

from harness.paths import FIXTURE
from harness.ports import free_port
from harness.processes import PATIENCE_S, wait_until
from harness.transports import H1, H2C


class Server:
    """A subclass gives `command()`, which runs in `folder` and listens on `port`."""

    def __init__(self, folder, certificates, transport):
        self.folder = folder
        self.certificates = certificates
        self.transport = transport
        self.port = free_port()
        self.process = None

    def url(self, path="/"):
        return f"{self.transport.scheme}://127.0.0.1:{self.port}{path}"

    def target(self, path="/"):
        """The arguments that aim abload at this server: URL, protocol and CA."""
        return [self.url(path), *self.transport.flags(self.certificates)]

    def output(self):
        return (self.folder / "output.log").read_text(errors="replace")

    def start(self):
        with open(self.folder / "output.log", "wb") as log:
            self.process = subprocess.Popen(
                [str(word) for word in self.command()], cwd=self.folder, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        wait_until(self._accepts, f"port {self.port} to open")

    def stop(self):
        if self.process is None or self.process.poll() is not None:
            return
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            raise

    def _accepts(self):
        assert self.process.poll() is None, f"the server exited:\n{self.output()}"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0


class Nghttpd(Server):
    """Serves the files in its folder, and logs every frame."""

    def __init__(self, folder, certificates, *options, transport=H2C):
        super().__init__(folder, certificates, transport)
        self.options = options

    def command(self):
        keys = [self.certificates.server_key, self.certificates.server]
        return ["nghttpd", "--verbose", "--address=127.0.0.1", "--htdocs=.", *self.options,
                self.port, *(keys if self.transport.tls else ["--no-tls"])]


class Fixture(Server):
    """abload-fixture, with its command-line options."""

    def __init__(self, folder, certificates, *options, transport=H1):
        super().__init__(folder, certificates, transport)
        self.options = options

    def command(self):
        tls = ["--tls"] if self.transport.tls else []
        return [FIXTURE, "--port", self.port, *tls, *self.options]

    def target(self, path="/"):
        # Its certificate is its own, and self-signed.
        return [self.url(path), "--protocol", self.transport.protocol,
                *(["--insecure"] if self.transport.tls else [])]

    def stats(self):
        """The server's own counts: requests, ok, errors, connections."""
        if self.transport.tls:
            context = ssl.create_default_context()
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
            connection = HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_S,
                                         context=context)
        else:
            connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            connection.request("GET", "/__stats")
            return json.load(connection.getresponse())
        finally:
            connection.close()


def fixture_command(*options):
    """A `start` command, for abload to run the fixture server itself."""
    return shlex.join(map(str, [FIXTURE, *options])) + " --port $PORT"
