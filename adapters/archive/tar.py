"""The TAR container. Members are found by name and never unpacked under their own names."""

import gzip
import tarfile
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from tarfile import BLOCKSIZE, TarInfo
from typing import BinaryIO

from nitpicker.adapters.archive.byte_ranges import ByteRange
from nitpicker.domain.errors import ArchiveError

DATABASE = "db.sqlite"
SNAPSHOTS = "snapshot-html.zip"
_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 1024 * 1024

MemberWriter = Callable[[BinaryIO], object]


def open_members(
    path: Path, scratch: Path, max_size: int, files: ExitStack
) -> dict[str, ByteRange]:
    """Return the files below the top folder, whatever that is called."""
    if path.is_dir():
        raise ArchiveError(f"{path} is a folder, not an archive")
    file: BinaryIO = files.enter_context(path.open("rb"))
    if file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC:
        plain = files.enter_context((scratch / "source.tar").open("w+b"))
        _gunzip(file, plain, path, max_size)
        file = plain
    whole = ByteRange.whole(file)
    if whole.size == 0:
        raise ArchiveError(f"{path} is empty")
    if whole.size > max_size:
        raise ArchiveError(f"{path} unpacks to more than --max-archive-size")
    members = _list(whole, path)
    tops = [name.parent for name in members if name.name == DATABASE and len(name.parts) <= 2]
    if not tops:
        raise ArchiveError(f"{path} is not a Nitpicker archive: it has no {DATABASE}")
    return {
        str(name.relative_to(tops[0])): member
        for name, member in members.items()
        if name.is_relative_to(tops[0]) and name != tops[0]
    }


def write_tar(output: BinaryIO, top: str, members: Mapping[str, MemberWriter]) -> None:
    output.write(_header(top, tarfile.DIRTYPE, 0))
    for name, write in members.items():
        # A GNU header is as long for any size, so it can be filled in afterwards.
        header_start = output.tell()
        start = header_start + output.write(_header(f"{top}/{name}", tarfile.REGTYPE, 0))
        write(output)
        size = output.tell() - start
        output.seek(header_start)
        output.write(_header(f"{top}/{name}", tarfile.REGTYPE, size))
        output.seek(start + size)
        output.write(bytes(-size % BLOCKSIZE))
    output.write(bytes(2 * BLOCKSIZE))


def _list(whole: ByteRange, path: Path) -> dict[PurePosixPath, ByteRange]:
    whole.file.seek(0)
    try:
        listing = tarfile.TarFile(fileobj=whole.file, encoding="utf-8")
    except (tarfile.TarError, ValueError):
        raise ArchiveError(f"{path} is not a Nitpicker archive: it is not a TAR file") from None
    try:
        infos = listing.getmembers()
        has_end_mark = whole.part(listing.offset, BLOCKSIZE).read() == bytes(BLOCKSIZE)
    except (tarfile.TarError, ValueError):
        has_end_mark = False
    if not has_end_mark:
        raise ArchiveError(f"{path} is cut off or damaged: the TAR file ends early")
    named = {PurePosixPath(info.name): info for info in infos if info.isreg() and not info.sparse}
    return {
        name: whole.part(info.offset_data, info.size)
        for name, info in named.items()
        if not name.is_absolute() and ".." not in name.parts
    }


def _gunzip(file: BinaryIO, plain: BinaryIO, path: Path, max_size: int) -> None:
    file.seek(0)
    try:
        with gzip.open(file) as stream:
            while plain.tell() <= max_size and (chunk := stream.read(_CHUNK)):
                plain.write(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ArchiveError(f"{path} is cut off or damaged: {error}") from None


def _header(name: str, kind: bytes, size: int) -> bytes:
    info = TarInfo(name)
    info.type, info.size, info.mtime = kind, size, int(time.time())
    info.mode = 0o755 if kind == tarfile.DIRTYPE else 0o644
    return info.tobuf(tarfile.GNU_FORMAT, "utf-8")
