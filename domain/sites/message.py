"""The one short message of a run that has news or could not finish."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.changes import wording
from nitpicker.domain.changes.causes.cause import Cause, summary_of
from nitpicker.domain.reporting.text import shortened, shown_url
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.text.words import Words

_MOST_LINES = 5
_LONGEST_LINE = 300
# Chats make mentions and links of these, so they give way to their full-width twins.
_MARKUP = re.compile(r"@(?=[^\W\d])|[<>`]|(?<=\])\(")


class Message(NamedTuple):
    title: str
    body: str
    is_alarm: bool


def message_of(
    site: str,
    causes: Sequence[Cause],
    findings: Sequence[TrackedFinding],
    error: str | None,
    _: Words,
) -> Message | None:
    new, fixed = (
        [found for found in findings if found.state is state]
        for state in (FindingState.NEW, FindingState.FIXED)
    )
    harmful = sum(cause.harmful for cause in causes)
    news = [
        error and _("could not finish"),
        harmful and _.plural("{n} harmful change", "{n} harmful changes", harmful),
        (others := len(causes) - harmful) and _.plural("{n} change", "{n} changes", others),
        len(new) and _.plural("{n} new finding", "{n} new findings", len(new)),
        len(fixed) and _.plural("{n} finding fixed", "{n} findings fixed", len(fixed)),
    ]
    if not any(news):
        return None
    told = [f"{'! ' * cause.harmful}{summary_of(cause, _)}" for cause in causes[:_MOST_LINES]]
    lines = [
        *([error] if error else ()),
        *wording.with_the_rest(told, len(causes), _),
        *_of_findings(new, _("New"), _),
        *_of_findings(fixed, _("Fixed"), _),
    ]
    title = f"{site}: " + _(", ").join(str(part) for part in news if part)
    return Message(_inert(title), "\n".join(map(_inert, lines)), bool(error or harmful))


def _of_findings(findings: Sequence[TrackedFinding], label: str, _: Words) -> list[str]:
    lines = [
        f"{label}: {message_in(_, f.analyzer, f.rule, f.message)} ({_where(f, _)})"
        for f in findings[:_MOST_LINES]
    ]
    return wording.with_the_rest(lines, len(findings), _)


def _where(found: TrackedFinding, _: Words) -> str:
    count = len(found.urls)
    return shown_url(found.urls[0]) if count == 1 else _.plural("{n} page", "{n} pages", count)


def _inert(line: str) -> str:
    line = shortened(one_line(line), _LONGEST_LINE).replace(" -> ", " → ")
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + 0xFEE0), line)
