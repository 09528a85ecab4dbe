"""Reads the cells of an Excel workbook that a user names."""

import warnings
from io import BytesIO

from openpyxl import load_workbook

from nitpicker.domain.errors import UsageError
from nitpicker.domain.relaunch.redirect_map import Row, has_pairs

_COLUMNS = 16


def read_workbook(data: bytes, name: str) -> list[Row]:
    """Return the rows of the first visible sheet that has URLs. A formula gives its result."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            workbook = load_workbook(BytesIO(data), read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # some programs store a wrong size
                values = sheet.iter_rows(max_col=_COLUMNS, values_only=True)
                rows: list[Row] = [
                    (line, ["" if cell is None else str(cell) for cell in cells])
                    for line, cells in enumerate(values, 1)
                    if any(cell is not None for cell in cells)
                ]
                if sheet.sheet_state == "visible" and has_pairs(rows):
                    return rows
    except Exception as error:  # a damaged file raises whatever its ZIP or XML reader does
        raise UsageError(f"{name} cannot be read as an XLSX workbook: {error}") from None
    return []
