"""The methods of the service that read or cut an archive's past."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from nitpicker.application.history.changes import ChangeReport, find_changes
from nitpicker.application.history.lookup import Since, run_numbers, stored_url
from nitpicker.application.service.base import (
    ServiceBase,
    StrPath,
)
from nitpicker.domain.archive.events import EventKind, Ignored, Run
from nitpicker.domain.archive.file_names import archive_path

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.application.history.page_diff import PageDiff


class HistoryMethods(ServiceBase):
    """Lists runs and changes, compares pages and archives, and maintains the file."""

    def history(self, archive: StrPath) -> list[Run]:
        """List the runs. An archive that only the original has written has none."""
        with self._read(archive) as opened:
            return opened.log.runs()

    def changes(
        self,
        archive: StrPath,
        *,
        run: int | None = None,
        since: Since | None = None,
        url: str | None = None,
        kinds: Collection[EventKind] = (),
    ) -> ChangeReport:
        """Return the events of one run (the latest), of the runs after one, or of one page."""
        with self._read(archive) as opened:
            return find_changes(opened, run, since, url, kinds)

    def ignored(self, archive: StrPath, *, url: str | None = None) -> list[Ignored]:
        """Return the differences that the latest run set aside as noise, each with its reason."""
        with self._read(archive) as opened:
            wanted = stored_url(opened, url) if url else None
            return [found for found in opened.log.ignored() if wanted in (None, found.url)]

    def diff(
        self,
        archive: StrPath,
        url: str,
        *,
        from_run: int | None = None,
        to_run: int | None = None,
        html: bool = False,
    ) -> "PageDiff":
        """Compare a page between two runs: by default, across its latest change."""
        from nitpicker.application.history import page_diff

        reader = self._environment.reader_for("lexbor")
        with self._read(archive) as opened:
            return page_diff.diff_page(opened, reader, url, from_run, to_run, html)

    def diff_archives(self, old: StrPath, new: StrPath, *, same_site: bool = False) -> ChangeReport:
        """Return the events that lead from one archive to another.

        With `same_site` they are copies of one site, and URLs count by their place under the start.
        """
        from nitpicker.application.history import archive_diff

        reader = self._environment.reader_for("lexbor")
        with self._read(old) as before, self._read(new) as after:
            clock = self._environment.clock
            return archive_diff.diff_archives(before, after, reader, clock, same_site)

    def export(self, archive: StrPath, run: int, output: StrPath, *, force: bool = False) -> Path:
        """Write a full archive as it stood after a run."""
        from nitpicker.application.history import rewinding

        path = archive_path(Path(output))
        with self._store.copy(self.archive_of(archive), path, self._max_size, force) as work:
            rewinding.rewind(work, run)
        return path

    def prune(self, archive: StrPath, keep: int) -> int:
        """Drop the history of all but the last `keep` runs. Return how many runs went."""
        from nitpicker.application.history import rewinding

        with self._store.edit(self.archive_of(archive), self._max_size) as work:
            return rewinding.prune(work, keep, self._environment.words_in)

    def verify(self, archive: StrPath) -> list[str]:
        """Describe each piece of damage. An archive too damaged to open raises ArchiveError."""
        with self._read(archive) as opened:
            return opened.problems() or list(opened.ledger.load().problems(run_numbers(opened)))
