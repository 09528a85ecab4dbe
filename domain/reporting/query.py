"""A question about one of the report's tables, and the rows that answer it."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from typing import Any

from nitpicker.domain import urls
from nitpicker.domain.config.unknown_keys import refuse_unknown
from nitpicker.domain.errors import UsageError
from nitpicker.domain.reporting.table import Cell, Table
from nitpicker.domain.urls.exclusions import PathGlobs

_STATUS = re.compile(r"-1|[1-9][\dx]{2}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """Which rows of a table are wanted, and in what order.

    A row must meet every field that is given, and one value of each list. A `status` is a code, a
    class such as "4xx", or -1 for no answer. A `url` is a glob on the path, or on the whole URL if
    it has a scheme. `text` and `selector` look into the row's page. `sort` names a key, with a
    minus sign before it for falling order.
    """

    status: Sequence[int | str] = ()
    url: Sequence[str] = ()
    text: str | None = None
    selector: str | None = None
    sort: str | None = None
    limit: int | None = None
    offset: int = 0

    def __post_init__(self) -> None:
        for name in ("status", "url"):
            given = getattr(self, name)
            values = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, name, tuple(map(str, values)))
        for status in self.status:
            if not _STATUS.fullmatch(str(status).lower()):
                raise UsageError(f"--status takes a code or a class such as 4xx, not {status!r}")
        if min(self.limit or 0, self.offset) < 0:
            raise UsageError("--limit and --offset must be 0 or more")


@dataclass(frozen=True, slots=True)
class Record:
    """A row. `values` are keyed by its columns' names, in lower case and with underscores."""

    url: str | None
    status: int | None
    values: Mapping[str, Cell]

    def as_json(self) -> dict[str, Any]:
        return dict(self.values)


class RowFilter:
    """Tests rows against a query. `holds` says whether a page has the query's text and element."""

    def __init__(self, query: Query, holds: Callable[[str], bool]) -> None:
        self._query = query
        self._holds = cache(holds)
        codes = "|".join(str(code).lower().replace("x", r"\d") for code in query.status)
        self._statuses = re.compile(codes)
        self._whole = [glob for glob in query.url if "://" in glob]
        self._paths = PathGlobs([glob for glob in query.url if "://" not in glob])

    def has_status(self, status: int | None) -> bool:
        return not self._query.status or bool(self._statuses.fullmatch(str(status)))

    def has_url(self, url: str) -> bool:
        spellings = (url, f"{url}/", urls.readable(url)) if self._whole else ()
        is_whole_match = any(fnmatchcase(one, glob) for one in spellings for glob in self._whole)
        return not self._query.url or is_whole_match or self._paths.match(url)

    def has_content(self, url: str) -> bool:
        return not (self._query.text or self._query.selector) or self._holds(url)


def keys_of(table: Table) -> list[str]:
    special = {table.url_column: "url", table.status_column: "status"}
    keys: list[str] = []
    for name in table.columns:
        key = special.get(name) or "_".join(re.findall(r"\w+", name.lower()))
        keys.append(f"{key}_{len(keys) + 1}" if key in keys else key)
    return keys


def answer(table: Table, query: Query, matcher: RowFilter) -> Iterator[Record]:
    """Return the rows that a query asks for.

    What is wrong with the query is refused at once. The rows are read as they are asked for.
    """
    keys = keys_of(table)
    if query.status and not table.status_column:
        raise UsageError(f"the table {table.title} has no status to filter by")
    if (query.url or query.text or query.selector) and not table.url_column:
        raise UsageError(f"the table {table.title} has no URL to filter by")
    refuse_unknown("key to sort by named", [query.sort.lstrip("-")] if query.sort else (), keys)
    records: Iterable[Record] = (
        record
        for row in table.rows()
        if matcher.has_status((record := _record(keys, row, table)).status)
        if matcher.has_url(record.url or "") and matcher.has_content(record.url or "")
    )
    end = None if query.limit is None else query.offset + query.limit
    return islice(_sorted(records, query.sort, end) if query.sort else records, query.offset, end)


def _record(keys: Sequence[str], row: Sequence[Any], table: Table) -> Record:
    values = dict(zip(keys, row, strict=True))
    if table.url_column and not values["url"].isascii():  # scripts get it as the archive has it
        values["url"] = (address := urls.parse(values["url"])) and address.url or values["url"]
    url = values["url"] if table.url_column else None
    return Record(url, values["status"] if table.status_column else None, values)


def _sorted(records: Iterable[Record], sort: str, end: int | None) -> list[Record]:
    is_falling = sort.startswith("-")

    def key(record: Record) -> tuple[Any, ...]:
        value = record.values[sort.lstrip("-")]
        # Empty cells come last either way, and numbers never meet text.
        return (value is None) != is_falling, isinstance(value, str), 0 if value is None else value

    if end is None:
        return sorted(records, key=key, reverse=is_falling)
    return (heapq.nlargest if is_falling else heapq.nsmallest)(end, records, key)
