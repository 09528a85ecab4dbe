"""A table for a spreadsheet. Every cell that leaves it is plain and fits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from nitpicker.domain.reporting.text import plain

Cell = str | int | float | bool | None
Row = Sequence[Cell]

LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units


@dataclass(frozen=True, slots=True)
class Table:
    """A title, columns and rows.

    `source` may be a generator of millions of rows, so a table is read once. `url_column` and
    `status_column` name what a row is about, if they apply.
    """

    title: str
    columns: Sequence[str]
    source: Iterable[Row]
    url_column: str | None = None
    status_column: str | None = None

    def header(self) -> list[str]:
        return [_fitted(column) for column in self.columns]

    def rows(self) -> Iterator[Row]:
        for row in self.source:
            yield [_fitted(cell) if isinstance(cell, str) else cell for cell in row]


@lru_cache(maxsize=2**16)  # the same URLs and titles fill row after row
def _fitted(text: str) -> str:
    text = plain(text)
    if len(text) < LONGEST_CELL // 2:
        return text
    units = text.encode("utf-16-le")
    if len(units) < 2 * LONGEST_CELL:
        return text
    # This leaves room for the ellipsis, and for the apostrophe that CSV puts before a formula.
    return units[: 2 * (LONGEST_CELL - 2)].decode("utf-16-le", errors="ignore") + "…"
