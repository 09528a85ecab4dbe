"""Prepares the process: SIGTERM acts as Ctrl-C does, and output that nobody reads is no error."""

import io
import os
import signal
import sys
from types import FrameType
from typing import Any, TextIO


def handle_sigterm() -> None:
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN and sys.platform != "win32":
        # A background job stays deaf to Ctrl-C. But asyncio sets up its handler, which stops a run
        # between two steps, only in the place of the default one.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, _as_ctrl_c)


def _as_ctrl_c(_number: int, frame: FrameType | None) -> None:
    # `timeout` sends it twice, and a second Ctrl-C would cut the cleaning up short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


class _Pipe(io.FileIO):
    """An output stream that drops what is written once its reader has gone."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            return len(data)


def prepare_streams() -> None:
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:  # it was closed before we started
        return open(os.devnull, "w", errors="backslashreplace")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    if stream.isatty() or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    by_line = bool(stream.line_buffering or stream.write_through)
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=by_line)
