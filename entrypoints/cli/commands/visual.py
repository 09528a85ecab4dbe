"""`nitpicker visual`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.analysis.findings.tracked import tally
from nitpicker.domain.errors import UsageError
from nitpicker.domain.text.words import ENGLISH
from nitpicker.entrypoints.cli.flags.run import AccessFlags, options_from
from nitpicker.entrypoints.cli.output.finding_lines import print_findings
from nitpicker.entrypoints.cli.output.progress import showing_progress
from nitpicker.entrypoints.cli.output.terminal import ExitCode, complain, counted, say, say_json


def visual(
    archive: Path,
    /,
    *,
    pages: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    save: Path | None = None,
    run: int | None = None,
    browser_path: str | None = None,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    access: AccessFlags | None = None,
) -> ExitCode:
    """Open a sample of the live pages in a browser, and compare them with their last check.

    Exit 3 on a new script error, newly hidden content or a page that has become too wide.

    Parameters
    ----------
    archive
        The archive, or its site file.
    pages
        Also open these URLs or paths.
    save
        Send no request, and write the stored pictures to this folder.
    run
        The run whose pictures --save writes. Default: the latest.
    browser_path
        The Chromium or Chrome program.
    json
        Print the result as JSON.
    verbose
        Print each page as it is done.
    silent
        Print only warnings and errors.
    """
    service = nitpicker.create_service()
    if save is not None:
        if pages:
            raise UsageError("--save writes the stored pictures, so it takes no --pages")
        paths = service.save_pictures(archive, save, run)
        if json:
            say_json([str(path) for path in paths])
        elif not silent:
            say(f"{save}: {counted(len(paths), 'picture')}")
        return ExitCode.FINISHED
    if run is not None:
        raise UsageError("--run needs --save DIR, since a check sees the site as it is now")
    options = replace(options_from(access), browser_path=browser_path)
    with showing_progress(verbose, silent, "views") as show:
        result = service.visual_sync(archive, pages or (), options=options, on_progress=show)
    if json:
        say_json(result.as_json())
    elif not silent:
        print_findings(result.findings)
        baseline = " (the first check is the baseline)" * result.is_baseline
        say(tally(result.findings, ENGLISH) + baseline)
        seen, new = counted(len(result.pages), "page"), counted(result.pictures, "new picture")
        say(f"{result.path}: {seen} seen, {new}")
    if not result.is_whole:
        complain("error", "the visual check could not see all of its pages")
        return ExitCode.COULD_NOT_FINISH
    return ExitCode.CONDITION_MET if result.found_harm else ExitCode.FINISHED
