"""A report as test results, for a CI server."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from nitpicker.domain.analysis.catalogue import RULES_OF
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.changes.causes.cause import Cause, summary_of
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.results import Results
from nitpicker.domain.reporting.text import shown_url

_MOST_URLS = 50


class CiCase(NamedTuple):
    """One test of the report. `verdict` is None for one that has passed."""

    suite: str
    name: str
    verdict: Literal["failure", "skipped"] | None = None
    kind: str = ""
    message: str = ""
    details: str = ""


def cases_of(report: Report) -> Iterator[CiCase]:
    """Yield a test for each finding, each harmful change and each rule that found nothing."""
    gaps = " ".join(report.verdict.gaps)
    coverage = CiCase("coverage", "the site was checked")
    yield (
        coverage._replace(verdict="failure", kind="incomplete", message=gaps) if gaps else coverage
    )
    for cause in report.unmended:
        yield CiCase(
            "changes", _name_of(cause), "failure", "harmful", summary_of(cause, report.words)
        )
    yield from (CiCase("changes", _name_of(cause)) for cause in report.mended)
    if report.period and not report.harmful:
        yield CiCase("changes", "no harmful change")
    yield from map(_of_finding, report.findings)
    broken = {(found.analyzer, found.rule) for found in report.findings}
    # A rule has not passed if its finding is listed under another analyzer's rule.
    broken |= {(found.validator, found.rule) for found in (report.results or Results()).violations}
    for analyzer in report.analyzers:
        rules = RULES_OF.get(analyzer) or ([] if analyzer in dict(broken) else [analyzer])
        yield from (CiCase(analyzer, rule) for rule in rules if (analyzer, rule) not in broken)


def _name_of(cause: Cause) -> str:
    return f"{cause.kind} {shown_url(cause.urls[0])}"


def _of_finding(found: TrackedFinding) -> CiCase:
    case = CiCase(found.analyzer, f"{found.rule} {found.id}")
    if found.state is FindingState.FIXED:
        return case
    if found.state is FindingState.ACCEPTED:
        return case._replace(verdict="skipped", message=f"accepted: {found.reason}")
    more = len(found.urls) - _MOST_URLS
    lines = [
        "" if found.checked else "not checked again",
        *(fault.message for fault in found.alike),
        *map(shown_url, found.urls[:_MOST_URLS]),
        f"and {more:,} more" if more > 0 else "",
        *(found.code, found.why, found.fix),
    ]
    details = "\n".join(filter(None, lines))
    return CiCase(*case[:2], "failure", found.severity.value, found.message, details)
