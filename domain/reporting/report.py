"""All that a report is written from. Every count in every format comes from here."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from typing import Protocol

from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import (
    FindingState,
    TrackedFinding,
    current_findings,
)
from nitpicker.domain.archive.events import Event, Run, RunMode
from nitpicker.domain.archive.ledger import Absence, Analysed, Ledger, LedgerEntry
from nitpicker.domain.archive.looks import VISUAL, Look
from nitpicker.domain.archive.page import Page
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.archive.uses import Referrer
from nitpicker.domain.changes.causes.attribution import causes_of
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.changes.minor_events import without_minor
from nitpicker.domain.reporting.axe_advice import advice_on
from nitpicker.domain.reporting.inventory import Inventory
from nitpicker.domain.reporting.mending import RepairCheck
from nitpicker.domain.reporting.results import Results, read_results, untracked_entries
from nitpicker.domain.reporting.targets import Condition
from nitpicker.domain.reporting.verdict import NOT_JUDGING, Situation, Verdict, verdict_of
from nitpicker.domain.text.words import Words
from nitpicker.domain.visual.blame import followed

# The limits on the past that an HTML report embeds.
MOST_RUNS = 26
MOST_EARLIER_EVENTS = 20_000
_LEVELS = ("info", "warning", "error", "error")


class ReportSource(Protocol):
    """The parts of an archive that a report may ask for."""

    def events(self, first_run: int, last_run: int) -> list[Event]: ...

    def inventory(self) -> Inventory: ...

    def titles(self) -> Sequence[str]:
        """Return the titles of all pages that answer, whatever the inventory is limited to."""

    def whole_pages(self, urls: Sequence[str], children: bool = True) -> Iterator[Page]:
        """Yield these pages, a few at a time. Their `children` are their links and images."""

    def referrers(self, urls: Collection[str]) -> Mapping[str, Sequence[Referrer]]: ...

    def analysis(self) -> bytes | None:
        """Return `report.json`."""

    def reach(self) -> Reach: ...

    def ledger(self) -> Ledger: ...

    def looks(self) -> list[Look]: ...

    def picture(self, digest: str) -> bytes: ...


def is_update(run: Run) -> bool:
    """Whether it had an earlier state to differ from."""
    return run.mode in (RunMode.FULL, RunMode.SELECTED)


def level_of(rank: int) -> str:
    """Return one of three levels for our severities and axe's."""
    return _LEVELS[rank]


def _not_minor(events: Sequence[Event]) -> list[Event]:
    return [without_minor(event) for event in events if not event.minor]


def _worded(found: TrackedFinding, _: Words) -> TrackedFinding:
    worded = partial(message_in, _, found.analyzer, found.rule)
    why, fix = _.term(found.why), _.term(found.fix)
    if found.analyzer == "axe" and not fix:
        why, fix = advice_on(found.rule, _)
    alike = [fault._replace(message=worded(fault.message)) for fault in found.alike]
    return replace(found, message=worded(found.message), alike=alike, why=why, fix=fix)


