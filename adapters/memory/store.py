"""The ArchiveStore port, in memory. A path is only a name."""

from collections.abc import Container, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from nitpicker.adapters.memory.contents import MemoryTables
from nitpicker.adapters.memory.pages import MemoryFrontier, MemoryPages, MemoryResources
from nitpicker.adapters.memory.records import (
    MemoryEventLog,
    MemoryFiles,
    MemoryHistory,
    MemoryLedger,
    MemoryLooks,
    MemoryProperties,
    MemorySitemap,
)
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.errors import ArchiveError, ArchiveLockedError, NotFoundError


class MemoryWorkspace:
    """A copy of an archive's tables, which takes their place when it is published."""

    def __init__(
        self, store: "MemoryArchiveStore | None", path: Path, contents: MemoryTables
    ) -> None:
        self.path = path
        self.settings = contents.settings
        self.notices: list[str] = []
        self.pages = MemoryPages(contents)
        self.resources = MemoryResources(contents)
        self.files = MemoryFiles(contents)
        self.frontier = MemoryFrontier(contents)
        self.log = MemoryEventLog(contents)
        self.history = MemoryHistory(contents)
        self.sitemap = MemorySitemap(contents)
        self.ledger = MemoryLedger(contents)
        self.looks = MemoryLooks(contents)
        self.properties = MemoryProperties(contents)
        self._store = store
        self._contents = contents

    def analysis(self, names: Container[str] | None = None) -> dict[str, bytes]:
        return dict(self._contents.analysis)

    def set_analysis(self, files: Mapping[str, bytes]) -> bool:
        had_any = bool(self._contents.analysis)
        self._contents.analysis = dict(files)
        return had_any

    def problems(self) -> list[str]:
        """Return none. Nothing outside the process can damage it."""
        return []

    def commit(self) -> None:
        if self._store and self.path in self._store.unfinished:
            self.make_resumable()

    def make_resumable(self) -> None:
        if self._store:
            self._store.unfinished[self.path] = self._contents.copy()

    def compact(self) -> None:
        """Do nothing. What is dropped takes no room here."""

    def publish(self) -> None:
        assert self._store, "a rehearsal is never published"
        self._store.archives[self.path] = self._contents.copy()
        self.discard()

    def discard(self) -> None:
        if self._store:
            self._store.unfinished.pop(self.path, None)


Opened = AbstractContextManager[MemoryWorkspace]


class MemoryArchiveStore:
    """Keeps archives in a dictionary, so that a whole run needs no file."""

    def __init__(self) -> None:
        self.archives: dict[Path, MemoryTables] = {}
        self.unfinished: dict[Path, MemoryTables] = {}
        self._locked: set[Path] = set()

    def read(self, path: Path, max_size: int = 0) -> Opened:
        return nullcontext(MemoryWorkspace(None, path, self._stored(path)))

    rehearse = read

    def create(self, path: Path, settings: Settings, overwrite: bool) -> Opened:
        self._refuse_existing(path, overwrite)
        return self._writing(path, MemoryTables(settings), restart=True)

    def edit(self, path: Path, max_size: int = 0, restart: bool = False) -> Opened:
        return self._writing(path, self._stored(path), restart)

    def copy(self, source: Path, path: Path, max_size: int, overwrite: bool) -> Opened:
        self._refuse_existing(path, overwrite)
        return self._writing(path, self._stored(source), restart=False)

    def resume(self, path: Path, max_size: int, overwrite: bool) -> Opened:
        if path not in self.unfinished:
            raise NotFoundError(f"{path} has no unfinished work to resume")
        return self._holding_lock(MemoryWorkspace(self, path, self.unfinished[path].copy()))

    @contextmanager
    def _writing(
        self, path: Path, contents: MemoryTables, restart: bool
    ) -> Iterator[MemoryWorkspace]:
        with self._holding_lock(MemoryWorkspace(self, path, contents)) as work:
            if path in self.unfinished:
                if not restart:
                    raise ArchiveError(f"{path} has unfinished work")
                work.discard()
                work.notices.append(f"unfinished work on {path} is thrown away; starting afresh")
            yield work

    @contextmanager
    def _holding_lock(self, work: MemoryWorkspace) -> Iterator[MemoryWorkspace]:
        if work.path in self._locked:
            raise ArchiveLockedError(f"{work.path} is being written by another Nitpicker")
        self._locked.add(work.path)
        try:
            yield work
        finally:
            self._locked.remove(work.path)

    def _stored(self, path: Path) -> MemoryTables:
        if path not in self.archives:
            raise NotFoundError(f"cannot open {path}: no such archive")
        return self.archives[path].copy()

    def _refuse_existing(self, path: Path, overwrite: bool) -> None:
        if path in self.archives and not overwrite:
            raise ArchiveError(f"{path} exists; update it, or overwrite it with force")
