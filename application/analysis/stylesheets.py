"""Fetches the site's own stylesheets for axe, so that its browser needs no network."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

import anyio

from nitpicker.domain import urls
from nitpicker.domain.analysis.axe import imports_of, is_stylesheet
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.credentials import trusted_origins
from nitpicker.domain.errors import FetchError
from nitpicker.domain.exclusions import Exclusions
from nitpicker.domain.limits import in_bytes
from nitpicker.domain.ports import Fetcher
from nitpicker.domain.settings import Options, Settings
from nitpicker.domain.typed_urls import typed_address
from nitpicker.domain.visits import Purpose, Request, Response

_DEEPEST_IMPORT = 8


class Stylesheets:
    """Once fetched, it holds each page's stylesheets with those that they import."""

    def __init__(self, site: CrawledSite, pages: Iterable[str]) -> None:
        wanted = set(pages)
        sheets = {url for url, resource in site.resources.items() if is_stylesheet(resource)}
        self._linked = {
            page.url: [url for url in page.resources if url in sheets]
            for page in site.with_links()
            if page.url in wanted
        }
        self._bodies: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}
        self._imports: dict[str, list[str]] = {}

    async def fetch(self, fetcher: Fetcher, settings: Settings, options: Options) -> None:
        source = _Source(fetcher, settings, options)
        waiting = list(dict.fromkeys(url for linked in self._linked.values() for url in linked))
        asked = set(waiting)
        for _ in range(_DEEPEST_IMPORT):
            for url in waiting:
                if found := await source.get(url):
                    address, self._bodies[url] = found
                    self._digests[url] = sha256(self._bodies[url]).hexdigest()
                    self._imports[url] = list(imports_of(self._bodies[url], address))
            imported = (new for url in waiting for new in self._imports.get(url, ()))
            waiting = [url for url in dict.fromkeys(imported) if url not in asked]
            asked.update(waiting)

    def of_page(self, url: str) -> dict[str, bytes]:
        return {sheet: self._bodies[sheet] for sheet in self._closure(url)}

    def fingerprint(self, url: str) -> str:
        return repr([(sheet, self._digests[sheet]) for sheet in self._closure(url)])

    def _closure(self, page_url: str) -> Iterator[str]:
        waiting, seen = list(self._linked.get(page_url, ())), set()
        while waiting:
            if (url := waiting.pop()) not in seen and url in self._bodies:
                seen.add(url)
                waiting += self._imports[url]
                yield url


class _Source:
    """Asks only the site's hosts, one request at a time, and no origin that fell silent."""

    def __init__(self, fetcher: Fetcher, settings: Settings, options: Options) -> None:
        base = typed_address(settings.base_url).url
        self._fetcher = fetcher
        self._settings = settings
        self._options = options
        self._hosts = {_bare_host(url) for url in (base, *settings.scope)}
        self._trusted = trusted_origins(base, settings.scope)
        self._exclusions = Exclusions(settings.excludes, settings.exclude_urls)
        self._silent: set[str] = set()

    async def get(self, url: str) -> tuple[str, bytes] | None:
        """Return the final URL and the body."""
        for _ in range(self._options.limits.max_redirects + 1):
            response = await self._request(url)
            if response is None:
                return None
            if response.status == 200:
                return url, response.body
            location = response.headers.get("location")
            if not (location and (target := urls.parse(location, url))):
                return None
            url = target.request
        return None

    async def _request(self, url: str) -> Response | None:
        origin, limits = urls.origin_of(url), self._options.limits
        is_own = _bare_host(url) in self._hosts and not self._exclusions.cover(url)
        if not is_own or origin in self._silent:
            return None
        headers = {"user-agent": self._settings.user_agent, "accept": "text/css,*/*;q=0.1"}
        if origin in self._trusted:
            headers |= self._options.credentials.as_headers()
        await anyio.sleep(self._settings.interval / 1000)
        size = in_bytes(limits.max_body_size)
        try:
            return await self._fetcher.fetch(
                Request(url, headers, Purpose.FILE, limits.timeout, size)
            )
        except FetchError as error:
            if error.retry:
                self._silent.add(origin)
            return None


def _bare_host(url: str) -> str:
    return urls.host_of(url).removeprefix("www.")
