"""The browser's only way to the network: the run's rules first, then its Fetcher."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar

import anyio

from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.fetching.visiting import revalidate
from nitpicker.domain import urls
from nitpicker.domain.archive.page import Dependency, Validators, is_failure
from nitpicker.domain.config.limits import MEGABYTE, in_bytes
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.fetching.visits import Purpose, Request, Response
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.rendering import traffic
from nitpicker.domain.rendering.browser import PageRequest, Use
from nitpicker.domain.urls import Address

Value = TypeVar("Value")
CONNECTIONS_PER_PAGE = 6  # what a browser opens to one host
_ASSET_BYTES = 128 * MEGABYTE
_BYTES_BESIDE_A_BODY = 2048
_VERDICTS = 200_000


class ResponseCache(Generic[Value]):
    """Remembers answers, so that pages which share a script cost one request for it.

    `weigh` returns None for a value not to keep. Past `capacity`, the least used ones go.
    """

    def __init__(self, capacity: int, weigh: Callable[[Value], int | None]) -> None:
        self._room = capacity
        self._weigh = weigh
        self._kept: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._under_way: dict[Hashable, anyio.Event] = {}

    async def get(self, key: Hashable, compute: Callable[[], Awaitable[Value]]) -> Value:
        if key in self._under_way:
            await self._under_way[key].wait()
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key][0]
        done = self._under_way.setdefault(key, anyio.Event())
        try:
            value = await compute()
            self._keep(key, value)
            return value
        finally:
            done.set()
            if self._under_way.get(key) is done:
                del self._under_way[key]

    def _keep(self, key: Hashable, value: Value) -> None:
        weight = self._weigh(value)
        if weight is None or key in self._kept:
            return
        self._kept[key] = value, weight
        self._room -= weight
        while self._room < 0:
            self._room += self._kept.popitem(last=False)[1][1]


class Gateway:
    """Sends the requests that pages make, if the plan and robots.txt allow them."""

    def __init__(self, plan: Plan, fetcher: Fetcher, guard: AddressGuard) -> None:
        self._plan = plan
        self._fetcher = fetcher
        self._guard = guard
        self._assets: ResponseCache[Response | None] = ResponseCache(_ASSET_BYTES, _weight_of)
        self._verdicts: ResponseCache[bool] = ResponseCache(_VERDICTS, lambda _: 1)

    async def allows(self, address: Address) -> bool:
        plan, url = self._plan, address.url
        return (
            plan.may_request(url)
            and plan.skip_reason(url) is None
            and plan.limits.refusal(url) is None
            and await self._guard.allows(url)
        )

    async def send(
        self, address: Address, asked: PageRequest, first_visit: bool
    ) -> Response | None:
        """Send a request that `allows` has passed. None stands for no answer."""
        request = traffic.outgoing(self._request(address.request), asked)._replace(
            first_visit=first_visit
        )
        fetch = partial(self._fetch, request, Validators())
        if asked.use in (Use.DATA, Use.FRAME):
            return await fetch()
        # CORS headers are written for the origin that asked.
        return await self._assets.get((request.url, asked.headers.get("origin")), fetch)

    async def all_unchanged(self, loaded: Sequence[Dependency]) -> bool:
        if not all(map(traffic.can_be_revalidated, loaded)):
            return False
        waiting = iter(loaded)
        unchanged = True

        async def check_some() -> None:
            nonlocal unchanged
            while unchanged and (dependency := next(waiting, None)):
                if not await self._verdicts.get(dependency, partial(self._holds, dependency)):
                    unchanged = False

        async with anyio.create_task_group() as checks:
            for _ in loaded[:CONNECTIONS_PER_PAGE]:
                checks.start_soon(check_some)
        return unchanged

    async def _holds(self, stored: Dependency) -> bool:
        address = urls.parse(stored.url)
        if address is None or not await self.allows(address):
            return stored.digest == traffic.REFUSED
        if stored.digest == traffic.REFUSED:
            return False
        validators = Validators(stored.etag, stored.last_modified)
        response = await self._fetch(self._request(stored.url), validators)
        if response and response.status == 304:
            return True
        return traffic.dependency_on(stored.url, response).digest == stored.digest

    def _request(self, url: str) -> Request:
        request = self._plan.request(url, Purpose.DOWNLOAD)
        return request._replace(max_bytes=in_bytes(self._plan.limits.max_body_size))

    async def _fetch(self, request: Request, validators: Validators) -> Response | None:
        try:
            return await revalidate(self._fetcher, request, validators)
        except FetchError:
            return None


def _weight_of(response: Response | None) -> int | None:
    """Return the room that a response takes in the cache.

    A failure is not remembered: the next try may succeed.
    """
    if response is None or is_failure(response.status):
        return None
    return len(response.body) + _BYTES_BESIDE_A_BODY
