"""What the core needs from storage. Writes become durable together, at `Workspace.commit`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from nitpicker.domain.events import Event, EventKind, Run
from nitpicker.domain.frontier import Known, Reached, Verdict
from nitpicker.domain.page import Page, Redirect, Resource, Snapshot, Version
from nitpicker.domain.settings import Settings
from nitpicker.domain.visits import NotModified, Purpose

IsExternal = Callable[[str], bool]


class Referrer(NamedTuple):
    """A link as seen from its target."""

    page: str
    text: str


class PageRepository(Protocol):
    def load(self, urls: Collection[str]) -> dict[str, Page]:
        """Return the pages that have a row, with their links, images and resources."""

    def scan(self, children: bool = True) -> Iterator[Page]:
        """Yield every page, oldest row first. Without `children` it is much quicker."""

    def known(self, urls: Collection[str]) -> dict[str, Known]: ...

    def urls(self, prefix: str = "") -> list[str]: ...

    def failing(self) -> list[str]:
        """Return the reached URLs whose last answer was an error, 4xx included."""

    def count_live(self) -> int:
        """Count the internal URLs that are present, redirecting or gone."""

    def redirects(self) -> dict[str, Redirect]: ...

    def referrers(self, urls: Collection[str]) -> dict[str, list[Referrer]]:
        """Return the links to each URL, directly or through a redirect."""

    def snapshot(self, url: str) -> Snapshot | None: ...

    def save(
        self,
        versions: Sequence[Version],
        is_external: IsExternal,
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        """Replace each page and all that hangs on it. Without a snapshot the stored one stays.

        Any other URL that they name gets a placeholder row. `spellings` says how to request them.
        """

    def refresh(self, confirmations: Mapping[str, NotModified]) -> None:
        """Merge in the headers, and replace the validators, of pages found unchanged."""

    def forget_validators(self) -> None: ...

    def number_in_order(self) -> None:
        """Give the internal pages their natural order, if any of them lacks it."""


class ResourceRepository(Protocol):
    def resources(self) -> Iterator[Resource]: ...

    def save(self, resources: Sequence[Resource]) -> None: ...


class Frontier(Protocol):
    """Lives from a run's start to its end. Each method that adds returns only what is new."""

    def open(self) -> None: ...

    def choose(self, purposes: Mapping[str, Purpose], depth: int) -> list[Reached]:
        """Add URLs that have rows. One that was merely linked so far is returned again."""

    def follow_links(self, urls: Collection[str], depth: int) -> list[Reached]:
        """Add the stored links of these pages."""

    def follow_resources(self, urls: Collection[str]) -> list[Known]:
        """Add the stored resources of these pages."""

    def finish(self, verdicts: Mapping[str, Verdict], at: datetime) -> None: ...

    def finish_resources(self, urls: Collection[str]) -> None: ...

    def waiting(self) -> tuple[list[Reached], list[Known]]:
        """Return the unfinished pages and resources."""

    def verdicts(self) -> dict[str, Verdict]: ...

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

    def count(self, run: int) -> dict[EventKind, int]: ...

    def add_run(self, run: Run) -> None: ...

    def runs(self) -> list[Run]: ...


class History(Protocol):
    """The versions that runs replaced."""

    def keep(self, run: int, versions: Sequence[Version]) -> None:
        """Store pages as they stood before `run`. The first version kept for a run stays."""

    def version_after(self, url: str, run: int) -> Version | None:
        """Return a page as `run` left it, or None if no later run has replaced it."""

    def replaced_since(self, run: int) -> list[str]:
        """Return the URLs that had a row after `run` and were replaced later."""

    def existed_after(self, url: str, run: int) -> bool: ...

    def drop_after(self, run: int) -> None:
        """Forget later runs, with their events, their versions and the rows they added."""

    def drop_before(self, run: int) -> None:
        """Forget earlier runs, except for the last good state of pages that may recover."""


class SitemapEntry(NamedTuple):
    lastmod: str | None
    visited: datetime | None = None


class SitemapRepository(Protocol):
    def entries(self) -> dict[str, SitemapEntry]:
        """Return the stored members, each with our last visit to it."""

    def update(self, lastmods: Mapping[str, str | None], left: Collection[str] = ()) -> None: ...


class Notes(Protocol):
    """JSON values that an archive remembers outside `info`."""

    def get(self, key: str) -> Any: ...

    def set(self, key: str, value: Any) -> None:
        """None removes the key."""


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
    def log(self) -> EventLog: ...

    @property
    def history(self) -> History: ...

    @property
    def sitemap(self) -> SitemapRepository: ...

    @property
    def notes(self) -> Notes: ...

    def analysis(self) -> dict[str, bytes]:
        """Return the analysis files by name, such as `report.json`."""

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
    ) -> AbstractContextManager[Workspace]: ...

    def resume(
        self, path: Path, max_size: int, overwrite: bool
    ) -> AbstractContextManager[Workspace]:
        """Reopen unfinished work, given the archive's path or the work folder's."""
