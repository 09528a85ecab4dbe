"""An httpx transport on httpcore, which runs on any event loop and knows proxies."""

import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from typing import Any, cast

import anyio
import httpcore
import httpx

from nitpicker.adapters.http.messages import END_OF_HEAD, LONGEST_HEAD, Framing, repaired
from nitpicker.domain.errors import UsageError

_STATUS = re.compile(rb"HTTP/1\.[01] (\d{3}) ")
_FRAMING_FIELD = re.compile(rb"\n(content-length|transfer-encoding): (\w+)")
_SECONDS_BEFORE_THE_NEXT_ADDRESS = 2


class HttpcoreTransport(httpx.AsyncBaseTransport):
    """The transport for trio and for proxies.

    It is for one origin, whose addresses `look_up` gives. A proxy looks them up by itself.
    """

    def __init__(
        self,
        tls: ssl.SSLContext,
        look_up: Callable[[], Awaitable[Sequence[str]]],
        proxy: str | None,
    ) -> None:
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=tls,
            proxy=_proxy_at(proxy) if proxy else None,
            keepalive_expiry=5,
            network_backend=_Backend(None if proxy else look_up),
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sent = httpcore.Request(
            request.method, _url(request.url), headers=request.headers.raw, content=request.content
        )
        with _as_httpx_errors():
            got = await self._pool.handle_async_request(sent)
        return httpx.Response(
            got.status, headers=got.headers, stream=_ResponseBody(got), extensions=got.extensions
        )

    async def aclose(self) -> None:
        await self._pool.aclose()


class _ResponseBody(httpx.AsyncByteStream):
    """httpcore's stream of a body, as httpx wants it."""

    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            async with aclosing(cast(Any, self._response.aiter_stream())) as chunks:
                async for chunk in chunks:
                    yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except httpcore.LocalProtocolError as error:
        raise httpx.LocalProtocolError(str(error)) from error
    except (httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError) as error:
        raise httpx.TransportError(str(error)) from error


def _url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )


def _proxy_at(text: str) -> httpcore.Proxy:
    try:
        proxy = httpx.Proxy(text)
    except (ValueError, httpx.InvalidURL):
        # The value is left out: it may hold a password.
        raise UsageError("a proxy variable is not an http, https or socks5 URL") from None
    return httpcore.Proxy(_url(proxy.url), auth=proxy.raw_auth)


class _Backend(httpcore.AsyncNetworkBackend):
    """Opens httpcore's connections, to the addresses that were looked up."""

    def __init__(self, look_up: Callable[[], Awaitable[Sequence[str]]] | None) -> None:
        self._look_up = look_up
        self._connect = httpcore.AnyIOBackend().connect_tcp

    async def connect_tcp(
        self, host: str, port: int, *args: Any, **kwargs: Any
    ) -> httpcore.AsyncNetworkStream:
        *earlier, last = await self._look_up() if self._look_up else [host]
        for address in earlier:
            patience = anyio.move_on_after(_SECONDS_BEFORE_THE_NEXT_ADDRESS)
            with suppress(httpcore.ConnectError), patience:
                return _RepairingStream(await self._connect(address, port, *args, **kwargs))
        return _RepairingStream(await self._connect(last, port, *args, **kwargs))


class _RepairingStream(httpcore.AsyncNetworkStream):
    """Rewrites each response so that httpcore's strict parser reads what a browser would.

    What follows a write is a head, unless it does not start like one, as with SOCKS.
    """

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._expects_head = False
        self._unread = b""
        self._framing: Framing | None = None
        self._method = b""
        self._has_answered = False
        self._may_send_again = False

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer and not self._expects_head:
            self._method = buffer[:8].partition(b" ")[0]
            self._may_send_again = self._has_answered and self._method == b"GET"
        self._expects_head, self._unread, self._framing = True, b"", None
        await self._stream.write(buffer, timeout)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or await self._received(max_bytes, timeout), b""
        if framing := self._framing:
            while data and not (body := _plain_body(framing, data)):
                data = await self._stream.read(max_bytes, timeout)
            return data and body
        while self._expects_head and b"http/".startswith(data.lstrip()[:5].lower()):
            data = data.lstrip()
            if end := END_OF_HEAD.search(data):
                self._unread = data[end.end() :]
                return self._taken(repaired(data[: end.end()]))
            more = len(data) <= LONGEST_HEAD and await self._stream.read(max_bytes, timeout)
            if not more:
                break
            data += more
        self._expects_head = False
        return data

    def _taken(self, head: bytes) -> bytes:
        status = int(found[1]) if (found := _STATUS.match(head)) else 0
        self._has_answered, self._expects_head = True, 100 <= status < 200
        if status >= 200:
            has_no_body = self._method in (b"HEAD", b"CONNECT")
            self._framing = Framing(status, _FRAMING_FIELD.findall(head), has_no_body)
        return head

    async def _received(self, max_bytes: int, timeout: float | None) -> bytes:
        """Read the next bytes. A server may close an idle connection just as we use it."""
        if not self._may_send_again:
            return await self._stream.read(max_bytes, timeout)
        self._may_send_again = False
        with suppress(httpcore.ReadError):
            if data := await self._stream.read(max_bytes, timeout):
                return data
        raise httpcore.ConnectionNotAvailable  # the pool then sends it on a new connection

    async def start_tls(self, *args: Any, **kwargs: Any) -> httpcore.AsyncNetworkStream:
        return _RepairingStream(await self._stream.start_tls(*args, **kwargs))

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        # httpcore drops an idle connection that is readable, but does not count what was read.
        has_surplus = bool(self._unread or (self._framing and self._framing.has_surplus))
        return (info == "is_readable" and has_surplus) or self._stream.get_extra_info(info)


def _plain_body(framing: Framing, data: bytes) -> bytes:
    body = framing.feed(data)
    if not framing.is_chunked:
        return body
    return (body and b"%x\r\n%b\r\n" % (len(body), body)) + b"0\r\n\r\n" * framing.is_complete
