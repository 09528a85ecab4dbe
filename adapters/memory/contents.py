"""All that an archive in memory holds."""

from copy import copy
from dataclasses import dataclass, field
from datetime import datetime

from nitpicker.domain.archive.events import Event, Ignored, Run
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.archive.job_records import Deliveries, LatestChanges
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import Look, PageFacts
from nitpicker.domain.archive.page import Page, Resource, Snapshot, Version
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.crawling.frontier import TurnResult
from nitpicker.domain.crawling.plan import RunState
from nitpicker.domain.fetching.visits import Purpose


@dataclass
class MemoryTables:
    """The tables of one archive in memory.

    No value in the collections is edited in place, so a shallow copy of each is a full copy.
    """

    settings: Settings
    pages: dict[str, Page] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    visited: dict[str, datetime | None] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)
    files: dict[str, dict[int, File]] = field(default_factory=dict)  # by URL, then by run
    ignored: list[Ignored] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    rows_after_run: dict[int, tuple[int, int]] = field(default_factory=dict)  # pages, resources
    versions: dict[tuple[str, int], Version] = field(default_factory=dict)
    sitemap: dict[str, str | None] = field(default_factory=dict)
    alternates: dict[str, tuple[Alternate, ...]] = field(default_factory=dict)
    options: SavedOptions = field(default_factory=SavedOptions)
    inventory: dict[str, bool] = field(default_factory=dict)
    latest_changes: LatestChanges = field(default_factory=LatestChanges)
    deliveries: Deliveries = field(default_factory=Deliveries)
    unfinished_run: RunState | None = None
    analysis: dict[str, bytes] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=Ledger)
    looks: list[tuple[Look, PageFacts]] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    reached: dict[str, tuple[int, Purpose | None]] = field(default_factory=dict)
    results: dict[str, TurnResult] = field(default_factory=dict)
    resources_done: dict[str, bool] = field(default_factory=dict)

    def copy(self) -> "MemoryTables":
        return MemoryTables(**{name: copy(value) for name, value in vars(self).items()})
