"""The ResultCache port: one SQLite file in the user's cache folder."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS results (key blob PRIMARY KEY, day integer, record blob);
    CREATE INDEX IF NOT EXISTS results_day_index ON results (day);
"""
_DAYS_KEPT = 90
_DAYS_BETWEEN_RENEWALS = 30
_SECONDS_A_DAY = 86_400
_SECONDS_BETWEEN_WRITES = 2
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def cache_file() -> Path:
    # The XDG specification says to ignore a relative path.
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = home if os.path.isabs(home) else os.path.expanduser("~/.cache")
    return Path(folder, "nitpicker", "analysis.sqlite")


class SqliteResultCache:
    """Keeps analyzers' records from one analysis to the next.

    After its first error it warns, and behaves as an empty cache that keeps nothing.
    """

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._path = path
        self._warn = warn
        self._today = int(time.time() // _SECONDS_A_DAY)
        self._unwritten: list[tuple[bytes, int, bytes]] = []
        self._next_write = time.monotonic() + _SECONDS_BETWEEN_WRITES
        self._db: sqlite3.Connection | None = None
        with self._surviving():
            # Results quote pages that may be private.
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(path)
            self._db.executescript(_SCHEMA)

    def get(self, key: bytes) -> bytes | None:
        row = None
        with self._surviving():
            if self._db:
                sql = "SELECT record, CAST(day AS integer) FROM results WHERE key = ?"
                row = self._db.execute(sql, (key,)).fetchone()
        if row is None:
            return None
        try:
            record = zlib.decompress(row[0])  # which checks its checksum
        except (zlib.error, TypeError):
            return None
        if (row[1] or 0) < self._today - _DAYS_BETWEEN_RENEWALS:
            self.put(key, record)
        return record

    def put(self, key: bytes, record: bytes) -> None:
        self._unwritten.append((key, self._today, zlib.compress(record, 1)))
        if time.monotonic() >= self._next_write:
            self._write()

    def close(self) -> None:
        self._write()
        if self._db:
            self._db.close()

    def _write(self) -> None:
        """Write in short bursts, so that another analysis can share the file."""
        rows, self._unwritten = self._unwritten, []
        self._next_write = time.monotonic() + _SECONDS_BETWEEN_WRITES
        if self._db and rows:
            with self._surviving(), self._db as db:
                db.execute("DELETE FROM results WHERE day < ?", (self._today - _DAYS_KEPT,))
                db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if self._db:
                self._db.close()
                self._db = None
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                for suffix in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        os.remove(f"{self._path}{suffix}")
                self._warn(f"the cache {self._path} is damaged; the next analysis starts a new one")
            else:
                self._warn(f"going on without the cache {self._path}: {error}")
