"""The events of chosen runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from nitpicker.application.history.lookup import (
    Since,
    checked_run,
    checked_since,
    run_numbers,
    stored_url,
)
from nitpicker.domain.archive.events import Event, EventKind
from nitpicker.domain.changes.causes.attribution import causes_of
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.errors import UsageError
from nitpicker.domain.ports.storage import Archive


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeReport:
    """The events of some runs, or between two archives."""

    events: Sequence[Event] = field(repr=False)

    def causes(self, minor: bool = False) -> list[Cause]:
        """Tell each edit once, the harmful first. With `minor`, each run's minor causes follow."""
        return causes_of(self.events, minor)


def find_changes(
    archive: Archive,
    run: int | None = None,
    since: Since | None = None,
    url: str | None = None,
    kinds: Collection[EventKind] = (),
) -> ChangeReport:
    """Return the events of the chosen runs.

    `since` leaves out that run itself. `url` alone gives the page's whole timeline.
    """
    if run is not None and since is not None:
        raise UsageError("--run and --since cannot be used together")
    numbers = run_numbers(archive)
    first, last = numbers[0] if url else numbers[-1], numbers[-1]
    if run is not None:
        first = last = checked_run(archive, run)
    elif since is not None:
        first = checked_since(archive, since) + 1
    page = stored_url(archive, url) if url else None
    return ChangeReport(events=archive.log.events(first, last, page, kinds))
