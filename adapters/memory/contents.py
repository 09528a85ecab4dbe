"""All that an archive in memory holds."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nitpicker.domain.events import Event, Run
from nitpicker.domain.frontier import Verdict
from nitpicker.domain.page import Page, Resource, Snapshot, Version
from nitpicker.domain.settings import Settings
from nitpicker.domain.visits import Purpose


@dataclass
class Contents:
    """Every value in the collections is immutable, so a shallow copy of each is a full copy."""

    settings: Settings
    pages: dict[str, Page] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    visited: dict[str, datetime | None] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    rows_after_run: dict[int, tuple[int, int]] = field(default_factory=dict)  # pages, resources
    versions: dict[tuple[str, int], Version] = field(default_factory=dict)
    sitemap: dict[str, str | None] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    analysis: dict[str, bytes] = field(default_factory=dict)
    reached: dict[str, tuple[int, Purpose | None]] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    resources_done: dict[str, bool] = field(default_factory=dict)

    def copy(self) -> "Contents":
        values: dict[str, Any] = {
            name: value if name == "settings" else value.copy()
            for name, value in vars(self).items()
        }
        return Contents(**values)
