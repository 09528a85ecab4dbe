"""Who may read the files that we write."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nitpicker.domain.errors import NitpickerError


def inherit_permissions(draft: Path, replaced: Path) -> None:
    with suppress(FileNotFoundError):
        status = replaced.stat()
        if hasattr(os, "chown"):
            # Only root may give a file away, but anyone may keep a group they are in.
            for owner in (-1, status.st_uid):
                with suppress(PermissionError):
                    os.chown(draft, owner, status.st_gid)
        shutil.copymode(replaced, draft)


def narrow_permissions(file: Path, source: Path) -> None:
    """Close a file to those who cannot read its source."""
    if not _is_private(source):
        return
    theirs = source.stat()
    if theirs.st_mode & stat.S_IRGRP:
        with suppress(PermissionError):
            os.chown(file, -1, theirs.st_gid)
    ours = file.stat()
    group = theirs.st_mode & stat.S_IRWXG if ours.st_gid == theirs.st_gid else 0
    if (mode := ours.st_mode & (stat.S_IRWXU | group)) != stat.S_IMODE(ours.st_mode):
        file.chmod(mode)


@contextmanager
def no_more_open_than(source: Path, output: Path) -> Iterator[None]:
    """Give the output no more readers than the source has.

    The output is made and closed before it is written, since a writer keeps a file's mode.
    """
    if not _is_private(source):
        yield
        return
    final = Path(os.path.realpath(output))
    is_new = not final.exists()
    try:
        try:
            if is_new:
                final.touch(source.stat().st_mode & 0o060 | 0o600)
            narrow_permissions(final, source)
        except OSError as error:
            raise NitpickerError(f"cannot write {output}: {str(error.strerror).lower()}") from None
        yield
    finally:
        with suppress(OSError):
            if is_new and not final.stat().st_size:
                final.unlink()
            narrow_permissions(final, source)


def _is_private(file: Path) -> bool:
    return os.name == "posix" and file.exists() and not file.stat().st_mode & stat.S_IROTH
