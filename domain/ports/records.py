"""The parts of an archive that record its past: runs, versions, findings, looks and options."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from nitpicker.domain.archive.events import Event, EventKind, Ignored, Run
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.job_records import Deliveries, LatestChanges
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import Look, PageFacts
from nitpicker.domain.archive.page import (
    Version,
)
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.crawling.plan import RunState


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


class EventLog(Protocol):
    """The runs of an archive, their events, and the noise of the latest one."""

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
        """Take back a run's events for these URLs.

        Only the latest run may take events back, to settle them or to mark their harm.
        """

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
    """Stores the findings' history as a whole."""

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
