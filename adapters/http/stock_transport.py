"""httpx's own transport, which runs on any event loop, made to read heads as a browser does."""

import re
import ssl
from contextlib import suppress
from typing import Any

import httpcore
import httpx

from nitpicker.adapters.http.heads import LONGEST_HEAD, repaired
from nitpicker.domain.errors import UsageError

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_INTERIM = re.compile(rb"\S+ 1\d\d")


def stock_transport(tls: ssl.SSLContext, proxy: str | None) -> httpx.AsyncBaseTransport:
    try:
        transport = httpx.AsyncHTTPTransport(verify=tls, proxy=proxy)
    except (ValueError, httpx.InvalidURL):
        # The value is left out: it may hold a password.
        raise UsageError("a proxy variable is not an http, https or socks5 URL") from None
    # httpx has no argument for httpcore's back end. The fetchers' contract tests hold this.
    pool = transport._pool
    pool._network_backend = _Backend(pool._network_backend)
    return transport


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, backend: httpcore.AsyncNetworkBackend) -> None:
        self._backend = backend

    async def connect_tcp(self, *args: Any, **kwargs: Any) -> httpcore.AsyncNetworkStream:
        return _RepairingStream(await self._backend.connect_tcp(*args, **kwargs))


class _RepairingStream(httpcore.AsyncNetworkStream):
    """What follows a write is a head, unless it does not start like one, as with SOCKS."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._expects_head = False
        self._unread = b""
        self._has_answered = False
        self._may_send_again = False

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            self._may_send_again = self._has_answered and buffer.startswith(b"GET ")
        self._expects_head, self._unread = True, b""
        await self._stream.write(buffer, timeout)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or await self._received(max_bytes, timeout), b""
        while self._expects_head and b"http/".startswith(data.lstrip()[:5].lower()):
            data = data.lstrip()
            if end := _END_OF_HEAD.search(data):
                head, self._has_answered = repaired(data[: end.end()]), True
                self._expects_head, self._unread = bool(_INTERIM.match(head)), data[end.end() :]
                return head
            more = len(data) <= LONGEST_HEAD and await self._stream.read(max_bytes, timeout)
            if not more:
                break
            data += more
        self._expects_head = False
        return data

    async def _received(self, max_bytes: int, timeout: float | None) -> bytes:
        """A server may close an idle connection just as we use it."""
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
        return self._stream.get_extra_info(info)
