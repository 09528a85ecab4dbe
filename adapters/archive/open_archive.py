"""An opened archive: its database unpacked into a folder, and all else read where it lies."""

import json
import logging
from collections.abc import Container, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from nitpicker.adapters.archive.byte_ranges import ByteRange
from nitpicker.adapters.archive.io_errors import explained
from nitpicker.adapters.archive.snapshots import SnapshotStore
from nitpicker.adapters.archive.tar import DATABASE, SNAPSHOTS, MemberWriter, write_tar
from nitpicker.adapters.archive.work_folder import WorkFolder
from nitpicker.adapters.sqlite import foreign_writes
from nitpicker.adapters.sqlite.contents import ContentStore
from nitpicker.adapters.sqlite.database import Database, database_problems
from nitpicker.adapters.sqlite.event_log import SqliteEventLog
from nitpicker.adapters.sqlite.files import SqliteFiles
from nitpicker.adapters.sqlite.frontier import SqliteFrontier
from nitpicker.adapters.sqlite.history import SqliteHistory
from nitpicker.adapters.sqlite.ledger import SqliteLedger
from nitpicker.adapters.sqlite.looks import SqliteLooks
from nitpicker.adapters.sqlite.migrations import migrate
from nitpicker.adapters.sqlite.pages import SqlitePages
from nitpicker.adapters.sqlite.properties import SqliteProperties, read_settings, write_settings
from nitpicker.adapters.sqlite.resources import SqliteResources
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.adapters.sqlite.secrets import remove_secrets
from nitpicker.adapters.sqlite.sitemap import SqliteSitemap
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.text.passwords import masked

_log = logging.getLogger(__name__)

_ANALYSIS = "analysis/"
_MOST_UNUSED = 0.1
_SPOOL_SIZE = "spoolSize"


