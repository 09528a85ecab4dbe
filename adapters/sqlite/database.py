"""One connection to an unpacked `db.sqlite`, always inside a transaction."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nitpicker.domain.errors import ArchiveError, DamagedContentError

if TYPE_CHECKING:
    import dataset

# `WHERE id IN {EACH}` with `as_json(ids)` takes any number of values in one statement.
EACH = "(SELECT value FROM json_each(?))"

# Few sizes, so that the statements stay in the cache.
_ROWS_PER_STATEMENT = (200, 20, 1)

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode

Row = Sequence[Any]
_JSON_COLUMNS = (
    ("pages", "responseHeaders"),
    ("resources", "responseHeaders"),
    ("page_traces", "loaded"),
    ("runs", "overrides"),
    ("runs", "counts"),
    ("events", "changes"),
    ("file_versions", "record"),
    ("ignored", "change"),
    ("findings", "urls"),
    ("findings", "unchecked"),
    ("looks", "record"),
    ("notes", "value"),
)


def as_json(value: Any) -> str:
    return _encode(value)


def from_json(stored: str | bytes) -> Any:
    try:
        return json.loads(stored)
    except ValueError as error:
        raise DamagedContentError(f"not JSON: {error}") from None


def each(values: Iterable[object]) -> str:
    return _encode(list(values))


class _Connection(sqlite3.Connection):
    """A connection that ignores SQLAlchemy's commits and rollbacks.

    Only our own statements end a transaction. SQLAlchemy would end it whenever it connects.
    """

    def commit(self) -> None:
        pass

    def rollback(self) -> None:
        pass


class Database:
    """Runs SQL, and turns SQLite's errors into ours. `name` is the archive's, for messages."""

    def __init__(self, file: Path, name: Path) -> None:
        self.name = name
        self._dataset: dataset.Database | None = None
        try:
            self._connection = sqlite3.connect(
                file, isolation_level=None, check_same_thread=False, factory=_Connection
            )
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def begin(self) -> None:
        # The copy need not outlive a power cut: it is checked before a run resumes from it.
        self.run("PRAGMA synchronous = OFF")
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA cache_size = -8000")
        self.run("BEGIN")

    def enlarge_cache(self) -> None:
        """Give SQLite more memory for a crawl.

        A crawl writes all over its indexes. Other work mostly reads tables from end to end.
        """
        self.run("PRAGMA cache_size = -32000")

    @contextmanager
    def table(self, name: str) -> Iterator["dataset.Table"]:
        """Open a table through dataset, off the hot path.

        Decode rows inside, so that nonsense in them is named.
        """
        import dataset
        from sqlalchemy.exc import DBAPIError
        from sqlalchemy.pool import StaticPool

        engine = {"creator": lambda: self._connection, "poolclass": StaticPool}
        self._dataset = self._dataset or dataset.connect(
            "sqlite://",
            engine_kwargs=engine | {"json_serializer": as_json},
            ensure_schema=False,
            sqlite_wal_mode=False,
        )
        try:
            with self._decoding(name, dataset.DatasetError):
                yield self._dataset.load_table(name)
        except DBAPIError as error:
            raise self._explained(error.orig) from None

    @contextmanager
    def records(self, name: str, clause: str = "", *values: Any) -> Iterator[list[dict[str, Any]]]:
        """Read rows as dictionaries. Importing dataset would double the time of `history`."""
        if not self.has_table(name):
            raise ArchiveError(f"{self.name} has a damaged {name} table: it is missing")
        columns = self.column("SELECT name FROM pragma_table_info(?)", name)
        rows = self.rows(f"SELECT * FROM {name} {clause}", *values)
        with self._decoding(name):
            yield [dict(zip(columns, row, strict=True)) for row in rows]

    def run_script(self, sql: str) -> None:
        """Run several statements. Unlike `executescript`, this stays inside the transaction."""
        for statement in sql.split(";")[:-1]:
            self.run(statement)

    def run(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, parameters)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def run_many(self, sql: str, rows: Collection[tuple[Any, ...]]) -> None:
        try:
            if rows:
                self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explained(error) from None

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
            return self.run(sql, *parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def stream(self, sql: str, *parameters: Any) -> Iterator[Row]:
        """Yield rows one by one, where a list of them all would take much memory."""
        try:
            # A stream that is abandoned would close a bare cursor, maybe after its connection.
            yield from chain(self.run(sql, *parameters))
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.stream(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        self._connection.create_function(name, 1, function, deterministic=True)

    def has_table(self, table: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = ?", table))

    def commit(self) -> None:
        self.run("COMMIT")
        self.run("BEGIN")

    def vacuum(self) -> None:
        self.run("COMMIT")
        self.run("VACUUM")
        self.run("BEGIN")

    @property
    def unused_share(self) -> float:
        """The part of the file that deleted rows have left empty."""
        return float(self.value("PRAGMA freelist_count") / self.value("PRAGMA page_count"))

    def seal(self) -> None:
        """Commit, and fold the write-ahead log into the one file. The original ignores a log."""
        self.run("COMMIT")
        self.run("PRAGMA journal_mode = DELETE")

    def close(self) -> None:
        """Close the connection. What is not committed is lost."""
        if self._dataset:
            self._dataset.close()
            self._dataset = None
        self._connection.close()

    @contextmanager
    def _decoding(self, name: str, *errors: type[Exception]) -> Iterator[None]:
        errors += (ValueError, TypeError, KeyError)
        try:
            yield
        except errors as error:
            raise ArchiveError(f"{self.name} has a damaged {name} table: {error}") from None

    def _explained(self, cause: BaseException | None) -> ArchiveError:
        code = getattr(cause, "sqlite_errorname", "")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            return ArchiveError(f"cannot write the working copy of {self.name}: {cause}")
        return ArchiveError(f"{self.name} has a damaged database: {cause}")


def database_problems(db: Database) -> list[str]:
    structure = db.column("PRAGMA integrity_check(20)")
    if structure != ["ok"]:
        return [f"the database is damaged: {message}" for message in structure]
    dangling = Counter((row[0], row[2]) for row in db.rows("PRAGMA foreign_key_check"))
    problems = [
        f"{count} row(s) of {table} point to a missing row of {parent}"
        for (table, parent), count in dangling.items()
    ]
    for table, column in _JSON_COLUMNS:
        sql = f"SELECT count(*) FROM {table} WHERE {column} NOT NULL AND NOT json_valid({column})"
        if count := db.value(sql):
            problems.append(f"{count} row(s) of {table} have a {column} that is not JSON")
    if db.value("SELECT max(id) - min(id) + 1 != count(*) FROM runs"):
        problems.append("a run is missing from the history")
    return problems
