"""Keeps a public site from steering requests into the network that we run in."""

from collections.abc import Sequence

import anyio

from nitpicker.domain import urls
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.fetching.robots import PRIVATE_ADDRESS
from nitpicker.domain.ports.network import Resolver
from nitpicker.domain.urls.addresses import is_private, literal_address


class AddressGuard:
    """Says which addresses a request may go to.

    A host is judged by the first addresses that its name gives.
    """

    def __init__(self, plan: Plan, resolver: Resolver) -> None:
        self._plan = plan
        self._resolver = resolver
        self._hosts = {urls.host_of(root) for root in plan.roots}
        self._first: dict[str, Sequence[str]] = {}
        self._verdicts: dict[str, bool] = {}

    async def allows(self, url: str) -> bool:
        """Whether it is worth a request. What keeps a connection safe is `destinations`."""
        plan, host = self._plan, urls.host_of(url)
        if plan.options.allow_private or not plan.site.is_external(url):
            return True
        if host not in self._verdicts:
            with anyio.move_on_after(plan.limits.timeout):
                self._verdicts[host] = await self._site_is_private() or not any(
                    map(is_private, await self._look_up(host))
                )
        # A look-up that hangs proves nothing, so the host is not trusted.
        return self._verdicts.get(host, False)

    async def destinations(self, url: str) -> Sequence[str]:
        """Look a URL's host up, and return the addresses that have passed the rule."""
        plan, host = self._plan, urls.host_of(url)
        found = await self._look_up(host)
        if not found:
            raise FetchError("the host name does not resolve")
        if plan.options.allow_private:
            return found
        if host in self._hosts or not plan.site.is_external(url) or plan.access.is_in_session(url):
            # The user has named this host. It may move, but not between private and public.
            kinds = set(map(is_private, self._first[host]))
            return [at for at in found if is_private(at) in kinds] or self._first[host]
        if any(map(is_private, found)) and not await self._site_is_private():
            raise FetchError(PRIVATE_ADDRESS, retry=False)
        return found

    async def _site_is_private(self) -> bool:
        """Whether the site itself is on a private network.

        One private address is not enough, since a public site can add one to its name.
        """
        for host in self._hosts:
            if host not in self._first:
                self._first.setdefault(host, await self._look_up(host))
            if not (self._first[host] and all(map(is_private, self._first[host]))):
                return False
        return True

    async def _look_up(self, host: str) -> Sequence[str]:
        found: Sequence[str]
        if literal := literal_address(host):
            found = [literal, "::1"] if "localhost" in host else [literal]
        else:
            found = await self._resolver.addresses(host)
        if found and not self._first.get(host):
            self._first[host] = found
        return found
