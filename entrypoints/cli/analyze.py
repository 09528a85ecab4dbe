"""`nitpicker analyze`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import nitpicker
from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.errors import UsageError
from nitpicker.entrypoints.cli.analyze_flags import AnalysisFlags
from nitpicker.entrypoints.cli.progress import showing_progress
from nitpicker.entrypoints.cli.run_flags import AccessFlags, comma_separated, options_from
from nitpicker.entrypoints.cli.terminal import ExitCode, complain, counted, say, say_json


def analyze(
    archive: Path,
    /,
    *,
    fail_on: list[str] | None = None,
    browser_path: str | None = None,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    flags: AnalysisFlags | None = None,
    access: AccessFlags | None = None,
) -> ExitCode:
    """Check an archive's pages, and save the results in it.

    Only axe sends requests, for the site's own stylesheets. The access flags are for those.

    Parameters
    ----------
    archive
        The archive.
    fail_on
        Save, then exit 3 if a violation is at least this severe: info, warning or error.
    browser_path
        The Chromium or Chrome program for axe.
    json
        Print the summary as JSON.
    verbose
        Print each page as it is done.
    silent
        Print only warnings and errors.
    """
    try:
        severities = [Severity(name) for name in comma_separated(fail_on or [])]
    except ValueError:
        raise UsageError(f"--fail-on takes one of: {', '.join(Severity)}") from None
    analysis = (flags or AnalysisFlags()).options()
    options = replace(options_from(None, None, access, None, False), browser_path=browser_path)
    with showing_progress(verbose, silent, "pages") as show:
        service = nitpicker.create_service()
        result = service.analyze(archive, analysis, options=options, on_progress=show)
    if json:
        say_json(result.as_json())
    elif not silent:
        print_analysis(result)
    return conclude(result, severities)


def print_analysis(result: AnalysisResult) -> None:
    rules = result.rules()
    digits = max((len(f"{count:,}") for *_, count in rules), default=0)
    for analyzer, rule, severity, count in rules:
        say(f"{count:>{digits},}  {severity:8}  {analyzer}/{rule}")
    for note in result.notes:
        say(f"note: {note}")
    if result.analyzers:
        reused = f" ({result.reused:,} from the cache)" if result.reused else ""
        say(
            f"{result.path}: {counted(len(result.violations), 'violation')} in "
            f"{counted(result.pages, 'page')}{reused}, by {', '.join(result.analyzers)}"
        )


def conclude(result: AnalysisResult, severities: Sequence[Severity]) -> ExitCode:
    """Name each analyzer that failed, and return the exit code."""
    for name, cause in result.failed.items():
        complain("error", f"{name} gave no results: {cause}")
    if result.failed:
        return ExitCode.COULD_NOT_FINISH
    return ExitCode.CONDITION_MET if any(map(result.reaches, severities)) else ExitCode.FINISHED
