"""One table as CSV that a spreadsheet program opens safely."""

import csv
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from nitpicker.adapters.reports.drafts import draft_of
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.table import Cell, Table

# Japanese Excel also takes the full-width signs for the start of a formula.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


class CsvWriter:
    def write(self, report: Report, tables: Sequence[Table], output: Path) -> None:
        [table] = tables
        # Without a byte order mark, Japanese Excel reads the file as Shift_JIS.
        with draft_of(output) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            # Quoting all text keeps a semicolon from starting a cell where it is the separator.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows(map(_inert, row) for row in chain([table.header()], table.rows()))


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{cell}"
    return cell
