"""Real servers that serve one connection at a time. Each logs a line for every request."""

import shlex
import sys

from harness.servers import Server
from harness.transports import H1

APP = """
def app(environ, start_response):
    start_response("200 OK", [("Content-Length", "2")])
    return [b"ok"]
"""

HTTP_SERVER = """
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    protocol_version = sys.argv[2]
    disable_nagle_algorithm = True

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def gunicorn_command(folder):
    """A `start` command for gunicorn with its default worker."""
    (folder / "app.py").write_text(APP)
    return f"gunicorn --chdir {shlex.quote(str(folder))} -b 127.0.0.1:$PORT app:app"


class Serial(Server):
    def request_count(self):
        self.stop()
        return self.output().count('"GET / HTTP/1.1" 200')


class Gunicorn(Serial):
    def __init__(self, folder, certificates):
        super().__init__(folder, certificates, H1)

    def command(self):
        start = gunicorn_command(self.folder).replace("$PORT", str(self.port))
        return [*shlex.split(start), "--access-logfile", "-"]


class HttpServer(Serial):
    """Python's own, whose listen queue holds 5 connections."""

    def __init__(self, folder, certificates, version="HTTP/1.0"):
        super().__init__(folder, certificates, H1)
        self.version = version

    def command(self):
        return [sys.executable, "-c", HTTP_SERVER, self.port, self.version]
