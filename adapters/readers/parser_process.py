"""Reads pages in other processes, so that parsing runs beside fetching and writing.

Each is a plain child process on pipes. Unlike a multiprocessing pool it asks nothing of an
embedder's main module, and it ends when its input does, however we end.
"""

import gc
import logging
import os
import pickle
import signal
import struct
import subprocess
import sys
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import chain
from typing import Any, BinaryIO

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, Process, TaskGroup

from nitpicker.application.fetching.visiting import read_response
from nitpicker.domain.archive.page import make_link
from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.fetching.visits import Baseline, Reading, Response, Visit, VisitResult

_LENGTH = struct.Struct("<Q")
_log = logging.getLogger(__name__)

# A run with fewer pages to read is over before the process would pay for its start.
_PAGES_BEFORE_STARTING = 50
_PAGES_FOR_A_COMPARISON = 10
# One process keeps up with a crawl, and about three with an update that compares every page.
_MOST_PROCESSES = 4
_PIPE_SIZE = 1024 * 1024


def framed(message: object) -> bytes:
    _Pickler(data := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(message)
    return _LENGTH.pack(data.tell()) + data.getvalue()


def take_messages(received: bytearray) -> Iterator[Any]:
    """Remove the messages that have arrived whole."""
    while len(received) >= _LENGTH.size:
        end = _LENGTH.size + _LENGTH.unpack_from(received)[0]
        if len(received) < end:
            return
        message = pickle.loads(received[_LENGTH.size : end])
        del received[:end]
        yield message


def read_messages(pipe: BinaryIO) -> Iterator[Any]:
    while length := pipe.read(_LENGTH.size):
        yield pickle.loads(pipe.read(*_LENGTH.unpack(length)))


def _reduced(reading: Reading) -> tuple[Any, ...]:
    """Return a reading in the form that is pickled.

    Links travel as plain tuples. Named ones take a tenth of a crawl to pickle.
    """
    return _reading, (reading._replace(links=())[:], list(map(tuple, reading.links)))


def _reading(fields: tuple[Any, ...], links: list[tuple[Any, ...]]) -> Reading:
    return Reading(*fields)._replace(links=tuple(map(make_link, links)))


class _Pickler(pickle.Pickler):
    """Pickles readings in their quick form."""

    dispatch_table = {Reading: _reduced}


@dataclass(slots=True)
class _Pending:
    """A page that a child process has been asked to read, and then its result."""

    done: anyio.Event = field(default_factory=anyio.Event)
    result: VisitResult | None = None


class ParserProcesses:
    """The child processes that read pages for a run.

    Until a process is ready, or if it is lost, pages are read in this one.
    """

    def __init__(self, reader: PageReader, tasks: TaskGroup) -> None:
        self._reader = reader
        self._tasks = tasks
        self._pages_read = 0
        self._most = min(_spare_cores(), _MOST_PROCESSES)
        self.children: list[_Child] = []

    async def read(
        self, visit: Visit, response: Response, baseline: Baseline | None
    ) -> VisitResult:
        self._pages_read += _PAGES_FOR_A_COMPARISON if baseline else 1
        # Another one starts after each batch of pages, if all are busy.
        if self._pages_read >= _PAGES_BEFORE_STARTING:
            self._pages_read = 0
            if len(self.children) < self._most and all(child.pending for child in self.children):
                self.children.append(_Child(self._reader, self._tasks))
        if ready := [child for child in self.children if child.is_ready]:
            idlest = min(ready, key=lambda child: len(child.pending))
            if (result := await idlest.ask((visit, response, baseline))) is not None:
                return result
        return read_response(visit, response, self._reader, baseline)


class _Child:
    """One parser process, and the pages that it has not answered yet."""

    def __init__(self, reader: PageReader, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self.process: Process | None = None
        self.is_ready = False
        self.pending: deque[_Pending] = deque()
        self._unsent = [framed(reader)]
        self._has_unsent = anyio.Event()
        tasks.start_soon(self._run)

    async def ask(self, message: object) -> VisitResult | None:
        """Return None if the process is lost."""
        self.pending.append(pending := _Pending())
        self._unsent.append(framed(message))
        self._has_unsent.set()
        await pending.done.wait()
        return pending.result

    async def _run(self) -> None:
        # Under `-m`, what it pickles would name `__main__`, which is another module here.
        command = (sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        try:
            with anyio.CancelScope(shield=True):  # a process that was started must be ended
                self.process = process = await anyio.open_process(
                    command, stderr=subprocess.DEVNULL, env=environment
                )
        except (OSError, NotImplementedError) as error:
            return _log.info("the parser process did not start: %s", error)
        assert process.stdin and process.stdout
        try:
            self._tasks.start_soon(self._send, process.stdin)
            await self._receive(process.stdout)
            _log.info("the parser process was lost, so pages are read in this one")
        finally:
            self.is_ready = False
            for pending in self.pending:
                pending.done.set()
            with suppress(ProcessLookupError):
                process.kill()
            with anyio.CancelScope(shield=True):
                await process.aclose()

    async def _send(self, pipe: ByteSendStream) -> None:
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):
            while True:
                self._has_unsent = anyio.Event()
                unsent, self._unsent = self._unsent, []
                await pipe.send(b"".join(unsent))
                await self._has_unsent.wait()

    async def _receive(self, pipe: ByteReceiveStream) -> None:
        received = bytearray()
        with suppress(anyio.EndOfStream):
            while True:
                received += await pipe.receive(_PIPE_SIZE)
                for message in take_messages(received):
                    if self.is_ready:
                        pending = self.pending.popleft()
                        pending.result = message
                        pending.done.set()
                    self.is_ready = True  # its first message says only that


@asynccontextmanager
async def open_parser_processes(reader: PageReader) -> AsyncIterator[ParserProcesses]:
    async with anyio.create_task_group() as tasks:
        yield ParserProcesses(reader, tasks)
        tasks.cancel_scope.cancel()


def _spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return 0 if getattr(sys, "frozen", False) else cores - 1


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    gc.set_threshold(100_000)  # reading a page makes many tuples and no cycles
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    if sys.platform == "linux":
        import fcntl

        # Roomy pipes keep this process busy while the other one writes to its database.
        for pipe in (requests, answers):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
    messages = read_messages(requests)
    reader = next(messages)
    results = (read_response(visit, response, reader, old) for visit, response, old in messages)
    with suppress(UsageError):  # the run then reads that page itself, and reports the error
        for result in chain([None], results):
            answers.write(framed(result))
            answers.flush()
