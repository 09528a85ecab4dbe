"""Standard output and error that nobody may be reading. The work and its exit code go on."""

import io
import os
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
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
