"""Reads the head of an HTTP/1.1 response and finds the end of its body, as leniently as a browser.

The framing follows RFC 9112.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote

import httpx

LONGEST_HEAD = 256 * 1024  # Chromium's limit; a long Content-Security-Policy needs it
END_OF_HEAD = re.compile(rb"\n\r?\n")

_STATUS_LINE = re.compile(rb"HTTP/(1\.0)?\S*[ \t]+(\d{3})[ \t]*(.*)", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROLS = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
_CHUNK_SIZE = re.compile(rb"[ \t]*([0-9A-Fa-f]+)[ \t]*(?:;|\r?$)")
_LONGEST_LINE = 16 * 1024  # Chromium's limit


def repaired(head: bytes) -> bytes:
    """Rewrite a head so that a strict parser takes from it what a browser would."""
    first, *lines = (_FOLD.sub(b" ", head.strip()) or b" ").splitlines()
    status = _STATUS_LINE.fullmatch(first)
    if status is None:
        return head
    fields = []
    for line in lines:
        name, colon, value = _CONTROLS.sub(b" ", line).partition(b":")
        if colon and _NAME.fullmatch(name := name.strip().lower()):
            fields.append((name, value.strip()))
    reason = _CONTROLS.sub(b" ", status[3]).strip()
    written = [b"HTTP/%b %b %b" % (status[1] or b"1.1", status[2], reason)]
    written += map(b": ".join, _with_plain_framing(fields))
    return b"\r\n".join(written) + b"\r\n\r\n"


def header_text(fields: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Return the headers as text. Names are in lower case, and the lines of one name are joined."""
    text: dict[str, str] = {}
    for raw_name, raw_value in fields:
        name = raw_name.decode("latin-1").strip().lower()
        if name == "location":
            # Browsers pass its bytes on as they are, whatever their encoding.
            text.setdefault(name, quote(raw_value, _PRINTABLE_ASCII))
            continue
        value = raw_value.decode(errors="replace")
        # A line that a proxy has doubled says nothing new, but a body can be packed twice.
        adds = name in text and (text[name] != value or name == "content-encoding")
        text[name] = f"{text[name]}, {value}" if adds else value
    return text


def _with_plain_framing(fields: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Return the headers with only one way to find the body's end.

    Chunks win over a length, and a length that is no number leaves the body to the close.
    """

    def values(name: bytes) -> list[bytes]:
        joined = b",".join(value for other, value in fields if other == name)
        return joined.lower().replace(b",", b" ").split()

    kept = [field for field in fields if field[0] not in (b"transfer-encoding", b"content-length")]
    if b"chunked" in values(b"transfer-encoding"):
        return [*kept, (b"transfer-encoding", b"chunked")]
    lengths = dict.fromkeys(filter(bytes.isdigit, values(b"content-length")))
    return [*kept, *((b"content-length", length) for length in lengths)]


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
