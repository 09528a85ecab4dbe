"""The snapshots of an open archive: its ZIP, read in place, and a spool of newer ones.

Both hold ZIP entries, so saving copies bytes and compresses nothing.
"""

import re
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from struct import Struct
from typing import BinaryIO

from nitpicker.adapters.archive import zip_records
from nitpicker.adapters.archive.byte_ranges import ByteRange
from nitpicker.adapters.archive.io_errors import explained
from nitpicker.adapters.archive.zip_records import ZipEntry
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.errors import ArchiveError, DamagedContentError

_ENTRY = Struct(">?QL2Q2HL")  # whether there is an entry, and its fields
_NUMBERED = re.compile(r"([1-9][0-9]{0,8})\.html")
_MOST_GAPS_FOR_AN_ENTRY = 8


class _Entries:
    """The entries that lie in one file. Each reaches to the next, any data descriptor included.

    Snapshots are named by the ids of their pages, so most fit in one table by that number,
    in a quarter of the memory of a dict.
    """

    def __init__(self, file: ByteRange, entries: Iterable[tuple[str, ZipEntry]] = ()) -> None:
        self.file = file
        self._by_number = bytearray()
        self._by_name: dict[str, bytes] = {}
        self._offsets = array("Q")
        self.unpacked_size = 0
        for name, entry in entries:
            self._add(name, entry)
        self._offsets = array("Q", sorted(self._offsets))

    def __contains__(self, name: str) -> bool:
        return name in self._by_name or any(self._by_number[_slot_of(name)][:1])

    def __getitem__(self, name: str) -> ZipEntry:
        packed = self._by_name.get(name) or self._by_number[_slot_of(name)]
        return ZipEntry._make(_ENTRY.unpack(packed)[1:])

    def names(self) -> list[str]:
        taken = enumerate(self._by_number[:: _ENTRY.size])
        numbered = (f"{number}.html" for number, is_taken in taken if is_taken)
        return list(dict.fromkeys((*numbered, *self._by_name)))

    def append(self, name: str, entry: ZipEntry, end: int) -> None:
        self._add(name, entry)
        self.file = self.file._replace(size=end)

    def _add(self, name: str, entry: ZipEntry) -> None:
        self._offsets.append(entry.offset)
        self.unpacked_size += entry.size
        packed, slot, table = _ENTRY.pack(True, *entry), _slot_of(name), self._by_number
        room = _ENTRY.size * _MOST_GAPS_FOR_AN_ENTRY * len(self._offsets)
        if 0 < slot.stop <= room and name not in self._by_name:
            table += bytes(max(0, slot.stop - len(table)))
            table[slot] = packed
        else:
            self._by_name[name] = packed

    def extent(self, entry: ZipEntry) -> ByteRange:
        start = entry.offset
        following = bisect_right(self._offsets, start)
        end = self._offsets[following] if following < len(self._offsets) else self.file.size
        return self.file.part(start, end - start)


class SnapshotStore:
    """Gets and puts HTML by name. What is put goes to the spool until the archive is saved."""

    def __init__(self, packed: ByteRange | None, name: Path, max_size: int) -> None:
        self._packed = packed
        self._name = name
        self._max_size = max_size
        self._spooled: _Entries | None = None
        self._listed: _Entries | None = None

    @property
    def spool_size(self) -> int:
        return self._spooled.file.size if self._spooled else 0

    @property
    def spooled_names(self) -> list[str]:
        return self._spooled.names() if self._spooled else []

    def spool_to(self, spool: BinaryIO, committed: int) -> None:
        """Take up the first `committed` bytes of the spool, and append from there."""
        self._stored()  # a damaged ZIP must stop a run before it starts, not when it saves
        spool.truncate(committed)
        self._spooled, whole = _Entries(ByteRange(spool, 0, 0)), ByteRange(spool, 0, committed)
        while self.spool_size < committed:
            name, entry, data_start = zip_records.read_local_header(whole, self.spool_size)
            self._spooled.append(name, entry, data_start + entry.deflated_size)

    def put(self, name: str, snapshot: Snapshot) -> None:
        assert self._spooled, "only a workspace takes snapshots"
        entry = ZipEntry(self.spool_size, snapshot.crc, len(snapshot.deflated), snapshot.size)
        spool, data = self._spooled.file.file, zip_records.local_header(name, entry)
        with explained("write the working copy of", self._name):
            if spool.tell() != entry.offset:
                spool.seek(entry.offset)
            size = spool.write(data + snapshot.deflated)
        self._spooled.append(name, entry, entry.offset + size)

    def get(self, name: str) -> Snapshot | None:
        holder = self._holder_of(name)
        if holder is None:
            return None
        entry = holder[name]
        with explained("read", self._name):
            data_start = zip_records.read_local_header(holder.file, entry.offset)[2]
            data = holder.file.part(data_start, entry.deflated_size).read()
        if entry.method == zip_records.STORED:
            data = zlib.compress(data, 1, -zlib.MAX_WBITS)
        return Snapshot(data, entry.crc, entry.size)

    def flush(self) -> None:
        if self._spooled:
            self._spooled.file.file.flush()

    def problems(self, names: Iterable[str]) -> Iterator[str]:
        for name in names:
            snapshot = self.get(name)
            try:
                if snapshot is None:
                    raise DamagedContentError("it is missing")
                snapshot.data()
            except DamagedContentError as error:
                yield f"the snapshot {name} is damaged: {error.cause}"

    def write_zip(self, names: Iterable[str], output: BinaryIO) -> None:
        """Write a ZIP of these snapshots at the output's position."""
        kept: dict[_Entries, list[str]] = {h: [] for h in (self._stored(), self._spooled) if h}
        for name in dict.fromkeys(names):
            if holder := self._holder_of(name):
                kept[holder].append(name)
        start = output.tell()
        for holder, held in kept.items():
            held.sort(key=lambda name: holder[name].offset)
            for adjacent in _joined(holder.extent(holder[name]) for name in held):
                adjacent.copy_to(output)
        zip_records.write_directory(_end_to_end(kept), output.tell() - start, output)

    def _holder_of(self, name: str) -> _Entries | None:
        if self._spooled and name in self._spooled:
            return self._spooled
        stored = self._stored()
        return stored if stored and name in stored else None

    def _stored(self) -> _Entries | None:
        if self._packed and self._listed is None:
            try:
                end, entries = zip_records.read_directory(self._packed)
                listed = _Entries(self._packed.part(0, end), entries)
            except (OSError, ValueError) as error:
                raise ArchiveError(f"{self._name} has a damaged snapshot ZIP: {error}") from None
            if listed.unpacked_size > self._max_size:
                raise ArchiveError(f"{self._name} unpacks to more than --max-archive-size")
            self._listed = listed
        return self._listed


def _slot_of(name: str) -> slice:
    """Where an entry lies in the table by number. Any other name has an empty slot."""
    if not (numbered := _NUMBERED.fullmatch(name)):
        return slice(0, 0)
    start = int(numbered[1]) * _ENTRY.size
    return slice(start, start + _ENTRY.size)


def _end_to_end(kept: dict[_Entries, list[str]]) -> Iterator[tuple[str, ZipEntry]]:
    offset = 0
    for holder, names in kept.items():
        for name in names:
            entry = holder[name]
            yield name, entry._replace(offset=offset)
            offset += holder.extent(entry).size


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
