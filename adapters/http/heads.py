"""Response heads as servers write them, and as browsers read them."""

import re
from collections.abc import Iterable
from urllib.parse import quote

LONGEST_HEAD = 256 * 1024  # Chromium's limit; a long Content-Security-Policy needs it
END_OF_HEAD = re.compile(rb"\n\r?\n")

_STATUS_LINE = re.compile(rb"HTTP/(1\.0)?\S*[ \t]+(\d{3})[ \t]*(.*)", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROLS = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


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
    """Names are in lower case, and the lines of one name are joined."""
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
    """Chunks win over a length, and a length that is no number leaves the body to the close."""

    def values(name: bytes) -> list[bytes]:
        joined = b",".join(value for other, value in fields if other == name)
        return joined.lower().replace(b",", b" ").split()

    kept = [field for field in fields if field[0] not in (b"transfer-encoding", b"content-length")]
    if b"chunked" in values(b"transfer-encoding"):
        return [*kept, (b"transfer-encoding", b"chunked")]
    lengths = dict.fromkeys(filter(bytes.isdigit, values(b"content-length")))
    return [*kept, *((b"content-length", length) for length in lengths)]
