"""The sentence that a report opens with, and what limits it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from nitpicker.domain.reporting.report import Report, level_of
from nitpicker.domain.reporting.targets import Condition


class Verdict(NamedTuple):
    tone: Literal["bad", "warn", "good"]
    sentence: str


def verdict_of(report: Report) -> Verdict:
    _, harmful, broken = report.words, len(report.harmful), len(report.inventory.broken)
    new = sum(level_of(found.severity.rank) == "error" for found in report.findings_in("new"))
    news = [
        harmful and _.plural("{n} harmful change", "{n} harmful changes", harmful),
        new and _.plural("{n} new error", "{n} new errors", new),
    ]
    if any(news):
        return Verdict("bad", _("Action is needed: {what}.", what=_listed(news, report)))
    errors = report.levels["error"]
    if errors or broken:
        what = _.plural("{n} error", "{n} errors", errors)
        what = what if errors else _.plural("{n} broken URL", "{n} broken URLs", broken)
        if not report.period:
            return Verdict("bad", _("Action is needed: {what}.", what=what))
        return Verdict("warn", _("Nothing harmful is new. Still to fix: {what}.", what=what))
    if not {"links", "seo"} <= set(report.analyzers):
        return Verdict("warn", _("No harm was found, but the pages were not fully checked."))
    return Verdict("good", _("Nothing needs urgent action."))


def limits_of(report: Report) -> Iterator[str]:
    """Say what was not checked."""
    _ = report.words
    checks = {"links": _("links"), "seo": _("SEO"), "axe": _("accessibility")}
    if missing := [checks[name] for name in checks if name not in report.analyzers]:
        yield _("Not checked: {what}.", what=_(", ").join(missing))
    for run in report.period[-3:]:
        if not run.complete:
            urls = _.plural("{n} URL", "{n} URLs", run.counts.pages)
            yield _("Run {run} was partial: it visited only {urls}.", run=run.number, urls=urls)
    if count := report.conditions[Condition.UNVERIFIED]:
        yield _.plural(
            "{n} URL turned the crawler away.", "{n} URLs turned the crawler away.", count
        )
    if count := report.conditions[Condition.UNCHECKED]:
        yield _.plural("{n} URL was not requested.", "{n} URLs were not requested.", count)


def _listed(parts: Sequence[str | int], report: Report) -> str:
    _ = report.words
    return _(", ").join(str(part) for part in parts if part)
