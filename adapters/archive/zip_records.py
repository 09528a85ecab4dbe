"""The headers and the central directory of a ZIP file, as PKWARE's APPNOTE 4.3 lays them out.

`zipfile` holds about a kilobyte for each entry, and cannot copy one without compressing it again.
"""

from collections.abc import Iterable, Iterator
from io import BytesIO
from struct import Struct, error
from typing import BinaryIO, NamedTuple

from nitpicker.adapters.archive.byte_ranges import ByteRange

STORED, DEFLATED = 0, 8

_LOCAL = Struct("<4s3H4L2H")
_CENTRAL = Struct("<4s4H4L5H2L")
_END = Struct("<4s4H2LH")
_END_64 = Struct("<4sQ2H2L4Q")
_LOCATOR_64 = Struct("<4sLQL")
_EXTRA = Struct("<2H")
_EXTRA_64 = Struct("<2H3Q")
_FULL = 0xFFFFFFFF  # says that the value is in the ZIP64 record
_MOST_ENTRIES = _LONGEST_COMMENT = 0xFFFF
_VERSION, _VERSION_64, _ON_UNIX = 20, 45, 3 << 8
_FILE_MODE = 0o100644 << 16
_FIRST_OF_1980 = (1 << 5 | 1) << 16


class ZipEntry(NamedTuple):
    """One member, as the central directory lists it. `offset` is that of its local header."""

    offset: int
    crc: int
    deflated_size: int
    size: int
    method: int = DEFLATED
    flags: int = 0
    time: int = _FIRST_OF_1980


def local_header(name: str, entry: ZipEntry) -> bytes:
    fields = (_VERSION, entry.flags, entry.method, entry.time, *entry[1:4], len(_raw(name)), 0)
    return _LOCAL.pack(b"PK\3\4", *fields) + _raw(name)


def read_local_header(file: ByteRange, offset: int) -> tuple[str, ZipEntry, int]:
    """Return the name, the entry, and where its data starts. Nonsense shows in the checksum."""
    header = file.part(offset, _LOCAL.size).read().ljust(_LOCAL.size, b"\0")
    _, _, flags, method, time, crc, deflated, size, name_length, extra = _LOCAL.unpack(header)
    name = _text(file.part(offset + _LOCAL.size, name_length).read())
    entry = ZipEntry(offset, crc, deflated, size, method, flags, time)
    return name, entry, offset + _LOCAL.size + name_length + extra


def read_directory(file: ByteRange) -> tuple[int, Iterator[tuple[str, ZipEntry]]]:
    """Return where the directory starts, and its entries. Damage raises ValueError."""
    tail_size = _END_64.size + _LOCATOR_64.size + _END.size + _LONGEST_COMMENT
    tail = file.part(max(0, file.size - tail_size), tail_size).read()
    end = tail.rfind(b"PK\5\6", 0, len(tail) - _END.size + 4)
    if end < 0:
        raise ValueError("it has no central directory")
    count, size, start = _END.unpack_from(tail, end)[4:7]
    end_64 = end - _LOCATOR_64.size - _END_64.size
    if end_64 >= 0 and tail.startswith(b"PK\6\7", end - _LOCATOR_64.size):
        count, size, start = _END_64.unpack_from(tail, end_64)[-3:]
        end = end_64
    if start + size != file.size - len(tail) + end:
        raise ValueError("its central directory is out of place")
    return start, _entries(BytesIO(file.part(start, size).read()), count, start)


def write_directory(entries: Iterable[tuple[str, ZipEntry]], start: int, output: BinaryIO) -> None:
    count = size = 0
    for name, entry in entries:
        wide, extra = (entry.size, entry.deflated_size, entry.offset), b""
        if max(wide) >= _FULL:
            extra = _EXTRA_64.pack(1, _EXTRA_64.size - _EXTRA.size, *wide)
            entry = entry._replace(size=_FULL, deflated_size=_FULL, offset=_FULL)
        version, raw = _VERSION_64 if extra else _VERSION, _raw(name)
        header = _CENTRAL.pack(
            *(b"PK\1\2", _ON_UNIX | version, version, entry.flags, entry.method, entry.time),
            *(*entry[1:4], len(raw), len(extra), 0, 0, 0, _FILE_MODE, entry.offset),
        )
        count, size = count + 1, size + output.write(header + raw + extra)
    if count >= _MOST_ENTRIES or max(start, size) >= _FULL:
        head = (b"PK\6\6", _END_64.size - 12, _VERSION_64, _VERSION_64, 0, 0)
        output.write(_END_64.pack(*head, count, count, size, start))
        output.write(_LOCATOR_64.pack(b"PK\6\7", 0, start + size, 1))
    count = min(count, _MOST_ENTRIES)
    output.write(_END.pack(b"PK\5\6", 0, 0, count, count, min(size, _FULL), min(start, _FULL), 0))


def _entries(directory: BytesIO, count: int, start: int) -> Iterator[tuple[str, ZipEntry]]:
    try:
        while header := directory.read(_CENTRAL.size):
            mark, _, _, flags, method, time, crc, deflated, size, *rest = _CENTRAL.unpack(header)
            name, extra, _ = map(directory.read, rest[:3])
            offset = rest[-1]
            if _FULL in (size, deflated, offset):
                size, deflated, offset = _widened([size, deflated, offset], extra)
            if mark != b"PK\1\2" or offset + deflated > start:
                raise ValueError("its central directory has a bad entry")
            yield _text(name), ZipEntry(offset, crc, deflated, size, method, flags, time)
            count -= 1
        if count > 0:
            raise ValueError("its central directory lacks an entry")
    except error:
        raise ValueError("its central directory is cut off") from None


def _widened(values: list[int], extra: bytes) -> list[int]:
    """Return the values with those that overflowed taken from ZIP64.

    The ZIP64 field holds just the values that did not fit, in this order.
    """
    kind, length = _EXTRA.unpack_from(extra)
    while kind != 1:
        extra = extra[_EXTRA.size + length :]
        kind, length = _EXTRA.unpack_from(extra)
    wide = iter(Struct(f"<{values.count(_FULL)}Q").unpack_from(extra, _EXTRA.size))
    return [next(wide) if value == _FULL else value for value in values]


def _raw(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")
