"""Reads from an archive what a report is written from."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from sys import intern
from typing import Any

from nitpicker.application.crawling.reach import latest_reach
from nitpicker.application.history.earlier_answers import lasting_outages
from nitpicker.application.history.lookup import Since, checked_since, starts_of
from nitpicker.domain.archive.events import Event
from nitpicker.domain.archive.file import FileLoads
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import Look
from nitpicker.domain.archive.page import Answer, Metadata, Page, Validators
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.archive.uses import ListedPage, Referrer
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.reporting.inventory import Inventory
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.text.words import Words

_PAGES_AT_A_TIME = 256
_NO_VALIDATORS = Validators()
_ROBOTS_TAG = "x-robots-tag"


def gather(
    archive: Archive,
    now: datetime,
    words: Words,
    since: Since | None = None,
    only: Collection[str] | None = None,
    index: Sequence[ListedPage] = (),
) -> Report:
    """Return an archive's Report.

    With `only`, its inventory has just those URLs, and little else is read. `index` spares reading
    it again.
    """
    starts = starts_of(archive)
    return Report(
        starts=starts[:1] if archive.settings.from_list else starts,
        written=now,
        runs=archive.log.runs(),
        source=_ArchiveSource(archive, only, index),
        words=words,
        since=None if since is None else checked_since(archive, since),
    )


class _ArchiveSource:
    """The ReportSource of an open archive."""

    def __init__(
        self, archive: Archive, only: Collection[str] | None, index: Sequence[ListedPage]
    ) -> None:
        self._index = index
        self._archive = archive
        self._only = only

    def events(self, first_run: int, last_run: int) -> list[Event]:
        return self._archive.log.events(first_run, last_run)

    def inventory(self) -> Inventory:
        archive, only = self._archive, self._only
        pages, loads = archive.pages, FileLoads(archive.files.loads())
        outages = lasting_outages(archive)
        if only is None:
            rows = _lean(pages.scan(children=False))
            return Inventory(rows, archive.resources.resources(), pages.uses, loads, outages)
        redirects = pages.redirects()
        ways_in = [url for url, redirect in redirects.items() if redirect.destination in only]
        uses = pages.uses({*only, *ways_in, *(u for url in only for u in loads.loaders_of(url))})
        named = {url for page in only for url in uses.links.get(page, ())}
        named |= {redirects[url].destination for url in named if url in redirects}
        named |= {url for url in pages.failing() if any(url in part for part in uses)}
        near = pages.load({*only, *named, *ways_in}, children=False).values()
        return Inventory(
            near, archive.resources.resources(), lambda: uses, loads, outages, set(only)
        )

    def titles(self) -> list[str]:
        rows = self._index or self._archive.pages.index()
        return [one_line(row.title) for row in rows if row.is_document and (row.status or 0) < 300]

    def whole_pages(self, urls: Sequence[str], children: bool = True) -> Iterator[Page]:
        for start in range(0, len(urls), _PAGES_AT_A_TIME):
            batch = urls[start : start + _PAGES_AT_A_TIME]
            loaded = self._archive.pages.load(batch, children)
            yield from (loaded[url] for url in batch)

    def referrers(self, urls: Collection[str]) -> Mapping[str, Sequence[Referrer]]:
        return self._archive.pages.referrers(urls)

    def analysis(self) -> bytes | None:
        return self._archive.analysis(["report.json"]).get("report.json")

    def reach(self) -> Reach:
        return latest_reach(self._archive)

    def ledger(self) -> Ledger:
        return self._archive.ledger.load()

    def looks(self) -> list[Look]:
        return self._archive.looks.all()

    def picture(self, digest: str) -> bytes:
        return self._archive.looks.picture(digest)


def _lean(pages: Iterable[Page]) -> Iterator[Page]:
    """Keep what `Inventory` promises of each page, and let pages share their equal values."""
    shared = lru_cache(maxsize=4096, typed=True)(_itself)
    headers_with = lru_cache(maxsize=64)(lambda tag: {_ROBOTS_TAG: tag} if tag else {})
    for page in pages:
        answer, meta = page.answer, page.meta
        if answer and answer.is_success:
            headers = headers_with(str(answer.headers.get(_ROBOTS_TAG) or ""))
            answer = Answer._make((*map(shared, answer[:4]), headers))
        url = intern(page.url)  # as the uses of a page name it
        yield page._replace(
            url=url,
            answer=answer,
            meta=Metadata(
                lang=shared(meta.lang),
                title=shared(meta.title),
                description=shared(meta.description),
                noindex=meta.noindex,
                canonical=url if meta.canonical == url else meta.canonical,
            ),
            trace=shared(page.trace),
            validators=_NO_VALIDATORS,
        )


def _itself(value: Any) -> Any:
    return value
