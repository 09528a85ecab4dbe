"""Reads pages in a second process, so that parsing runs beside fetching and writing.

It is a plain child process on pipes. Unlike a multiprocessing pool it asks nothing of an
embedder's main module, and it ends when its input does, however we end.
"""

import asyncio
import os
import pickle
import signal
import struct
import sys
from collections import deque
from contextlib import suppress
from typing import Self

from nitpicker.application.visiting import read_response
from nitpicker.domain.dom import PageReader
from nitpicker.domain.visits import Response, Visit, VisitResult

# A run with fewer pages to read is over before the process would pay for its start.
_PAGES_BEFORE_STARTING = 100
_PIPE_SIZE = 1024 * 1024
_LENGTH = struct.Struct("<Q")


class SecondCore(asyncio.SubprocessProtocol):
    """Until the process is ready, or if it is lost, pages are read in this one."""

    def __init__(self, reader: PageReader) -> None:
        self._reader = reader
        self._pages_read = 0
        self._process: asyncio.SubprocessTransport | None = None
        self._is_ready = False
        self._received = bytearray()
        self._waiting: deque[asyncio.Future[VisitResult | None]] = deque()
        self._ended = asyncio.Event()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._process:
            self._process.close()
            await self._ended.wait()

    async def read(self, visit: Visit, response: Response) -> VisitResult:
        self._pages_read += 1
        if self._pages_read == _PAGES_BEFORE_STARTING and _has_second_core():
            await self._start()
        result = None
        if self._is_ready:
            self._waiting.append(answer := asyncio.get_running_loop().create_future())
            self._send((visit, response))
            result = await answer
        return read_response(visit, response, self._reader) if result is None else result

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(received)[0]
            if len(received) < end:
                return
            if not self._is_ready:
                self._is_ready = True  # its first message says only that
            elif not (answer := self._waiting.popleft()).cancelled():
                answer.set_result(pickle.loads(received[_LENGTH.size : end]))
            del received[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_ready = False
        for answer in self._waiting:
            if not answer.done():
                answer.set_result(None)
        self._ended.set()

    async def _start(self) -> None:
        command = (sys.executable, "-P", "-m", __name__)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with suppress(OSError, NotImplementedError):
            self._process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self, *command, stderr=asyncio.subprocess.DEVNULL, env=environment
            )
            self._send(self._reader)

    def _send(self, message: object) -> None:
        pipe = self._process and self._process.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        if not pipe.is_closing():
            pipe.write(_framed(message))


def _has_second_core() -> bool:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores > 1 and not getattr(sys, "frozen", False)


def _framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(data)) + data


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    if sys.platform == "linux":
        import fcntl

        # Roomy pipes keep this process busy while the other one writes to its database.
        for pipe in (requests, answers):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
    reader = None
    while length := requests.read(_LENGTH.size):
        message = pickle.loads(requests.read(*_LENGTH.unpack(length)))
        if reader is None:
            reader, result = message, None
        else:
            visit, response = message
            result = read_response(visit, response, reader)
        answers.write(_framed(result))
        answers.flush()


if __name__ == "__main__":
    _serve()
