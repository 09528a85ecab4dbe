"""Tables as an Excel workbook, written row by row so that only its texts take memory."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from math import isfinite
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import xlsxwriter
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.domain.errors import REINSTALL, NitpickerError
from nitpicker.domain.reporting.table import Cell, Row, Table

TESTED_VERSION = "3.3.7"  # as pinned in pyproject.toml
EXCEL_ROWS = 1_048_576
_LONGEST_SHEET_NAME = 31
_ROWS_TO_MEASURE = 200
_WIDEST_COLUMN = 60
_FILTER_BUTTON_WIDTH = 4
_HEADER_STYLE = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1D3245"}


class XlsxWriter:
    """The TableWriter for `.xlsx`, with a sheet for each table."""

    def __init__(self, sheet_rows: int = EXCEL_ROWS) -> None:
        self._rows_under_header = sheet_rows - 1

    def write(self, tables: Sequence[Table], output: Path) -> None:
        if xlsxwriter.__version__ != TESTED_VERSION:
            raise NitpickerError(
                f"cannot write {output} with XlsxWriter {xlsxwriter.__version__}; "
                f"it needs xlsxwriter=={TESTED_VERSION}, so {REINSTALL}"
            )
        with atomic_write(output) as draft:
            options = {"constant_memory": True, "use_zip64": True, "tmpdir": draft.parent}
            workbook = Workbook(draft, options)
            header_style = workbook.add_format(_HEADER_STYLE)
            for table in tables:
                self._add_sheets(workbook, table, header_style)
            try:
                workbook.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError that it wraps

    def _add_sheets(self, workbook: Any, table: Table, header_style: Any) -> None:
        header, rows = table.header(), table.rows()
        for part in count(1):
            first_rows = list(islice(rows, min(_ROWS_TO_MEASURE, self._rows_under_header)))
            if part > 1 and not first_rows:
                return
            sheet = workbook.add_worksheet(_sheet_name(table.title, part), _Sheet)
            for column, name in enumerate(header):
                sheet.set_column(column, column, _width(name, [row[column] for row in first_rows]))
                sheet.write_string(0, column, name, header_style)
            last_row = sheet.fill(islice(chain(first_rows, rows), self._rows_under_header))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, last_row, len(header) - 1)


class _Sheet(Worksheet):  # type: ignore[misc]
    """Writes whole rows by XlsxWriter's private parts, in a tenth of its public way's time.

    A text becomes a shared string, which XlsxWriter escapes and which is never a formula or a link.
    """

    def fill(self, rows: Iterable[Row]) -> int:
        """Write the rows under the header, and return how many there were."""
        self._write_single_row()
        cell_xml, write, number = lru_cache(2**17, typed=True)(self._cell_xml), self.fh.write, 0
        for number, row in enumerate(rows, 1):
            write(f'<row r="{number + 1}">{"".join(map(cell_xml, row))}</row>')
        self.dim_rowmax = number
        return number

    def _cell_xml(self, cell: Cell) -> str:
        if cell is None or cell == "":
            return "<c/>"
        if isinstance(cell, bool):
            return f'<c t="b"><v>{cell:d}</v></c>'
        if isinstance(cell, str) or not isfinite(cell):
            return f'<c t="s"><v>{self.str_table._get_shared_string_index(str(cell))}</v></c>'
        return f"<c><v>{cell}</v></c>"


def _sheet_name(title: str, part: int) -> str:
    ending = f" ({part})" if part > 1 else ""
    return title[: _LONGEST_SHEET_NAME - len(ending)] + ending


def _width(name: str, cells: Sequence[Cell]) -> int:
    def width(text: str) -> int:
        return sum(2 if east_asian_width(sign) in "WF" else 1 for sign in text[:_WIDEST_COLUMN])

    widest = max((width(str(cell or "")) + 1 for cell in cells), default=0)
    return min(_WIDEST_COLUMN, max(widest, width(name) + _FILTER_BUTTON_WIDTH))
