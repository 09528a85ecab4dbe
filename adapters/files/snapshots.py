"""The snapshots of an open archive: its ZIP, read in place, and a spool of newer ones.

Both hold ZIP entries, so saving copies bytes and compresses nothing.
"""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nitpicker.adapters.files.byte_ranges import ByteRange, Window
from nitpicker.adapters.files.io_errors import explained
from nitpicker.domain.errors import ArchiveError, DamagedContentError
from nitpicker.domain.page import Snapshot

# APPNOTE 4.3.7, from the checksum on: CRC, both sizes, and the lengths of name and extra field.
_LOCAL_HEADER = struct.Struct("<14x3L2H")
_FILE_MODE = 0o100644 << 16


class _Entry(NamedTuple):
    info: ZipInfo
    stored: ByteRange  # its header, its data and any data descriptor


class SnapshotStore:
    def __init__(self, packed: ByteRange | None, name: Path, max_size: int) -> None:
        self._packed = packed
        self._name = name
        self._max_size = max_size
        self._spool: BinaryIO | None = None
        self.spool_size = 0
        self._spooled: dict[str, _Entry] = {}
        self._listed: dict[str, _Entry] | None = None

    def spool_to(self, spool: BinaryIO, committed: int) -> None:
        """Take up the first `committed` bytes of the spool, and append from there."""
        self._spool = spool
        self._entries()  # a damaged ZIP must stop a run before it starts, not when it saves
        spool.truncate(committed)
        while self.spool_size < committed:
            rest = ByteRange(spool, self.spool_size, committed - self.spool_size)
            crc, deflated_size, size, name_length, _ = _local_header(rest)
            name = rest.part(_LOCAL_HEADER.size, name_length).read().decode(errors="replace")
            self._note_spooled(_zip_info(name, crc, deflated_size, size))

    def put(self, name: str, snapshot: Snapshot) -> None:
        assert self._spool, "only a workspace takes snapshots"
        info = _zip_info(name, snapshot.crc, len(snapshot.deflated), snapshot.size)
        with explained("write the working copy of", self._name):
            if self._spool.tell() != self.spool_size:
                self._spool.seek(self.spool_size)
            self._spool.write(info.FileHeader(zip64=False))
            self._spool.write(snapshot.deflated)
        self._note_spooled(info)

    def get(self, name: str) -> Snapshot | None:
        entry = self._spooled.get(name) or self._entries().get(name)
        if entry is None:
            return None
        info = entry.info
        with explained("read", self._name):
            *_, name_length, extra_length = _local_header(entry.stored)
            start = _LOCAL_HEADER.size + name_length + extra_length
            data = entry.stored.part(start, info.compress_size).read()
        if info.compress_type == zipfile.ZIP_STORED:
            data = zlib.compress(data, 1, -zlib.MAX_WBITS)
        return Snapshot(data, info.CRC, info.file_size)

    def flush(self) -> None:
        if self._spool:
            self._spool.flush()

    def problems(self, names: Iterable[str]) -> Iterator[str]:
        for name in names:
            snapshot = self.get(name)
            try:
                if snapshot is None:
                    raise DamagedContentError("it is missing")
                snapshot.data()
            except DamagedContentError as error:
                yield f"the snapshot {name} is damaged: {error.cause}"

    @property
    def spooled_names(self) -> list[str]:
        return list(self._spooled)

    def write_zip(self, names: Iterable[str], output: BinaryIO) -> None:
        """Write a ZIP of these snapshots at the output's position."""
        available = self._entries() | self._spooled
        entries = [available[name] for name in set(names) if name in available]
        entries.sort(key=lambda entry: (entry.stored.file is self._spool, entry.stored.start))
        for adjacent in _joined(entry.stored for entry in entries):
            adjacent.copy_to(output)
        offset = 0
        for info, stored in entries:
            info.header_offset = offset
            offset += stored.size
        with ZipFile(_Tail(output, offset), "w") as directory:
            directory.filelist = [entry.info for entry in entries]

    def _note_spooled(self, info: ZipInfo) -> None:
        assert self._spool
        size = _LOCAL_HEADER.size + len(info.filename) + info.compress_size
        self._spooled[info.filename] = _Entry(info, ByteRange(self._spool, self.spool_size, size))
        self.spool_size += size

    def _entries(self) -> dict[str, _Entry]:
        if self._listed is None:
            self._listed = self._list(self._packed) if self._packed else {}
        return self._listed

    def _list(self, packed: ByteRange) -> dict[str, _Entry]:
        try:
            with ZipFile(Window(packed)) as listing:
                infos = sorted(listing.infolist(), key=lambda info: info.header_offset)
                ends = [*(info.header_offset for info in infos[1:]), listing.start_dir]
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise ArchiveError(f"{self._name} has a damaged snapshot ZIP: {error}") from None
        if sum(info.file_size for info in infos) > self._max_size:
            raise ArchiveError(f"{self._name} unpacks to more than --max-archive-size")
        return {
            info.filename: _Entry(info, packed.part(info.header_offset, end - info.header_offset))
            for info, end in zip(infos, ends, strict=False)
        }


class _Tail(io.RawIOBase):
    """Lets `zipfile` write the central directory of entries that are in the output already."""

    def __init__(self, output: BinaryIO, position: int) -> None:
        self._output = output
        self._position = position

    def tell(self) -> int:
        return self._position

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._position += len(data)
        return self._output.write(data)


def _zip_info(name: str, crc: int, deflated_size: int, size: int) -> ZipInfo:
    info = ZipInfo(name)
    info.compress_type, info.external_attr = ZIP_DEFLATED, _FILE_MODE
    info.CRC, info.compress_size, info.file_size = crc, deflated_size, size
    return info


def _local_header(entry: ByteRange) -> tuple[int, ...]:
    header = entry.part(0, _LOCAL_HEADER.size).read()
    return _LOCAL_HEADER.unpack(header.ljust(_LOCAL_HEADER.size, b"\0"))


def _joined(ranges: Iterable[ByteRange]) -> Iterator[ByteRange]:
    file, start, end = None, 0, 0
    for piece in ranges:
        if piece.file is not file or piece.start != end:
            if file:
                yield ByteRange(file, start, end - start)
            file, start = piece.file, piece.start
        end = piece.start + piece.size
    if file:
        yield ByteRange(file, start, end - start)
