"""Writes a report of an archive."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nitpicker.application.environment import Environment
from nitpicker.application.history.lookup import Since
from nitpicker.application.reporting.gathering import gather
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.tables import TABLES, check_analyzed, translated_table

_log = logging.getLogger(__name__)

_DEFAULT_TABLE = "pages"


class ReportRequest(NamedTuple):
    """What report is to be written.

    It asks for a file, for a spreadsheet at the URL `sheet`, or for both.
    """

    output: Path | None
    table: str | None = None
    language: str = "en"
    since: Since | None = None
    sheet: str | None = None
    credentials: Path | None = None


def check_report_format(request: ReportRequest, environment: Environment) -> None:
    output, table = request.output, request.table
    environment.words_in(request.language)
    if request.sheet is not None or request.credentials:
        environment.sheets().check(request.sheet or "", request.credentials)
    suffix = output.suffix.lower() if output else None
    known = (".html", *environment.table_writers, *environment.report_writers)
    *others, last = suffixes = list(dict.fromkeys(known))
    if output and suffix not in suffixes:
        raise UsageError(f"a report's name must end in {', '.join(others)} or {last}, not {output}")
    if table is not None and suffix != ".csv" and not request.sheet:
        raise UsageError("--table chooses the table of a .csv report, or the one tab of a --sheet")
    if table is not None and table not in TABLES:
        raise UsageError(f"--table takes one of {', '.join(TABLES)}, not {table!r}")


def check_report_request(request: ReportRequest, environment: Environment) -> None:
    """Refuse what cannot be written, before any long work."""
    check_report_format(request, environment)
    if request.output is not None:
        check_writable(request.output)


def check_writable(output: Path) -> None:
    if not os.path.isdir(output.parent):
        raise NitpickerError(f"cannot write {output}: its folder does not exist")
    if os.path.isdir(output):
        raise NitpickerError(f"cannot write {output}: it is a folder")
    if not os.access(output.parent, os.W_OK):
        raise NitpickerError(f"cannot write {output}: its folder is not writable")


def write_report(
    archive: Archive, request: ReportRequest, environment: Environment, job_error: str | None = None
) -> Report:
    output, table = request.output, request.table
    if output and os.path.realpath(output) == os.path.realpath(archive.path):
        raise UsageError(f"the report must not replace {archive.path} itself")
    words = environment.words_in(request.language)
    report = gather(archive, environment.clock.now(), words, request.since)
    check_analyzed(table or _DEFAULT_TABLE, report)
    report = replace(report, job_error=job_error)
    if output:
        with environment.no_more_open_than(archive.path, output):
            _write_file(report, output, table, environment)
    if request.sheet:
        tables = [translated_table(name, report) for name in ([table] if table else TABLES)]
        environment.sheets().write(tables, request.sheet, request.credentials)
    _log.info("wrote the report %s", output or "to Google Sheets")
    return report


def _write_file(report: Report, output: Path, table: str | None, environment: Environment) -> None:
    if (suffix := output.suffix.lower()) in environment.table_writers:
        names = [table or _DEFAULT_TABLE] if suffix == ".csv" else list(TABLES)
        tables = [translated_table(name, report) for name in names]
        environment.table_writers[suffix]().write(tables, output)
    else:
        environment.report_writers[suffix]().write(report, output)
