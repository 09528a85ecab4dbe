"""What a run tells its caller, while it goes and when it ends."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from nitpicker.domain.archive.events import Counts, Event, RunMode
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.changes.causes.attribution import causes_of
from nitpicker.domain.changes.causes.cause import Cause


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    """One step of a run, as `on_progress` gets it.

    `total` grows as links are found. A report is about a `url` or brings a `warning`.
    """

    done: int
    total: int
    url: str | None = None
    warning: str | None = None


ProgressListener = Callable[[Progress], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    """What a crawl or an update did.

    `run` is None when nothing was selected. `saved` is false then, and for a dry run. `orphans` are
    the pages and files of the archive's inventory that no link leads to. `reach` says how much of
    the site was read.
    """

    path: Path
    mode: RunMode
    run: int | None = None
    saved: bool = False
    complete: bool = False
    counts: Counts = field(default_factory=Counts)
    events: Sequence[Event] = field(default=(), repr=False)
    warnings: Sequence[str] = ()
    orphans: Sequence[str] = field(default=(), repr=False)
    reach: Reach | None = None

    @property
    def causes(self) -> list[Cause]:
        """Each edit of an update, told once. A first crawl has none."""
        return [] if self.mode is RunMode.CRAWL else causes_of(self.events)

    def as_json(self) -> dict[str, Any]:
        """The summary, without the events."""
        return {
            "file": str(self.path),
            "run": self.run,
            "mode": self.mode.value,
            "saved": self.saved,
            "complete": self.complete,
            "counts": asdict(self.counts),
            "reach": self.reach and self.reach._asdict(),
            "causes": [cause.as_json() for cause in self.causes],
            "orphans": list(self.orphans),
            "warnings": list(self.warnings),
        }


class Reporter:
    """Counts a run's work and collects its warnings, passing both on as they come."""

    def __init__(self, listener: ProgressListener | None) -> None:
        self._listener = listener
        self.done = 0
        self.total = 0
        self.warnings: list[str] = []
        self._topics: set[str] = set()

    def advance(self, url: str) -> None:
        self.done += 1
        if self._listener:
            self._listener(Progress(done=self.done, total=self.total, url=url))

    def warn(self, message: str, topic: str | None = None) -> None:
        """Add a warning. Only the first warning on a topic is kept."""
        if (topic or message) in self._topics:
            return
        self._topics.add(topic or message)
        self.warnings.append(message)
        if self._listener:
            self._listener(Progress(done=self.done, total=self.total, warning=message))
