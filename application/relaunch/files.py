"""The files of a relaunch: the map that it reads, and the report that it writes."""

import os
from collections.abc import Iterable
from pathlib import Path

from nitpicker.application.environment import Environment
from nitpicker.application.inputs import read_bytes
from nitpicker.application.reporting.use_case import check_writable
from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.decoding import decode
from nitpicker.domain.relaunch.redirect_map import RedirectMap, parse_map, rows_of_text
from nitpicker.domain.relaunch.results import RelaunchResult
from nitpicker.domain.relaunch.wording import tables_of

_WORKBOOK = b"PK\x03\x04"


def read_map(path: Path, start: str, drop_query: bool, environment: Environment) -> RedirectMap:
    data, name = read_bytes(path), str(path)
    if data.startswith(_WORKBOOK):
        rows = environment.read_workbook(data, name)
    else:
        rows = rows_of_text(decode(None, data)[1], name)
    return parse_map(rows, name, start, drop_query)


def check_output(
    output: Path | None, language: str, inputs: Iterable[Path | None], environment: Environment
) -> None:
    """Refuse what cannot be written, before any request."""
    environment.words_in(language)
    if output is None:
        return
    *others, last = suffixes = list(dict.fromkeys((".html", *environment.table_writers)))
    if output.suffix.lower() not in suffixes:
        raise UsageError(f"a report's name must end in {', '.join(others)} or {last}, not {output}")
    check_writable(output)
    if os.path.realpath(output) in (os.path.realpath(path) for path in inputs if path):
        raise UsageError(f"the report must not replace {output}, which it reads")


def write_result(
    result: RelaunchResult, output: Path, language: str, environment: Environment
) -> None:
    words, suffix = environment.words_in(language), output.suffix.lower()
    if suffix in environment.table_writers:
        tables = tables_of(result, words)
        environment.table_writers[suffix]().write(tables[suffix == ".csv" :], output)
    else:
        environment.relaunch_writer().write(result, words, output)
