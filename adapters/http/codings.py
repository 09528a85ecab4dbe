"""Undoes content codings. httpx's own decoders would expand a small body without bound."""

import zlib
from collections.abc import Callable

import brotli
import zstandard

from nitpicker.domain.errors import FetchError

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_ZSTD_PIECE = 256  # expands to at most 8 MB


def decoded(body: bytes, content_encoding: str, limit: int, whole: bool = True) -> bytes:
    """Return the body, or its start if it is not `whole`. Stop somewhere past `limit` bytes."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        # Browsers pass over a coding that they do not know, such as "utf-8" or "none".
        if body and coding in _DECODERS and len(body) <= limit:
            try:
                body, ended = _DECODERS[coding](body, limit + 1)
            except (zlib.error, brotli.error, zstandard.ZstdError):
                raise FetchError(f"the body is not valid {coding} data") from None
            if whole and not ended and len(body) <= limit:
                raise FetchError("the body is cut off")
    return body


def _inflate(data: bytes, most: int, window: int) -> tuple[bytes, bool]:
    stream = zlib.decompressobj(window)
    return stream.decompress(data, most), stream.eof


def _gzip(data: bytes, most: int) -> tuple[bytes, bool]:
    return _inflate(data, most, zlib.MAX_WBITS | 16)


def _deflate(data: bytes, most: int) -> tuple[bytes, bool]:
    # RFC 9110, 8.4.1.2: some servers leave out the zlib wrapper.
    is_wrapped = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    return _inflate(data, most, zlib.MAX_WBITS if is_wrapped else -zlib.MAX_WBITS)


def _brotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most), stream.is_finished()


def _zstd(data: bytes, most: int) -> tuple[bytes, bool]:
    body = bytearray()
    frame = zstandard.ZstdDecompressor().decompressobj()
    for start in range(0, len(data), _ZSTD_PIECE):
        piece = data[start : start + _ZSTD_PIECE]
        while piece and len(body) < most:
            if frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            body += frame.decompress(piece)
            piece = frame.unused_data
    return bytes(body), frame.eof


_DECODERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
