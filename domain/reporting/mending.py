"""Tells which harmful changes of a period have been mended since."""

from collections import defaultdict
from collections.abc import Sequence

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event, EventKind
from nitpicker.domain.archive.harms import FollowedHarm
from nitpicker.domain.changes.causes.cause import Cause


class RepairCheck:
    """Tells whether a cause's harm is over.

    The ledger knows. Of harm that no analysis has followed, later events may tell.
    """

    def __init__(self, harms: Sequence[FollowedHarm], events: Sequence[Event]) -> None:
        self._followed = defaultdict(list)
        for followed in harms:
            self._followed[followed.run, followed.harm.url].append(followed)
        self._events = defaultdict(list)
        for event in events:
            self._events[event.url].append(event)

    def is_mended(self, cause: Cause) -> bool:
        urls = {*cause.urls, *(harm.url for event in cause.events for harm in event.harms)}
        followed = [one for url in urls for one in self._followed[cause.run, url]]
        if followed and all(one.mended_in for one in followed):
            return True
        events = (e for url in cause.urls for e in self._events[url] if e.run == cause.run)
        harmful = [event for event in events if event.harmful]
        return not followed and bool(harmful) and all(map(self._is_undone, harmful))

    def _is_undone(self, event: Event) -> bool:
        later = [c for e in self._events[event.url] if e.run > event.run for c in e.items]
        harmful = [change for change in event.items if change.harmful]
        return (
            self._has_recovered(event.url, event.run)
            if not harmful
            else all(
                any(_reverses(other, change) for other in later)
                or self._has_recovered(change.urls[1], event.run)
                for change in harmful
            )
        )

    def _has_recovered(self, url: str, run: int) -> bool:
        later = [event for event in self._events[url] if event.run > run]
        states = [event.kind for event in later if event.kind is not EventKind.CHANGED]
        return states[-1:] == [EventKind.RECOVERED]


def _reverses(later: Change, change: Change) -> bool:
    return (later.field, later.old, later.new) == (change.field, change.new, change.old)
