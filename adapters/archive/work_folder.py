"""The folder beside an archive where it is worked on, and the lock that guards both."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from nitpicker.adapters.archive.io_errors import explained
from nitpicker.adapters.permissions import inherit_permissions, narrow_permissions
from nitpicker.domain.errors import ArchiveError, ArchiveLockedError

_SUFFIX = ".work"

# Tells one state of a file from another. None stands for no file.
Fingerprint = list[int] | None


def fingerprint(path: Path) -> Fingerprint:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return [status.st_size, status.st_mtime_ns]


def archive_of(folder: Path) -> Path | None:
    """Return the archive that a work folder belongs to."""
    name = folder.name
    is_ours = name.startswith(".") and name.endswith(_SUFFIX) and folder.is_dir()
    return folder.with_name(name[1 : -len(_SUFFIX)]) if is_ours else None


class WorkFolder:
    """The private folder of one archive's run.

    Its marker file says that it holds work to resume, and on which file that work builds.
    """

    def __init__(self, archive: Path) -> None:
        self.name = archive
        self.archive = Path(os.path.realpath(archive))
        self.path = self.archive.with_name(f".{self.archive.name}{_SUFFIX}")
        self._marker = self.path / "unfinished.json"
        self._expected: Fingerprint = None
        self.copied_from: Path | None = None

    @contextmanager
    def locked(self) -> Iterator["WorkFolder"]:
        from filelock import FileLock, Timeout  # a command that only reads does without it

        if not self.archive.parent.is_dir():
            raise ArchiveError(f"cannot write {self.name}: its folder does not exist")
        file = self.path.with_suffix(".lock")
        lock = FileLock(file, blocking=False, thread_local=False)
        with explained("write beside", self.name):
            try:
                lock.acquire()
            except Timeout:
                raise ArchiveLockedError(
                    f"{self.name} is being written by another Nitpicker; wait for it to finish"
                ) from None
        try:
            self._expected = fingerprint(self.archive)
            yield self
        finally:
            # Removed while held: filelock starts over if it has locked a removed file.
            with suppress(OSError):
                file.unlink()
            lock.release()

    def marker(self) -> dict[str, Any] | None:
        try:
            marker: dict[str, Any] = json.loads(self._marker.read_text())
        except (FileNotFoundError, ValueError):
            return None
        return marker

    def mark(self, **values: Any) -> None:
        draft = self._marker.with_suffix(".tmp")
        draft.write_text(json.dumps({"expected": self._expected} | (self.marker() or {}) | values))
        draft.replace(self._marker)

    def reset(self) -> None:
        self.remove()
        self.path.mkdir(mode=0o700)

    def remove(self) -> None:
        # The marker goes first, so that half a folder is never resumed.
        with suppress(FileNotFoundError):
            self._marker.unlink()
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path)

    def publish(self, write: Callable[[BinaryIO], None]) -> None:
        """Write the new archive here, sync it, and rename it over the old one."""
        draft = self.path / "archive.tmp"
        try:
            with draft.open("wb") as output:
                write(output)
                output.flush()
                inherit_permissions(draft, self.archive)
                if self.copied_from:
                    narrow_permissions(draft, self.copied_from)
                os.fsync(output.fileno())
            if fingerprint(self.archive) != self._expected:
                raise ArchiveError(f"another program wrote {self.name} meanwhile; it is left as is")
            if self.marker():
                self.mark(published=fingerprint(draft))
            _rename(draft, self.archive)
        finally:
            draft.unlink(missing_ok=True)
        _sync_folder(self.archive.parent)


def _rename(draft: Path, archive: Path) -> None:
    """The commit point."""
    os.replace(draft, archive)


def _sync_folder(folder: Path) -> None:
    if hasattr(os, "O_DIRECTORY"):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
