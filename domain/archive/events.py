"""Events and runs: the archive's record of what happened to each URL, and when."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from nitpicker.domain.archive.changes import Change, Changes, by_field, plain_first
from nitpicker.domain.archive.harms import Harm
from nitpicker.domain.archive.page import Page
from nitpicker.domain.archive.reach import Reach


class EventKind(StrEnum):
    """What happened to a URL, in one word."""

    ADDED = "added"
    CHANGED = "changed"
    REDIRECTED = "redirected"
    GONE = "gone"
    UNLINKED = "unlinked"
    FAILED = "failed"
    SKIPPED = "skipped"
    RECOVERED = "recovered"


ARRIVALS = (EventKind.ADDED, EventKind.RECOVERED)


class RunMode(StrEnum):
    """How much of its site a run set out to visit."""

    CRAWL = "crawl"
    BASELINE = "baseline"  # the state in which the original Nitpicker left the archive
    FULL = "full"
    SELECTED = "selected"


class Subject(StrEnum):
    """What kind of thing an event's URL is."""

    PAGE = "page"
    FILE = "file"
    EXTERNAL = "external"  # a link to another host
    SITE = "site"  # its robots.txt


@dataclass(frozen=True, slots=True)
class Event:
    """What happened to one URL in one run. `items` are its changes, the plain ones first.

    It is `minor` if all of it is probably a by-product. The rest is known for a URL that came,
    went or broke. `used_by` are the pages that link to it or load it. `lists` are the pages that
    it lists, if it does nothing else. `harms` say why it is harmful; an older archive has none.
    """

    run: int
    at: datetime
    url: str
    kind: EventKind
    items: Sequence[Change] = field(default=(), repr=False)
    subject: Subject = Subject.PAGE
    harmful: bool = False
    minor: bool = False
    title: str = ""
    used_by: Sequence[str] = field(default=(), compare=False, repr=False)
    lists: Sequence[str] = field(default=(), compare=False, repr=False)
    harms: Sequence[Harm] = field(default=(), compare=False, repr=False)

    @property
    def changes(self) -> Changes:
        """The old and the new value of each field."""
        return by_field(self.items)

    def change(self, field: str) -> Change | None:
        """The change of a plain field, such as `status`. A long event stays packed for this."""
        for change in self.items:
            if not change.is_plain:
                break
            if change.field == field:
                return change
        return None

    def old(self, field: str) -> Any:
        return change.old if (change := self.change(field)) else None

    def new(self, field: str) -> Any:
        """The new value of a plain field, or None if it has not changed."""
        return change.new if (change := self.change(field)) else None

    def with_items(self, items: Iterable[Change]) -> "Event":
        return replace(self, items=plain_first(items))

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "at": self.at.isoformat(timespec="seconds"),
            "url": self.url,
            "kind": self.kind.value,
            "changes": self.changes,
            "harmful": self.harmful,
            "subject": self.subject.value,
            "minor": self.minor,
        }


def new_event(
    run: int, at: datetime, url: str, kind: EventKind, subject: Subject, changes: Iterable[Change]
) -> Event:
    return Event(run, at, url, kind, plain_first(c for c in changes if not c.noise), subject)


def subject_of(before: Page, after: Page, is_external: bool) -> Subject:
    """Say what kind of thing a URL is. An error page in a file's place does not make it a page."""
    if is_external:
        return Subject.EXTERNAL
    served = (page.answer for page in (after, before) if page.answer and page.answer.is_success)
    answer = next(served, None)
    return Subject.FILE if answer and not answer.is_html else Subject.PAGE


@dataclass(frozen=True, slots=True)
class Ignored:
    """A difference that a run set aside as noise. `change.noise` says why."""

    url: str
    change: Change

    def as_json(self) -> dict[str, Any]:
        return {"url": self.url, "reason": self.change.noise, "changes": by_field([self.change])}


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    """How many URLs a run visited, and how many had each kind of event.

    `failed` counts every URL that failed in the run, also those that failed before
    or were new. `newly_failed` counts the `failed` events. A `minor` event counts under no kind.
    """

    pages: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    redirected: int = 0
    gone: int = 0
    unlinked: int = 0
    skipped: int = 0
    recovered: int = 0
    failed: int = 0
    newly_failed: int = 0
    minor: int = 0

    @property
    def events(self) -> int:
        kinds = (kind for kind in EventKind if kind is not EventKind.FAILED)
        return self.newly_failed + sum(int(getattr(self, kind)) for kind in kinds)


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One numbered crawl or update.

    A `complete` run covered the whole site, so it could tell what is unlinked. `broken` counts the
    URLs that were broken after it. Format 1 has not recorded that, nor format 2 its `reach`.
    """

    number: int
    mode: RunMode
    started: datetime
    finished: datetime
    complete: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    counts: Counts = field(default_factory=Counts)
    broken: int | None = None
    reach: Reach | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.number,
            "mode": self.mode.value,
            "started": self.started.isoformat(timespec="seconds"),
            "finished": self.finished.isoformat(timespec="seconds"),
            "complete": self.complete,
            "overrides": dict(self.overrides),
            "counts": asdict(self.counts),
            "reach": self.reach and self.reach._asdict(),
        }
