"""The conditions under which a run's events fail a gate."""

from collections.abc import Collection, Iterable

from nitpicker.domain.archive.events import Event, EventKind

HARMFUL = "harmful"
EVENT_CONDITIONS = (*EventKind, HARMFUL)


def events_meet(events: Iterable[Event], conditions: Collection[str]) -> bool:
    counted = (event for event in events if not event.minor)
    return any(e.kind in conditions or (e.harmful and HARMFUL in conditions) for e in counted)
