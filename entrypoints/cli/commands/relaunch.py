"""`nitpicker relaunch`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.config.flag import chosen_from
from nitpicker.domain.errors import UsageError
from nitpicker.domain.relaunch.results import CONDITIONS, CheckedUrl
from nitpicker.domain.relaunch.rules import check_server
from nitpicker.domain.relaunch.wording import problem_in, remarks_on, total_of
from nitpicker.domain.text.words import ENGLISH
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.flags.run import (
    AccessFlags,
    LimitFlags,
    ReadingFlags,
    SettingFlags,
    options_from,
)
from nitpicker.entrypoints.cli.output.progress import showing_progress
from nitpicker.entrypoints.cli.output.terminal import ExitCode, say, say_json_lines


def relaunch(
    archive: Path,
    /,
    *,
    run: int | None = None,
    to: str | None = None,
    map: Path | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    lang: str = "en",
    redirects: str | None = None,
    fail_on: list[str] | None = None,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    settings: SettingFlags | None = None,
    reading: ReadingFlags | None = None,
    access: AccessFlags | None = None,
    limits: LimitFlags | None = None,
) -> ExitCode:
    """Check that every URL of the old site arrives at its page on the new one.

    Parameters
    ----------
    archive
        The archive of the old site, or its site file. It is only read.
    run
        Take the old site as it stood after this run. Default: the latest.
    to
        Ask for the old URLs under this address, such as that of a staging site.
    map
        A CSV or XLSX file with old and new URLs in its first two columns.
    output
        The report to write or replace, ending in .html, .xlsx or .csv.
    lang
        The report's language: en or ja.
    redirects
        Print rules for the missing and wrong redirects: nginx, apache or netlify.
    fail_on
        Exit 3 on `error`, a URL that is lost, misdirected or unchecked, or on any `warning`.
    json
        Print one JSON object for each old URL.
    verbose
        Print each URL as it is done.
    silent
        Show no progress, and print the total alone.
    """
    conditions = chosen_from(CONDITIONS, fail_on, "--fail-on")
    if redirects is not None:
        check_server(redirects)
        if json:
            raise UsageError("--json and --redirects cannot be used together")
    options = options_from(settings, reading, access, limits)
    service = nitpicker.create_service(limits=options.limits)
    with showing_progress(verbose, silent, "steps") as show:
        result = service.relaunch_sync(
            archive,
            run=run,
            to=to,
            map=map,
            output=output,
            lang=lang,
            options=options,
            on_progress=show,
        )
    for line in (total_of(result, ENGLISH), *remarks_on(result, ENGLISH)):
        print(line, file=sys.stderr if json or redirects else sys.stdout)
    if json:
        say_json_lines(result.urls)
    elif redirects:
        print(result.redirects(redirects), end="")
    elif not silent:
        for row in result.urls:
            _print_problems(row)
    is_met = any(result.meets(condition) for condition in conditions)
    return ExitCode.CONDITION_MET if is_met else ExitCode.FINISHED


def _print_problems(row: CheckedUrl) -> None:
    if not row.problems:
        return
    way = f" -> {readable(row.target)}" if row.redirects else ""
    say(f"  {'error' if row.has_error else 'warning':<8} {readable(row.url)}{way}")
    lines = [problem_in(row, problem, ENGLISH) for problem in row.problems]
    if row.suggestion:
        lines.append(f"It should lead to {readable(row.suggestion)}")
    for line in lines:
        say(f"{'':<11}{line}")
