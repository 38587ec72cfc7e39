"""A server, run as a program, that spends CPU time in the ways that are hard to meter.

Work is measured on the thread's own CPU clock, so that its cost is the same on a busy host.
"""

import argparse
import asyncio
import ctypes
import os
import queue
import signal
import socket
import threading
import time
from http.client import HTTPConnection

SA_NOCLDWAIT = 2


class SignalAction(ctypes.Structure):
    _fields_ = [("handler", ctypes.c_void_p), ("mask", ctypes.c_ubyte * 128),
                ("flags", ctypes.c_int), ("restorer", ctypes.c_void_p)]


def burn(microseconds):
    end = time.thread_time() + microseconds / 1e6
    while time.thread_time() < end:
        pass


def in_child(work):
    if os.fork() == 0:
        work()
        os._exit(0)


class Spender:
    def __init__(self, options):
        self.options = options
        self.deferred = queue.SimpleQueue()
        self.timer = None
        self.published = time.process_time()
        if options.defer_to == "child":
            reader, self.writer = os.pipe()
            in_child(lambda: self.work_at_low_priority(lambda: os.read(reader, 1)))
        if options.defer_to == "thread":
            threading.Thread(target=self.work_at_low_priority, args=(self.deferred.get,),
                             daemon=True).start()
        if options.refresh:
            threading.Thread(target=self.refresh, daemon=True).start()

    def work_at_low_priority(self, take):
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), self.options.nice)
        while take():
            burn(self.options.defer)

    def work_off_queue(self):
        while not self.deferred.empty():
            burn(self.deferred.get())

    def refresh(self):
        while True:
            time.sleep(self.options.refresh)
            self.published = time.process_time()

    def work(self):
        burn(self.options.work)
        if self.options.relay:
            behind = HTTPConnection("127.0.0.1", self.options.relay)
            behind.request("GET", "/")
            behind.getresponse().read()
            behind.close()
        if self.options.defer_to == "child":
            os.write(self.writer, b".")
        elif self.options.defer_to:
            self.deferred.put(self.options.defer)
        if self.options.defer_to == "timer":
            if self.timer:
                self.timer.cancel()
            self.timer = asyncio.get_running_loop().call_later(0.1, self.work_off_queue)
        if self.options.children:
            reader, writer = os.pipe()
            in_child(lambda: burn(5000))
            os.close(writer)
            os.read(reader, 1)
            os.close(reader)
            if self.options.children == "waited":
                os.wait()

    def metrics(self):
        seconds = self.published if self.options.refresh else time.process_time()
        return f"process_cpu_seconds_total {seconds // self.options.unit * self.options.unit:f}\n"

    async def answer(self, reader, writer):
        try:
            while True:
                if (await reader.readuntil(b"\r\n\r\n")).startswith(b"GET /metrics"):
                    body = self.metrics()
                else:
                    self.work()
                    body = "fine\n"
                writer.write(
                    f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def serve(self, listener):
        await (await asyncio.start_server(self.answer, sock=listener)).serve_forever()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, default=os.environ.get("PORT"))
    parser.add_argument("--work", type=int, default=0, help="microseconds in the request")
    parser.add_argument("--defer", type=int, default=0, help="microseconds after it")
    parser.add_argument("--defer-to", choices=["thread", "child", "timer"])
    parser.add_argument("--nice", type=int, default=5)
    parser.add_argument("--children", choices=["waited", "ignored", "nocldwait"])
    parser.add_argument("--unit", type=float, default=0.01, help="of the CPU counter, in seconds")
    parser.add_argument("--refresh", type=float, help="seconds between its updates")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--relay", type=int, help="a port to pass each request on to")
    options = parser.parse_args()
    if options.children == "ignored":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    if options.children == "nocldwait":
        ctypes.CDLL(None).sigaction(signal.SIGCHLD, ctypes.byref(SignalAction(flags=SA_NOCLDWAIT)),
                                    None)
    listeners = [socket.create_server(("127.0.0.1", options.port), reuse_port=True)
                 for _ in range(options.workers)]
    for listener in listeners[1:]:
        in_child(lambda: asyncio.run(Spender(options).serve(listener)))
    asyncio.run(Spender(options).serve(listeners[0]))


if __name__ == "__main__":
    main()
