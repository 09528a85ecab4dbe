"""Reads the cells of an Excel workbook that a user names."""

import warnings
from io import BytesIO
from typing import Any

from openpyxl import load_workbook

from nitpicker.domain.errors import UsageError
from nitpicker.domain.relaunch.redirect_map import Row, has_pairs

_COLUMNS = 16


def read_workbook(data: bytes, name: str) -> list[Row]:
    """Return the rows of the visible sheet that has URLs. A formula gives its result."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            results, formulas = (
                load_workbook(BytesIO(data), read_only=True, data_only=is_result).worksheets
                for is_result in (True, False)
            )
            sheets = zip(results, formulas, strict=True)
            tables = [_rows_of(*both) for both in sheets if both[0].sheet_state == "visible"]
    except Exception as error:  # a damaged file raises whatever its ZIP or XML reader does
        raise UsageError(f"{name} cannot be read as an XLSX workbook: {error}") from None
    mapped = list(filter(has_pairs, tables))
    if len(mapped) > 1:
        raise UsageError(f"{name} has URLs on {len(mapped)} sheets; hide all but the map")
    return mapped[0] if mapped else []


def _rows_of(results: Any, formulas: Any) -> list[Row]:
    """Return a sheet's cells.

    A formula that no program has worked out stands as it is written, not as an empty cell.
    """
    for sheet in (results, formulas):
        sheet.reset_dimensions()  # some programs store a wrong size
    rows = zip(
        results.iter_rows(max_col=_COLUMNS), formulas.iter_rows(max_col=_COLUMNS), strict=True
    )
    texts = (list(map(_text_of, *both)) for both in rows)
    return [(line, cells) for line, cells in enumerate(texts, 1) if any(cells)]


def _text_of(result: Any, written: Any) -> str:
    is_worked_out = result.value is not None or result.data_type in ("s", "str")
    value = result.value if is_worked_out else written.value
    return "" if value is None else str(value)
