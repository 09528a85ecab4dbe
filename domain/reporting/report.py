"""All that a report is written from."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from nitpicker.domain.digest import ChangeGroup, digest
from nitpicker.domain.events import Event, EventKind, Run, RunMode
from nitpicker.domain.page import Image
from nitpicker.domain.reporting.findings import Findings, Rule, severity_rank
from nitpicker.domain.reporting.inventory import Inventory
from nitpicker.domain.reporting.targets import Condition, Target
from nitpicker.domain.text_diff import DiffLine


def is_update(runs: Sequence[Run]) -> bool:
    """Whether the latest run had an earlier state to differ from."""
    return bool(runs) and runs[-1].mode in (RunMode.FULL, RunMode.SELECTED)


@dataclass(frozen=True, kw_only=True)
class Report:
    """`events` are the latest update's, and `findings` is None without an analysis.

    The callables read the archive, for the formats that need what they give.
    """

    site: str
    written: datetime
    runs: Sequence[Run]
    events: Sequence[Event]
    inventory: Inventory
    findings: Findings | None
    images: Callable[[], Iterable[tuple[str, Sequence[Image]]]]
    text_diff: Callable[[Event], Sequence[DiffLine]]

    @property
    def is_update(self) -> bool:
        return is_update(self.runs)

    @cached_property
    def groups(self) -> list[ChangeGroup]:
        return digest(self.events, {})

    @cached_property
    def harmful(self) -> set[str]:
        return {url for group in self.groups if group.harmful for url in group.urls}

    @cached_property
    def ranked_events(self) -> list[Event]:
        """The harmful first, and a page with an edit of its own before those that share one."""
        events = {event.url: event for event in self.events}
        groups = sorted(self.groups, key=lambda group: (not group.harmful, len(group.urls) > 1))
        ranked = dict.fromkeys(url for group in groups for url in group.urls)
        return [events[url] for url in ranked | dict.fromkeys(events)]

    @cached_property
    def broken(self) -> list[Target]:
        return self.inventory.broken()

    @cached_property
    def conditions(self) -> Counter[Condition]:
        """How many links and resources are in each condition."""
        inventory = self.inventory
        return Counter(target.condition for target in (*inventory.links, *inventory.resources))

    @cached_property
    def severities(self) -> Counter[str]:
        """How many violations have each severity, worst first."""
        return Counter(found.severity for found in (self.findings or Findings()).violations)

    @cached_property
    def rules(self) -> list[tuple[Rule, int]]:
        """Each rule with its number of violations, the most severe first, then the most common."""
        violations = (self.findings or Findings()).violations
        counts = Counter(Rule(found.severity, found.validator, found.rule) for found in violations)
        return sorted(counts.most_common(), key=lambda item: severity_rank(item[0].severity))

    @cached_property
    def violation_counts(self) -> Counter[str]:
        """How many violations each page has."""
        return Counter(found.page for found in (self.findings or Findings()).violations)

    @cached_property
    def kinds(self) -> Counter[EventKind]:
        return Counter(event.kind for event in self.events)
