"""`nitpicker crawl`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.application.results import RunResult
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.changes.gate import EVENT_CONDITIONS, events_meet
from nitpicker.domain.config.flag import chosen_from
from nitpicker.domain.errors import UsageError
from nitpicker.domain.reporting.gaps import gaps_in
from nitpicker.domain.text.words import ENGLISH
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.flags.run import (
    AccessFlags,
    LimitFlags,
    ReadingFlags,
    SettingFlags,
    options_from,
)
from nitpicker.entrypoints.cli.flags.target import TargetFlags
from nitpicker.entrypoints.cli.output.change_lines import (
    count_causes,
    print_causes,
    print_report,
    tally,
)
from nitpicker.entrypoints.cli.output.progress import showing_progress
from nitpicker.entrypoints.cli.output.terminal import (
    ExitCode,
    counted,
    say,
    say_json,
    say_json_lines,
)

_MOST_CAUSES = 10


def crawl(
    *url: str,
    resume: Annotated[Path | None, Parameter(alias="-R")] = None,
    diff: bool = False,
    same_site: bool = False,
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
        The start URLs, or the folder of a static build, or with --diff two archives.
    resume
        Finish an interrupted run, given its archive or its work folder.
    diff
        Show what differs between two archives: crawl --diff OLD NEW.
    same_site
        With --diff, match URLs by their place under each start URL, as for a staging site.
    dry_run
        With --update, show the events and save nothing.
    force
        Overwrite --output, and save even when the site looks down.
    fail_on
        Save, then exit 3 on `harmful` changes, or on one of these comma-separated event kinds.
    json
        Print the summary as JSON.
    verbose
        Print each URL as it is done.
    silent
        Print only warnings and errors.
    """
    target = target or TargetFlags()
    folder = target.new_folder(url)
    target.check(
        bool(url) and not (diff or folder), {"--resume": resume is not None, "--diff": diff}
    )
    _check(url, diff, same_site, dry_run and not target.update)
    conditions = chosen_from(EVENT_CONDITIONS, fail_on, "--fail-on")
    options = replace(options_from(settings, reading, access, limits, force=force), folder=folder)
    service = nitpicker.create_service(limits=options.limits)
    if diff:
        report = service.diff_archives(*url, same_site=same_site)
        events = report.events
        if json:
            say_json_lines(events)
        else:
            print_report(report, with_runs=False, lister="--json")
    else:
        with showing_progress(verbose, silent) as show:
            if resume:
                result = service.resume_sync(resume, options=options, on_progress=show)
            elif target.update:
                result = service.update_sync(
                    target.update,
                    target.selection(service),
                    options=options,
                    dry_run=dry_run,
                    append=target.append or (),
                    inventory=target.inventory_urls(service),
                    on_progress=show,
                )
            else:
                result = service.crawl_sync(
                    target.start(url[0] if url else None, service),
                    target.output,
                    options=options,
                    append=url[1:],
                    inventory=target.inventory_urls(service),
                    on_progress=show,
                )
        if json or not silent:
            _print_result(result, json, dry_run)
        if target.inventory and not (json or silent):
            _print_orphans(result)
        events = result.events
    return ExitCode.CONDITION_MET if events_meet(events, conditions) else ExitCode.FINISHED


def print_summary(result: RunResult, all_causes: bool = False) -> None:
    causes = result.causes
    shown = causes if all_causes else causes[:_MOST_CAUSES]
    print_causes(shown)
    if len(shown) < len(causes):
        say(f"  and {len(causes) - len(shown):,} more, which `nitpicker changes` lists")
    say(summary_of(result, causes))


def summary_of(result: RunResult, causes: Sequence[Cause]) -> str:
    if result.run is None:
        return f"{result.path}: nothing to update"
    run = f"run {result.run}" if result.saved else "dry run, not saved"
    urls = f"{counted(result.counts.pages, 'URL')}; {tally(result.counts)}"
    if result.mode is RunMode.CRAWL:
        return f"{result.path} ({run}): {urls}"
    return f"{result.path} ({run}): {count_causes(causes)}. {urls}"


def _check(url: tuple[str, ...], diff: bool, same_site: bool, stray_dry_run: bool) -> None:
    if diff and len(url) != 2:
        raise UsageError("--diff takes two archives: crawl --diff OLD NEW")
    if same_site and not diff:
        raise UsageError("--same-site needs --diff")
    if stray_dry_run:
        raise UsageError("--dry-run needs --update")


def _print_orphans(result: RunResult) -> None:
    if result.orphans:
        say(f"No link leads to {counted(len(result.orphans), 'URL')} of the inventory")
    else:
        say("The inventory has no orphans")
    for url in result.orphans:
        say(f"  orphan     {readable(url)}")


def _print_result(result: RunResult, as_json: bool, with_events: bool) -> None:
    if as_json:
        events = {"events": [event.as_json() for event in result.events]} if with_events else {}
        say_json(result.as_json() | events)
        return
    print_summary(result, all_causes=with_events)
    for gap in gaps_in(result.reach, ENGLISH) if result.reach else ():
        say(gap)
