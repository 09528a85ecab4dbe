"""How each origin is reached: its TLS settings, and the proxy that the environment names."""

import ssl
from urllib.request import getproxies, proxy_bypass

import httpx

from nitpicker.adapters.http.transport import PooledTransport
from nitpicker.domain.errors import UsageError


def tls_context(insecure: bool, ca_bundle: str | None) -> ssl.SSLContext:
    """`ca_bundle` adds to the usual authorities, which external links still need."""
    context = httpx.create_ssl_context(verify=not insecure)
    if ca_bundle:
        try:
            context.load_verify_locations(ca_bundle)
        except OSError as error:
            cause = "not PEM certificates" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(f"--ca-bundle {ca_bundle}: {cause}") from None
    return context


class Routes:
    def __init__(self, tls: ssl.SSLContext) -> None:
        self._tls = tls
        self._proxies = getproxies()
        self._by_proxy: dict[str | None, httpx.AsyncBaseTransport] = {}
        self._by_origin: dict[str, httpx.AsyncBaseTransport] = {}

    def transport_for(self, origin: str) -> httpx.AsyncBaseTransport:
        if origin not in self._by_origin:
            scheme, _, authority = origin.partition("://")
            proxy = self._proxies.get(scheme) or self._proxies.get("all")
            if proxy and proxy_bypass(authority):
                proxy = None
            if proxy not in self._by_proxy:
                self._by_proxy[proxy] = (
                    self._through(proxy) if proxy else PooledTransport(self._tls)
                )
            self._by_origin[origin] = self._by_proxy[proxy]
        return self._by_origin[origin]

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()

    def _through(self, proxy: str) -> httpx.AsyncBaseTransport:
        try:
            return httpx.AsyncHTTPTransport(
                verify=self._tls,
                proxy=proxy if "://" in proxy else f"http://{proxy}",
                limits=httpx.Limits(max_connections=None),
            )
        except (ValueError, httpx.InvalidURL):
            # The value is left out: it may hold a password.
            raise UsageError("a proxy variable is not an http, https or socks5 URL") from None
