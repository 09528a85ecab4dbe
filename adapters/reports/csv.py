"""One table as CSV that a spreadsheet program opens safely."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.domain.reporting.table import Cell, Table

# Japanese Excel also takes the full-width signs for the start of a formula.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


class CsvWriter:
    """The TableWriter for `.csv`, which takes one table."""

    def write(self, tables: Sequence[Table], output: Path) -> None:
        [table] = tables
        # Without a byte order mark, Japanese Excel reads the file as Shift_JIS.
        with (
            atomic_write(output) as draft,
            draft.open("w", encoding="utf-8-sig", newline="") as file,
        ):
            write_rows(chain([table.header()], table.rows()), file)


def write_rows(rows: Iterable[Iterable[Cell]], file: TextIO) -> None:
    # Quoting all text keeps a semicolon from starting a cell where it is the separator.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{cell}"
    return cell
