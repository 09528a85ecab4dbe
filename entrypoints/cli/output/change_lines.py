"""Causes, events and noise as lines for people."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from nitpicker.application.history.changes import ChangeReport
from nitpicker.domain.archive.changes import ANSWERS, Change
from nitpicker.domain.archive.events import Counts, Event, EventKind, Ignored
from nitpicker.domain.changes import wording
from nitpicker.domain.changes.causes.cause import Cause, details, headline
from nitpicker.domain.text.words import ENGLISH
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.output.terminal import counted, say

_ALWAYS_COUNTED = ("added", "changed", "unchanged", "gone", "failed")
_INDENT = " " * 13
NO_CHANGES = "No changes."


def tally(counts: Counts) -> str:
    numbers = asdict(counts)
    others = [kind.value for kind in EventKind if kind not in _ALWAYS_COUNTED and numbers[kind]]
    others += ["minor"] * bool(counts.minor)
    return ", ".join(f"{numbers[name]:,} {name}" for name in (*_ALWAYS_COUNTED, *others))


def count_causes(causes: Sequence[Cause]) -> str:
    harmful = sum(cause.harmful for cause in causes)
    return counted(len(causes), "change") + (f", {harmful:,} harmful" if harmful else "")


def print_causes(causes: Sequence[Cause], events: Iterable[Event] = ()) -> None:
    """Print a few lines for each cause. With `events`, each run gets a heading."""
    times = {event.run: event.at for event in events}
    for run, found in groupby(causes, attrgetter("run")):
        of_run = list(found)
        if times:
            say(f"{_heading(run, times[run])}: {count_causes(of_run)}")
        for cause in of_run:
            _print_entry(cause, headline(cause, ENGLISH), details(cause, ENGLISH))


def print_report(report: ChangeReport, with_runs: bool, lister: str) -> None:
    """Print the causes of some runs.

    `lister` is what lists the minor changes, which get only a closing line here.
    """
    causes = report.causes()
    print_causes(causes, report.events if with_runs else ())
    if not causes:
        say(NO_CHANGES)
    if count := len({event.url for event in report.events if event.minor}):
        say(f"Minor differences on {counted(count, 'URL')} are not counted; {lister} lists them.")


def print_events(events: Sequence[Event]) -> None:
    for run, found in groupby(events, attrgetter("run")):
        of_run = sorted(found, key=lambda event: (not event.harmful, event.minor, event.url))
        say(_heading(run, of_run[0].at))
        for event in of_run:
            changes = (change for change in event.items if change != ANSWERS)
            head = readable(event.url) + " (minor)" * event.minor
            _print_entry(event, head, map(_described, changes))


def print_ignored(ignored: Sequence[Ignored]) -> None:
    reasons: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for found in ignored:
        reasons[found.change.noise][wording.described(found.change, ENGLISH)].append(found.url)
    for noise, changes in reasons.items():
        say(f"Set aside, because {wording.noise_reason(noise, ENGLISH)}:")
        for change, urls in changes.items():
            others = f" and {len(set(urls)) - 1:,} more" if len(set(urls)) > 1 else ""
            say(f"  {readable(urls[0])}{others}: {change}")
    if not ignored:
        say("The latest run set nothing aside.")


def _described(change: Change) -> str:
    reason = change.minor and f" (minor: {wording.minor_reason(change.minor, ENGLISH)})"
    return wording.described(change, ENGLISH) + reason


def _heading(run: int, at: datetime) -> str:
    return f"Run {run}, {at.astimezone():%Y-%m-%d %H:%M}"


def _print_entry(entry: Cause | Event, head: str, lines: Iterable[str]) -> None:
    say(f"{'!' if entry.harmful else ' '} {entry.kind:<10} {head}")
    for line in lines:
        say(_INDENT + line)
