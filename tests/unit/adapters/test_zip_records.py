"""Our ZIP directories against the standard library's."""

import io
import random
import zipfile

import pytest

from nitpicker.adapters.archive import zip_records
from nitpicker.adapters.archive.byte_ranges import ByteRange
from nitpicker.adapters.archive.zip_records import ZipEntry

GIGABYTE = 2**30


def listed(file):
    return list(zip_records.read_directory(ByteRange.whole(file))[1])


def facts(info):
    return info.filename, info.header_offset, info.CRC, info.compress_size, info.file_size


def zipped(count):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = b"a comment"
        for number in range(count):
            archive.writestr(f"{number}.html", "茶" * (number % 50))
    return file


@pytest.mark.parametrize("count", [0, 3, 70_000])
def test_it_reads_what_zipfile_writes(count):
    file = zipped(count)
    expected = list(map(facts, zipfile.ZipFile(file).infolist()))
    assert [(name, *entry[:4]) for name, entry in listed(file)] == expected


@pytest.mark.parametrize(("count", "step"), [(0, 0), (3, 100), (70_000, 100), (4, 2 * GIGABYTE)])
def test_zipfile_reads_what_it_writes(tmp_path, count, step):
    entries = [(f"{n}.html", ZipEntry(n * step, n, 50, 500)) for n in range(count)]
    with (tmp_path / "sparse.zip").open("w+b") as file:
        zip_records.write_directory(entries, file.seek(count * step), file)
        found = list(map(facts, zipfile.ZipFile(file).infolist()))
        assert found == [(name, *entry[:4]) for name, entry in entries]
        assert listed(file) == entries


def test_damage_to_the_directory_is_a_value_error_or_loses_no_entry():
    whole, rng, refused = zipped(5).getvalue(), random.Random(1), 0
    for _ in range(2000):
        data = bytearray(whole)
        at = rng.randrange(whole.index(b"PK\1\2"), len(data) - 4)
        data[at : at + 4] = rng.choice([b"\xff" * 4, bytes(4), rng.randbytes(4), b""])
        try:
            assert len(listed(io.BytesIO(data))) == 5
        except ValueError:
            refused += 1
    assert refused > 500
