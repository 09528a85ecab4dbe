"""Writes a report of an archive."""

import os
from pathlib import Path

from nitpicker.application.environment import Environment
from nitpicker.application.reporting.gathering import gather
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.reporting.tables import TABLES
from nitpicker.domain.storage import Archive

_SUFFIXES = (".html", ".xlsx", ".csv")
_DEFAULT_TABLE = "pages"


def check_report_request(output: Path, table: str | None) -> None:
    """Refuse what cannot be written, before any long work."""
    suffix = output.suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"a report's name must end in .html, .xlsx or .csv, not {output}")
    if table is not None and suffix != ".csv":
        raise UsageError(f"--table chooses the table of a .csv report; {output} takes none")
    if table is not None and table not in TABLES:
        raise UsageError(f"--table takes one of {', '.join(TABLES)}, not {table!r}")
    if not os.path.isdir(output.parent):
        raise NitpickerError(f"cannot write {output}: its folder does not exist")
    if os.path.isdir(output):
        raise NitpickerError(f"cannot write {output}: it is a folder")
    if not os.access(output.parent, os.W_OK):
        raise NitpickerError(f"cannot write {output}: its folder is not writable")


def write_report(
    archive: Archive, output: Path, table: str | None, environment: Environment
) -> Path:
    if os.path.realpath(output) == os.path.realpath(archive.path):
        raise UsageError(f"the report must not replace {archive.path} itself")
    suffix = output.suffix.lower()
    report = gather(archive, environment.reader_for("lexbor"), environment.clock.now())
    names = {".csv": [table or _DEFAULT_TABLE], ".xlsx": list(TABLES)}.get(suffix, [])
    tables = [TABLES[name](report) for name in names]
    environment.report_writer_for(suffix).write(report, tables, output)
    return output
