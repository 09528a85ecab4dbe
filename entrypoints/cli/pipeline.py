"""`nitpicker pipeline`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.errors import UsageError
from nitpicker.domain.events import EventKind
from nitpicker.entrypoints.cli.analyze import conclude, print_analysis
from nitpicker.entrypoints.cli.analyze_flags import AnalysisFlags
from nitpicker.entrypoints.cli.crawl import summary_of
from nitpicker.entrypoints.cli.progress import showing_progress
from nitpicker.entrypoints.cli.report import SheetFlag, refuse_sheet
from nitpicker.entrypoints.cli.run_flags import (
    AccessFlags,
    LimitFlags,
    ReadingFlags,
    SettingFlags,
    comma_separated,
    options_from,
)
from nitpicker.entrypoints.cli.target_flags import TargetFlags
from nitpicker.entrypoints.cli.terminal import ExitCode, say, say_json


def pipeline(
    url: str | None = None,
    /,
    *,
    report: Path | None = None,
    table: str | None = None,
    force: bool = False,
    fail_on: list[str] | None = None,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    sheet: SheetFlag = None,
    credentials: Annotated[str | None, Parameter(alias="-C", show=False)] = None,
    target: TargetFlags | None = None,
    settings: SettingFlags | None = None,
    reading: ReadingFlags | None = None,
    access: AccessFlags | None = None,
    limits: LimitFlags | None = None,
    analysis: AnalysisFlags | None = None,
) -> ExitCode:
    """Crawl or update, then analyze, then write a report.

    Parameters
    ----------
    url
        The start URL.
    report
        The report to write or replace, ending in .html, .xlsx or .csv. Default: none.
    table
        The table of a .csv report.
    force
        Overwrite --output, and save even when the site looks down.
    fail_on
        Do all steps, then exit 3 on one of these comma-separated event kinds, or on a violation
        at least as severe as info, warning or error.
    json
        Print the summary as JSON.
    verbose
        Print each URL as it is done.
    silent
        Print only warnings and errors.
    """
    refuse_sheet(sheet if credentials is None else credentials, "--report")
    target = target or TargetFlags()
    target.check(bool(url), {})
    kinds, severities = _conditions(comma_separated(fail_on or []))
    options = options_from(settings, reading, access, limits, force)
    analysis_options = (analysis or AnalysisFlags()).options()
    service = nitpicker.create_service(limits=options.limits)
    with showing_progress(verbose, silent) as show:
        result = service.pipeline_sync(
            None if target.update else target.start(url, service),
            target.output,
            update=target.update,
            selection=target.selection(service),
            options=options,
            analysis=analysis_options,
            report=report,
            table=table,
            on_progress=show,
        )
    if json:
        say_json(result.as_json())
    elif not silent:
        say(summary_of(result.run))
        print_analysis(result.analysis)
        if result.report:
            say(f"{result.report}: report of {result.run.path}")
    is_met = any(event.kind in kinds for event in result.run.events)
    return conclude(result.analysis, severities) or (
        ExitCode.CONDITION_MET if is_met else ExitCode.FINISHED
    )


def _conditions(names: list[str]) -> tuple[list[EventKind], list[Severity]]:
    known = [*EventKind, *Severity]
    if any(name not in known for name in names):
        raise UsageError(f"--fail-on takes any of: {', '.join(known)}")
    kinds = [kind for kind in EventKind if kind in names]
    return kinds, [severity for severity in Severity if severity in names]
