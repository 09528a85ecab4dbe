"""What the core needs from storage. Writes become durable together, at `Workspace.commit`."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Protocol

from nitpicker.domain.archive.events import Event, EventKind, Ignored, Run
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.archive.job_records import Deliveries, LatestChanges
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import Look, PageFacts
from nitpicker.domain.archive.page import (
    Link,
    Page,
    Redirect,
    Reference,
    Resource,
    Snapshot,
    Version,
)
from nitpicker.domain.archive.uses import Listed, Referrer, Uses
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.crawling.frontier import Reached, RowSummary, TurnResult
from nitpicker.domain.crawling.plan import RunState
from nitpicker.domain.crawling.sitemaps import SitemapEntry
from nitpicker.domain.fetching.visits import NotModified, Purpose

IsExternal = Callable[[str], bool]


class PageRepository(Protocol):
    def load(self, urls: Collection[str], children: bool = True) -> dict[str, Page]:
        """Return the pages that have a row, with their links, images and resources."""

    def scan(self, children: bool = True) -> Iterator[Page]:
        """Yield every page, oldest row first. Without `children` it is much quicker."""

    def index(self) -> list[Listed]:
        """Return a little of every row, the site's own in natural order. It is quick."""

    def uses(self, urls: Collection[str] | None = None) -> Uses:
        """Return the URLs that these pages name, and what names them. None stands for all."""

    def links_to(self, urls: Collection[str]) -> Mapping[str, Sequence[Link]]:
        """Return, for each page, its links that lead to one of these URLs or have a fragment."""

    def references(self) -> Mapping[str, Sequence[Reference]]:
        """Return those of each page that has any."""

    def summaries(self, urls: Collection[str]) -> dict[str, RowSummary]: ...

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
    def resources(self) -> Iterator[Resource]: ...

    def load(self, urls: Collection[str]) -> dict[str, Resource]: ...

    def failing(self) -> list[Resource]:
        """Return those whose last answer was an error, 4xx included."""

    def referrers(self, urls: Collection[str]) -> dict[str, list[str]]:
        """Return the pages that load each resource."""

    def save(self, resources: Sequence[Resource]) -> None: ...


class FileHistory(Protocol):
    """Each state that a file has been in, from the run that first saw it so."""

    def load(self, urls: Collection[str], run: int | None = None) -> dict[str, File]:
        """Return the files as `run` left them, or as they are now."""

    def save(self, run: int, files: Sequence[File]) -> None: ...

    def loads(self) -> dict[str, Sequence[str]]:
        """Return `File.loads` of each file that has any now."""

    def changed_since(self, run: int) -> list[str]: ...

    def forget(self, run: int, urls: Collection[str]) -> None:
        """Drop the states that `run` saved."""


class Frontier(Protocol):
    """Lives from a run's start to its end. Each method that adds returns only what is new."""

    def open(self) -> None: ...

    def choose(self, purposes: Mapping[str, Purpose], depth: int) -> list[Reached]:
        """Add URLs that have rows. One that was merely linked so far is returned again."""

    def index_links(self) -> None:
        """The run is about to ask which pages link to a URL."""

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


class EventLog(Protocol):
    def append(self, events: Sequence[Event]) -> None: ...

    def events(
        self,
        first_run: int = 1,
        last_run: int | None = None,
        url: str | None = None,
        kinds: Collection[EventKind] = (),
    ) -> list[Event]:
        """Return events in the order they were written. No `kinds` means all."""

    def remove(self, run: int, urls: Collection[str]) -> None:
        """Only the latest run may take events back, to settle them or to mark their harm."""

    def ignore(self, ignored: Sequence[Ignored]) -> None: ...

    def ignored(self) -> list[Ignored]:
        """Return what has been set aside since `forget_ignored`."""

    def forget_ignored(self) -> None: ...

    def add_run(self, run: Run) -> None: ...

    def runs(self) -> list[Run]: ...


class History(Protocol):
    """The versions that runs replaced."""

    def keep(self, run: int, versions: Sequence[Version]) -> None:
        """Store pages as they stood before `run`. The first version kept for a run stays."""

    def forget(self, run: int, urls: Collection[str]) -> None:
        """Drop the versions that `run` kept."""

    def version_after(self, url: str, run: int) -> Version | None:
        """Return a page as `run` left it, or None if no later run has replaced it."""

    def replaced_since(self, run: int) -> list[str]:
        """Return the URLs that had a row after `run` and were replaced later."""

    def existed_after(self, url: str, run: int) -> bool: ...

    def drop_after(self, run: int) -> None:
        """Forget later runs, with their events, their versions and the rows they added."""

    def drop_before(self, run: int) -> None:
        """Forget earlier runs, except for the last good state of pages that may recover."""


