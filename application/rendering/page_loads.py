"""Serves the requests of one page, and notes what it loaded."""

from collections.abc import Iterable, Sequence
from functools import partial

import anyio

from nitpicker.application.rendering.gateway import CONNECTIONS_PER_PAGE, Gateway, weight_of
from nitpicker.application.rendering.memo import Memo
from nitpicker.domain import rendering_traffic as traffic
from nitpicker.domain import urls
from nitpicker.domain.limits import MEGABYTE
from nitpicker.domain.page import Dependency
from nitpicker.domain.rendering import PageRequest, Use
from nitpicker.domain.urls import Address
from nitpicker.domain.visits import Response

_MOST_URLS = 5000
_ANSWER_BYTES = 16 * MEGABYTE


class PageLoads:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._connections: dict[str, anyio.Semaphore] = {}
        # The second viewport asks for the same again, and must see the same.
        self._answers: Memo[Response | None] = Memo(_ANSWER_BYTES, weight_of)
        self._dependencies: dict[str, Dependency] = {}
        self._scripts_and_data: set[str] = set()
        self._spellings: dict[str, str] = {}

    async def load(self, asked: PageRequest) -> Response | None:
        address = urls.parse(asked.url)
        if address is None or len(self._dependencies) >= _MOST_URLS:
            return None
        if traffic.is_resource(asked):
            self.mention([asked.url])
        if not traffic.is_sent(asked):
            return None
        if asked.use in (Use.SCRIPT, Use.DATA):
            self._scripts_and_data.add(address.request)
        key = (asked.method, address.request, asked.body, asked.headers.get("origin"))
        response = await self._answers.get(key, partial(self._send, address, asked))
        return response and traffic.for_browser(response)

    def mention(self, resource_urls: Iterable[str]) -> None:
        for address in filter(None, map(urls.parse, resource_urls)):
            self._spellings.setdefault(address.url, address.request)

    @property
    def resources(self) -> dict[str, str]:
        """Each resource's spelling by its URL, in an order that timing does not affect."""
        return dict(sorted(self._spellings.items()))

    @property
    def dependencies(self) -> tuple[Dependency, ...]:
        return tuple(dependency for _, dependency in sorted(self._dependencies.items()))

    def newly_failing(self, before: Sequence[Dependency]) -> list[str]:
        """The scripts and data that came last time and did not come now."""
        return [
            old.url
            for old in before
            if traffic.was_answered(old)
            and old.url in self._scripts_and_data
            and (now := self._dependencies.get(old.url))
            and now.digest == traffic.FAILED
        ]

    async def _send(self, address: Address, asked: PageRequest) -> Response | None:
        url = address.request
        self._dependencies[url] = traffic.unprovable(url)
        if not await self._gateway.allows(address):
            self._dependencies[url] = Dependency(url, None, None, traffic.REFUSED)
            return None
        host = urls.host_of(url)
        async with self._connections.setdefault(host, anyio.Semaphore(CONNECTIONS_PER_PAGE)):
            response = await self._gateway.send(address, asked)
        dependency = traffic.dependency_on(url, response)
        if asked.method == "GET" or dependency.digest == traffic.FAILED:
            self._dependencies[url] = dependency
        return response
