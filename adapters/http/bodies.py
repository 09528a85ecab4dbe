"""Reads as much of a body as the request's purpose needs, and sniffs a page that has no type.

The sniffing follows the MIME Sniffing Standard.
"""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import suppress

import anyio
import httpx

from nitpicker.adapters.http.codings import decoded
from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.page import HTML_TYPES
from nitpicker.domain.errors import FetchError
from nitpicker.domain.fetching.headers import media_type
from nitpicker.domain.fetching.visits import Purpose, Request

# Reading a short body that is not needed costs less than a new connection.
_WORTH_DRAINING = 64 * 1024
_SECONDS_FOR_DRAINING = 0.25
_ENOUGH_FOR_A_TITLE = 1024 * 1024
_NO_TYPE = (None, "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body"
    rb"|br|p)[\s>])",
    re.IGNORECASE,
)
_ENOUGH = 512
_MOST_UNPACKED = 2 * 1024 * 1024


async def read_body(
    request: Request, status: int, headers: dict[str, str], stream: httpx.AsyncByteStream
) -> bytes:
    is_html = media_type(headers) in HTML_TYPES and request.purpose is not Purpose.RESOURCE
    is_redirect = 300 <= status < 400 and "location" in headers
    if is_redirect or not (is_html or request.purpose is Purpose.DOWNLOAD):
        stated = headers.get("content-length", "")
        length = int(stated) if stated.isdecimal() and len(stated) < 18 else None
        if request.file_bytes and status == 200 and (length or 0) <= request.file_bytes:
            return await _read_file(request, headers.get("content-encoding", ""), stream)
        if length is not None and length <= _WORTH_DRAINING:
            await (_drain(stream) if is_redirect else _read(stream, _WORTH_DRAINING))
        return b""
    limit, coding = request.max_bytes, headers.get("content-encoding", "")
    if request.purpose is Purpose.TITLE:
        limit = min(limit, _ENOUGH_FOR_A_TITLE)
        start = await _read(stream, limit)
        return decoded(start[:limit], coding, limit, whole=len(start) <= limit)[:limit]
    body = decoded(await _read(stream, limit), coding, limit)
    if len(body) > limit:
        flag = "--max-sitemap-size" if request.purpose is Purpose.DOWNLOAD else "--max-body-size"
        raise FetchError(f"{failure_codes.TOO_LARGE}: over {limit:,} bytes ({flag})", retry=False)
    return body


async def _drain(stream: httpx.AsyncByteStream) -> None:
    """Read a body away, so that its connection can be used again.

    A browser follows a redirect whether or not its body comes.
    """
    with suppress(FetchError), anyio.move_on_after(_SECONDS_FOR_DRAINING):
        await _read(stream, _WORTH_DRAINING)


async def _read_file(request: Request, coding: str, stream: httpx.AsyncByteStream) -> bytes:
    """Read a file's bytes.

    A file that turns out too large or too slow, such as a live stream, is left unread.
    """
    limit = request.file_bytes
    with anyio.move_on_after(request.timeout / 2):
        body = await _read(stream, limit)
        body = decoded(body, coding, limit) if len(body) <= limit else b""
        return body if len(body) <= limit else b""
    return b""


async def _read(stream: httpx.AsyncByteStream, limit: int) -> bytes:
    """Stop at the first chunk that passes the limit."""
    chunks, size = [], 0
    iterator = aiter(stream)
    try:
        while size <= limit and (chunk := await anext(iterator, None)) is not None:
            chunks.append(chunk)
            size += len(chunk)
    except httpx.ReadTimeout:
        raise
    except httpx.TransportError:
        raise FetchError("the body is cut off") from None
    finally:
        if isinstance(iterator, AsyncGenerator):
            await iterator.aclose()
    return b"".join(chunks)


def may_be_a_page(purpose: Purpose, status: int, headers: Mapping[str, str]) -> bool:
    return (
        media_type(headers) in _NO_TYPE
        and purpose in (Purpose.PAGE, Purpose.TITLE)
        and not 300 <= status < 400
        and "nosniff" not in headers.get("x-content-type-options", "").lower()
    )


class Sniffed(httpx.AsyncByteStream):
    """A body whose start can be looked at before it is read."""

    def __init__(self, stream: httpx.AsyncByteStream) -> None:
        self._stream = stream
        self._chunks = aiter(stream)
        self._start = b""

    async def is_html(self, coding: str) -> bool:
        while len(self._start) < _ENOUGH and (chunk := await anext(self._chunks, None)):
            self._start += chunk
        try:
            return bool(
                _HTML_START.match(decoded(self._start, coding, _MOST_UNPACKED, whole=False))
            )
        except FetchError:
            return False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._start
        async for chunk in self._chunks:
            yield chunk

    async def aclose(self) -> None:
        if isinstance(self._chunks, AsyncGenerator):
            await self._chunks.aclose()
        await self._stream.aclose()
