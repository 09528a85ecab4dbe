"""`nitpicker report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.errors import UsageError
from nitpicker.entrypoints.cli.terminal import say

# The original's flag for Google Sheets, accepted only to say what to do instead.
SheetFlag = Annotated[str | None, Parameter(alias="-S", show=False)]


def refuse_sheet(sheet: str | None, flag: str = "--output") -> None:
    if sheet is not None:
        raise UsageError(
            f"--sheet is not supported; write a workbook with {flag} report.xlsx, "
            "which Google Sheets opens with File > Import"
        )


def report(
    archive: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    table: str | None = None,
    sheet: SheetFlag = None,
    credentials: Annotated[str | None, Parameter(alias="-C", show=False)] = None,
) -> None:
    """Write an HTML, XLSX or CSV report.

    Parameters
    ----------
    archive
        The archive, which is only read.
    output
        The file to write or replace, ending in .html, .xlsx or .csv. Required.
    table
        The table of a .csv report: summary, changes, pages (the default), links, resources,
        images, violations, discrepancies, referrers or resource-referrers.
    """
    refuse_sheet(sheet if credentials is None else credentials)
    if output is None:
        raise UsageError("name the report with --output FILE, ending in .html, .xlsx or .csv")
    path = nitpicker.create_service().report(archive, output, table=table)
    say(f"{path}: report of {archive}")
