"""One connection of the scripted server, in HTTP/1.1 or HTTP/2."""

import asyncio
import select
import socket
import struct

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.settings import Settings
from hyperframe.frame import GoAwayFrame

BODY = b"Hello, world\n"
READ_BYTES = 1 << 16


class Wire:
    def __init__(self, server, reader, writer):
        self.server = server
        self.reader = reader
        self.writer = writer
        self.requests = []

    def write(self, data):
        if not self.writer.is_closing():
            self.writer.write(data)

    def close(self):
        if not self.writer.is_closing():
            self.writer.close()

    def drop(self, resets=False):
        """Ends the connection at once, in good order or with a reset."""
        if resets:
            self.writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.writer.transport.abort()

    def close_unread(self):
        """Closes once the next request has arrived, without reading it. It blocks the server."""
        self.writer.transport.pause_reading()
        select.select([self.writer.get_extra_info("socket")], [], [], 10)
        self.writer.transport.abort()

    async def read_head(self):
        """The method and fields of an HTTP/1.1 request."""
        start, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        pairs = (line.split(": ", 1) for line in lines)
        return start.split()[0], {name.lower(): value for name, value in pairs}

    async def read_body(self, request, fields):
        length = int(fields.get("content-length", 0))
        while request.body_bytes < length:
            piece = await self.reader.readexactly(min(READ_BYTES, length - request.body_bytes))
            request.body_bytes += len(piece)
        request.uploaded.set()


class H1Wire(Wire):
    async def serve(self):
        while True:
            method, fields = await self.read_head()
            if self.writer.is_closing():
                return
            await self.read_body(self.server.begin(self, method), fields)

    def interim(self, request, status):
        self.write(b"HTTP/1.1 %d Wait\r\n\r\n" % status)

    async def reply(self, request, status, fields, body, trailers=None):
        if trailers:
            fields = [*(field for field in fields if field[0] != "content-length"),
                      ("transfer-encoding", "chunked")]
            lines = "".join(f"{name}: {value}\r\n" for name, value in trailers)
            body = b"%x\r\n%s\r\n0\r\n%s\r\n" % (len(body), body, lines.encode())
        lines = [f"HTTP/1.1 {status} Reply", *(f"{name}: {value}" for name, value in fields)]
        self.write("\r\n".join(lines).encode() + b"\r\n\r\n" + body)


class H2Wire(Wire):
    """The library holds the client to the settings: a stream too many fails the test."""

    def __init__(self, server, reader, writer):
        super().__init__(server, reader, writer)
        self.h2 = H2Connection(H2Configuration(
            client_side=False, validate_outbound_headers=False, normalize_outbound_headers=False))
        self.h2.local_settings = Settings(client=False, initial_values=server.settings)
        self.streams = {}
        self.resets = []
        self.goaways = []
        self.last_stream_id = 2**31 - 1
        self.window_opened = asyncio.Event()
        self.window_waits = 0

    def flush(self):
        self.write(self.h2.data_to_send())

    def goaway(self, last_stream_id):
        """Later streams are ignored. The library's own GOAWAY would end the earlier ones too."""
        self.last_stream_id = last_stream_id
        self.write(GoAwayFrame(last_stream_id=last_stream_id).serialize())

    def reset(self, request, code):
        self.h2.reset_stream(request.stream_id, code)
        self.flush()

    async def serve(self):
        if self.server.transport.protocol == "h2c-upgrade":
            await self._upgrade()
        else:
            self.h2.initiate_connection()
        self.flush()
        while data := await self.reader.read(READ_BYTES):
            for event in self.h2.receive_data(data):
                self._take(event)
            self.flush()

    async def _upgrade(self):
        method, fields = await self.read_head()
        body = await self.reader.readexactly(int(fields.get("content-length", 0)))
        self.write(b"HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
        self.h2.initiate_upgrade_connection(fields["http2-settings"])
        request = self.streams[1] = self.server.begin(self, method, 1)
        request.body_bytes = len(body)
        request.uploaded.set()

    def _take(self, event):
        stream_id = getattr(event, "stream_id", 0)
        request = self.streams.get(stream_id)
        if isinstance(event, events.ConnectionTerminated):
            self.goaways.append(event.error_code)
            for unfinished in self.requests:
                unfinished.task.cancel()
        if stream_id > self.last_stream_id or self.writer.is_closing():
            return
        if isinstance(event, events.RequestReceived):
            method = dict(event.headers)[b":method"].decode()
            self.streams[stream_id] = self.server.begin(self, method, stream_id)
        elif isinstance(event, events.DataReceived):
            request.body_bytes += len(event.data)
            self.h2.acknowledge_received_data(event.flow_controlled_length, stream_id)
        elif isinstance(event, events.StreamEnded):
            request.uploaded.set()
        elif isinstance(event, events.StreamReset):
            self.resets.append(event.error_code)
            request.task.cancel()
        elif isinstance(event, events.WindowUpdated):
            self.window_opened.set()

    def interim(self, request, status):
        self.h2.send_headers(request.stream_id, [(":status", str(status))])
        self.flush()

    async def reply(self, request, status, fields, body, trailers=None, padding=None,
                    frame_bytes=16000):
        stream_id = request.stream_id
        self.h2.send_headers(stream_id, [(":status", str(status)), *fields],
                             end_stream=not body and not trailers)
        for start in range(0, len(body), frame_bytes):
            piece = body[start:start + frame_bytes]
            while self.h2.local_flow_control_window(stream_id) < len(piece) + 256:
                self.window_waits += 1
                self.window_opened.clear()
                await self.window_opened.wait()
            is_last = start + frame_bytes >= len(body) and not trailers
            self.h2.send_data(stream_id, piece, end_stream=is_last, pad_length=padding)
            self.flush()
        if trailers:
            self.h2.send_headers(stream_id, trailers, end_stream=True)
        self.flush()
