"""`nitpicker history`, `changes` and `diff`."""

import json as json_format
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.events import RunMode
from nitpicker.domain.text_diff import DiffLine
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.change_lines import change_lines, parse_kinds, print_events, tally
from nitpicker.entrypoints.cli.terminal import counted, inert, say, say_json

_COLOURS = {"-": "red", "+": "green", " ": "none", "@": "dim"}


def history(archive: Path, /, *, json: bool = False) -> None:
    """List an archive's runs.

    Parameters
    ----------
    archive
        The archive.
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
        counts = counted(run.counts.pages, "page")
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
    since: int | None = None,
    url: str | None = None,
    kind: list[str] | None = None,
    json: bool = False,
) -> None:
    """Show what changed in a run. A "!" marks what is harmful.

    Parameters
    ----------
    archive
        The archive.
    run
        The run to show. Default: the latest.
    since
        Show every run after this one.
    url
        Show one page. Alone, it gives that page's whole timeline.
    kind
        Show only these comma-separated kinds of event.
    json
        Print one event per line, as JSON.
    """
    kinds = parse_kinds(kind, "--kind")
    report = nitpicker.create_service().changes(archive, run=run, since=since, url=url, kinds=kinds)
    print_events(report, json, name_runs=True)


def diff(
    archive: Path,
    url: str,
    /,
    *,
    from_run: Annotated[int | None, Parameter(name="--from")] = None,
    to_run: Annotated[int | None, Parameter(name="--to")] = None,
    html: bool = False,
) -> None:
    """Compare one page between two runs.

    Parameters
    ----------
    archive
        The archive.
    url
        The page: a URL, or a path that starts with /.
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
    _print_coloured(list(change_lines(found.changes)), list(found.lines))


def _print_coloured(fields: list[str], lines: list[DiffLine]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for field in fields:
        sign = field.split(" ")[1] if field.startswith(("link ", "image ")) else ""
        console.print(Text(inert(field), _COLOURS.get(sign, "yellow")))
    for line in lines:
        text = Text("…" if line.sign == "@" else f"{line.sign} ", _COLOURS[line.sign])
        for span in line.spans:
            shown = inert(span.text.expandtabs(4))
            # Without colour, brackets show which characters of a long line differ.
            if span.changed and len(line.spans) > 1 and not console.color_system:
                shown = f"[{line.sign}{shown}{line.sign}]"
            text.append(shown, "bold reverse" if span.changed and len(line.spans) > 1 else None)
        console.print(text)
