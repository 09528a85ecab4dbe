"""What a reader sees of each change: old above new, within bounds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nitpicker.domain.archive.changes import PAIR_NAMES, URL_FIELDS, Change
from nitpicker.domain.archive.failure_wording import cause_in
from nitpicker.domain.archive.page import NO_ANSWER
from nitpicker.domain.changes.keys import digest_of
from nitpicker.domain.changes.wording import described, field_name
from nitpicker.domain.extraction.structured_data import NOT_JSON
from nitpicker.domain.reporting.text import plain, shortened, shown_url
from nitpicker.domain.text.diff import DiffLine, Span, diff_lines
from nitpicker.domain.text.excerpts import excerpts
from nitpicker.domain.text.words import Words

MOST_CHANGES = 100  # of one page in one run
# Marking the words that differ is slow, and a rewritten site has millions of them.
_MOST_MARKED = 5000
_LONGEST_VALUE = 2000
_CONTEXT = 60
_STATED = ("harm", "status", "digest", "noindex", "nofollow", "noarchive", "error", "skipReason")


class ChangeDiff(NamedTuple):
    """One change, as a reader is shown it.

    A change that has no two texts to compare is `stated` in words.
    """

    label: str
    lines: Sequence[DiffLine] = ()
    stated: str = ""
    harmful: bool = False


class Differ:
    """Makes the diffs of a report's changes."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._marked: set[bytes] = set()

    def diff(self, change: Change) -> ChangeDiff:
        _, field = self._words, change.field
        label = (field == "text" and change.label) or field_name(field, _)
        label = _("address") if field == "url" else label
        if field in _STATED or change.old == change.new:
            stated = described(change, _).removeprefix(f"{label}: ").replace(" -> ", " → ")
            return ChangeDiff(label, stated=stated, harmful=change.harmful)
        old, new = (plain(side_of(field, side, _)) for side in (change.old, change.new))
        if field in PAIR_NAMES and change.leads_to_broken:
            new += f": {cause_in(_, change.detail)}"
        if old and new and self._is_marked(change):
            lines = diff_lines(old.splitlines(), new.splitlines())
            if all(len(line.spans) > 1 or len(line.text) <= _LONGEST_VALUE for line in lines):
                return ChangeDiff(label, list(map(_elided, lines)), harmful=change.harmful)
        old, new = excerpts(old, new, _LONGEST_VALUE)
        sides = (DiffLine("-", (Span(old, True),)), DiffLine("+", (Span(new, True),)))
        return ChangeDiff(label, [line for line in sides if line.text], harmful=change.harmful)

    def _is_marked(self, change: Change) -> bool:
        """The first replacements that are shown are marked, wherever they are shown again."""
        key = digest_of(repr(change))
        if len(self._marked) < _MOST_MARKED:
            self._marked.add(key)
        return key in self._marked


def _elided(line: DiffLine) -> DiffLine:
    """Shorten a line's unchanged stretches.

    Both sides have the same unchanged stretches, so they are cut at the same places.
    """
    spans, last = [], len(line.spans) - 1
    for at, (text, changed) in enumerate(line.spans):
        if changed or len(text) <= 3 * _CONTEXT:
            spans.append(Span(shortened(text, _LONGEST_VALUE), changed))
        else:
            head, tail = text[: _CONTEXT * (at > 0 or not last)], text[-_CONTEXT:] * (at < last)
            spans.append(Span(f"{head}…{tail}", False))
    return line._replace(spans=tuple(spans))


def _item(key: str, text: str) -> str:
    return plain(f"{text} ({shown_url(key)})" if text and key else text or shown_url(key))


def side_of(name: str, value: Any, _: Words) -> str:
    """One side of a change as a cell shows it. It is empty where there was, or is, nothing."""
    if value is None:
        return ""
    if name in PAIR_NAMES:
        key, text = value
        return plain(f"{text} {_('(not JSON)')}") if key == NOT_JSON else _item(key, text)
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if name == "status" and value == NO_ANSWER:
        return _("no answer")
    if name in ("error", "skipReason"):
        return plain(cause_in(_, value))
    return plain(shown_url(value) if name in URL_FIELDS else str(value))