class OpenArchive:
    """An archive file in use: an Archive, and after `start_writing` a Workspace.

    `files` closes what it opens.
    """

    def __init__(
        self,
        path: Path,
        folder: Path,
        members: Mapping[str, ByteRange],
        max_size: int,
        files: ExitStack,
        new_settings: Settings | None = None,
    ) -> None:
        self.path = path
        self.notices: list[str] = []
        self._folder = folder
        self._open_files = files
        self._work_folder: WorkFolder | None = None
        self._builds_on_archive = bool(members)
        self._analysis: Mapping[str, bytes] | None = None
        # Members that we do not know travel on unchanged.
        self._others = {
            name: member
            for name, member in members.items()
            if name != SNAPSHOTS and not name.startswith(DATABASE)
        }
        self._db = db = Database(folder / DATABASE, path)
        files.callback(db.close)
        db.begin()
        migrate(db, is_new=new_settings is not None)
        if new_settings:
            write_settings(db, new_settings, path.stem)
        self.settings = read_settings(db)
        self.snapshots = SnapshotStore(members.get(SNAPSHOTS), path, max_size)
        page_ids, resource_ids = RowIds(db, "pages"), RowIds(db, "resources")
        self._page_ids = page_ids
        self.pages = SqlitePages(db, page_ids, resource_ids, self.snapshots)
        self.resources = SqliteResources(db)
        self.files = SqliteFiles(db)
        self.frontier = SqliteFrontier(db, page_ids, resource_ids)
        self.log = SqliteEventLog(db, page_ids)
        self.history = SqliteHistory(db, page_ids)
        self.sitemap = SqliteSitemap(db)
        self.ledger = SqliteLedger(db)
        self.looks = SqliteLooks(db)
        self.properties = SqliteProperties(db)

    def start_writing(self, work_folder: WorkFolder | None, resuming: bool = False) -> None:
        self._work_folder = work_folder
        spool = (self._folder / "snapshots.spool").open("r+b" if resuming else "w+b")
        self._open_files.callback(_close_quietly, spool)
        self.snapshots.spool_to(spool, self.properties.get(_SPOOL_SIZE) if resuming else 0)
        if foreign_writes.stop_watching(self._db):
            self.pages.forget_validators()
            self.notices.append(
                "another program rewrote pages of this archive, so all are read afresh"
            )

    def analysis(self, names: Container[str] | None = None) -> dict[str, bytes]:
        if self._analysis is not None:
            return dict(self._analysis)
        return {
            name.removeprefix(_ANALYSIS): member.read()
            for name, member in self._others.items()
            if name.startswith(_ANALYSIS)
            if names is None or name.removeprefix(_ANALYSIS) in names
        }

    def set_analysis(self, files: Mapping[str, bytes]) -> bool:
        stored = [name for name in self._others if name.startswith(_ANALYSIS)]
        had_any = bool(stored or self._analysis)
        for name in stored:
            del self._others[name]
        self._analysis = files
        return had_any

    def problems(self) -> list[str]:
        return database_problems(self._db) or [
            *self.snapshots.problems(self.pages.snapshot_names()),
            *ContentStore(self._db).problems(),
            *self.log.problems(),
            *self.looks.problems(),
            *self._analysis_problems(),
        ]

    def is_sound(self) -> bool:
        """Whether the working files came through a power cut whole."""
        spooled = self.snapshots.problems(self.snapshots.spooled_names)
        return self._db.value("PRAGMA quick_check") == "ok" and not any(spooled)

    def commit(self) -> None:
        # The spool is written first, and the database says how much of it counts.
        with explained("write the working copy of", self.path):
            self.snapshots.flush()
        self.properties.set(_SPOOL_SIZE, self.snapshots.spool_size)
        self._db.commit()
        self._page_ids.trim()

    def make_resumable(self) -> None:
        self._db.enlarge_cache()
        self.commit()
        if self._work_folder and not self._work_folder.marker():
            with explained("write beside", self.path):
                self._work_folder.mark(builds_on_archive=self._builds_on_archive)

    def remove_secrets(self) -> None:
        remove_secrets(self._db)
        stored = self.analysis()
        cleaned = stored | {
            name: masked(data.decode("latin-1")).encode("latin-1")
            for name, data in stored.items()
            if name.endswith(".json")
        }
        if cleaned != stored:
            self.set_analysis(cleaned)

    def compact(self) -> None:
        self._db.vacuum()

    def publish(self) -> None:
        assert self._work_folder, "a rehearsal is never published"
        names = self.pages.snapshot_names()
        foreign_writes.watch(self._db)
        self.commit()
        with explained("save", self.path):
            if self._db.unused_share > _MOST_UNUSED:  # as after the versions of noisy pages
                self.compact()
            self._db.seal()
            self._work_folder.publish(partial(self._pack, names, self._work_folder.archive.stem))
        _log.info("saved %s", self._work_folder.archive)
        self.discard()

    def discard(self) -> None:
        self._open_files.close()
        if self._work_folder:
            with explained("clean up beside", self.path):
                self._work_folder.remove()

    def _pack(self, snapshot_names: list[str], top: str, output: BinaryIO) -> None:
        self._db.close()
        with (self._folder / DATABASE).open("rb") as database:
            members: dict[str, MemberWriter] = {DATABASE: ByteRange.whole(database).copy_to}
            members[SNAPSHOTS] = partial(self.snapshots.write_zip, snapshot_names)
            members |= {name: member.copy_to for name, member in self._others.items()}
            for name, data in (self._analysis or {}).items():
                members[_ANALYSIS + name] = partial(_write_bytes, data)
            write_tar(output, top, members)
        # Windows cannot rename over a file that is open.
        self._open_files.close()

    def _analysis_problems(self) -> Iterator[str]:
        for name, data in self.analysis().items():
            try:
                if name.endswith(".json"):
                    json.loads(data)
            except ValueError as error:
                yield f"{_ANALYSIS}{name} is not JSON: {error}"


def _write_bytes(data: bytes, output: BinaryIO) -> None:
    output.write(data)


def _close_quietly(spool: BinaryIO) -> None:
    # On a full disk the last bytes cannot be written, but no commit counts them.
    with suppress(OSError):
        spool.close()
