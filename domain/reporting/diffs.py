"""What a reader sees of each change: old beside new, within bounds."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import NamedTuple

from nitpicker.domain.events import Changes, Event
from nitpicker.domain.reporting.edits import TEXT, Edit, edits_of
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.text import shortened
from nitpicker.domain.text_diff import DiffLine, Span, diff_lines

# Reading and comparing two snapshots is slow, and one edit to a template changes every page.
MOST_FULL_DIFFS = 500
_LINES_IN_FULL = 200
_LINES_IN_BRIEF = 6
_LONGEST_VALUE = 500


class FieldDiff(NamedTuple):
    """`omitted` counts the lines that did not fit."""

    label: str
    lines: Sequence[DiffLine]
    omitted: int


class EventDiff(NamedTuple):
    """An `abridged` diff has only the excerpt of the text that its event holds."""

    event: Event
    fields: Sequence[FieldDiff]
    abridged: bool


def event_diffs(report: Report) -> Iterator[EventDiff]:
    """Yield every event's diff, in full for the first pages whose text changed."""
    read = 0
    for place, event in enumerate(report.ranked_events):
        has_text = "text" in event.changes
        read += has_text
        text = report.text_diff(event) if has_text and read <= MOST_FULL_DIFFS else ()
        is_full = bool(text) or place < MOST_FULL_DIFFS
        most = _LINES_IN_FULL if is_full else _LINES_IN_BRIEF
        yield EventDiff(event, _fields(event.changes, most, is_full, text), has_text and not text)


def brief_diff(changes: Changes) -> list[FieldDiff]:
    return _fields(changes, _LINES_IN_BRIEF, marked=True)


def _fields(
    changes: Changes, most: int, marked: bool, text: Sequence[DiffLine] = ()
) -> list[FieldDiff]:
    fields: dict[str, list[DiffLine]] = {}
    for edit in edits_of(changes):
        lines = text if text and edit.label == TEXT else _lines(edit, marked)
        fields.setdefault(edit.label, []).extend(lines)
    return [_within(most, label, lines) for label, lines in fields.items()]


def _within(most: int, label: str, lines: list[DiffLine]) -> FieldDiff:
    """A long removal must leave room for what took its place."""
    kept = lines
    if len(lines) > most:
        stretches = (islice(same, most // 2) for _, same in groupby(lines, attrgetter("sign")))
        kept = list(chain.from_iterable(stretches))[:most]
    return FieldDiff(label, kept, len(lines) - len(kept))


def _lines(edit: Edit, marked: bool) -> list[DiffLine]:
    old, new = (shortened(side, _LONGEST_VALUE).splitlines() for side in (edit.old, edit.new))
    if marked and old != new:
        return diff_lines(old, new)
    return [
        *(DiffLine("-", (Span(line, True),)) for line in old),
        *(DiffLine("+", (Span(line, True),)) for line in new),
    ]
