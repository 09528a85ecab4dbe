"""The default transport: connections to any number of hosts, within the limit on open files."""

import ssl
import sys
from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import anyio
import httpx

from nitpicker.adapters.asyncio_thread import is_on_asyncio
from nitpicker.domain.ports.network import Destinations
from nitpicker.domain.urls import host_of, origin_of

_MOST_CONNECTIONS = 1024

# A transport that is given one request at a time. httpx's own pool slows down as it grows.
Connection = httpx.AsyncBaseTransport


class Connections(httpx.AsyncBaseTransport):
    """A pool of connections by origin.

    With no room for another connection, the one that has been idle the longest is closed.
    """

    def __init__(self, tls: ssl.SSLContext, destinations: Destinations) -> None:
        self._destinations = destinations
        self._tls = tls
        self._proxies = Proxies()
        self._most = _most_connections()
        self._turns = anyio.Semaphore(self._most, fast_acquire=True)
        self._open: set[Connection] = set()
        self._idle: OrderedDict[Connection, str] = OrderedDict()
        self._idle_by_origin: defaultdict[str, list[Connection]] = defaultdict(list)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = str(request.url)
        origin = origin_of(url)
        await self._turns.acquire()
        connection = None
        try:
            connection = await self._connection_to(origin, url)
            response = await connection.handle_async_request(request)
        except BaseException:
            with anyio.CancelScope(shield=True):
                await self._close(connection)
            self._turns.release()
            raise

        def give_back() -> None:
            self._idle[connection] = origin
            self._idle_by_origin[origin].append(connection)
            self._turns.release()

        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _PooledBody(response.stream, give_back)
        return response

    async def aclose(self) -> None:
        while self._open:
            await self._open.pop().aclose()

    async def _connection_to(self, origin: str, url: str) -> Connection:
        if idle := self._idle_by_origin[origin]:
            del self._idle[idle[-1]]
            return idle.pop()
        while len(self._open) >= self._most and self._idle:
            oldest, its_origin = self._idle.popitem(last=False)
            self._idle_by_origin[its_origin].remove(oldest)
            await self._close(oldest)
        self._open.add(connection := self._connect(origin, url))
        return connection

    def _connect(self, origin: str, url: str) -> Connection:
        proxy, look_up = self._proxies.for_origin(origin), partial(self._destinations, url)
        if is_on_asyncio() and not proxy:
            from nitpicker.adapters.http.asyncio_transport import AsyncioTransport

            return AsyncioTransport(self._tls, look_up)
        from nitpicker.adapters.http.httpcore_transport import HttpcoreTransport

        return HttpcoreTransport(self._tls, look_up, proxy)

    async def _close(self, connection: Connection | None) -> None:
        if connection:
            self._open.discard(connection)
            await connection.aclose()


class _PooledBody(httpx.AsyncByteStream):
    """A body that gives its connection back to the pool when it is closed."""

    def __init__(self, stream: httpx.AsyncByteStream, on_close: Callable[[], None]) -> None:
        self._stream = stream
        self._on_close = on_close

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        try:
            await self._stream.aclose()
        finally:
            self._on_close()


def _most_connections() -> int:
    """Half of the files that the process may open. The rest is for archives and embedders."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(limit // 2, _MOST_CONNECTIONS) if limit > 0 else _MOST_CONNECTIONS


class Proxies:
    """Chooses an origin's proxy by the environment's variables."""

    def __init__(self) -> None:
        self._named = getproxies()

    def for_origin(self, origin: str) -> str | None:
        scheme, _, authority = origin.partition("://")
        proxy = self._named.get(scheme) or self._named.get("all")
        if not proxy or proxy_bypass(authority) or self._is_in_exempt_network(host_of(origin)):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _is_in_exempt_network(self, host: str) -> bool:
        """Whether the host lies in a network that takes no proxy.

        NO_PROXY may hold networks, as for curl. The standard library knows only names.
        """
        for entry in self._named.get("no", "").replace(",", " ").split():
            with suppress(ValueError):
                if ip_address(host.strip("[]")) in ip_network(entry.strip("[]"), strict=False):
                    return True
        return False
