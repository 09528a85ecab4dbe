"""What a report says under its verdict."""

from collections.abc import Iterator

from nitpicker.domain.reporting.gaps import share_read
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.targets import Condition
from nitpicker.domain.reporting.verdict import check_name


def remarks_of(report: Report) -> Iterator[str]:
    """The verdict's gaps, and the smaller ones that do not decide it."""
    _, situation = report.words, report.situation
    yield from report.verdict.gaps
    reach = situation.reach
    if reach and reach.read and reach.unread and not reach.misses_a_real_share:
        yield share_read(reach, _)
    if count := sum(not found.checked for found in report.to_fix):
        yield _.plural(
            "{n} finding could not be checked again.",
            "{n} findings could not be checked again.",
            count,
        )
    known = (*situation.ran, *situation.expected)
    missing = [check_name(name, _) for name in ("links", "seo", "axe") if name not in known]
    if missing:
        yield _("Not checked: {what}.", what=_(", ").join(missing))
    for run in report.period[-3:]:
        if not run.complete:
            urls = _.plural("{n} URL", "{n} URLs", run.counts.pages)
            yield _("Run {run} was partial: it visited only {urls}.", run=run.number, urls=urls)
    if count := report.conditions[Condition.UNVERIFIED]:
        yield _.plural(
            "{n} link or file could not be verified.",
            "{n} links or files could not be verified.",
            count,
        )
    if count := report.conditions[Condition.UNCHECKED]:
        yield _.plural(
            "{n} link or file was not checked.", "{n} links or files were not checked.", count
        )
