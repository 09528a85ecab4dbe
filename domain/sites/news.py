"""What a destination, or the gate, has not been told yet."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from nitpicker.domain.analysis.findings.gate import findings_meet
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.archive.deliveries import Reminder, Told
from nitpicker.domain.archive.events import Event
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.changes.gate import HARMFUL, events_meet


@dataclass(frozen=True, slots=True, kw_only=True)
class News:
    """`causes` come from all the runs that are owed, the harmful first.

    A finding is new or fixed if that has not been told. `untold` are the other open errors that
    have not been, such as those of a first analysis, or one whose acceptance has ended.
    """

    causes: Sequence[Cause] = ()
    events: Sequence[Event] = field(default=(), repr=False)
    findings: Sequence[TrackedFinding] = field(default=(), repr=False)
    untold: Sequence[TrackedFinding] = field(default=(), repr=False)
    reminders: Sequence[Reminder] = ()

    @property
    def new(self) -> list[TrackedFinding]:
        return [found for found in self.findings if found.state is FindingState.NEW]

    @property
    def fixed(self) -> list[TrackedFinding]:
        return [found for found in self.findings if found.state is FindingState.FIXED]

    @property
    def pruned(self) -> list[Reminder]:
        return [reminder for reminder in self.reminders if reminder.kind]

    def meets(self, conditions: Iterable[str]) -> list[str]:
        """Return those of the conditions of `fail-on` that it meets."""
        pruned = {change.kind for change in self.pruned}
        pruned.update(HARMFUL for change in self.pruned if change.harmful)
        return [
            name
            for name in conditions
            if name in pruned
            or events_meet(self.events, [name])
            or findings_meet(self.findings, [name])
        ]


def first_run_of_findings(told: Told) -> int:
    """A run can be analyzed again after it was told."""
    return told.run + 1 if told.findings is None else max(told.run, 1)


def news_since(
    told: Told, events: Sequence[Event], causes: Iterable[Cause], findings: Iterable[TrackedFinding]
) -> News:
    """The events and causes are those after `told.run`, the findings as since its first run."""
    known = set(told.findings or ())

    def is_old(found: TrackedFinding) -> bool:
        """An older archive's past harm can be new to its ledger, and is no news all the same."""
        is_past = told.findings is None and (found.harm_since or told.run + 1) <= told.run
        return found.state is FindingState.NEW and (is_past or _key(found) in known)

    findings = [
        replace(found, state=FindingState.OPEN) if is_old(found) else found
        for found in findings
        if not (found.state is FindingState.FIXED and _key(found) in known)
    ]
    errors = (f for f in findings if f.state is FindingState.OPEN and f.is_error)
    return News(
        causes=sorted(causes, key=lambda cause: (not cause.harmful, -cause.run)),
        events=events,
        findings=findings,
        untold=[] if told.findings is None else [f for f in errors if _key(f) not in known],
        reminders=told.reminders,
    )


def all_told(run: int, findings: Collection[TrackedFinding]) -> Told:
    """The state of one who knows all, given the latest run and its findings."""
    newsworthy = (
        found
        for found in findings
        if found.state in (FindingState.NEW, FindingState.FIXED)
        or (found.needs_action and found.is_error)
    )
    return Told(run, tuple(sorted(map(_key, newsworthy))))


def _key(found: TrackedFinding) -> str:
    """A finding that comes back is news again."""
    return f"{found.id}:{found.first_run}" + ":fixed" * (found.state is FindingState.FIXED)
