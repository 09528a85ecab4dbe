"""`nitpicker report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.errors import UsageError
from nitpicker.entrypoints.cli.output.terminal import say


def report(
    archive: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    table: str | None = None,
    lang: str | None = None,
    since: str | None = None,
    sheet: Annotated[str | None, Parameter(alias="-S")] = None,
    credentials: Annotated[Path | None, Parameter(alias="-C")] = None,
) -> None:
    """Write an HTML, XLSX, CSV or JUnit report, or fill a Google spreadsheet.

    Parameters
    ----------
    archive
        The archive, or its site file. It is only read.
    output
        The file to write or replace, ending in .html, .xlsx, .csv or .xml.
    table
        The table of a .csv report: summary, changes, pages (the default), links, resources,
        images, violations, discrepancies, referrers, resource-referrers, causes or findings.
    lang
        The report's language: en or ja. Default: en, or that of the site file.
    since
        Report on all runs after this one, or from a date on, as YYYY-MM-DD. Default: the latest
        full update and what followed it.
    sheet
        The URL of a Google spreadsheet to write the tables to.
    credentials
        A service account's key or an OAuth client's file. Default: credentials.json.
    """
    if output is None and sheet is None:
        raise UsageError("name the report with --output FILE, ending in .html, .xlsx, .csv or .xml")
    if credentials and sheet is None:
        raise UsageError("--credentials needs --sheet")
    service = nitpicker.create_service()
    if output:
        service.report(archive, output, table=table, lang=lang, since=since)
        say(f"{output}: report of {archive}")
    if sheet is not None:
        service.report_to_sheet(archive, sheet, credentials, table=table, lang=lang, since=since)
        say(f"{sheet}: report of {archive}")
