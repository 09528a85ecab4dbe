"""A run's changes while they are being given to causes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from operator import attrgetter

from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.changes.causes.units import Unit, units_of

_OF_THE_MOVE = ("status", "url")


class Claims:
    """Which change belongs to which owner so far.

    An owner is the URL of one of the `others`, or the key of an edit. It may follow another.
    `edits` are the events of pages whose content changed, and `pages` has their units. A page that
    has moved is among the `others` for its move, and among the `edits` for all else.
    """

    def __init__(self, events: Iterable[Event]) -> None:
        self.edits: dict[str, Event] = {}
        self.others: dict[str, Event] = {}
        self.moves: dict[str, str] = {}  # each new URL's old one
        for event in sorted(events, key=attrgetter("url")):
            self._take(event)
        self.pages = {url: list(units_of(event)) for url, event in self.edits.items()}
        self.units = [unit for units in self.pages.values() for unit in units]
        self.follows: dict[Hashable, Hashable] = {}
        self.listings: set[str] = set()  # those that came or went only with what they list
        self.mentions: dict[Hashable, Unit] = {}

    @property
    def unclaimed(self) -> list[Unit]:
        return [unit for unit in self.units if unit.owner is None]

    def follow(self, url: Hashable, owner: Hashable) -> bool:
        if url in self.follows or self.root(owner) == url:
            return False
        self.follows[url] = owner
        return True

    def root(self, owner: Hashable) -> Hashable:
        while owner in self.follows:
            owner = self.follows[owner]
        return owner

    def _take(self, event: Event) -> None:
        is_page = event.subject is Subject.PAGE
        if is_page and event.kind is EventKind.ADDED and event.change("url"):
            self.moves[event.url] = event.old("url")
            rest = [change for change in event.items if change.field not in _OF_THE_MOVE]
            self.edits[event.url] = Event(
                *(event.run, event.at, event.url, EventKind.CHANGED, rest),
                harmful=event.harmful,
                harms=event.harms,
            )
            move = [change for change in event.items if change.field in _OF_THE_MOVE]
            self.others[event.url] = replace(event, items=move, harmful=False, harms=())
        elif (
            is_page
            and event.kind is EventKind.CHANGED
            and event.items
            and not event.change("status")
        ):
            self.edits[event.url] = event
        else:
            self.others[event.url] = event
