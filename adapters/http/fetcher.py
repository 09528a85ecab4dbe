"""Sends one request through httpx, and turns whatever goes wrong into a FetchError."""

import os
import socket
import ssl
from collections.abc import Iterator
from typing import Self
from urllib.parse import quote

import anyio
import httpx

from nitpicker.adapters.http.codings import ACCEPT_ENCODING, decoded
from nitpicker.adapters.http.routes import Routes, tls_context
from nitpicker.domain import causes
from nitpicker.domain.errors import FetchError
from nitpicker.domain.headers import media_type
from nitpicker.domain.page import HTML_TYPES
from nitpicker.domain.urls import origin_of
from nitpicker.domain.visits import Purpose, Request, Response

# Reading a short body that is not needed costs less than a new connection.
_WORTH_DRAINING = 64 * 1024
_ENOUGH_FOR_A_TITLE = 1024 * 1024
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


class HttpxFetcher:
    """Use it as an async context manager. Cookies that servers set last until it closes."""

    def __init__(self, insecure: bool = False, ca_bundle: str | None = None) -> None:
        self._routes = Routes(tls_context(insecure, ca_bundle))
        self.cookies = httpx.Cookies()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._routes.aclose()

    async def fetch(self, request: Request) -> Response:
        with anyio.move_on_after(request.timeout):
            try:
                return await self._exchange(request)
            except (httpx.InvalidURL, UnicodeError) as error:
                raise FetchError(f"the URL cannot be requested: {error}", retry=False) from None
            except (httpx.TransportError, OSError) as error:
                raise _explained(error) from None
        raise FetchError(f"{causes.TIMED_OUT} after {request.timeout:g} s (--timeout)")

    async def _exchange(self, request: Request) -> Response:
        sent = self._build(request)
        transport = self._routes.transport_for(origin_of(request.url))
        received = await transport.handle_async_request(sent)
        assert isinstance(received.stream, httpx.AsyncByteStream)
        try:
            headers = _header_text(received.headers)
            if "set-cookie" in headers:
                received.request = sent
                self.cookies.extract_cookies(received)
                del headers["set-cookie"]
            body = await _body(request, received.status_code, headers, received.stream)
        finally:
            await received.stream.aclose()
        return Response(received.status_code, received.reason_phrase, headers, body)

    def _build(self, request: Request) -> httpx.Request:
        headers = {"accept-encoding": ACCEPT_ENCODING, **request.headers}
        given = headers.pop("cookie", None)
        sent = httpx.Request(
            request.method,
            request.url,
            headers=httpx.Headers(headers, "utf-8"),
            content=request.body or None,
        )
        if self.cookies:
            self.cookies.set_cookie_header(sent)
        if given:
            # A cookie that the server has set since replaces the one that we were given.
            pairs = f"{given};{sent.headers.get('cookie', '')}".split(";")
            by_name = {pair.partition("=")[0].strip(): pair.strip() for pair in pairs if pair}
            sent.headers["cookie"] = "; ".join(by_name.values())
        return sent


async def _body(
    request: Request, status: int, headers: dict[str, str], stream: httpx.AsyncByteStream
) -> bytes:
    is_html = media_type(headers) in HTML_TYPES and request.purpose is not Purpose.RESOURCE
    is_redirect = 300 <= status < 400 and "location" in headers
    if is_redirect or not (is_html or request.purpose is Purpose.FILE):
        length = headers.get("content-length", "")
        if length.isdecimal() and len(length) < 9 and int(length) <= _WORTH_DRAINING:
            await _read(stream, _WORTH_DRAINING)
        return b""
    limit, coding = request.max_bytes, headers.get("content-encoding", "")
    if request.purpose is Purpose.TITLE:
        limit = min(limit, _ENOUGH_FOR_A_TITLE)
        start = await _read(stream, limit)
        return decoded(start[:limit], coding, limit, whole=len(start) <= limit)[:limit]
    body = decoded(await _read(stream, limit), coding, limit)
    if len(body) > limit:
        flag = "--max-sitemap-size" if request.purpose is Purpose.FILE else "--max-body-size"
        raise FetchError(f"{causes.TOO_LARGE}: over {limit:,} bytes ({flag})", retry=False)
    return body


async def _read(stream: httpx.AsyncByteStream, limit: int) -> bytes:
    """Stop at the first chunk that passes the limit."""
    chunks, size = [], 0
    async for chunk in stream:
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            break
    return b"".join(chunks)


def _header_text(headers: httpx.Headers) -> dict[str, str]:
    text: dict[str, str] = {}
    for raw_name, raw_value in headers.raw:
        name = raw_name.decode("latin-1").lower()
        if name == "location":
            # Browsers pass its bytes on as they are, whatever their encoding.
            text.setdefault(name, quote(raw_value, _PRINTABLE_ASCII))
        else:
            value = raw_value.decode(errors="replace")
            text[name] = f"{text[name]}, {value}" if text.get(name, value) != value else value
    return text


def _explained(error: Exception) -> FetchError:
    # Innermost first: the libraries wrap an error in look-alikes that say less.
    for cause in reversed(list(_causes(error))):
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = "see --ca-bundle and --insecure"
            return FetchError(f"bad certificate: {cause.verify_message}; {advice}", retry=False)
        if isinstance(cause, ssl.SSLError):
            return FetchError(f"TLS failed: {cause.reason or cause}")
        if isinstance(cause, socket.gaierror):
            return FetchError("the host name does not resolve")
        if isinstance(cause, ConnectionError) and cause.errno:
            return FetchError(os.strerror(cause.errno).lower())
    return FetchError(" ".join(str(error).split())[:200] or "the connection was dropped")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
