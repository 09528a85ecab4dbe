"""An httpx transport on asyncio and llhttp, which takes a fraction of the stock one's CPU."""

import asyncio
import re
import socket
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, cast

import aiohappyeyeballs
import httptools
import httpx

from nitpicker.adapters.http.messages import END_OF_HEAD, LONGEST_HEAD, Framing, repaired

_REQUEST_HEAD = re.compile(rb"[^\0\r\n]+(?:\r\n[!#$%&'*+.^_`|~\w-]+: [^\0\r\n]*)*")
_SECONDS_KEPT_IDLE = 15  # a router may forget a connection without a word
_SECONDS_BEFORE_THE_NEXT_ADDRESS = 0.25  # RFC 8305
_MOST_UNREAD = 1024 * 1024


class AsyncioTransport(httpx.AsyncBaseTransport):
    """One connection to one origin, for one request at a time. It adds nothing to a request."""

    def __init__(
        self, tls: ssl.SSLContext, look_up: Callable[[], Awaitable[Sequence[str]]]
    ) -> None:
        self._tls = tls
        self._look_up = look_up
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
            self._addresses = self._addresses or [_place(at, port) for at in await self._look_up()]
            connected = await aiohappyeyeballs.start_connection(
                self._addresses, happy_eyeballs_delay=_SECONDS_BEFORE_THE_NEXT_ADDRESS
            )
            _, opened = await loop.create_connection(
                lambda: _Socket(connected),
                sock=connected,
                ssl=self._tls if is_secure else None,
                server_hostname=host.rstrip(".") if is_secure else None,
            )
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        return opened


def _place(address: str, port: int) -> Any:
    return socket.getaddrinfo(address, port, 0, socket.SOCK_STREAM, 0, socket.AI_NUMERICHOST)[0]


class _Socket(asyncio.Protocol):
    """The asyncio protocol of a connection, which feeds its bytes to the current response."""

    transport: asyncio.Transport
    response: "_IncomingResponse"

    def __init__(self, connected: socket.socket) -> None:
        self._connected = connected
        self._is_awaiting = False
        self._idle_since = 0.0

    @property
    def is_reusable(self) -> bool:
        is_fresh = time.monotonic() - self._idle_since < _SECONDS_KEPT_IDLE
        return is_fresh and not self.transport.is_closing() and self._is_silent()

    def _is_silent(self) -> bool:
        """Whether nothing waits to be read.

        What has come unasked, and the loop has not read yet, would pass for the next answer.
        """
        try:
            self._connected.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    async def send(self, request: httpx.Request) -> httpx.Response:
        lines = [b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
        lines += map(b": ".join, request.headers.raw)
        head = b"\r\n".join(lines)
        if head.count(b"\n") >= len(lines) or not _REQUEST_HEAD.fullmatch(head):
            raise httpx.LocalProtocolError("a header is malformed")
        self.response = response = _IncomingResponse(self.transport, request.method == "HEAD")
        self._is_awaiting = True
        self.transport.write(head + b"\r\n\r\n" + request.content)
        while (answer := response.head) is None:
            await response.more()
        certificate = self.transport.get_extra_info("peercert")
        extensions = {"reason_phrase": answer.reason, "certificate": certificate}
        return httpx.Response(
            answer.status, headers=answer.fields, stream=response, extensions=extensions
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


class _Head:
    """A whole head, read strictly. The parser calls the `on_` methods."""

    def __init__(self, data: bytes) -> None:
        self.status, self.reason, self.keeps_alive = 0, b"", False
        self.fields: list[tuple[bytes, bytes]] = []
        self._parser = httptools.HttpResponseParser(self)
        try:
            with suppress(httptools.HttpParserError, httptools.HttpParserUpgrade):
                self._parser.feed_data(data)
        finally:
            del self._parser  # the two name each other, and need not wait for the collector

    def on_status(self, reason: bytes) -> None:
        self.reason += reason

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"transfer-encoding" and value.lower() != b"chunked":
            raise ValueError("an odd Transfer-Encoding")
        self.fields.append((name, value.rstrip()))

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()
        self.keeps_alive = self._parser.should_keep_alive()


class _IncomingResponse(httpx.AsyncByteStream):
    """A response as its bytes arrive, and the stream of its body.

    `head` is None until it has come whole.
    """

    def __init__(self, transport: asyncio.Transport, is_head: bool) -> None:
        self._transport = transport
        self._is_head = is_head
        self.head: _Head | None = None
        self.received = 0
        self.is_complete = False
        self._start = b""
        self._framing: Framing | None = None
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

    async def more(self) -> None:
        if self._error:
            raise self._error
        self._news = asyncio.get_running_loop().create_future()
        await self._news

    def feed(self, data: bytes) -> None:
        self.received += len(data)
        try:
            body = data if self.head else self._after_the_head(data)
            if self.head and (framing := self._framing):
                self._unread += framing.feed(body)
                self.is_complete = framing.is_complete
                if self.is_complete and (framing.has_surplus or not self.head.keeps_alive):
                    self._transport.abort()
        except httpx.TransportError as error:
            self._fail(error)
        if len(self._unread) > _MOST_UNREAD:
            self._transport.pause_reading()
        self._wake()

    def end(self, cause: Exception | None) -> None:
        if self._framing and self._framing.ends_with_close and not (cause or self._error):
            self.is_complete = True
        error = httpx.ReadError("the connection was dropped")
        error.__cause__ = cause
        self._fail(error)
        self._wake()

    def _after_the_head(self, data: bytes) -> bytes:
        data = (self._start + data).lstrip()
        while end := END_OF_HEAD.search(data):
            head = _Head(written := data[: end.end()])
            if not head.status and not (head := _Head(repaired(written))).status:
                raise httpx.RemoteProtocolError("the response is not HTTP")
            if head.status >= 200:
                self.head, self._start = head, b""
                self._framing = Framing(head.status, head.fields, self._is_head)
                return data[end.end() :]
            data = data[end.end() :].lstrip()  # it was an interim response
        if self.received > LONGEST_HEAD:
            raise httpx.RemoteProtocolError("the response's head is too long")
        self._start = data
        return b""

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._transport.abort()

    def _wake(self) -> None:
        if self._news and not self._news.done():
            self._news.set_result(None)
