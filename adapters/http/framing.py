"""Finds the end of a response's body, as leniently as a browser does (RFC 9112, 6.3 and 7.1)."""

import re
from collections.abc import Iterable

import httpx

_CHUNK_SIZE = re.compile(rb"[ \t]*([0-9A-Fa-f]+)[ \t]*(?:;|\r?$)")
_LONGEST_LINE = 16 * 1024  # Chromium's limit


class Framing:
    """Takes the bytes that follow a strict head, and returns those of the body.

    `has_surplus` says that more came than the body, so the connection must not be used again.
    """

    def __init__(self, status: int, fields: Iterable[tuple[bytes, bytes]], is_head: bool) -> None:
        named = {name.lower(): value for name, value in fields}
        has_body = not is_head and status not in (204, 304)
        self.is_chunked = has_body and b"transfer-encoding" in named
        self.ends_with_close = has_body and not (self.is_chunked or b"content-length" in named)
        self._left = int(named.get(b"content-length", 0)) if has_body else 0
        self.is_complete = not (self.is_chunked or self.ends_with_close or self._left)
        self.has_surplus = False
        self._line = b""
        self._take_line = self._take_size

    def feed(self, data: bytes) -> bytes:
        if self.ends_with_close:
            return data
        pieces, at = [], 0
        while at < len(data) and not self.is_complete:
            if self._left:
                pieces.append(piece := data[at : at + self._left])
                at, self._left = at + len(piece), self._left - len(piece)
                self.is_complete = not (self._left or self.is_chunked)
            elif (end := data.find(b"\n", at)) >= 0:
                line, self._line, at = self._line + data[at:end], b"", end + 1
                self._take_line(line)
            else:
                self._line, at = self._line + data[at:], len(data)
                if len(self._line) > _LONGEST_LINE:
                    raise httpx.ReadError("a chunk's size is too long")
        self.has_surplus |= at < len(data)
        return b"".join(pieces)

    def _take_size(self, line: bytes) -> None:
        if (size := _CHUNK_SIZE.match(line)) is None:
            raise httpx.ReadError("a chunk has no size")
        self._left = int(size[1], 16)
        self._take_line = self._take_end_of_chunk if self._left else self._take_trailer

    def _take_end_of_chunk(self, line: bytes) -> None:
        if line.strip():
            raise httpx.ReadError("a chunk is longer than its size")
        self._take_line = self._take_size

    def _take_trailer(self, line: bytes) -> None:
        self.is_complete = not line.strip()
