"""Keeps a public site from steering requests into the network that we run in."""

import anyio

from nitpicker.domain import urls
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.ports.network import Resolver
from nitpicker.domain.urls.addresses import any_private, literal_address


class AddressGuard:
    def __init__(self, plan: Plan, resolver: Resolver) -> None:
        self._plan = plan
        self._resolver = resolver
        self._hosts = {urls.host_of(root) for root in plan.roots}
        self._private: dict[str, bool] = {}

    async def allows(self, url: str) -> bool:
        plan = self._plan
        if plan.options.allow_private or not plan.site.is_external(url):
            return True
        site_is_private = all([await self._is_private(host) for host in self._hosts])
        return site_is_private or not await self._is_private(urls.host_of(url))

    async def _is_private(self, host: str) -> bool:
        if host not in self._private:
            if literal := literal_address(host):
                self._private[host] = any_private([literal])
            else:
                with anyio.move_on_after(self._plan.limits.timeout):
                    self._private[host] = any_private(await self._resolver.addresses(host))
        # A look-up that hangs proves nothing, so the host is not trusted.
        return self._private.get(host, host not in self._hosts)
