"""Knows a page that comes without a type by its first bytes (MIME Sniffing Standard, 7.1)."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping

import httpx

from nitpicker.adapters.http.codings import decoded
from nitpicker.domain.errors import FetchError
from nitpicker.domain.fetching.headers import media_type
from nitpicker.domain.fetching.visits import Purpose

_NO_TYPE = (None, "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body"
    rb"|br|p)[\s>])",
    re.IGNORECASE,
)
_ENOUGH = 512
_MOST_UNPACKED = 2 * 1024 * 1024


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