@dataclass(frozen=True, kw_only=True)
class Report:
    """An archive, arranged for its readers.

    It is about the runs after `since`. With `error_pages`, those are listed among the pages.
    """

    starts: Sequence[str]
    written: datetime
    runs: Sequence[Run]
    source: ReportSource
    words: Words
    since: int | None = None
    error_pages: bool = False
    job_error: str | None = None  # why the job that writes it could not finish
    ledger_only: bool = False  # spares reading the results of an analysis that the ledger knows

    @property
    def site(self) -> str:
        return self.starts[0]

    @cached_property
    def period(self) -> list[Run]:
        """The runs that the report is about.

        By default the latest run of the whole site, with the partial ones after it.
        """
        whole = (run.number for run in self.runs if run.mode is not RunMode.SELECTED)
        since = max(whole, default=1) - 1 if self.since is None else self.since
        return [run for run in self.runs if run.number > since and is_update(run)]

    @cached_property
    def events(self) -> list[Event]:
        """The events of the period, without the minor ones."""
        return _not_minor(self._all_events)

    @cached_property
    def minor_urls(self) -> int:
        """How many URLs of the period have only minor differences."""
        return len({event.url for event in self._all_events if event.minor})

    @cached_property
    def causes(self) -> list[Cause]:
        """The causes of the period: the harmful first, then the latest first."""
        return sorted(causes_of(self.events), key=lambda cause: (not cause.harmful, -cause.run))

    @cached_property
    def harmful(self) -> list[Cause]:
        return [cause for cause in self.causes if cause.harmful]

    @cached_property
    def mended(self) -> list[Cause]:
        """The harmful causes whose harm is over."""
        return [cause for cause in self.harmful if self.is_mended(cause)]

    @cached_property
    def unmended(self) -> list[Cause]:
        return [cause for cause in self.harmful if not self.is_mended(cause)]

    def is_mended(self, cause: Cause) -> bool:
        return cause.harmful and cause.run < self._last_run and self._mending.is_mended(cause)

    @cached_property
    def earlier_runs(self) -> list[Run]:
        """The updates before the period whose events are embedded, the latest first."""
        kept, room = [], MOST_EARLIER_EVENTS
        for run in reversed(self.runs[-MOST_RUNS:]):
            if is_update(run) and run not in self.period:
                if (room := room - run.counts.events) < 0:
                    break
                kept.append(run)
        return kept

    @cached_property
    def earlier_events(self) -> list[Event]:
        return _not_minor(self._events_of(self.earlier_runs[::-1]))

    @cached_property
    def all_causes(self) -> list[Cause]:
        """The causes of the period and of the earlier runs, the latest first."""
        return sorted((*self.causes, *causes_of(self.earlier_events)), key=lambda cause: -cause.run)

    @cached_property
    def inventory(self) -> Inventory:
        return self.source.inventory()

    @property
    def pages(self) -> list[Page]:
        return self.inventory.documents if self.error_pages else self.inventory.pages

    @cached_property
    def conditions(self) -> Counter[Condition]:
        """How many URLs that pages link to or load are in each condition."""
        return Counter(target.condition for target in self.inventory.used)

    @cached_property
    def results(self) -> Results | None:
        stored = self.source.analysis()
        return None if stored is None else read_results(stored, self.inventory.unlinked)

    @cached_property
    def ledger(self) -> Ledger:
        return self.source.ledger()

    @cached_property
    def analyzers(self) -> list[str]:
        """The analyzers whose results stand."""
        tracked = self.ledger.analyzers_of(self._last_run)
        return list(dict.fromkeys((*tracked, *(entry.analyzer for entry in self._untracked))))

    @property
    def is_judged(self) -> bool:
        """Whether anything has looked for faults, so that having no finding means something."""
        return bool(self.findings or set(self.analyzers).difference(NOT_JUDGING))

    @cached_property
    def situation(self) -> Situation:
        """What the verdict is given on.

        It reads the pages' events only if an update has not been analyzed.
        """
        ran, broken = self.analyzers, self.runs[-1].broken if self.runs else None
        if "links" in (*ran, *self.ledger.expected()):
            broken = 0
        return Situation(
            reach=self.source.reach(),
            findings=self.findings,
            ran=ran,
            expected=self.ledger.expected(),
            error=self.job_error,
            broken=len(self.inventory.broken) if broken is None else broken,
            harmful=0 if set(ran) - {VISUAL} else len(self.unmended),
            in_part=[name for name, why in self.ledger.absences.items() if why is Absence.IN_PART],
        )

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_of(self.situation, self.words)

    @cached_property
    def findings(self) -> list[TrackedFinding]:
        """The findings in every state, and in the report's language."""
        run, _ = self._last_run, self.words
        others = dict.fromkeys(entry.analyzer for entry in self._untracked)
        entries = [entry for entry in self.ledger.entries if entry.analyzer not in others]
        analyses = [*self.ledger.analyses, *(Analysed(run, name) for name in others)]
        first_run = self.period[0].number if self.period else run + (self.since is not None)
        ledger = replace(self.ledger, entries=entries + self._untracked, analyses=analyses)
        today = self.written.astimezone().date()
        return [
            _worded(one, _) for one in current_findings(ledger, run, today, first_run=first_run)
        ]

    def findings_in(self, *states: FindingState | str) -> list[TrackedFinding]:
        return [found for found in self.findings if found.state in states]

    @cached_property
    def to_fix(self) -> list[TrackedFinding]:
        return [found for found in self.findings if found.needs_action]

    @cached_property
    def levels(self) -> Counter[str]:
        """How many findings there are to fix at each level."""
        return Counter(level_of(found.severity.rank) for found in self.to_fix)

    @cached_property
    def _untracked(self) -> list[LedgerEntry]:
        run = self._last_run
        tracked = self.ledger.analyzers_of(run)
        if set(tracked) - {VISUAL} and self.ledger_only:
            return []
        return list(untracked_entries(self.results or Results(), tracked, run))

    @cached_property
    def _mending(self) -> RepairCheck:
        return RepairCheck([*self.ledger.harms, *followed(self.events, self.ledger)], self.events)

    def _events_of(self, runs: Sequence[Run]) -> list[Event]:
        return self.source.events(runs[0].number, runs[-1].number) if runs else []

    @cached_property
    def _all_events(self) -> list[Event]:
        return self._events_of(self.period)

    @property
    def _last_run(self) -> int:
        return self.runs[-1].number if self.runs else 1
