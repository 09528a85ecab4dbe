"""`nitpicker analyze`."""

from dataclasses import replace
from pathlib import Path

import nitpicker
from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.domain.analysis.findings.tracked import FINDING_CONDITIONS, FindingState, tally
from nitpicker.domain.config.flag import chosen_from
from nitpicker.domain.text.words import ENGLISH
from nitpicker.entrypoints.cli.flags.analysis import AnalysisFlags, analysis_from
from nitpicker.entrypoints.cli.flags.groups import given_flags
from nitpicker.entrypoints.cli.flags.run import AccessFlags, options_from
from nitpicker.entrypoints.cli.output.finding_lines import print_findings
from nitpicker.entrypoints.cli.output.progress import showing_progress
from nitpicker.entrypoints.cli.output.terminal import ExitCode, complain, counted, say, say_json

_MOST_FINDINGS = 10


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
        The archive, or its site file.
    fail_on
        Save, then exit 3 if a finding is at least this severe: info, warning or error. With
        new- before it, as in new-error, only new findings count.
    browser_path
        The Chromium or Chrome program for axe.
    json
        Print the summary as JSON.
    verbose
        Print each page as it is done.
    silent
        Print only warnings and errors.
    """
    conditions = chosen_from(FINDING_CONDITIONS, fail_on, "--fail-on")
    service = nitpicker.create_service()
    analysis = service.analysis_of(archive, given_flags(flags)) or analysis_from(flags)
    options = replace(options_from(access), browser_path=browser_path)
    with showing_progress(verbose, silent, "pages") as show:
        result = service.analyze(archive, analysis, options=options, on_progress=show)
    if json:
        say_json(result.as_json())
    elif not silent:
        print_tally(result)
        print_analysis(result)
    return conclude(result, result.reaches(*conditions))


def print_tally(result: AnalysisResult) -> None:
    baseline = " (the first analysis is the baseline)" if result.is_baseline else ""
    say(tally(result.findings, ENGLISH) + baseline)


def print_new_findings(result: AnalysisResult) -> None:
    new = [found for found in result.findings if found.state is FindingState.NEW]
    print_findings(new[:_MOST_FINDINGS])
    if len(new) > _MOST_FINDINGS:
        say(f"and {len(new) - _MOST_FINDINGS:,} more, which `nitpicker findings --new` lists")


def print_analysis(result: AnalysisResult) -> None:
    print_new_findings(result)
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


def conclude(result: AnalysisResult, is_met: bool) -> ExitCode:
    """Name each analyzer that failed, and return the exit code."""
    for name, cause in result.failed.items():
        complain("error", f"{name} gave no results: {cause}")
    if result.failed:
        return ExitCode.COULD_NOT_FINISH
    return ExitCode.CONDITION_MET if is_met else ExitCode.FINISHED
