"""The history of findings, which outlives the analysis results that an update discards."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from nitpicker.domain.archive.harms import FollowedHarm


class Outcome(StrEnum):
    """What the latest analysis by its analyzer made of a finding."""

    SEEN = "seen"
    UNCHECKED = "unchecked"  # its rule could not run on all of its pages
    ASIDE = "aside"  # its rule is off, its URLs are excluded, or another finding stands for it
    FIXED = "fixed"
    DROPPED = "dropped"  # its pages are no more


class LedgerEntry(NamedTuple):
    """A finding from the run in which it arose. One that comes back gets a second entry.

    `unchecked` are the pages that had it and could not be looked at again.
    `harm_since` is the run whose harmful change it stands for, if there is one.
    Those of one `family` have one fix, and are listed as one finding. It is the id of the first.
    """

    id: str
    analyzer: str
    rule: str
    subject: str
    severity: str
    message: str
    code: str
    urls: Sequence[str]
    first_run: int
    last_run: int
    is_baseline: bool
    outcome: Outcome = Outcome.SEEN
    closed_in: int | None = None
    unchecked: Sequence[str] = ()
    harm_since: int | None = None
    family: str = ""


class Analysed(NamedTuple):
    """An analyzer has run on the state after a run."""

    run: int
    analyzer: str
    is_current: bool = True  # false in an export, which has lost the results


class Absence(StrEnum):
    """Why an analyzer gave no result, the last time that it could have."""

    FAILED = "failed"
    IN_PART = "in part"  # it has results, but not for all of its pages
    OFF = "off"


class Acceptance(NamedTuple):
    """Why a finding may pass the gate, and until which day."""

    reason: str
    until: date | None = None


def key_of_family(family: str) -> str:
    """The key of the acceptance that was given to a family as a whole."""
    return f"{family}*"


@dataclass(slots=True)
class Ledger:
    """All that is known of findings and harms over time."""

    entries: list[LedgerEntry] = field(default_factory=list)
    analyses: list[Analysed] = field(default_factory=list)
    acceptances: dict[str, Acceptance] = field(default_factory=dict)
    harms: list[FollowedHarm] = field(default_factory=list)
    absences: dict[str, Absence] = field(default_factory=dict)

    def analyzers_of(self, run: int) -> list[str]:
        """Return the analyzers whose results stand, if `run` is the latest."""
        return [done.analyzer for done in self.analyses if done.run == run and done.is_current]

    def expected(self) -> list[str]:
        """The analyzers that have run or tried to, and have not been turned off since."""
        names = dict.fromkeys((*(done.analyzer for done in self.analyses), *self.absences))
        return [name for name in names if self.absences.get(name) is not Absence.OFF]

    def drop_after(self, run: int) -> None:
        self.analyses = [
            done._replace(is_current=False) for done in self.analyses if done.run <= run
        ]
        last_analysed = {done.analyzer: done.run for done in sorted(self.analyses)}
        self.entries = [
            entry
            if entry.closed_in is not None and entry.closed_in <= run
            else entry._replace(
                last_run=min(entry.last_run, last_analysed.get(entry.analyzer, run)),
                outcome=Outcome.ASIDE if entry.outcome is Outcome.ASIDE else Outcome.UNCHECKED,
                closed_in=None,
                harm_since=entry.harm_since if (entry.harm_since or 0) <= run else None,
            )
            for entry in self.entries
            if entry.first_run <= run
        ]
        self.harms = [
            one._replace(mended_in=None) if (one.mended_in or 0) > run else one
            for one in self.harms
            if one.entered_in <= run
        ]
        self._drop_idle_acceptances()

    def drop_before(self, run: int) -> None:
        """Forget what came before a run.

        Each analyzer keeps one earlier analysis, or its next would be a baseline again.
        """
        last_before = {done.analyzer: done for done in sorted(self.analyses) if done.run < run}
        self.analyses = [*last_before.values(), *(d for d in self.analyses if d.run >= run)]
        self.entries = [e for e in self.entries if e.closed_in is None or e.closed_in >= run]
        self.harms = [one for one in self.harms if (one.mended_in or run) >= run]
        self._drop_idle_acceptances()

    def problems(self, runs: Collection[int]) -> Iterator[str]:
        analyzers, open_ids = {done.analyzer for done in self.analyses}, set()
        for entry in self.entries:
            end = entry.closed_in or entry.last_run
            if not entry.first_run <= entry.last_run <= end <= max(runs):
                yield f"the finding {entry.id} names a run that the archive does not have"
            elif entry.analyzer not in analyzers:
                yield f"the finding {entry.id} comes from no recorded analysis"
            elif entry.closed_in is None and entry.id in open_ids:
                yield f"the finding {entry.id} is open twice"
            elif entry.closed_in is None:
                open_ids.add(entry.id)

    def _drop_idle_acceptances(self) -> None:
        ids = {key for entry in self.entries for key in (entry.id, key_of_family(entry.family))}
        self.acceptances = {key: value for key, value in self.acceptances.items() if key in ids}
