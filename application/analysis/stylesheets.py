"""Fetches the site's own stylesheets for axe, so that its browser needs no network."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

import anyio

from nitpicker.domain import urls
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.rules.axe import imports_of, is_stylesheet
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.fetching.visits import Purpose, Response
from nitpicker.domain.ports.network import Fetcher

_DEEPEST_IMPORT = 8


class Stylesheets:
    """The stylesheets that axe needs.

    Once fetched, it holds each page's stylesheets with those that they import.
    """

    def __init__(self, site: CrawledSite, pages: Iterable[str]) -> None:
        sheets = {url for url, resource in site.resources.items() if is_stylesheet(resource)}
        loaded = site.uses().resources
        self._linked = {
            page: [url for url in loaded.get(page, ()) if url in sheets] for page in pages
        }
        self._bodies: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}
        self._imports: dict[str, list[str]] = {}

    async def fetch(self, fetcher: Fetcher, plan: Plan) -> None:
        source = _Source(fetcher, plan)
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
    """Where stylesheets are fetched from.

    Asks only the site's hosts, one request at a time, and no origin that fell silent.
    """

    def __init__(self, fetcher: Fetcher, plan: Plan) -> None:
        self._fetcher = fetcher
        self._plan = plan
        self._silent: set[str] = set()

    async def get(self, url: str) -> tuple[str, bytes] | None:
        """Return the final URL and the body."""
        for _ in range(self._plan.limits.max_redirects + 1):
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
        plan, origin = self._plan, urls.origin_of(url)
        if not plan.site.is_twin(url) or plan.skip_reason(url) or origin in self._silent:
            return None
        await anyio.sleep(plan.settings.interval / 1000)
        request = plan.request(url, Purpose.DOWNLOAD)
        try:
            return await self._fetcher.fetch(
                request._replace(max_bytes=in_bytes(plan.limits.max_body_size))
            )
        except FetchError as error:
            if error.retry:
                self._silent.add(origin)
            return None
