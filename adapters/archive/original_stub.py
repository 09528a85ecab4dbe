"""The `._nitpicker-NAME` folder that the original leaves when a crawl is interrupted."""

import shutil
from pathlib import Path

from nitpicker.adapters.archive.tar import DATABASE
from nitpicker.domain.archive.file_names import SUFFIX
from nitpicker.domain.archive.page import Snapshot

_PREFIX = "._nitpicker-"


def archive_of(folder: Path) -> Path | None:
    name = folder.name
    return (
        folder.with_name(name.removeprefix(_PREFIX) + SUFFIX) if name.startswith(_PREFIX) else None
    )


def find(path: Path) -> Path | None:
    """Return the stub that a path is, or the one beside the archive that it names."""
    stub = path if archive_of(path) else path.parent / (_PREFIX + path.name.removesuffix(SUFFIX))
    return stub if (stub / DATABASE).is_file() else None


def copy_database(stub: Path, folder: Path) -> None:
    # All of the data may still be in the write-ahead log. The stub itself is only read.
    for name in (DATABASE, f"{DATABASE}-wal"):
        if (stub / name).is_file():
            shutil.copyfile(stub / name, folder / name)


def snapshot(stub: Path, name: str) -> Snapshot:
    """Return a page's HTML from the stub.

    A kill between a page's row and its file leaves an empty snapshot.
    """
    file = stub / "snapshot-html" / name
    return Snapshot.of(file.read_bytes().decode(errors="replace") if file.is_file() else "")
