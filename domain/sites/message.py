"""The one short message of a run that has news, or cannot say that all is well."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import TrackedFinding
from nitpicker.domain.analysis.harm.following import HARM
from nitpicker.domain.changes import wording
from nitpicker.domain.changes.causes.cause import summary_of
from nitpicker.domain.reporting.text import shortened, shown_url
from nitpicker.domain.reporting.verdict import Situation, verdict_of
from nitpicker.domain.sites.news import News
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.text.words import Words
from nitpicker.domain.visual.blame import is_told_by

_MOST_LINES = 5
_MOST_LINES_OF_HARM = 10
_MOST_STILL_OPEN = 2
_LONGEST_LINE = 300
_SHORTEST_CUT = 100  # a line is not cut shorter than this to make room for later ones
# Chats make mentions and links of these, so they give way to their full-width forms.
_MARKUP = re.compile(r"@(?=[^\W\d])|[<>`]|(?<=\])\(")


class Message(NamedTuple):
    """One site's message, in parts.

    `urgent` are the lines that make it an alarm, and `closing` is the verdict. `harm` counts its
    harmful changes.
    """

    site: str
    summary: str
    urgent: Sequence[str]
    others: Sequence[str]
    closing: Sequence[str]
    harm: int

    @property
    def title(self) -> str:
        return inert(f"{self.site}: {self.summary}")

    @property
    def body(self) -> str:
        return "\n".join((*self.urgent, *self.others, *self.closing))

    @property
    def is_alarm(self) -> bool:
        return bool(self.urgent)


def message_of(
    site: str, news: News, situation: Situation, days: Mapping[int, str], _: Words
) -> Message | None:
    """Return a site's message, or None if there is nothing to say.

    `days` has the date of each run.
    """
    verdict = verdict_of(situation, _)
    harm, edits = (_changes(news, harmful, days, _) for harmful in (True, False))
    errors = [reminder for reminder in news.reminders if not reminder.kind]
    # A finding that only keeps a harmful change open would say the same thing twice.
    harmed = {cause.run for cause in news.causes if cause.harmful}
    new, untold = (
        [
            found
            for found in some
            if not (found.analyzer == HARM and found.harm_since in harmed)
            and not is_told_by(found, news.causes)
        ]
        for some in (news.new, news.untold)
    )
    fixed = news.fixed
    has_failed = bool(situation.error or verdict.nothing_read)
    parts = [
        has_failed and _("could not finish"),
        harm and _.plural("{n} harmful change", "{n} harmful changes", len(harm)),
        untold and _.plural("{n} error", "{n} errors", len(untold)),
        verdict.gaps and not has_failed and _("not fully checked"),
        edits and _.plural("{n} change", "{n} changes", len(edits)),
        new and _.plural("{n} new finding", "{n} new findings", len(new)),
        fixed and _.plural("{n} finding fixed", "{n} findings fixed", len(fixed)),
        errors and not has_failed and _("an earlier run could not finish"),
    ]
    if not any(parts):
        return None
    new_errors = [found for found in new if found.is_error]
    earlier = [
        _("On {day} the job could not finish: {error}", day=e.day, error=e.text) for e in errors
    ]
    urgent = [
        *(verdict.gaps if has_failed else ()),
        *_first(harm, _MOST_LINES_OF_HARM, _),
        *(() if has_failed else verdict.gaps),
        *_of_findings(new_errors, _("New"), _MOST_LINES_OF_HARM, _),
        *_of_findings(untold, _("Found"), _MOST_LINES, _),
    ]
    others = [
        *filter(None, [still_open(news, days, _)]),
        *_first(earlier, _MOST_LINES, _),
        *_first(edits, _MOST_LINES, _),
        *_of_findings([found for found in new if not found.is_error], _("New"), _MOST_LINES, _),
        *_of_findings(fixed, _("Fixed"), _MOST_LINES, _),
    ]
    closing = [verdict.headline] if verdict.faults or not verdict.gaps else []
    summary = _(", ").join(str(part) for part in parts if part)
    urgent, others, closing = (list(map(inert, lines)) for lines in (urgent, others, closing))
    return Message(site, summary, urgent, others, closing, len(harm))


def still_open(news: News, days: Mapping[int, str], _: Words) -> str | None:
    """One line on the harm that was told before and is not mended, or else on such errors."""
    fresh = {found.id for found in (*news.new, *news.untold)}
    errors = [f for f in news.findings if f.needs_action and f.is_error and f.id not in fresh]
    still = [found for found in errors if found.is_open_harm] or errors
    still.sort(key=lambda found: found.harm_since or found.first_run)

    def dated(found: TrackedFinding) -> str:
        day = days.get(found.harm_since or found.first_run)
        what = _named(found, _, _LONGEST_LINE // (2 * len(named) + 1))
        if day:
            return _("since {day}, {what}", day=day, what=what)
        return _("since before {day}, {what}", day=min(days.values()), what=what)

    named = still[:_MOST_STILL_OPEN]
    parts = wording.with_the_rest(list(map(dated, named)), len(still), _)
    return _("Still open: {what}", what=_("; ").join(parts)) if still else None


def fitted(body: str, room: int, most_lines: int | None = None) -> str:
    """Make a body fit a service: first its lines are shortened, and then the last ones go."""
    lines = body.splitlines()[:most_lines]
    for longest in range(_LONGEST_LINE, _SHORTEST_CUT - 1, -20):
        lines = [shortened(line, longest) for line in lines]
        if size_of(text := "\n".join(lines)) <= room:
            return text
    while len(lines) > 1 and size_of(text) > room:
        lines.pop()
        text = "\n".join([*lines, "…"])
    while len(text) > 1 and size_of(text) > room:
        text = text[:-2].rstrip() + "…"
    return text


def size_of(text: str) -> int:
    """Return a text's length as strict services count: an emoji and a line's end take two."""
    return len(text.encode("utf-16-le", "replace")) // 2 + text.count("\n")


def _changes(news: News, harmful: bool, days: Mapping[int, str], _: Words) -> list[str]:
    """Return a line for each cause. A change from before the latest run has its date."""
    latest = max(days, default=0)
    lines = [
        ("" if cause.run == latest else f"{days[cause.run]} ") + summary_of(cause, _)
        for cause in news.causes
        if cause.harmful == harmful
    ]
    lines += (f"{old.day} {old.text}" for old in news.pruned if old.harmful == harmful)
    return ["! " * harmful + line for line in lines]


def _of_findings(findings: Sequence[TrackedFinding], label: str, most: int, _: Words) -> list[str]:
    lines = [f"{label}: {_named(found, _)}" for found in findings[:most]]
    return wording.with_the_rest(lines, len(findings), _)


def _first(lines: list[str], most: int, _: Words) -> list[str]:
    return wording.with_the_rest(lines[:most], len(lines), _)


def _named(found: TrackedFinding, _: Words, longest: int = _LONGEST_LINE) -> str:
    count = len(found.urls)
    where = shown_url(found.urls[0]) if count == 1 else _.plural("{n} page", "{n} pages", count)
    said = message_in(_, found.analyzer, found.rule, found.message)
    return f"{shortened(said, longest)} ({where})"


def inert(line: str) -> str:
    line = shortened(one_line(line), _LONGEST_LINE).replace(" -> ", " → ")
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + 0xFEE0), line)
