"""Collects a site's sitemaps: those that robots.txt names, else `/sitemap.xml`."""

from sys import intern

import anyio

from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.results import Reporter
from nitpicker.domain import urls
from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.sitemaps import Sitemap, SiteSitemaps, parse_sitemap
from nitpicker.domain.fetching.visits import Failed, Fetched, OverLimit, Purpose, Skipped

_MOST_FILES = 50_000  # what the protocol allows in one index
_DEEPEST_INDEX = 3
_FILES_AT_A_TIME = 4  # each may have 50 MB


class SitemapReader:
    """Fetches sitemaps and their children, and gathers their URLs."""

    def __init__(self, plan: Plan, dispatcher: Dispatcher, reporter: Reporter) -> None:
        self._plan = plan
        self._dispatcher = dispatcher
        self._reporter = reporter
        self._lastmods: dict[str, str | None] = {}
        self._alternates: dict[str, tuple[Alternate, ...]] = {}
        self._seen: set[str] = set()
        self._origins = list(dict.fromkeys(map(urls.origin_of, plan.roots)))
        self._any_read = False
        self._whole = True
        self._turns = anyio.Semaphore(_FILES_AT_A_TIME)

    async def read(self) -> SiteSitemaps | None:
        """Return the entries within the scope, or None if no sitemap could be read."""
        while self._origins:  # a second call requests nothing
            await self._read_origin(self._origins.pop(0))
        return (
            SiteSitemaps(self._lastmods, self._whole, self._alternates) if self._any_read else None
        )

    def forget(self) -> None:
        """Free the entries, once they are saved."""
        self._lastmods, self._alternates, self._any_read = {}, {}, False

    async def _read_origin(self, origin: str) -> None:
        robots = await self._dispatcher.robots.of(origin)
        guess = f"{origin}/sitemap.xml"
        if robots.sitemaps:
            await self._read_all(robots.sitemaps, f"{origin}/", depth=0)
        elif self._plan.settings.ignore_robots or robots.refusal(guess) is None:
            await self._read(guess, depth=0, guessed=True)

    async def _read_all(self, locations: list[str], base: str, depth: int) -> None:
        async with anyio.create_task_group() as tasks:
            for location in locations:
                address = urls.parse(location, base)
                if address and address.url not in self._seen:
                    self._seen.add(address.url)
                    tasks.start_soon(self._read, address.request, depth)

    async def _read(self, url: str, depth: int, guessed: bool = False) -> None:
        try:
            async with self._turns:
                children = self._take(url, await self._fetch(url, depth))
        except ValueError as error:
            # One root without a sitemap says nothing of another's.
            self._whole &= guessed and str(error) in ("HTTP 404", "HTTP 410")
            if not guessed:
                self._reporter.warn(f"the sitemap {urls.readable(url)} was not read: {error}")
            return
        await self._read_all(children, url, depth + 1)

    def _take(self, url: str, sitemap: Sitemap) -> list[str]:
        """Keep a sitemap's entries, and return the sitemaps that it names."""
        self._any_read = True
        for location, lastmod in sitemap.lastmods.items():
            page = urls.parse(location, url, self._plan.rules.drop_query)
            if page and self._plan.site.in_scope(page.url):
                self._lastmods[intern(page.url)] = lastmod and intern(lastmod)
                if named := sitemap.alternates.get(location):
                    self._alternates[page.url] = tuple(
                        sorted({*self._alternates.get(page.url, ()), *named})
                    )
        return sitemap.children

    async def _fetch(self, url: str, depth: int) -> Sitemap:
        plan = self._plan
        if plan.site.is_external(url) and not plan.may_request(url):
            raise ValueError("it is on another host (--no-fetch-external)")
        if depth > _DEEPEST_INDEX or len(self._seen) > _MOST_FILES:
            raise ValueError("the sitemap indexes go on without end")
        if len(self._lastmods) > plan.limits.max_pages:
            raise ValueError("the sitemaps list more than --max-pages")
        match await self._dispatcher.fetch_file(url):
            case Fetched(answer=answer, body=body) if answer.is_success:
                return parse_sitemap(body, plan.request(url, Purpose.DOWNLOAD).max_bytes)
            case Fetched(answer=answer):
                raise ValueError(f"HTTP {answer.status}")
            case Failed(reason) | Skipped(reason) | OverLimit(reason):
                raise ValueError(reason)
            case _:
                raise ValueError("it redirects to another host (--no-fetch-external)")
