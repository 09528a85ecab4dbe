"""A service on the in-memory adapters, with a site whose pages are keyed by path."""

import json
from datetime import UTC, datetime, timedelta
from http.cookies import SimpleCookie
from pathlib import Path

from nitpicker import (
    FetchError,
    MemoryArchiveStore,
    MemoryFetcher,
    Options,
    Response,
    Selection,
    create_service,
)
from nitpicker.application.reporting.gathering import gather
from nitpicker.domain.text.words import ENGLISH

SITE = "https://a.test"
ARCHIVE = Path("site.nitpicker")


def response(body="", status=200, content_type="text/html", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    data = body.encode() if isinstance(body, str) else body
    return Response(status, "", {"content-type": content_type, **named}, data)


def moved(location, status=301):
    return Response(status, "", {"location": location})


def file(body, content_type="text/css", **headers):
    return response(body, 200, content_type, **headers)


def live(make):
    """A page that is made anew for each request."""
    return lambda _request: response(make())


def with_cookie(make, name="trail"):
    """A page that reads and sets a cookie. `make` takes its value, or None, and returns both."""

    def reply(request):
        sent = SimpleCookie(request.headers.get("cookie", "")).get(name)
        body, value = make(sent and sent.value)
        return response(body, set_cookie=f"{name}={value}; Path=/")

    return reply


def dropped(_request):
    raise FetchError("the connection was dropped")


class FakeResolver:
    def __init__(self, table=None):
        self.table = table or {}

    async def addresses(self, host):
        return self.table.get(host, ["93.184.216.34"])


class SteppingClock:
    """Each reading is a second later than the last."""

    def __init__(self):
        self.time = datetime(2026, 3, 2, 9, tzinfo=UTC)

    def now(self):
        self.time += timedelta(seconds=1)
        return self.time


def full(path):
    return path if "://" in path else SITE + path


def short(url):
    return (url.removeprefix(SITE) or "/") if url.startswith(SITE) else url


def report_of(world, analysis=None, **options):
    with world.store.read(world.archive) as archive:
        if analysis is not None:
            archive.set_analysis({"report.json": json.dumps(analysis).encode()})
        return gather(archive, world.clock.now(), **{"words": ENGLISH} | options)


class World:
    def __init__(self, pages, store=None, archive=ARCHIVE, addresses=None):
        self.fetcher = MemoryFetcher()
        self.store = store or MemoryArchiveStore()
        self.archive = archive
        self.clock = SteppingClock()
        self.service = create_service(
            fetcher=self.fetcher,
            store=self.store,
            clock=self.clock,
            resolver=FakeResolver(addresses),
        )
        self.edit(pages)

    def edit(self, pages):
        """None removes a page."""
        for path, reply in pages.items():
            self.fetcher.replies[full(path)] = reply
            if reply is None:
                del self.fetcher.replies[full(path)]

    def crawl(self, start=SITE, **options):
        options = Options(**{"retry": 0} | options)
        self.result = self.service.crawl_sync(start, self.archive, options=options)
        return self

    def update(self, pages=None, selection=None, dry_run=False, **options):
        """Edit the site, update, and return {path: kind} without the minor events."""
        self.edit(pages or {})
        self.fetcher.requests.clear()
        self.fetcher.forget_cookies()
        if isinstance(selection, list):
            selection = Selection(urls=selection)
        self.result = self.service.update_sync(
            self.archive, selection, options=Options(**options), dry_run=dry_run
        )
        return {short(event.url): event.kind for event in self.result.events if not event.minor}

    def week(self, pages=None, **options):
        """Update a week later, and return the summaries."""
        self.clock.time += timedelta(days=7)
        self.update(pages, **options)
        return self.summaries()

    def minor(self):
        return [short(event.url) for event in self.result.events if event.minor]

    def changes(self, path):
        return next(event.changes for event in self.result.events if short(event.url) == path)

    def summaries(self):
        return [cause.summary.replace(SITE, "") for cause in self.result.causes]

    def harmful(self):
        return [short(event.url) for event in self.result.events if event.harmful]

    def reasons(self):
        return {found.change.noise for found in self.service.ignored(self.archive)}

    def requested(self):
        """Each path once, since a changed page is fetched again."""
        paths = [short(request.url) for request in self.fetcher.requests]
        return sorted(
            path for path in set(paths) if not path.endswith(("/robots.txt", "/sitemap.xml"))
        )

    def pages(self):
        with self.store.read(self.archive, 2**40) as archive:
            return {short(page.url): page for page in archive.pages.scan()}

    def snapshot(self, path):
        with self.store.read(self.archive, 2**40) as archive:
            snapshot = archive.pages.snapshot(
                full(path).removesuffix("/") if path == "/" else full(path)
            )
        return snapshot and snapshot.html()
