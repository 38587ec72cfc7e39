"""More real servers: HAProxy, nghttpx and Node, each with its own record of requests."""

import json
import shlex
from pathlib import Path
from urllib.parse import urlencode

from harness.servers import Server
from harness.transports import H1, Transport

SITE = "./site.js"
H2C_UPGRADE = Transport("h2c-upgrade", tls=False)


class Peer(Server):
    """Writes one JSON object per request, with at least a `connection`, to its output."""

    def access_log(self):
        """Stops the server, so that the log is whole."""
        self.stop()
        return [json.loads(line) for line in self.output().splitlines() if line.startswith("{")]


class Haproxy(Peer):
    def __init__(self, folder, certificates, transport):
        super().__init__(folder, certificates, transport)
        (folder / "both.pem").write_bytes(
            certificates.server.read_bytes() + certificates.server_key.read_bytes())
        bind = "ssl crt both.pem alpn h2,http/1.1" if transport.tls else ""
        (folder / "haproxy.cfg").write_text(f"""
            global
                nbthread 1
                maxconn 200
            frontend only
                mode http
                timeout client 1m
                option dontlognull
                log stdout format raw local0
                log-format '{{"connection": %cp, "protocol": "%HV"}}'
                bind 127.0.0.1:{self.port} {bind}
                http-request return status 200 content-type text/plain string "Hello, world"
        """.rstrip() + "\n")

    def command(self):
        return ["haproxy", "-db", "-f", "haproxy.cfg"]


class Nghttpx(Peer):
    """A proxy in front of `backend`. Of these servers it alone accepts an Upgrade to h2c."""

    def __init__(self, folder, certificates, transport, backend):
        super().__init__(folder, certificates, transport)
        self.backend = backend

    def command(self):
        keys = [self.certificates.server_key, self.certificates.server]
        return ["nghttpx", "--conf=/dev/null", "--single-process", "--single-thread", "--no-ocsp",
                f"--frontend=127.0.0.1,{self.port}{'' if self.transport.tls else ';no-tls'}",
                f"--backend=127.0.0.1,{self.backend.port}", "--accesslog-file=/dev/stdout",
                "--errorlog-file=errors.log",
                '--accesslog-format={"connection": $remote_port, "protocol": "$alpn"}',
                *(keys if self.transport.tls else [])]


class Node(Peer):
    """Node's http, https or http2 server. Keyword arguments are added to its options."""

    def __init__(self, folder, certificates, transport, **options):
        super().__init__(folder, certificates, transport)
        self.options = options
        self.application = None

    def command(self):
        settings = {"port": self.port, "tls": self.transport.tls, "http2": self.transport.is_http2,
                    "files": {"cert": self.certificates.server, "ca": self.certificates.ca,
                              "key": self.certificates.server_key},
                    "options": self.options, "application": self.application}
        return node_command(settings)


class Site(Node):
    """A login, and replies that a request's query dictates. Its log has each request whole."""

    def __init__(self, folder, certificates, transport=H1):
        super().__init__(folder, certificates, transport)
        self.application = SITE


def node_command(settings):
    return ["node", str(Path(__file__).with_name("server.js")), json.dumps(settings, default=str)]


def site_command(**switches):
    """A `start` command, for abload to run a Site itself."""
    return shlex.join(node_command({"application": SITE, "switches": switches}))


def asking(path="/", **reply):
    """The path at which a Site gives that reply."""
    return f"{path}?{urlencode(reply, doseq=True)}"
