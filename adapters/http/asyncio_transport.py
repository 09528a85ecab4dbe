"""An httpx transport on asyncio and llhttp, which takes a fraction of the stock one's CPU."""

import asyncio
import re
import socket
import ssl
import time
from collections.abc import AsyncIterator
from typing import Any, cast

import aiohappyeyeballs
import httptools
import httpx

from nitpicker.adapters.http.errors import UnsupportedMessage
from nitpicker.adapters.http.heads import LONGEST_HEAD

_REQUEST_HEAD = re.compile(rb"[^\0\r\n]+(?:\r\n[!#$%&'*+.^_`|~\w-]+: [^\0\r\n]*)*")
_SECONDS_KEPT_IDLE = 15  # a router may forget a connection without a word
_SECONDS_BEFORE_THE_NEXT_ADDRESS = 0.25  # RFC 8305
_MOST_UNREAD = 1024 * 1024


class AsyncioTransport(httpx.AsyncBaseTransport):
    """One connection to one origin, for one request at a time. It adds nothing to a request."""

    def __init__(self, tls: ssl.SSLContext) -> None:
        self._tls = tls
        self._addresses: list[Any] = []
        self._socket: _Socket | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if self._socket and self._socket.is_reusable:
            try:
                return await self._socket.send(request)
            except httpx.ReadError:
                # A server may close an idle connection just as we use it.
                if request.method != "GET" or self._socket.response.received:
                    raise
        await self.aclose()
        self._socket = await self._connect(request.url)
        return await self._socket.send(request)

    async def aclose(self) -> None:
        if self._socket:
            self._socket.transport.abort()

    async def _connect(self, url: httpx.URL) -> "_Socket":
        loop, host = asyncio.get_running_loop(), url.raw_host.decode()
        is_secure = url.scheme == "https"
        port = url.port or (443 if is_secure else 80)
        try:
            self._addresses = self._addresses or await loop.getaddrinfo(
                host, port, type=socket.SOCK_STREAM
            )
            connected = await aiohappyeyeballs.start_connection(
                self._addresses, happy_eyeballs_delay=_SECONDS_BEFORE_THE_NEXT_ADDRESS
            )
            _, opened = await loop.create_connection(
                _Socket,
                sock=connected,
                ssl=self._tls if is_secure else None,
                server_hostname=host.rstrip(".") if is_secure else None,
            )
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        return opened


class _Socket(asyncio.Protocol):
    transport: asyncio.Transport
    response: "_Response"

    def __init__(self) -> None:
        self._is_awaiting = False
        self._idle_since = 0.0

    @property
    def is_reusable(self) -> bool:
        is_fresh = time.monotonic() - self._idle_since < _SECONDS_KEPT_IDLE
        return is_fresh and not self.transport.is_closing()

    async def send(self, request: httpx.Request) -> httpx.Response:
        lines = [b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
        lines += map(b": ".join, request.headers.raw)
        head = b"\r\n".join(lines)
        if head.count(b"\n") >= len(lines) or not _REQUEST_HEAD.fullmatch(head):
            raise httpx.LocalProtocolError("a header is malformed")
        self.response = response = _Response(self.transport, request.method == "HEAD")
        self._is_awaiting = True
        self.transport.write(head + b"\r\n\r\n" + request.content)
        while not response.status:
            await response.more()
        certificate = self.transport.get_extra_info("peercert")
        extensions = {"reason_phrase": response.reason, "certificate": certificate}
        return httpx.Response(
            response.status, headers=response.fields, stream=response, extensions=extensions
        )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if not self._is_awaiting:  # nobody has asked for this
            return self.transport.abort()
        self.response.feed(data)
        if self.response.is_complete:
            self._is_awaiting, self._idle_since = False, time.monotonic()
        return None

    def connection_lost(self, exc: Exception | None) -> None:
        if self._is_awaiting:
            self.response.end(exc)


class _Response(httpx.AsyncByteStream):
    """The parser calls the `on_` methods. `status` is 0 until the head is whole."""

    def __init__(self, transport: asyncio.Transport, is_head: bool) -> None:
        self._transport = transport
        self._is_head = is_head
        self._parser: Any = httptools.HttpResponseParser(self)
        self.status, self.reason, self.received = 0, b"", 0
        self.fields: list[tuple[bytes, bytes]] = []
        self.is_complete = False
        self._unread = bytearray()
        self._error: Exception | None = None
        self._news: asyncio.Future[None] | None = None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._unread or not self.is_complete:
            if self._unread:
                chunk, self._unread = bytes(self._unread), bytearray()
                self._transport.resume_reading()
                yield chunk
            else:
                await self.more()

    async def aclose(self) -> None:
        if self._unread or not self.is_complete:
            self._transport.abort()
        self._parser = None  # the two name each other, and need not wait for the collector

    async def more(self) -> None:
        if self._error:
            raise self._error
        self._news = asyncio.get_running_loop().create_future()
        await self._news

    def feed(self, data: bytes) -> None:
        if self._parser is None:
            return
        self.received += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            malformed = httpx.ReadError if self.status else UnsupportedMessage
            self._fail(malformed("the response is not strictly HTTP"))
        if not self.status and self.received > LONGEST_HEAD:
            self._fail(UnsupportedMessage("the response's head is too long"))
        if len(self._unread) > _MOST_UNREAD:
            self._transport.pause_reading()
        self._wake()

    def end(self, cause: Exception | None) -> None:
        """A body without a length or chunks ends with the connection."""
        names = {name.lower() for name, _ in self.fields}
        is_framed = b"content-length" in names or b"transfer-encoding" in names
        if self.status and not (is_framed or cause or self._error):
            self.is_complete = True
        error = httpx.ReadError("the connection was dropped")
        error.__cause__ = cause
        self._fail(error)
        self._wake()

    def on_message_begin(self) -> None:
        if self.status:
            raise ValueError("a second response")
        self.reason, self.fields = b"", []  # an interim response may have come before

    def on_status(self, reason: bytes) -> None:
        self.reason += reason

    def on_header(self, name: bytes, value: bytes) -> None:
        if self.status:  # a trailer
            return
        if name.lower() == b"transfer-encoding" and value.lower() != b"chunked":
            raise ValueError("an odd Transfer-Encoding")
        self.fields.append((name, value.rstrip()))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self.status, self.is_complete = status, self._is_head

    def on_body(self, body: bytes) -> None:
        self._unread += body

    def on_message_complete(self) -> None:
        self.is_complete = bool(self.status)
        if self.status and not self._parser.should_keep_alive():
            self._transport.abort()

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._transport.abort()

    def _wake(self) -> None:
        if self._news and not self._news.done():
            self._news.set_result(None)
