"""The findings as they stand after the latest run, and whether they meet a gate."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.findings.repeats import repeats_among
from nitpicker.domain.archive.ledger import Acceptance, Ledger, LedgerEntry, Outcome
from nitpicker.domain.text.words import Words

_NEW = "new-"
FINDING_CONDITIONS = (*Severity, *(_NEW + severity for severity in Severity))


class FindingState(StrEnum):
    """Where a finding stands after the latest analysis."""

    NEW = "new"
    OPEN = "open"  # still there
    ACCEPTED = "accepted"
    FIXED = "fixed"


class Fault(NamedTuple):
    """One of the faults of a finding. `urls` are its own pages."""

    id: str
    message: str
    code: str
    urls: Sequence[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackedFinding:
    """One thing to fix, with all its pages. `message` and `code` are those of the first page.

    `why` and `fix` are empty for a rule that is not built in. `reason` and `until` belong to an
    accepted finding. `harm_since` is the run of the harmful change that it stands for, or None.
    One that is not `checked` could not be looked at again after the latest run.
    `alike` are the further faults that have the same fix, such as those in other languages, and
    `ids` are those of all its faults.
    """

    id: str
    analyzer: str
    rule: str
    severity: Severity
    state: FindingState
    message: str
    code: str
    urls: Sequence[str] = field(repr=False)
    first_run: int
    last_run: int
    why: str = field(default="", repr=False)
    fix: str = field(default="", repr=False)
    reason: str | None = None
    until: date | None = None
    harm_since: int | None = None
    checked: bool = True
    ids: Sequence[str] = field(default=(), repr=False)
    alike: Sequence[Fault] = field(default=(), repr=False)

    @property
    def needs_action(self) -> bool:
        return self.state in (FindingState.NEW, FindingState.OPEN)

    @property
    def is_open_harm(self) -> bool:
        """Whether a harmful change is behind it, and it is neither mended nor accepted."""
        return self.needs_action and self.harm_since is not None

    @property
    def is_error(self) -> bool:
        """Whether it is an error. axe's serious and critical faults count too."""
        return self.severity.rank >= Severity.ERROR.rank

    def as_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        return values | {
            "urls": list(self.urls),
            "ids": list(self.ids),
            "until": self.until and self.until.isoformat(),
            "alike": [fault._asdict() | {"urls": list(fault.urls)} for fault in self.alike],
        }


def current_findings(
    ledger: Ledger,
    run: int,
    today: date,
    analyzers: Collection[str] | None = None,
    first_run: int | None = None,
    with_repeats: bool = False,
) -> list[TrackedFinding]:
    """List the findings as they stand.

    The new come first, then the most severe, then those with the most pages. What has arisen or
    been fixed from `first_run` on counts as new or as fixed. Without `analyzers`, those that have
    not run this time keep their open findings.
    """
    period = range(first_run or run, run + 1)
    current = ledger.analyzers_of(run)
    analyzers = ledger.expected() if analyzers is None else analyzers
    back = {entry.id for entry in ledger.entries if entry.closed_in is None}
    entries = [e for e in ledger.entries if e.analyzer in analyzers or e.harm_since]
    seen = [entry for entry in entries if entry.outcome in (Outcome.SEEN, Outcome.UNCHECKED)]
    fixed = [
        entry
        for entry in entries
        if entry.outcome is Outcome.FIXED and entry.closed_in in period and entry.id not in back
    ]
    repeats = set() if with_repeats else repeats_among(seen) | repeats_among(fixed)
    # A finding that has lost some of its faults is not fixed yet.
    unfixed = {entry.family for entry in seen if entry.family}
    groups = defaultdict(list)
    for entry in (*seen, *(entry for entry in fixed if entry.family not in unfixed)):
        if entry.id not in repeats or entry.id in ledger.acceptances:
            one = _tracked(entry, period, ledger.acceptances.get(entry.id), today, current)
            status = (one.state, one.severity, one.checked, one.reason, one.until)
            groups[entry.family or entry.id, status].append(one)
    findings = _as_families(groups)
    states = list(FindingState)
    return sorted(
        findings,
        key=lambda f: (
            states.index(f.state),
            -f.severity.rank,
            -len(f.urls),
            f.rule,
            f.urls[0],
            f.id,
        ),
    )


def tally(findings: Sequence[TrackedFinding], _: Words) -> str:
    counts = {state: f"{n:,}" for state, n in Counter(found.state for found in findings).items()}
    new, there, accepted, fixed = (counts.get(state, "0") for state in FindingState)
    said = _("{new} new, {fixed} fixed, {there} still there", new=new, fixed=fixed, there=there)
    if unchecked := sum(found.needs_action and not found.checked for found in findings):
        said = _("{counts} ({n} not checked again)", counts=said, n=f"{unchecked:,}")
    return said if accepted == "0" else _("{counts}, {n} accepted", counts=said, n=accepted)


def _as_families(
    groups: Mapping[tuple[str, Any], list[TrackedFinding]],
) -> Iterator[TrackedFinding]:
    """Yield one finding for each family.

    A family keeps the id of its first fault, also when that one has been mended.
    """
    taken = {one.id for group in groups.values() for one in group}
    for (family, _), group in sorted(groups.items(), key=lambda item: item[1][0].first_run):
        ids = [one.id for one in group]
        key = family if family in ids or family not in taken else ids[0]
        taken.add(key)
        first = min(
            group, key=lambda one: (one.harm_since is None, one.harm_since or 0, one.id != key)
        )
        others = [one for one in group if one is not first]
        yield replace(
            first,
            id=key,
            ids=ids,
            urls=list(dict.fromkeys(url for one in (first, *others) for url in one.urls)),
            first_run=min(one.first_run for one in group),
            alike=[Fault(one.id, one.message, one.code, one.urls) for one in others],
        )


def _tracked(
    entry: LedgerEntry,
    period: range,
    acceptance: Acceptance | None,
    today: date,
    current: Collection[str],
) -> TrackedFinding:
    if acceptance and acceptance.until and acceptance.until < today:
        acceptance = None
    if entry.outcome is Outcome.FIXED:
        state = FindingState.FIXED
    elif acceptance:
        state = FindingState.ACCEPTED
    else:
        is_new = entry.first_run in period and not entry.is_baseline
        state = FindingState.NEW if is_new else FindingState.OPEN
    rule = rule_of(entry.analyzer, entry.rule)
    is_seen = entry.outcome is Outcome.SEEN and entry.analyzer in current
    return TrackedFinding(
        id=entry.id,
        analyzer=entry.analyzer,
        rule=entry.rule,
        severity=Severity(entry.severity),
        state=state,
        message=entry.message,
        code=entry.code,
        urls=entry.urls,
        first_run=entry.first_run,
        last_run=entry.last_run,
        why=rule.why if rule else "",
        fix=rule.fix if rule else "",
        reason=acceptance.reason if acceptance else None,
        until=acceptance.until if acceptance else None,
        harm_since=entry.harm_since,
        checked=is_seen or state is FindingState.FIXED,
    )


def findings_meet(findings: Iterable[TrackedFinding], conditions: Collection[str]) -> bool:
    """Whether any finding meets a condition.

    A condition is a severity, or `new-` and a severity. Any other is not about findings.
    """
    return any(
        found.severity.rank >= Severity(condition.removeprefix(_NEW)).rank
        and (found.state is FindingState.NEW if condition.startswith(_NEW) else found.needs_action)
        for found in findings
        for condition in conditions
        if condition in FINDING_CONDITIONS
    )
