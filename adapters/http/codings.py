"""Undoes content codings. httpx's own decoders would expand a small body without bound."""

import struct
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO

import brotli

from nitpicker.domain.errors import FetchError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_PIECE = 1024 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_TRAILER = struct.Struct("<2L")


def decoded(body: bytes, content_encoding: str, limit: int, whole: bool = True) -> bytes:
    """Return the body, or its start if it is not `whole`. Stop somewhere past `limit` bytes."""
    codings = content_encoding.lower().replace(",", " ").split()[::-1]
    for coding, outer in zip(codings, [None, *codings], strict=False):
        if coding == outer and not body.startswith(_GZIP_MAGIC):
            continue  # a proxy has doubled the header, and not the packing
        # Browsers pass over a coding that they do not know, such as "utf-8" or "none".
        if body and coding in _DECODERS and len(body) <= limit:
            try:
                body, ended = _DECODERS[coding](body, limit + 1)
            except (zlib.error, brotli.error, zstd.ZstdError):
                raise FetchError(f"the body is not valid {coding} data") from None
            if whole and not ended and len(body) <= limit:
                raise FetchError("the body is cut off")
    return body


def _gzip(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    body = stream.decompress(data, most)
    if stream.eof or len(body) >= most:
        return body, stream.eof
    # Browsers do without the checksum at the end. If that is all it lacks, the body is whole.
    trailer = _GZIP_TRAILER.pack(zlib.crc32(body), len(body) % 2**32)
    for received in range(len(trailer)):
        with suppress(zlib.error):
            rest = stream.copy()
            if not rest.decompress(trailer[received:]) and rest.eof:
                return body, True
    return body, False


def _deflate(data: bytes, most: int) -> tuple[bytes, bool]:
    # RFC 9110, 8.4.1.2: some servers leave out the zlib wrapper.
    is_wrapped = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if is_wrapped else -zlib.MAX_WBITS)
    return stream.decompress(data, most), stream.eof


def _brotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most), stream.is_finished()


def _zstd(data: bytes, most: int) -> tuple[bytes, bool]:
    body = bytearray()
    try:
        with zstd.open(BytesIO(data)) as frames:
            while len(body) < most and (piece := frames.read1(min(most - len(body), _PIECE))):
                body += piece
    except EOFError:
        return bytes(body), False
    return bytes(body), True


_DECODERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
