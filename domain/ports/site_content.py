"""The parts of an archive that hold the site as it stands, and the frontier of a run over it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.archive.page import (
    Link,
    Page,
    Redirect,
    Reference,
    Resource,
    Snapshot,
    Version,
)
from nitpicker.domain.archive.uses import ListedPage, Referrer, Uses
from nitpicker.domain.crawling.frontier import Reached, RowSummary, TurnResult
from nitpicker.domain.crawling.sitemaps import SitemapEntry
from nitpicker.domain.fetching.visits import NotModified, Purpose

IsExternal = Callable[[str], bool]


class PageRepository(Protocol):
    """The row of each URL that pages link to, with its snapshot and what hangs on it."""

    def load(self, urls: Collection[str], children: bool = True) -> dict[str, Page]:
        """Return the pages that have a row, with their links, images and resources."""

    def scan(self, children: bool = True) -> Iterator[Page]:
        """Yield every page, oldest row first. Without `children` it is much quicker."""

    def index(self) -> list[ListedPage]:
        """Return a little of every row, the site's own in natural order. It is quick."""

    def uses(self, urls: Collection[str] | None = None) -> Uses:
        """Return the URLs that these pages name, and what names them. None stands for all."""

    def links_to(self, urls: Collection[str]) -> Mapping[str, Sequence[Link]]:
        """Return, for each page, its links that lead to one of these URLs or have a fragment."""

    def references(self) -> Mapping[str, Sequence[Reference]]:
        """Return those of each page that has any."""

    def summaries(self, urls: Collection[str]) -> dict[str, RowSummary]: ...

    def scan_summaries(self) -> Iterator[RowSummary]:
        """Those of all `urls`, one at a time."""

    def urls(self, prefix: str = "") -> list[str]: ...

    def routes(self) -> list[str]:
        """Return each linked URL whose fragment is a route, as in `#/prices` or `#!prices`."""

    def failing(self) -> list[str]:
        """Return the reached URLs whose last answer was an error, 4xx included."""

    def skipped(self) -> dict[str, str]:
        """Return the skip reason of each of the site's own URLs that has one."""

    def fine_pages(self) -> list[str]:
        """Return the URLs for which `Page.is_fine_page` holds, oldest row first."""

    def templates(self) -> dict[str, str | None]:
        """Return the template key of each fine page. One that an older version read has none."""

    def redirects(self) -> dict[str, Redirect]: ...

    def referrers(self, urls: Collection[str]) -> dict[str, list[Referrer]]:
        """Return the links and references to each URL, directly or through a redirect."""

    def snapshot(self, url: str) -> Snapshot | None: ...

    def snapshots(self, urls: Collection[str]) -> dict[str, Snapshot]: ...

    def save(
        self,
        versions: Sequence[Version],
        is_external: IsExternal,
        spellings: Mapping[str, str] | None = None,
        stored: Mapping[str, Page] | None = None,
    ) -> None:
        """Replace each page and all that hangs on it. Without a snapshot the stored one stays.

        Any other URL that they name gets a placeholder row. `spellings` says how to request them.
        `stored` has the pages as they were just loaded, so that less may be written.
        """

    def refresh(self, confirmations: Mapping[str, NotModified]) -> None:
        """Merge in the headers, and replace the validators, of pages found unchanged."""

    def forget_validators(self) -> None: ...

    def number_in_order(self) -> None:
        """Give the internal pages their natural order, if any of them lacks it."""


class ResourceRepository(Protocol):
    """The rows of what pages load, such as images and scripts."""

    def resources(self) -> Iterator[Resource]: ...

    def load(self, urls: Collection[str]) -> dict[str, Resource]: ...

    def failing(self) -> list[Resource]:
        """Return those whose last answer was an error, 4xx included."""

    def referrers(self, urls: Collection[str]) -> dict[str, list[str]]:
        """Return the pages that load each resource."""

    def save(self, resources: Sequence[Resource]) -> None: ...


class Frontier(Protocol):
    """The URLs that a run has reached, and which of them it has finished.

    Lives from a run's start to its end. Each method that adds returns only what is new.
    """

    def open(self) -> None: ...

    def choose(self, purposes: Mapping[str, Purpose], depth: int) -> list[Reached]:
        """Add URLs that have rows. One that was merely linked so far is returned again."""

    def index_links(self) -> None:
        """Prepare for being asked which pages link to a URL."""

    def follow_links(self, urls: Collection[str], depth: int) -> list[Reached]:
        """Add the stored links and references of these pages."""

    def follow_resources(self, urls: Collection[str]) -> list[RowSummary]:
        """Add the stored resources of these pages."""

    def add_resources(self, urls: Collection[str], is_external: IsExternal) -> list[RowSummary]:
        """Add what files load. A URL without a row gets one."""

    def finish(self, results: Mapping[str, TurnResult], at: datetime) -> None: ...

    def finish_resources(self, urls: Collection[str]) -> None: ...

    def waiting(self) -> tuple[list[Reached], list[RowSummary]]:
        """Return the unfinished pages and resources."""

    def results(self) -> dict[str, TurnResult]: ...

    def unreached(self) -> list[str]:
        """Return the scraped pages that this run has not finished."""

    def close(self) -> None: ...


class SitemapRepository(Protocol):
    """The members of the site's sitemaps, as the last run saw them."""

    def urls(self) -> Iterator[str]: ...

    def entries(self) -> dict[str, SitemapEntry]:
        """Return the stored members, each with our last visit to it."""

    def update(self, lastmods: Mapping[str, str | None], left: Collection[str] = ()) -> None: ...

    def alternates(self) -> dict[str, tuple[Alternate, ...]]:
        """Return the language versions of each member that has some."""

    def save_alternates(self, alternates: Mapping[str, tuple[Alternate, ...]]) -> None:
        """Replace those of the given members."""
