"""Reads archive files with the standard library alone, as another program would."""

import io
import json
import shutil
import sqlite3
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

FIXTURES = Path(__file__).parents[1] / "fixtures"


def fixture_copy(name, folder):
    return Path(shutil.copyfile(FIXTURES / name, folder / Path(name).name))


def members(path):
    with tarfile.open(path) as tar:
        return {info.name: tar.extractfile(info).read() for info in tar if info.isreg()}


def write_tar(path, files, mode="w"):
    with tarfile.open(path, mode) as tar:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))


@contextmanager
def editing_database(path):
    """Change an archive's database behind Nitpicker's back."""
    files = members(path)
    [name] = [name for name in files if name.endswith("/db.sqlite")]
    with TemporaryDirectory() as folder:
        file = Path(folder, "db.sqlite")
        file.write_bytes(files[name])
        db = sqlite3.connect(file, isolation_level=None)
        yield db
        db.close()
        write_tar(path, files | {name: file.read_bytes()})


class Stored:
    """An archive's contents at the moment of reading. `origin` is cut from the URLs."""

    def __init__(self, path, origin=""):
        self.origin = origin
        self.files = {name.partition("/")[2]: data for name, data in members(path).items()}
        data = bytearray(self.files["db.sqlite"])
        data[18:20] = b"\1\1"  # a database in memory cannot be in WAL mode
        self.db = sqlite3.connect(":memory:")
        self.db.deserialize(bytes(data))
        self.db.row_factory = sqlite3.Row
        self.zip = zipfile.ZipFile(io.BytesIO(self.files["snapshot-html.zip"]))
        self.pages = {self.short(row["url"]): row for row in self.rows("SELECT * FROM pages")}
        self._paths = {row["id"]: path for path, row in self.pages.items()}

    def short(self, url):
        is_own = self.origin and url.startswith(self.origin)
        return (url.removeprefix(self.origin) or "/") if is_own else url

    def rows(self, sql, *parameters):
        return [dict(row) for row in self.db.execute(sql, parameters)]

    def snapshot(self, path):
        name = self.pages[path]["html"]
        return name and self.zip.read(name.removeprefix("snapshot-html/")).decode()

    def destination(self, path):
        return self._paths.get(self.pages[path]["redirectDestId"])

    def links(self, path):
        return [self._paths[row["hrefId"]] for row in self.children("anchors", path)]

    def children(self, table, path):
        sql = f'SELECT * FROM "{table}" WHERE pageId = ? ORDER BY id'
        return self.rows(sql, self.pages[path]["id"])

    def resources(self):
        return {self.short(row["url"]): row for row in self.rows("SELECT * FROM resources")}

    def events(self, run=None):
        """Return {path: (kind, changes)} for a run, by default the latest."""
        sql = "SELECT * FROM events WHERE run = coalesce(?, (SELECT max(id) FROM runs))"
        rows = self.rows(sql, run)
        return {
            self._paths.get(e["pageId"]) or self.short(e["fileUrl"]): (
                e["kind"],
                json.loads(e["changes"] or "null"),  # a long event is packed
            )
            for e in rows
        }

    def kinds(self, run=None):
        return {path: kind for path, (kind, _) in self.events(run).items()}

    def picture(self, reached_only=False):
        """All that is stored of each page, free of ids and dates, for comparing archives."""
        resources = {row["id"]: url for url, row in self.resources().items()}
        volatile = ("id", "pageId", "hrefId", "html", "redirectDestId", "responseHeaders")
        volatile += ("order",) if reached_only else ()

        def steady(row):
            return {name: value for name, value in row.items() if name not in volatile}

        return {
            path: steady(row)
            | {
                "destination": self.destination(path),
                "snapshot": self.snapshot(path),
                "links": self.links(path),
                "anchors": [steady(row) for row in self.children("anchors", path)],
                "images": [steady(row) for row in self.children("images", path)],
                "resources": sorted(
                    resources[row["resourceId"]]
                    for row in self.children("resources-referrers", path)
                ),
            }
            for path, row in self.pages.items()
            if row["scraped"] or not reached_only
        }
