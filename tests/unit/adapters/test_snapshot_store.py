"""Snapshots are found under any name, though most are kept by their number."""

import io
import zipfile
from pathlib import Path

from nitpicker.adapters.archive.byte_ranges import ByteRange
from nitpicker.adapters.archive.snapshots import SnapshotStore
from nitpicker.domain.archive.page import Snapshot

NAMES = ["30.html", "999999999.html", "0.html", "01.html", "a.html", "1.html", "5.html"]


def test_each_name_keeps_its_latest_snapshot_in_the_spool_and_in_the_zip(tmp_path):
    with (tmp_path / "spool").open("w+b") as spool, (tmp_path / "zip").open("w+b") as packed:
        store = SnapshotStore(None, Path("site"), 0)
        store.spool_to(spool, 0)
        for edition in ("old", "new"):
            for name in NAMES:
                store.put(name, Snapshot.of(f"{edition} {name}"))
        store.flush()
        assert sorted(store.spooled_names) == sorted(NAMES)
        store.write_zip(NAMES, packed)
        packed.flush()
        for each in (store, SnapshotStore(ByteRange.whole(packed), Path("site"), 1000)):
            assert [each.get(name).html() for name in NAMES] == [f"new {name}" for name in NAMES]
            assert [each.get(name) for name in ("2.html", "31.html", "b.html")] == [None] * 3
    with zipfile.ZipFile(io.BytesIO((tmp_path / "zip").read_bytes())) as read:
        assert read.namelist() == NAMES
