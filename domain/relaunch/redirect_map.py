"""The map of a relaunch: where each old URL is meant to lead."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from typing import NamedTuple
from unicodedata import normalize

from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import Address
from nitpicker.domain.urls.typed_urls import is_url, typed_address, without_password

Row = tuple[int, Sequence[str]]  # a line's number, and its cells

_SEPARATORS = ",\t;|"
_PADDING = " \t\r\n\u3000\u00a0\u200b\ufeff\x1a"
_REMOVED = re.compile(r"|410(?:[.,]0+)?(?: gone)?", re.IGNORECASE)
_WRITTEN_AS_URL = re.compile(r"/|https?://|[\w.-]+(?:\.[a-z]{2,}|:\d+)/", re.IGNORECASE)
_MEANT_AS_URL = re.compile(r".*(?::/|\w\.(?:s?html?|php|aspx?|pdf)\b)|[a-z-]+/[\w/-]*$", re.ASCII)
_MOST_NAMED = 10


class MapRow(NamedTuple):
    """One row of the map. `new` is None for a URL that was removed on purpose."""

    old: Address
    new: Address | None
    line: int


RedirectMap = Mapping[str, MapRow]


def rows_of_text(text: str, name: str) -> list[Row]:
    """Split a text into rows of cells.

    The separator is the one under which most rows can be read.
    """
    if "\0" in text:
        raise UsageError(f"{name} is neither text nor an XLSX workbook")
    if "\ufffd" in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise UsageError(f"{name}, line {line}: it is not UTF-8; save it as CSV UTF-8 or as XLSX")
    try:
        tables = [list(_divided(text, separator)) for separator in _SEPARATORS]
    except csv.Error as error:
        raise UsageError(f"{name} is not a table: {error}") from None
    return max(tables, key=lambda rows: sum(_is_pair(cells) for _, cells in rows))


def has_pairs(rows: Iterable[Row]) -> bool:
    return any(_is_pair(cells) for _, cells in rows)


def parse_map(rows: Iterable[Row], name: str, start: str, drop_query: bool) -> RedirectMap:
    """Read a map from its rows.

    Paths are read against `start`. A map with a row that cannot be read is refused.
    """
    table = [(line, [cell.strip(_PADDING) for cell in cells]) for line, cells in rows]
    table = [(line, cells) for line, cells in table if any(cells)]
    margin = min((next(at for at, c in enumerate(cells) if c) for _, cells in table), default=0)
    found: dict[str, MapRow] = {}
    faults: list[str] = []
    heading, has_targets = None, False
    for line, cells in table:
        old, new = (*cells[margin:], "")[:2]
        if not (found or faults or _looks_like_url(old) or _looks_like_url(new)):
            heading = [old, new]
        elif old.startswith("#") or [old, new] == heading or not (old or new):
            continue
        elif fault := _fault_in(old, new, start):
            faults.append(f"line {line}: {fault}")
        else:
            target = None if _is_removal(new) else typed_address(new, start, drop_query)
            row = MapRow(typed_address(old, start, drop_query), target, line)
            has_targets |= bool(new)  # a column that is all empty has not been filled in yet
            if (first := found.setdefault(row.old.url, row)).new != row.new:
                faults.append(f"line {line}: {_shown(old)} leads elsewhere in line {first.line}")
    if faults:
        more = len(faults) - _MOST_NAMED
        rest = f"; and {more:,} more" if more > 0 else ""
        raise UsageError(f"{name}, {'; '.join(faults[:_MOST_NAMED])}{rest}")
    if not has_targets:
        raise UsageError(f"{name} has no row with an old and a new URL in its first two columns")
    return found


def _divided(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def _is_pair(cells: Sequence[str]) -> bool:
    old, new = (*filter(None, (cell.strip(_PADDING) for cell in cells)), "", "")[:2]
    is_target = _WRITTEN_AS_URL.match(new) or _is_removal(new)
    return len(cells) > 1 and bool(_WRITTEN_AS_URL.match(old) and is_target)


def _looks_like_url(cell: str) -> bool:
    """Whether a whole cell is a URL or a path. A title may name a URL among its words."""
    return bool(_WRITTEN_AS_URL.match(cell) or (" " not in cell and _MEANT_AS_URL.match(cell)))


def _is_removal(cell: str) -> bool:
    return bool(_REMOVED.fullmatch(normalize("NFKC", cell)))


def _fault_in(old: str, new: str, start: str) -> str | None:
    for cell in (old,) if _is_removal(new) else (old, new):
        if not cell:
            return "the old URL is missing"
        if "\n" in cell or not (_WRITTEN_AS_URL.match(cell) and is_url(cell, start)):
            return f"{_shown(cell)} is not a URL, nor a path that begins with /"
    return None


def _shown(cell: str) -> str:
    return repr(without_password(cell)[:80])
