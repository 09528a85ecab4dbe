"""Sends one request through httpx, and turns whatever goes wrong into a FetchError."""

import os
import socket
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import anyio
import httpx

from nitpicker.adapters.cookies import RunCookies, merged, without
from nitpicker.adapters.http.bodies import Sniffed, may_be_a_page, read_body
from nitpicker.adapters.http.codings import ACCEPT_ENCODING
from nitpicker.adapters.http.connections import Connections
from nitpicker.adapters.http.messages import header_text
from nitpicker.adapters.http.tls import certificate_expiry, tls_context
from nitpicker.domain.archive import failure_codes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import FetchError, NitpickerError
from nitpicker.domain.fetching.headers import CERTIFICATE_EXPIRES
from nitpicker.domain.fetching.visits import Request, Response
from nitpicker.domain.ports.network import Destinations

_NO_BODY = httpx.ByteStream(b"")
# The extension of a request that names the server's cookies which it must not carry.
WITHHELD_COOKIES = "nitpicker.withheld_cookies"


class HttpxFetcher:
    """The default Fetcher. Cookies that servers set last as long as it does."""

    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        self._transport = transport
        self._cookies = RunCookies()

    async def fetch(self, request: Request) -> Response:
        with anyio.move_on_after(request.timeout):
            try:
                return await self._exchange(request)
            except NitpickerError:
                raise
            except Exception as error:  # no server's answer may end a run
                raise explained(error) from None
        raise FetchError(f"{failure_codes.TIMED_OUT} after {request.timeout:g} s (--timeout)")

    async def _exchange(self, request: Request) -> Response:
        cookie = self._cookies.header_for(request)
        received = await self._transport.handle_async_request(self._build(request, cookie))
        assert isinstance(received.stream, httpx.AsyncByteStream)
        try:
            fields = received.headers.raw
            headers = header_text(fields)
            if sets_cookie := headers.pop("set-cookie", None):
                lines = [value for name, value in fields if name.strip().lower() == b"set-cookie"]
                self._cookies.take(request, lines)
            if request.url.endswith("/robots.txt") and (
                at := certificate_expiry(received.extensions)
            ):
                headers[CERTIFICATE_EXPIRES] = at
            if may_be_a_page(request.purpose, received.status_code, headers):
                received.stream = sniffed = Sniffed(received.stream)
                if await sniffed.is_html(headers.get("content-encoding", "")):
                    headers["content-type"] = "text/html"
            body = await read_body(request, received.status_code, headers, received.stream)
        finally:
            await received.stream.aclose()
        has_cookies = bool(cookie or sets_cookie)
        return Response(received.status_code, received.reason_phrase, headers, body, has_cookies)

    def _build(self, request: Request, cookie: bytes) -> httpx.Request:
        named = {"accept-encoding": ACCEPT_ENCODING, **request.headers}
        headers = {
            name.encode(): value.encode(errors="surrogateescape") for name, value in named.items()
        }
        if cookie:
            headers[b"cookie"] = cookie
        if request.method == "POST" or request.body:
            built = httpx.Request(
                request.method, request.url, headers=headers, content=request.body
            )
        else:  # given a stream, httpx leaves the headers as they are, in half the time
            url = httpx.URL(request.url)
            headers = {b"host": url.netloc} | headers
            built = httpx.Request(request.method, url, headers=headers, stream=_NO_BODY)
            built.read()
        if request.first_visit:
            built.extensions = {WITHHELD_COOKIES: self._cookies.withheld(request)}
        return built


@asynccontextmanager
async def open_httpx_fetcher(
    given: httpx.AsyncBaseTransport | httpx.AsyncClient | None,
    options: Options,
    destinations: Destinations,
) -> AsyncIterator[HttpxFetcher]:
    """What an embedder has given stays open, and makes its connections in its own way."""
    if given is not None:
        yield HttpxFetcher(
            ClientTransport(given) if isinstance(given, httpx.AsyncClient) else given
        )
        return
    connections = Connections(tls_context(options.insecure, options.ca_bundle), destinations)
    try:
        yield HttpxFetcher(connections)
    finally:
        with anyio.CancelScope(shield=True):
            await connections.aclose()


class ClientTransport(httpx.AsyncBaseTransport):
    """An embedder's httpx client as a transport, so that its auth, headers and cookies apply."""

    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._given = {cookie.name.encode() for cookie in client.cookies.jar}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        headers = dict(request.headers.raw)
        ours = headers.pop(b"cookie", b"")
        built = self._client.build_request(
            request.method, request.url, headers=headers, content=request.content or None
        )
        withheld = request.extensions.get(WITHHELD_COOKIES, set()) - self._given
        if cookie := merged(without(built.headers.pop("cookie", "").encode(), withheld), ours):
            built.headers = httpx.Headers([*built.headers.raw, (b"cookie", cookie)])
        return await self._client.send(built, stream=True, follow_redirects=False)


def explained(error: Exception) -> FetchError:
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return FetchError(f"the URL cannot be requested: {error}", retry=False)
    if isinstance(error, httpx.LocalProtocolError):
        # Its text would quote the header, which may be a secret.
        return FetchError("a header cannot be sent as it is", retry=False)
    if isinstance(error, httpx.TimeoutException):  # an embedder's client has its own limits
        return FetchError(failure_codes.TIMED_OUT)
    # Innermost first: the libraries wrap an error in look-alikes that say less.
    for cause in reversed(list(_causes(error))):
        if isinstance(cause, ssl.SSLCertVerificationError):
            message = f"bad certificate: {cause.verify_message}; see --ca-bundle and --insecure"
            return FetchError(message, retry=False)
        if isinstance(cause, socket.gaierror):
            return FetchError("the host name does not resolve")
        if isinstance(cause, ConnectionError) and cause.errno:
            return FetchError(os.strerror(cause.errno).lower())
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLWantReadError):
            return FetchError(f"TLS failed: {cause.reason or cause}")
    return FetchError(" ".join(str(error).split())[:200] or "the connection was dropped")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        if isinstance(error, BaseExceptionGroup):  # one member for each address that was tried
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__