class SitemapRepository(Protocol):
    def urls(self) -> Iterator[str]: ...

    def entries(self) -> dict[str, SitemapEntry]:
        """Return the stored members, each with our last visit to it."""

    def update(self, lastmods: Mapping[str, str | None], left: Collection[str] = ()) -> None: ...

    def alternates(self) -> dict[str, tuple[Alternate, ...]]:
        """Return the language versions of each member that has some."""

    def save_alternates(self, alternates: Mapping[str, tuple[Alternate, ...]]) -> None:
        """Replace those of the given members."""


class ArchiveProperties(Protocol):
    """What an archive remembers outside `info`."""

    def options(self) -> SavedOptions: ...

    def save_options(self, options: SavedOptions) -> None: ...

    def inventory(self) -> dict[str, bool]:
        """Return the URLs that the server is said to hold, and whether each is an orphan."""

    def save_inventory(self, inventory: Mapping[str, bool]) -> None: ...

    def deliveries(self) -> Deliveries: ...

    def save_deliveries(self, deliveries: Deliveries) -> None: ...

    def latest_changes(self) -> LatestChanges: ...

    def save_latest_changes(self, changes: LatestChanges) -> None: ...

    def unfinished_run(self) -> RunState | None: ...

    def save_unfinished_run(self, state: RunState | None) -> None: ...


class LedgerRepository(Protocol):
    def load(self) -> Ledger: ...

    def save(self, ledger: Ledger) -> None: ...


class LookRepository(Protocol):
    """What the visual checks saw."""

    def all(self) -> list[Look]:
        """Return them in the order of their checks."""

    def sight(self, look: Look) -> PageFacts | None:
        """Return None if it is damaged."""

    def picture(self, digest: str) -> bytes: ...

    def add(
        self, looks: Sequence[tuple[Look, PageFacts]], pictures: Mapping[str, bytes]
    ) -> None: ...

    def keep_only(self, looks: Collection[Look]) -> None:
        """Drop the others, with the pictures that only they show."""


class Archive(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def pages(self) -> PageRepository: ...

    @property
    def resources(self) -> ResourceRepository: ...

    @property
    def files(self) -> FileHistory: ...

    @property
    def log(self) -> EventLog: ...

    @property
    def history(self) -> History: ...

    @property
    def sitemap(self) -> SitemapRepository: ...

    @property
    def ledger(self) -> LedgerRepository: ...

    @property
    def looks(self) -> LookRepository: ...

    @property
    def properties(self) -> ArchiveProperties: ...

    def analysis(self, names: Container[str] | None = None) -> dict[str, bytes]:
        """Return the analysis files by name, such as `report.json`. With `names`, these will do."""

    def problems(self) -> list[str]:
        """Check everything stored, and describe each piece of damage."""


class Workspace(Archive, Protocol):
    """A private copy of an archive. The file changes only at `publish`.

    Leaving its context keeps the work if it was made resumable and is neither published
    nor discarded. Otherwise nothing is left behind.
    """

    @property
    def frontier(self) -> Frontier: ...

    @property
    def notices(self) -> Sequence[str]:
        """What the user should know about how it was opened."""

    def set_analysis(self, files: Mapping[str, bytes]) -> bool:
        """Replace all analysis files, and say whether there were any."""

    def commit(self) -> None: ...

    def make_resumable(self) -> None:
        """Commit, and from now on let `ArchiveStore.resume` find the work."""

    def compact(self) -> None: ...

    def publish(self) -> None:
        """Commit, then replace the file in one step."""

    def discard(self) -> None: ...


class ArchiveStore(Protocol):
    """`max_size` bounds, in bytes, what is unpacked. All but `read` and `rehearse` take a lock."""

    def read(self, path: Path, max_size: int) -> AbstractContextManager[Archive]: ...

    def create(
        self, path: Path, settings: Settings, overwrite: bool
    ) -> AbstractContextManager[Workspace]: ...

    def edit(
        self, path: Path, max_size: int, restart: bool = False
    ) -> AbstractContextManager[Workspace]:
        """Unfinished work is an error, unless `restart` lets it be thrown away."""

    def rehearse(self, path: Path, max_size: int) -> AbstractContextManager[Workspace]:
        """Open a copy that is never published."""

    def copy(
        self, source: Path, path: Path, max_size: int, overwrite: bool
    ) -> AbstractContextManager[Workspace]:
        """The copy holds no password, and no more people may read it than may read the source."""

    def resume(
        self, path: Path, max_size: int, overwrite: bool
    ) -> AbstractContextManager[Workspace]:
        """Reopen unfinished work, given the archive's path or the work folder's."""
