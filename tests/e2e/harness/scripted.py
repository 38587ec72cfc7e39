"""A server whose every reply is a test's own coroutine, and which records what it was sent.

    async def script(request):
        await asyncio.sleep(0.02)
        await request.reply(503)

    server = serve(Scripted, transport, script)

The script starts when a request's head has arrived. The server runs on a thread of the test.
"""

import asyncio
import socket
import ssl
import threading
import time

import pytest

from harness.scripted_wires import BODY, H1Wire, H2Wire
from harness.transports import H1, H1_TLS, H2, H2C, Transport

H2C_UPGRADE = Transport("h2c-upgrade", tls=False)

each_wire = pytest.mark.parametrize("transport", [H1, H1_TLS, H2, H2C, H2C_UPGRADE], ids=str)
each_h1 = pytest.mark.parametrize("transport", [H1, H1_TLS], ids=str)
each_h2 = pytest.mark.parametrize("transport", [H2, H2C, H2C_UPGRADE], ids=str)


async def answer(request):
    await request.reply()


def ends(arm):
    """How an arm's requests ended, as {"ok": 9, "timeout": 1}, without the zeros."""
    counts = {"ok": arm["requests"]["ok"], "unsent": arm["requests"]["unsent"], **arm["errors"]}
    return {name: count for name, count in counts.items() if count}


class Request:
    def __init__(self, wire, method, stream_id):
        self.wire = wire
        self.method = method
        self.stream_id = stream_id
        self.index = len(wire.server.requests)
        self.index_on_connection = len(wire.requests)
        self.arrived_s = time.monotonic()
        self.body_bytes = 0
        self.uploaded = asyncio.Event()
        self.status = None  # once the whole reply has been written

    async def reply(self, status=200, body=BODY, fields=None, early=False, **framing):
        """Waits for the request's body unless `early`. `fields` replace the content-length."""
        if not early:
            await self.uploaded.wait()
        if fields is None:
            fields = [("content-length", str(len(body)))]
        await self.wire.reply(self, status, fields, body, **framing)
        self.status = status

    def interim(self, status):
        self.wire.interim(self, status)


class Scripted:
    """`settings` are HTTP/2's, by number. `requests` lists every arrival, in order."""

    def __init__(self, folder, certificates, transport, script=answer, settings=None):
        self.certificates = certificates
        self.transport = transport
        self.script = script
        self.settings = settings or {}
        self.requests = []
        self.wires = []
        self.faults = []
        # Bound to the end, so that nobody takes the port while the server does not listen.
        self.holder = self._bind(0)
        self.port = self.holder.getsockname()[1]
        self.listener = None
        self.loop = asyncio.new_event_loop()
        self.loop.set_exception_handler(lambda _, fault: self.faults.append(fault))
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.tasks = set()

    def target(self):
        return [f"{self.transport.scheme}://127.0.0.1:{self.port}/",
                *self.transport.flags(self.certificates)]

    def replies(self, status=200):
        self._call(asyncio.sleep(0))  # lets a script that has just written its reply note that
        return sum(request.status == status for request in self.requests)

    def connections_used(self):
        return len({request.wire for request in self.requests})

    def start(self):
        self.thread.start()
        self._call(self.listen())

    def stop(self):
        self._call(self._end())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
        self.holder.close()
        assert not self.faults

    async def listen(self):
        context = None
        if self.transport.tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificates.server, self.certificates.server_key)
            context.set_alpn_protocols(["h2" if self.transport.is_http2 else "http/1.1"])
        self.listener = await asyncio.start_server(self._serve, sock=self._bind(self.port),
                                                   ssl=context)

    def go_away(self):
        """As if the process had died. `listen` brings it back."""
        self.listener.close()
        for wire in self.wires:
            if not wire.writer.is_closing():
                wire.writer.transport.abort()

    def begin(self, wire, method, stream_id=None):
        request = Request(wire, method, stream_id)
        self.requests.append(request)
        wire.requests.append(request)
        request.task = self._spawn(self.script(request))
        return request

    def _bind(self, port):
        bound = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(("127.0.0.1", port))
        return bound

    def _call(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    def _spawn(self, coroutine):
        task = self.loop.create_task(coroutine)
        self.tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task):
        self.tasks.discard(task)
        fault = None if task.cancelled() else task.exception()
        if fault and not isinstance(fault, (OSError, EOFError)):  # the client may leave
            self.faults.append(fault)

    def _serve(self, reader, writer):
        wire = (H2Wire if self.transport.is_http2 else H1Wire)(self, reader, writer)
        self.wires.append(wire)
        self._spawn(wire.serve()).add_done_callback(lambda _: wire.close())

    async def _end(self):
        self.go_away()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
