"""One connection to an unpacked `db.sqlite`, always inside a transaction."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import dataset
from sqlalchemy import CursorResult
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool

from nitpicker.domain.errors import ArchiveError

FORMAT_VERSION = 1

# `WHERE id IN {EACH}` with `as_json(ids)` takes any number of values in one statement.
EACH = "(SELECT value FROM json_each(?))"

# Few sizes, so that the statements stay in the cache.
_ROWS_PER_STATEMENT = (200, 20, 1)

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

Row = Sequence[Any]


def as_json(value: Any) -> str:
    return _encode(value)


def each(values: Iterable[object]) -> str:
    return _encode(list(values))


class Database:
    """`name` is the archive's, for messages."""

    def __init__(self, file: Path, name: Path) -> None:
        self._name = name

        def connect() -> sqlite3.Connection:
            return sqlite3.connect(file, isolation_level=None, check_same_thread=False)

        self._dataset = dataset.connect(
            "sqlite://",
            engine_kwargs={"creator": connect, "poolclass": StaticPool},
            ensure_schema=False,
            sqlite_wal_mode=False,
        )
        try:
            self._connection = self._dataset.executable
        except DBAPIError as error:
            raise self._explained(error) from None

    def prepare(self, is_new: bool) -> None:
        """Check that this is an archive we can read, and add the tables that it lacks."""
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ArchiveError(
                f"{self._name} has format version {version}, and this Nitpicker reads up to "
                f"{FORMAT_VERSION}; upgrade Nitpicker"
            )
        if not is_new and not (self.has_table("info") and self.has_table("pages")):
            raise ArchiveError(f"{self._name} is damaged: its database has no info or pages table")
        # The copy need not outlive a power cut: it is checked before a run resumes from it.
        self.run("PRAGMA synchronous = OFF")
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA cache_size = -32000")
        self.run("BEGIN")
        schema = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
        for statement in schema.split(";")[:-1]:
            self.run(statement)
        self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def run(self, sql: str, *parameters: Any) -> CursorResult[Any]:
        return self._execute(sql, parameters)

    def run_many(self, sql: str, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            self._execute(sql, rows)

    def insert(self, into: str, width: int, values: list[Any]) -> None:
        """Insert rows given as one flat list. AUTOINCREMENT is paid per statement, not per row.

        OR FAIL spares SQLite a journal for each statement. An error ends the transaction anyway.
        """
        row, done = f"({','.join('?' * width)})", 0
        for count in _ROWS_PER_STATEMENT:
            size = count * width
            starts = range(done, len(values) - size + 1, size)
            chunks = [tuple(values[start : start + size]) for start in starts]
            self.run_many(f"INSERT OR FAIL INTO {into} VALUES {','.join([row] * count)}", chunks)
            done += len(chunks) * size

    def rows(self, sql: str, *parameters: Any) -> Sequence[Row]:
        try:
            return self.run(sql, *parameters).all()
        except DBAPIError as error:
            raise self._explained(error) from None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def record(self, sql: str) -> Mapping[Any, Any] | None:
        return self.run(sql).mappings().first()

    def has_table(self, table: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = ?", table))

    def commit(self) -> None:
        self.run("COMMIT")
        self.run("BEGIN")

    def vacuum(self) -> None:
        self.run("COMMIT")
        self.run("VACUUM")
        self.run("BEGIN")

    def seal(self) -> None:
        """Commit, and fold the write-ahead log into the one file. The original ignores a log."""
        self.run("COMMIT")
        self.run("PRAGMA journal_mode = DELETE")

    def close(self) -> None:
        """What is not committed is lost."""
        self._dataset.close()

    def _execute(self, sql: str, parameters: Any) -> CursorResult[Any]:
        try:
            return self._connection.exec_driver_sql(sql, parameters)
        except DBAPIError as error:
            raise self._explained(error) from None

    def _explained(self, error: DBAPIError) -> ArchiveError:
        code = getattr(error.orig, "sqlite_errorname", "")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            return ArchiveError(f"cannot write the working copy of {self._name}: {error.orig}")
        return ArchiveError(f"{self._name} has a damaged database: {error.orig}")
