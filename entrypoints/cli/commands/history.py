"""`nitpicker history`, `changes` and `diff`."""

import json as json_format
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.archive.events import EventKind, RunMode
from nitpicker.domain.changes.wording import described
from nitpicker.domain.config.flag import chosen_from
from nitpicker.domain.errors import UsageError
from nitpicker.domain.text.diff import DiffLine, Span
from nitpicker.domain.text.passwords import masked
from nitpicker.domain.text.words import ENGLISH
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.output.change_lines import (
    NO_CHANGES,
    print_events,
    print_ignored,
    print_report,
    tally,
)
from nitpicker.entrypoints.cli.output.terminal import counted, inert, say, say_json, say_json_lines

_COLOURS = {"-": "red", "+": "green", " ": "none", "@": "dim"}


def history(archive: Path, /, *, json: bool = False) -> None:
    """List an archive's runs.

    Parameters
    ----------
    archive
        The archive, or its site file.
    json
        Print one run per line, as JSON.
    """
    runs = nitpicker.create_service().history(archive)
    if not (runs or json):
        say("No runs yet: the original Nitpicker wrote this archive. An update makes it run 1.")
    for run in runs:
        if json:
            say_json(run.as_json())
            continue
        counts = counted(run.counts.pages, "URL")
        if run.mode is not RunMode.BASELINE:
            counts += f"; {tally(run.counts)}"
        say(f"{run.number:>3}  {run.started.astimezone():%Y-%m-%d %H:%M}  {run.mode:<8}  {counts}")
        if run.overrides:
            say(f"     with {json_format.dumps(run.overrides, ensure_ascii=False)}")


def changes(
    archive: Path,
    /,
    *,
    run: int | None = None,
    since: str | None = None,
    url: str | None = None,
    kind: list[str] | None = None,
    all_events: Annotated[bool, Parameter(name="--all")] = False,
    by_cause: bool = False,
    ignored: bool = False,
    json: bool = False,
) -> None:
    """Show what changed in a run. A "!" marks what is harmful.

    Parameters
    ----------
    archive
        The archive, or its site file.
    run
        The run to show. Default: the latest.
    since
        Show every run after this one, or from a date on, as YYYY-MM-DD.
    url
        Show one page. Alone, it gives that page's whole timeline.
    kind
        Show only these comma-separated kinds of event.
    all_events
        List every event, the minor too, instead of one entry for each cause.
    by_cause
        With --json, print one cause per line.
    ignored
        Show what the latest run set aside as noise, and why.
    json
        Print one event per line, as JSON.
    """
    kinds = [EventKind(name) for name in chosen_from(list(EventKind), kind, "--kind")]
    if all_events + by_cause + ignored > 1:
        raise UsageError("give only one of --all, --by-cause and --ignored")
    service = nitpicker.create_service()
    if ignored:
        if kinds or run is not None or since is not None:
            raise UsageError("--ignored is kept for the latest run only, and takes only --url")
        noise = service.ignored(archive, url=url)
        return say_json_lines(noise) if json else print_ignored(noise)
    report = service.changes(archive, run=run, since=since, url=url, kinds=kinds)
    if json:
        return say_json_lines(report.causes(minor=True) if by_cause else report.events)
    if not report.events:
        return say(NO_CHANGES)
    if all_events or (url and not by_cause):
        return print_events(report.events)
    return print_report(report, with_runs=True, lister="--all")


def diff(
    archive: Path,
    url: str,
    /,
    *,
    from_run: Annotated[int | None, Parameter(name="--from")] = None,
    to_run: Annotated[int | None, Parameter(name="--to")] = None,
    html: bool = False,
) -> None:
    """Compare one page or file between two runs.

    Parameters
    ----------
    archive
        The archive, or its site file.
    url
        The page or file: a URL, or a path that starts with /.
    from_run
        The older run. Default: the one before the page's latest event.
    to_run
        The newer run. Default: the latest.
    html
        Compare the HTML source instead of the visible text.
    """
    service = nitpicker.create_service()
    found = service.diff(archive, url, from_run=from_run, to_run=to_run, html=html)
    say(f"{readable(found.url)}: run {found.from_run} -> run {found.to_run}")
    if not (found.changes or found.lines):
        say("No differences.")
    fields = [described(change, ENGLISH, whole=True) for change in found.items]
    _print_coloured(fields, list(found.lines))


def _print_coloured(fields: list[str], lines: list[DiffLine]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for field in fields:
        sign = field.split(" ")[1] if field.startswith(("link ", "image ")) else ""
        console.print(Text(inert(field), _COLOURS.get(sign, "yellow")))
    for line in lines:
        text = Text("…" if line.sign == "@" else f"{line.sign} ", _COLOURS[line.sign])
        if masked(line.text) != line.text:  # its spans may cut through the password
            line = line._replace(spans=(Span(line.text, False),))
        for span in line.spans:
            shown = inert(span.text.expandtabs(4))
            # Without colour, brackets show which characters of a long line differ.
            if span.changed and len(line.spans) > 1 and not console.color_system:
                shown = f"[{line.sign}{shown}{line.sign}]"
            text.append(shown, "bold reverse" if span.changed and len(line.spans) > 1 else None)
        console.print(text)
