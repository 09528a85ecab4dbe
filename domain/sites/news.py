"""What a destination, or the gate, has not been told yet."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import pbkdf2_hmac

from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding, findings_meet
from nitpicker.domain.archive.events import Event
from nitpicker.domain.archive.job_records import Deliveries, DeliveryMark, Reminder
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.changes.gate import HARMFUL, events_meet

_ROUNDS = 200_000
_KEY_BYTES = 2
_MOST_REMINDERS = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class News:
    """The changes and findings that someone is owed.

    `causes` come from all the runs that are owed, the harmful first. A finding is new or fixed if
    that has not been told. `untold` are the other open errors that have not been, such as those of
    a first analysis, or one whose acceptance has ended.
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


def first_run_of_findings(told: DeliveryMark) -> int:
    """Return the first run whose findings may be untold.

    A run can be analyzed again after it was told.
    """
    return told.run + 1 if told.findings is None else max(told.run, 1)


def news_since(
    told: DeliveryMark,
    events: Sequence[Event],
    causes: Iterable[Cause],
    findings: Iterable[TrackedFinding],
) -> News:
    """Return what has not been told.

    The events and causes are those after `told.run`, the findings as since its first run.
    """
    known = set(told.findings or ())

    def is_old(found: TrackedFinding) -> bool:
        """Whether a new finding has been told already.

        An older archive's past harm can be new to its ledger, and is no news all the same.
        """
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


def all_told(run: int, findings: Collection[TrackedFinding]) -> DeliveryMark:
    """The state of one who knows all, given the latest run and its findings."""
    newsworthy = (
        found
        for found in findings
        if found.state in (FindingState.NEW, FindingState.FIXED)
        or (found.needs_action and found.is_error)
    )
    return DeliveryMark(run, tuple(sorted(map(_key, newsworthy))))


def _key(found: TrackedFinding) -> str:
    """Return the key under which a finding is told. A finding that comes back is news again."""
    return f"{found.id}:{found.first_run}" + ":fixed" * (found.state is FindingState.FIXED)


@lru_cache(maxsize=64)
def destination_key(written: str, site: str) -> str:
    """Tell a destination from its few neighbours, by its text with no variable filled in.

    That text may hold a secret. So the key is slow to make, and so short that one guess in 65,536
    gives it too.
    """
    return pbkdf2_hmac("sha256", written.encode(), site.encode(), _ROUNDS, _KEY_BYTES).hex()


def told_to(deliveries: Deliveries, written: str, site: str) -> DeliveryMark:
    if not deliveries.destinations:
        return deliveries.gate
    return deliveries.destinations.get(destination_key(written, site), deliveries.gate)


def after_sending(
    deliveries: Deliveries,
    site: str,
    sent: Sequence[tuple[str, bool]],
    everything: DeliveryMark,
    error: Reminder | None,
) -> Deliveries:
    """Return the delivery marks after a job's messages.

    `sent` has each destination as written, and whether it now knows `everything`. A job that exits
    with an error has not applied the gate, so the gate stays where it is.
    """
    errors = [error] if error else []
    if not all(has_arrived for _, has_arrived in sent):
        gate = reminded(deliveries.gate, errors)
    elif error:
        changes = tuple(reminder for reminder in deliveries.gate.reminders if reminder.kind)
        gate = deliveries.gate._replace(reminders=changes)
    else:
        gate = everything
    states = {
        written: everything if has_arrived else reminded(told_to(deliveries, written, site), errors)
        for written, has_arrived in sent
    }
    destinations = {}
    if any(told != gate for told in states.values()):
        # Where two share a key, the one that is behind counts: better twice than never.
        for written, _ in sorted(sent, key=lambda one: not one[1]):
            destinations[destination_key(written, site)] = states[written]
    differing = {key: told for key, told in destinations.items() if told != gate}
    return deliveries._replace(gate=gate, destinations=differing)


def reminded(told: DeliveryMark, reminders: Iterable[Reminder]) -> DeliveryMark:
    """Add reminders to a mark.

    Each text is kept once, with its first day. Harm is the last to give way.
    """
    first: dict[str, Reminder] = {}
    for reminder in (*told.reminders, *reminders):
        first.setdefault(reminder.text, reminder)
    ranked = sorted(first.values(), key=lambda one: (not one.harmful, one.kind is not None))
    return told._replace(reminders=tuple(ranked[:_MOST_REMINDERS]))
