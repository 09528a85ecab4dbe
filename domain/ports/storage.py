"""What the core needs from storage. Writes become durable together, at `Workspace.commit`."""

from collections.abc import Container, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from nitpicker.domain.config.settings import Settings
from nitpicker.domain.ports.records import (
    ArchiveProperties,
    EventLog,
    FileHistory,
    History,
    LedgerRepository,
    LookRepository,
)
from nitpicker.domain.ports.site_content import (
    Frontier,
    PageRepository,
    ResourceRepository,
    SitemapRepository,
)


class Archive(Protocol):
    """An open archive for reading, as one repository for each kind of record."""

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
    """Opens archives by their paths.

    `max_size` bounds, in bytes, what is unpacked. All but `read` and `rehearse` take a lock.
    """

    def read(self, path: Path, max_size: int) -> AbstractContextManager[Archive]: ...

    def create(
        self, path: Path, settings: Settings, overwrite: bool
    ) -> AbstractContextManager[Workspace]: ...

    def edit(
        self, path: Path, max_size: int, restart: bool = False
    ) -> AbstractContextManager[Workspace]:
        """Open an archive to change it.

        Unfinished work is an error, unless `restart` lets it be thrown away.
        """

    def rehearse(self, path: Path, max_size: int) -> AbstractContextManager[Workspace]:
        """Open a copy that is never published."""

    def copy(
        self, source: Path, path: Path, max_size: int, overwrite: bool
    ) -> AbstractContextManager[Workspace]:
        """Open a copy that is published under another path.

        The copy holds no password, and no more people may read it than may read the source.
        """

    def resume(
        self, path: Path, max_size: int, overwrite: bool
    ) -> AbstractContextManager[Workspace]:
        """Reopen unfinished work, given the archive's path or the work folder's."""
