"""Whether a site is getting better: its broken URLs and its findings, run by run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.findings.repeats import repeats_among
from nitpicker.domain.archive.events import Run
from nitpicker.domain.archive.ledger import LedgerEntry, Outcome
from nitpicker.domain.reporting.report import Report, level_of

_JUDGING = {"links", "seo", "axe"}
_WORST_FIRST = ("error", "warning", "info")

Figure = tuple[Run, Mapping[str, int] | None]  # by level, or None where it is not known


Direction = Literal["better", "fewer", "same", "mixed", "worse"]


class Totals(NamedTuple):
    """The totals after `run` and now, and the errors among them."""

    run: int
    old: int
    new: int
    old_errors: int
    new_errors: int


class TrendLine(NamedTuple):
    """One figure over the runs. `direction` compares the end of the report's period with its start.

    It is `mixed` if the total fell while errors rose, and `fewer` if it fell with nothing fixed.
    """

    figures: Sequence[Figure]
    direction: Direction | None
    compared: Totals | None = None


class Trend(NamedTuple):
    """The lines of broken URLs and of findings."""

    broken: TrendLine
    findings: TrendLine


def trend_of(report: Report) -> Trend:
    # A run's own count includes the broken URLs that have refused us since.
    latest = max(len(report.inventory.broken), *(run.broken or 0 for run in report.runs[-1:]), 0)
    counts = [*(run.broken for run in report.runs[:-1]), latest]
    broken = [None if count is None else {"error": count} for count in counts]
    reach = report.situation.reach
    is_read = bool(reach and reach.read and not reach.misses_a_real_share)
    is_read = is_read and all(found.checked for found in report.to_fix if found.is_error)
    has_fixed = bool(report.findings_in("fixed"))
    return Trend(_series(report, broken, is_read), _series(report, _findings(report), has_fixed))


def _findings(report: Report) -> list[Mapping[str, int] | None]:
    """Count the findings after each run.

    They count only where all of today's analyzers ran. A partial analysis is no progress.
    """
    ledger, is_current = report.ledger, not _JUDGING.isdisjoint(report.analyzers)
    analyzers = set(report.analyzers) if is_current else {done.analyzer for done in ledger.analyses}
    judging, analysed = _JUDGING & analyzers, {done[:2] for done in ledger.analyses}
    accepted = {found.id for found in report.findings_in("accepted")}
    entries = [e for e in ledger.entries if e.analyzer in (*analyzers, *ledger.expected())]

    def levels_after(run: int) -> Counter[str] | None:
        if not (judging and all((run, name) in analysed for name in judging)):
            return None
        # An entry has its latest pages, and a finding that arose later may tell those it gained.
        since = [entry for entry in entries if run <= _last_counted(entry, run)]
        seen = [entry for entry in since if entry.first_run <= run]
        left_out = accepted | (repeats_among(since) & repeats_among(seen, on_pages=any))
        families = {(e.family or e.id, e.severity) for e in seen if e.id not in left_out}
        return Counter(level_of(Severity(severity).rank) for _, severity in families)

    found = [levels_after(run.number) for run in report.runs[:-1]]
    found.append(report.levels if is_current else None)
    return [None if one is None else {level: one[level] for level in _WORST_FIRST} for one in found]


def _last_counted(entry: LedgerEntry, latest: int) -> int:
    """Return the last run in which a finding counts.

    A finding counts on while it cannot be checked again.
    """
    if entry.closed_in is not None:
        return entry.closed_in - 1
    return entry.last_run if entry.outcome is Outcome.ASIDE else latest


def _series(
    report: Report, counts: Sequence[Mapping[str, int] | None], is_progress: bool
) -> TrendLine:
    """Make a line of counts.

    Without `is_progress`, a fall may only mean that less was looked at.
    """
    figures = list(zip(report.runs, counts, strict=False))
    first = report.period[0].number if report.period else 0
    earlier = [(run, levels) for run, levels in figures if levels and run.number < first]
    if not (earlier and (now := counts[-1])):
        return TrendLine(figures, None)
    run, then = earlier[-1]
    old, new = sum(then.values()), sum(now.values())
    errors = now["error"] - then["error"]
    direction: Direction
    if new > old or errors > 0:
        direction = "worse" if new >= old else "mixed"
    elif new < old:
        direction = "better" if is_progress else "fewer"
    else:
        direction = "same"
    return TrendLine(figures, direction, Totals(run.number, old, new, then["error"], now["error"]))
