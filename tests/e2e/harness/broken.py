"""A server that does to each connection whatever a test says, on raw sockets."""

import socket
import ssl
import struct
import threading
from contextlib import suppress

import pytest

DATA, HEADERS, PRIORITY, RST_STREAM, SETTINGS, PUSH_PROMISE, PING, GOAWAY, WINDOW_UPDATE, \
    CONTINUATION = range(10)
END_STREAM, END_HEADERS = 1, 4
STATUS_200 = b"\x88"


def frame(kind, flags=0, stream=0, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


class Peer:
    """One accepted connection. Once the client or the test has gone, a call raises OSError."""

    def __init__(self, server, connection):
        self.server = server
        self.connection = connection
        self.send = connection.sendall

    def read(self, count):
        taken = b""
        while len(taken) < count:
            piece = self.connection.recv(count - len(taken))
            if not piece:
                raise ConnectionError
            taken += piece
        return taken

    def greet(self, settings=b""):
        self.read(24)
        self.send(frame(SETTINGS, payload=settings) + frame(SETTINGS, flags=1))

    def request(self):
        """Waits for the head of the next request. Over HTTP/2, gives its stream."""
        if self.server.transport.is_http2:
            kind = None
            while kind != HEADERS:
                length = int.from_bytes(self.read(3), "big")
                kind, _, stream = struct.unpack(">BBI", self.read(6))
                self.read(length)
        else:
            head, stream = b"", None
            while not head.endswith(b"\r\n\r\n"):
                head += self.read(1)
        self.server.requests.append(stream)
        return stream

    def flood(self, piece):
        batch = piece * (65536 // len(piece) + 1)
        while True:
            self.send(batch)

    def drip(self, piece):
        while not self.server.stopping.wait(0.02):
            self.send(piece)

    def hang(self):
        self.server.stopping.wait()

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


class Broken:
    """Calls `behave(peer)` in a thread for each connection, and then closes the connection."""

    def __init__(self, folder, certificates, behave, transport, speaks_tls=True):
        self.certificates = certificates
        self.behave = behave
        self.transport = transport
        self.connections = []
        self.requests = []
        self.stopping = threading.Event()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.tls = None
        if transport.tls and speaks_tls:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificates.server, certificates.server_key)
            self.tls.set_alpn_protocols(["h2" if transport.is_http2 else "http/1.1"])

    def target(self):
        port = self.listener.getsockname()[1]
        return [f"{self.transport.scheme}://127.0.0.1:{port}/",
                *self.transport.flags(self.certificates)]

    def start(self):
        threading.Thread(target=self._accept, daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                connection, address = self.listener.accept()
                self.connections.append(address)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        with suppress(OSError), connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.tls:
                connection = self.tls.wrap_socket(connection, server_side=True)
            with connection:
                self.behave(Peer(self, connection))


def cases(*rows):
    """Parameters for a test, from rows that begin with their name."""
    return [pytest.param(*row[1:], id=row[0]) for row in rows]
