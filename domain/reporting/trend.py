"""Whether a site is getting better: its broken URLs and its findings, run by run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.findings.repeats import repeats_among
from nitpicker.domain.archive.events import Run
from nitpicker.domain.reporting.report import Report, level_of

_JUDGING = {"links", "seo", "axe"}
_WORST_FIRST = ("error", "warning", "info")

Figure = tuple[Run, Mapping[str, int] | None]  # by level, or None where it is not known


class Series(NamedTuple):
    """`direction` compares the end of the report's period with its start, the worst level first."""

    figures: Sequence[Figure]
    direction: Literal["better", "worse", "same"] | None


class Trend(NamedTuple):
    broken: Series
    findings: Series


def trend_of(report: Report) -> Trend:
    counts = [*(run.broken for run in report.runs[:-1]), len(report.inventory.broken)]
    broken = [None if count is None else {"error": count} for count in counts]
    return Trend(_series(report, broken), _series(report, _findings(report)))


def _findings(report: Report) -> list[Mapping[str, int] | None]:
    """They count only where all of today's analyzers ran. A partial analysis is no progress."""
    ledger, is_current = report.ledger, not _JUDGING.isdisjoint(report.analyzers)
    analyzers = set(report.analyzers) if is_current else {done.analyzer for done in ledger.analyses}
    judging, analysed = _JUDGING & analyzers, {done[:2] for done in ledger.analyses}
    accepted = {found.id for found in report.findings_in("accepted")}
    entries = [e for e in ledger.entries if e.analyzer in analyzers]

    def levels_after(run: int) -> Counter[str] | None:
        if not (judging and all((run, name) in analysed for name in judging)):
            return None
        # An entry has its latest pages, and a finding that arose later may tell those it gained.
        since = [entry for entry in entries if run <= entry.last_run]
        seen = [entry for entry in since if entry.first_run <= run]
        left_out = accepted | (repeats_among(since) & repeats_among(seen, on_pages=any))
        return Counter(level_of(Severity(e.severity).rank) for e in seen if e.id not in left_out)

    found = [levels_after(run.number) for run in report.runs[:-1]]
    found.append(report.levels if is_current else None)
    return [None if one is None else {level: one[level] for level in _WORST_FIRST} for one in found]


def _series(report: Report, counts: Sequence[Mapping[str, int] | None]) -> Series:
    figures = list(zip(report.runs, counts, strict=False))
    first = report.period[0].number if report.period else 0
    earlier = [levels for run, levels in figures if levels and run.number < first]
    if not (earlier and counts[-1]):
        return Series(figures, None)
    old, new = list(earlier[-1].values()), list(counts[-1].values())
    return Series(figures, "worse" if new > old else "better" if new < old else "same")
