"""The ArchiveStore port: the ways to open an archive file."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nitpicker.adapters.archive import original_stub
from nitpicker.adapters.archive.io_errors import explained
from nitpicker.adapters.archive.open_archive import OpenArchive
from nitpicker.adapters.archive.tar import DATABASE, SNAPSHOTS, open_members
from nitpicker.adapters.archive.work_folder import WorkFolder, archive_of, fingerprint
from nitpicker.domain.archive.file_names import archive_path
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.errors import ArchiveError, NotFoundError, UsageError

_AFRESH = "unfinished work on {} was found and is thrown away; starting afresh"


class TarArchiveStore:
    """Opens `.nitpicker` files, which are TAR files of a database and a ZIP of snapshots."""

    @contextmanager
    def read(self, path: Path, max_size: int) -> Iterator[OpenArchive]:
        _refuse_missing(path)
        with TemporaryDirectory(prefix="nitpicker-") as folder, ExitStack() as files:
            yield _unpack(path, Path(folder), max_size, files)

    @contextmanager
    def rehearse(self, path: Path, max_size: int) -> Iterator[OpenArchive]:
        with self.read(path, max_size) as archive:
            archive.start_writing(None)
            yield archive

    @contextmanager
    def create(self, path: Path, settings: Settings, overwrite: bool) -> Iterator[OpenArchive]:
        with _working_on(path) as (folder, files):
            _refuse_existing(folder, overwrite)
            notices = _clear(folder, restart=True)
            archive = OpenArchive(path, folder.path, {}, 0, files, settings)
            yield _writable(archive, folder, notices)

    @contextmanager
    def edit(self, path: Path, max_size: int, restart: bool = False) -> Iterator[OpenArchive]:
        _refuse_missing(path)
        with _working_on(path) as (folder, files):
            notices = _clear(folder, restart)
            yield _writable(_unpack(path, folder.path, max_size, files), folder, notices)

    @contextmanager
    def copy(
        self, source: Path, path: Path, max_size: int, overwrite: bool
    ) -> Iterator[OpenArchive]:
        with _working_on(path) as (folder, files):
            if folder.archive == source.resolve():
                raise UsageError(f"--output must not be {source} itself")
            _refuse_existing(folder, overwrite)
            _clear(folder, restart=False)
            folder.copied_from = source
            archive = _writable(_unpack(source, folder.path, max_size, files), folder)
            archive.remove_secrets()
            yield archive

    @contextmanager
    def resume(self, path: Path, max_size: int, overwrite: bool) -> Iterator[OpenArchive]:
        target = _archive_to_resume(path)
        stub = None if WorkFolder(target).marker() else original_stub.find(path)
        if stub is None and not WorkFolder(target).marker():
            raise NotFoundError(f"{path} has no unfinished work to resume")
        with _working_on(target) as (folder, files):
            if stub:
                _refuse_existing(folder, overwrite)
                yield _take_over(stub, folder, files)
            else:
                yield _reopen(folder, max_size, files)


@contextmanager
def _working_on(path: Path) -> Iterator[tuple[WorkFolder, ExitStack]]:
    with WorkFolder(path).locked() as folder:
        try:
            with ExitStack() as files:
                yield folder, files
        finally:
            if not folder.marker():
                shutil.rmtree(folder.path, ignore_errors=True)


def _refuse_missing(path: Path) -> None:
    with explained("open", path):
        if fingerprint(path) is None:
            raise NotFoundError(f"cannot open {path}: no such file or directory")


def _refuse_existing(folder: WorkFolder, overwrite: bool) -> None:
    if folder.archive.is_dir():
        raise ArchiveError(f"{folder.name} is a folder")
    if folder.archive.exists() and not overwrite:
        raise ArchiveError(
            f"{folder.name} exists; bring it up to date with `crawl --update`, "
            "or overwrite it with --force"
        )


def _clear(folder: WorkFolder, restart: bool) -> list[str]:
    """Make an empty work folder, and return what the user should hear of it."""
    marker = folder.marker()
    # Work that was saved, or that builds on a file since replaced, cannot be resumed anyway.
    unfinished = marker is not None and marker["expected"] == fingerprint(folder.archive)
    if unfinished and not restart:
        raise ArchiveError(
            f"{folder.name} has unfinished work; finish it with `crawl --resume`, "
            "or start afresh with `crawl --update`"
        )
    with explained("write beside", folder.name):
        folder.reset()
    return [_AFRESH.format(folder.name)] if unfinished else []


def _unpack(source: Path, folder: Path, max_size: int, files: ExitStack) -> OpenArchive:
    with explained("open", source):
        members = open_members(source, folder, max_size, files)
    with explained("unpack", source):
        for member in (DATABASE, f"{DATABASE}-wal"):
            if member in members:
                with (folder / member).open("wb") as output:
                    members[member].copy_to(output)
    archive = OpenArchive(source, folder, members, max_size, files)
    if SNAPSHOTS not in members and archive.pages.snapshot_names():
        raise ArchiveError(f"{source} is damaged: it has no {SNAPSHOTS}")
    return archive


def _writable(
    archive: OpenArchive, folder: WorkFolder, notices: list[str] | None = None
) -> OpenArchive:
    with explained("write beside", folder.name):
        archive.start_writing(folder)
    archive.notices += notices or []
    return archive


def _archive_to_resume(path: Path) -> Path:
    if path.is_dir():
        return archive_of(path.resolve()) or original_stub.archive_of(path) or archive_path(path)
    return path if WorkFolder(path).marker() else archive_path(path)


def _reopen(folder: WorkFolder, max_size: int, files: ExitStack) -> OpenArchive:
    name, marker, now = folder.name, folder.marker(), fingerprint(folder.archive)
    if marker is None:
        raise ArchiveError(f"{name} has no unfinished work to resume")
    if now is not None and now == marker.get("published"):
        _clear(folder, restart=True)  # it was saved, and only the cleaning up was interrupted
        return _writable(_unpack(name, folder.path, max_size, files), folder)
    if now != marker["expected"]:
        raise ArchiveError(f"{name} has changed since the interrupted run; run it again instead")
    with explained("reopen the work on", name):
        members = (
            open_members(name, folder.path, max_size, files) if marker["builds_on_archive"] else {}
        )
        archive = OpenArchive(name, folder.path, members, max_size, files)
        archive.start_writing(folder, resuming=True)
    if not archive.is_sound():
        raise ArchiveError(f"the unfinished work on {name} is damaged; run it again instead")
    return archive


def _take_over(stub: Path, folder: WorkFolder, files: ExitStack) -> OpenArchive:
    _clear(folder, restart=True)
    with explained("read", stub):
        original_stub.copy_database(stub, folder.path)
        archive = _writable(OpenArchive(folder.name, folder.path, {}, 0, files), folder)
        for name in archive.pages.snapshot_names():
            archive.snapshots.put(name, original_stub.snapshot(stub, name))
    archive.notices.append(f"finishing the original Nitpicker's crawl; {stub} can be deleted after")
    return archive
