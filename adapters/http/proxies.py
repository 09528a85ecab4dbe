"""The proxy that the environment names for an origin."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

from nitpicker.domain.urls import host_of


class Proxies:
    def __init__(self) -> None:
        self._named = getproxies()

    def for_origin(self, origin: str) -> str | None:
        scheme, _, authority = origin.partition("://")
        proxy = self._named.get(scheme) or self._named.get("all")
        if not proxy or proxy_bypass(authority) or self._is_in_exempt_network(host_of(origin)):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _is_in_exempt_network(self, host: str) -> bool:
        """NO_PROXY may hold networks, as for curl. The standard library knows only names."""
        for entry in self._named.get("no", "").replace(",", " ").split():
            with suppress(ValueError):
                if ip_address(host.strip("[]")) in ip_network(entry.strip("[]"), strict=False):
                    return True
        return False
