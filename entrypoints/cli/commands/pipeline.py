"""`nitpicker pipeline`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.analysis.findings.tracked import FINDING_CONDITIONS
from nitpicker.domain.changes.gate import EVENT_CONDITIONS
from nitpicker.domain.config.flag import chosen_from
from nitpicker.entrypoints.cli.commands.analyze import conclude, print_analysis, print_tally
from nitpicker.entrypoints.cli.commands.crawl import print_summary
from nitpicker.entrypoints.cli.flags.analysis import AnalysisFlags, analysis_from
from nitpicker.entrypoints.cli.flags.groups import given_flags
from nitpicker.entrypoints.cli.flags.run import (
    AccessFlags,
    LimitFlags,
    ReadingFlags,
    SettingFlags,
    options_from,
)
from nitpicker.entrypoints.cli.flags.target import TargetFlags
from nitpicker.entrypoints.cli.output.progress import showing_progress
from nitpicker.entrypoints.cli.output.terminal import ExitCode, say, say_json


def pipeline(
    *url: str,
    report: Path | None = None,
    table: str | None = None,
    force: bool = False,
    fail_on: list[str] | None = None,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    lang: str = "en",
    sheet: Annotated[str | None, Parameter(alias="-S")] = None,
    credentials: Annotated[Path | None, Parameter(alias="-C")] = None,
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
        The start URLs, or the folder of a static build.
    report
        The report to write or replace, ending in .html, .xlsx, .csv or .xml. Default: none.
    table
        The table of a .csv report.
    force
        Overwrite --output, and save even when the site looks down.
    fail_on
        Do all steps, then exit 3 on any of these: harmful, an event kind, a severity such as
        error, or new- and a severity, such as new-error.
    json
        Print the summary as JSON.
    verbose
        Print each URL as it is done.
    silent
        Print only warnings and errors.
    lang
        The report's language: en or ja.
    sheet
        The URL of a Google spreadsheet to write the tables to.
    credentials
        A service account's key or an OAuth client's file. Default: credentials.json.
    """
    target = target or TargetFlags()
    folder = target.new_folder(url)
    target.check(bool(url) and not folder, {})
    conditions = chosen_from([*EVENT_CONDITIONS, *FINDING_CONDITIONS], fail_on, "--fail-on")
    options = replace(options_from(settings, reading, access, limits, force=force), folder=folder)
    service = nitpicker.create_service(limits=options.limits)
    written = target.update and service.analysis_of(target.update, given_flags(analysis))
    analysis_options = written or analysis_from(analysis)
    with showing_progress(verbose, silent) as show:
        result = service.pipeline_sync(
            None if target.update else target.start(url[0] if url else None, service),
            target.output,
            update=target.update,
            selection=target.selection(service),
            options=options,
            analysis=analysis_options,
            report=report,
            table=table,
            lang=lang,
            sheet=sheet,
            credentials=credentials,
            append=target.append or url[1:],
            inventory=target.inventory_urls(service),
            on_progress=show,
        )
    if json:
        say_json(result.as_json())
    elif not silent:
        print_tally(result.analysis)
        print_summary(result.run)
        print_analysis(result.analysis)
        if result.report:
            say(f"{result.report}: report of {result.run.path}")
    return conclude(result.analysis, result.reaches(*conditions))
