"""Events and runs: the archive's record of what happened to each URL, and when."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

# Each field's old and new value.
Changes = dict[str, list[Any]]
URL_FIELDS = ("redirect", "canonical", "alternate", "og_url", "og_image")


class EventKind(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REDIRECTED = "redirected"
    GONE = "gone"
    UNLINKED = "unlinked"
    FAILED = "failed"
    SKIPPED = "skipped"
    RECOVERED = "recovered"


class RunMode(StrEnum):
    CRAWL = "crawl"
    BASELINE = "baseline"  # the state in which the original Nitpicker left the archive
    FULL = "full"
    SELECTED = "selected"


@dataclass(frozen=True, slots=True)
class Event:
    run: int
    at: datetime
    url: str
    kind: EventKind
    changes: Changes = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "at": self.at.isoformat(timespec="seconds"),
            "url": self.url,
            "kind": self.kind.value,
            "changes": self.changes,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    """How many URLs a run visited, and how many had each kind of event.

    `failed` counts every URL that failed in the run, also those that failed before
    or were new. `newly_failed` counts the `failed` events.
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """A `complete` run covered the whole site, so it could tell what is unlinked."""

    number: int
    mode: RunMode
    started: datetime
    finished: datetime
    complete: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    counts: Counts = field(default_factory=Counts)

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.number,
            "mode": self.mode.value,
            "started": self.started.isoformat(timespec="seconds"),
            "finished": self.finished.isoformat(timespec="seconds"),
            "complete": self.complete,
            "overrides": dict(self.overrides),
            "counts": asdict(self.counts),
        }
