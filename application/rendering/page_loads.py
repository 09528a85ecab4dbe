"""Serves the requests of one page, and notes what it loaded."""

from collections.abc import Iterable, Sequence

import anyio

from nitpicker.application.rendering.gateway import CONNECTIONS_PER_PAGE, Gateway
from nitpicker.domain import urls
from nitpicker.domain.archive.page import Dependency
from nitpicker.domain.fetching.visits import Response
from nitpicker.domain.rendering import traffic
from nitpicker.domain.rendering.browser import PageRequest, Use
from nitpicker.domain.urls import Address

_MOST_URLS = 5000


class PageLoads:
    """The requests of one rendered page, with their answers."""

    def __init__(self, gateway: Gateway, first_visit: bool) -> None:
        self._first_visit = first_visit
        self._gateway = gateway
        self._connections: dict[str, anyio.Semaphore] = {}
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
        response = await self._send(address, asked)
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

    def newly_failing(self, before: Sequence[Dependency], page_left: bool) -> list[str]:
        """The scripts and data that came last time and did not come now."""
        mishaps = (traffic.FAILED,) if page_left else (traffic.FAILED, traffic.UNFINISHED)
        return [
            old.url
            for old in before
            if traffic.was_answered(old)
            and old.url in self._scripts_and_data
            and self._dependencies[old.url].digest in mishaps
        ]

    async def _send(self, address: Address, asked: PageRequest) -> Response | None:
        url, noted = address.request, self._dependencies
        noted.setdefault(url, traffic.marked(url, traffic.UNFINISHED))
        if not await self._gateway.allows(address):
            noted[url] = traffic.marked(url, traffic.REFUSED)
            return None
        host = urls.host_of(url)
        async with self._connections.setdefault(host, anyio.Semaphore(CONNECTIONS_PER_PAGE)):
            response = await self._gateway.send(address, asked, self._first_visit)
        # A preflight that passes says nothing yet: the request itself follows.
        if asked.method != "OPTIONS" or response is None:
            dependency = traffic.dependency_on(url, response)
            was_posted = asked.method != "GET" or noted[url].digest == traffic.POSTED
            if was_posted and traffic.was_answered(dependency):
                dependency = traffic.marked(url, traffic.POSTED)
            noted[url] = dependency
        return response
