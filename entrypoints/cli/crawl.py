"""`nitpicker crawl`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.application.results import RunResult
from nitpicker.domain.digest import digest
from nitpicker.domain.errors import UsageError
from nitpicker.entrypoints.cli.change_lines import parse_kinds, print_events, print_groups, tally
from nitpicker.entrypoints.cli.progress import showing_progress
from nitpicker.entrypoints.cli.run_flags import (
    AccessFlags,
    LimitFlags,
    ReadingFlags,
    SettingFlags,
    options_from,
)
from nitpicker.entrypoints.cli.target_flags import TargetFlags
from nitpicker.entrypoints.cli.terminal import ExitCode, counted, say, say_json


def crawl(
    *url: str,
    resume: Annotated[Path | None, Parameter(alias="-R")] = None,
    diff: bool = False,
    dry_run: bool = False,
    force: bool = False,
    fail_on: list[str] | None = None,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    target: TargetFlags | None = None,
    settings: SettingFlags | None = None,
    reading: ReadingFlags | None = None,
    access: AccessFlags | None = None,
    limits: LimitFlags | None = None,
) -> ExitCode:
    """Crawl a site into an archive, or update an archive in place.

    Parameters
    ----------
    url
        The start URL, or with --diff two archives.
    resume
        Finish an interrupted run, given its archive or its work folder.
    diff
        Show what differs between two archives: crawl --diff OLD NEW.
    dry_run
        With --update, show the events and save nothing.
    force
        Overwrite --output, and save even when the site looks down.
    fail_on
        Save, then exit 3 if one of these comma-separated event kinds occurred.
    json
        Print the summary as JSON.
    verbose
        Print each URL as it is done.
    silent
        Print only warnings and errors.
    """
    target = target or TargetFlags()
    target.check(bool(url) and not diff, {"--resume": resume is not None, "--diff": diff})
    _check(url, diff, dry_run and not target.update)
    failing_kinds = parse_kinds(fail_on, "--fail-on")
    options = options_from(settings, reading, access, limits, force)
    service = nitpicker.create_service(limits=options.limits)
    if diff:
        report = service.diff_archives(*url)
        print_events(report, json)
        events = report.events
    else:
        with showing_progress(verbose, silent) as show:
            if resume:
                result = service.resume_sync(resume, options=options, on_progress=show)
            elif target.update:
                selection = target.selection(service)
                result = service.update_sync(
                    target.update, selection, options=options, dry_run=dry_run, on_progress=show
                )
            else:
                start = target.start(url[0] if url else None, service)
                result = service.crawl_sync(start, target.output, options=options, on_progress=show)
        if json or not silent:
            _print_result(result, json, dry_run)
        events = result.events
    is_met = any(event.kind in failing_kinds for event in events)
    return ExitCode.CONDITION_MET if is_met else ExitCode.FINISHED


def summary_of(result: RunResult) -> str:
    if result.run is None:
        return f"{result.path}: nothing to update"
    run = f"run {result.run}" if result.saved else "dry run, not saved"
    return f"{result.path} ({run}): {counted(result.counts.pages, 'page')}; {tally(result.counts)}"


def _check(url: tuple[str, ...], diff: bool, stray_dry_run: bool) -> None:
    if diff and len(url) != 2:
        raise UsageError("--diff takes two archives: crawl --diff OLD NEW")
    if not diff and len(url) > 1:
        raise UsageError("give one start URL, or several pages with --list")
    if stray_dry_run:
        raise UsageError("--dry-run needs --update")


def _print_result(result: RunResult, as_json: bool, with_events: bool) -> None:
    if as_json:
        events = {"events": [event.as_json() for event in result.events]} if with_events else {}
        say_json(result.as_json() | events)
        return
    if with_events:
        print_groups(digest(result.events, {}))
    say(summary_of(result))
