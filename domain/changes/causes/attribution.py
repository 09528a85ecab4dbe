"""Gives each change of a run to exactly one cause.

When the evidence is weak, a change stands by itself. One line too many is a small fault, and a
swallowed edit is a large one.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from nitpicker.domain.archive.changes import Change, without_implied
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind, Subject
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.changes.causes.listings import claim_counts, claim_reorders, claim_shifts
from nitpicker.domain.changes.causes.shared_edits import claim_shared
from nitpicker.domain.changes.causes.units import Unit, units_of
from nitpicker.domain.fetching.robots import BLOCKED
from nitpicker.domain.urls.asset_names import without_size

_DEPARTURES = (EventKind.GONE, EventKind.UNLINKED, EventKind.REDIRECTED)
_KIND_ORDER = (
    "gone",
    "failed",
    "changed",
    "added",
    "redirected",
    "unlinked",
    "skipped",
    "recovered",
)
_FEWEST_TO_FOLD = 4
# An edit to these is the news, and the URL that comes or goes with it is not.
_TOLD_BY_THE_PAGE = ("canonical", "frames")


def causes_of(events: Iterable[Event]) -> list[Cause]:
    """Within each run, the harmful come first, then the pages' own edits, then shared ones."""
    runs = groupby(events, attrgetter("run"))
    return [cause for _, run in runs for cause in sorted(_Run(list(run)).causes(), key=_rank)]


class _Run:
    """An owner is the URL of an event, or the key of a shared edit. It may follow another."""

    def __init__(self, events: list[Event]) -> None:
        self._events = {event.url: event for event in sorted(events, key=attrgetter("url"))}
        self._pages = {u: list(units_of(e)) for u, e in self._events.items() if _is_edit(e)}
        self._units = [unit for units in self._pages.values() for unit in units]
        self._others = [event for event in self._events.values() if not _is_edit(event)]
        self._follows: dict[Hashable, Hashable] = {}

    def causes(self) -> Iterator[Cause]:
        self._claim_references()
        mentions = self._claim_mentions()
        claim_shifts(self._units)
        listings = self._follow_listed_pages()
        moved = sum(e.subject is Subject.PAGE and e.url not in listings for e in self._others)
        for units in self._pages.values():
            claim_counts(units, listings, moved)
        claim_reorders(self._pages)
        claim_shared(self._units)
        for unit in self._units:
            unit.owner = unit.owner or unit.page
        self._follows |= {about: unit.owner for about, unit in mentions.items()}
        self._follow_moves()
        self._follow_links()
        return self._gathered()

    def _claim_references(self) -> None:
        """What begins or ends naming a page that came or went belongs to that page."""
        leading = [e for e in self._others if not _is_incidental(e)]
        arrivals = {event.url for event in leading if event.kind in ARRIVALS or event.harmful}
        departures = {event.url for event in leading if event.kind in _DEPARTURES}
        for unit in self._units:
            old, new = unit.urls
            if unit.lead.field in _TOLD_BY_THE_PAGE:
                continue
            if new in arrivals and (self._events[new].harmful or not unit.is_harmful):
                unit.owner = new
            elif old in departures and not unit.is_harmful:
                unit.owner = old

    def _claim_mentions(self) -> dict[Hashable, Unit]:
        """An item that points at a new item of another page, such as a comment, follows that."""
        items = [u for u in self._units if u.is_item and u.owner is None and "#" in u.lead.about]
        spread = Counter((unit.lead.about, unit.lead.region) for unit in items)
        originals: dict[Hashable, Unit] = {
            ("mention", unit.lead.about): unit
            for unit in items
            if unit.page in unit.urls and spread[unit.lead.about, unit.lead.region] == 1
        }
        for unit in items:
            if originals.get(key := ("mention", unit.lead.about), unit) is not unit:
                unit.owner = key
        return originals

    def _follow_listed_pages(self) -> set[str]:
        """A page that only lists others came or went with one of them. Return those pages."""
        owners: dict[str, Hashable] = {max(u.urls): u.owner for u in self._units if u.is_shift}
        owners |= {e.url: e.url for e in self._others if e.title and not e.lists}
        listings = set()
        for event in self._others:
            leads = (owners[url] for url in event.lists if url in owners)
            # A page that it lists for the first time says more than one that was pushed onto it.
            lead = next((url for url in event.lists if owners.get(url) == url), next(leads, None))
            if lead and not event.harmful and self._follow(event.url, lead):
                listings.add(event.url)
        return listings

    def _follow_moves(self) -> None:
        added = [e for e in self._others if e.kind is EventKind.ADDED and not e.harmful]
        titles, urls = Counter(event.title for event in added), {event.url for event in added}
        by_title = {
            event.title: event.url for event in added if event.title and titles[event.title] == 1
        }
        robots = next((event.url for event in self._others if event.subject is Subject.SITE), None)
        for event in self._others:
            destination = event.new("redirect")
            if event.harmful:
                continue
            if destination in urls:
                self._follow(event.url, destination)
            elif event.kind is EventKind.UNLINKED and event.title in by_title:
                self._follow(event.url, by_title[event.title])
            elif robots and event.new("skipReason") == BLOCKED:
                self._follow(event.url, robots)

    def _follow_links(self) -> None:
        """What is merely linked now, or no longer, follows its link."""
        owners = {
            url: unit.owner
            for unit in self._units
            for change in unit.changes
            for url in change.urls
        }
        named = {
            u for unit in self._units if unit.lead.field in _TOLD_BY_THE_PAGE for u in unit.urls
        }
        named -= {url for unit in self._units if unit.lead.field == "links" for url in unit.urls}
        for event in self._others:
            is_follower = _is_incidental(event) or event.url in named
            if is_follower and event.kind in (EventKind.ADDED, EventKind.UNLINKED):
                users = (
                    url for url in event.used_by if url in self._events and url not in self._pages
                )
                if owner := owners.get(event.url) or next(users, None):
                    self._follow(event.url, owner)

    def _follow(self, url: str, owner: Hashable) -> bool:
        if url in self._follows or self._root(owner) == url:
            return False
        self._follows[url] = owner
        return True

    def _root(self, owner: Hashable) -> Hashable:
        while owner in self._follows:
            owner = self._follows[owner]
        return owner

    def _gathered(self) -> Iterator[Cause]:
        leads = [event for event in self._others if event.url not in self._follows]
        alike = Counter(map(_likeness, leads))
        folded: dict[Hashable, Hashable] = {
            event.url: _likeness(event)
            if alike[_likeness(event)] >= _FEWEST_TO_FOLD
            else (event.kind, event.harmful, without_size(event.url))
            for event in leads
            if event.subject is Subject.FILE or alike[_likeness(event)] >= _FEWEST_TO_FOLD
        }
        events: defaultdict[Hashable, list[Event]] = defaultdict(list)
        units: defaultdict[Hashable, list[Unit]] = defaultdict(list)
        for event in self._others:
            root = self._root(event.url)
            events[folded.get(root, root)].append(event)
        for unit in self._units:
            root = self._root(unit.owner)
            units[folded.get(root, root)].append(unit)
        return (self._cause(owner, events[owner], units[owner]) for owner in events | units)

    def _cause(self, owner: Hashable, events: list[Event], units: list[Unit]) -> Cause:
        leads = [event for event in events if event.url not in self._follows]
        own = [unit for unit in units if unit.owner == owner and not unit.is_shift]
        if leads:
            changes = list(without_implied(leads[0].items))
            if (leads[0].new("status") or 0) >= 400:  # the rest is the error page
                changes = [change for change in changes if change.field == "status"]
        else:
            changes = _telling_changes(own)
            leads = [self._events[owner]] if isinstance(owner, str) else []
        parts: list[tuple[str, Change | None]] = [
            (event.url, change) for event in events for change in (None, *event.items)
        ]
        parts += [(unit.page, change) for unit in units for change in unit.changes]
        first = leads[0] if leads else self._events[units[0].page]
        urls = (
            *(event.url for event in leads),
            *(unit.page for unit in own),
            *(url for url, _ in parts),
        )
        return Cause(
            run=first.run,
            kind=first.kind,
            subject=first.subject,
            harmful=any(event.harmful for event in events) or any(u.is_harmful for u in units),
            urls=list(dict.fromkeys(urls)),
            events=leads,
            edited=list(dict.fromkeys(unit.page for unit in own)),
            changes=changes,
            followers=[event for event in events if event.url in self._follows],
            shifted=list(
                dict.fromkeys(
                    unit.page for unit in units if unit.is_shift and "main" in unit.lead.region
                )
            ),
            parts=parts,
        )


def _is_edit(event: Event) -> bool:
    is_changed_page = event.kind is EventKind.CHANGED and event.subject is Subject.PAGE
    return is_changed_page and bool(event.items) and not event.change("status")


def _is_incidental(event: Event) -> bool:
    """A file, an outside page, or a page's variant such as `?reply=5`, which has no title."""
    is_variant = "?" in event.url and not event.title and event.kind is not EventKind.GONE
    return (event.subject is not Subject.PAGE or is_variant) and not event.harmful


def _likeness(event: Event) -> Hashable:
    status = event.new("status")
    is_edit = event.kind is EventKind.CHANGED and not event.change("url") and status is None
    kind = without_size(event.url) if is_edit else event.kind
    return kind, event.subject, event.harmful, status


def _telling_changes(units: Sequence[Unit]) -> list[Change]:
    """One example of each edit: the shortest, since the others only have more around it."""
    examples: dict[Hashable, Unit] = {}
    is_shared = len({unit.page for unit in units}) > 1
    for unit in units:
        key = (unit.word_key if is_shared else None) or (unit.lead.field, unit.exact_key)
        if key not in examples or _length(unit) < _length(examples[key]):
            examples[key] = unit
    changes = [change for unit in examples.values() for change in _shown(unit)]
    return sorted(changes, key=lambda change: not change.harmful)


def _length(unit: Unit) -> tuple[int, bool]:
    return len(unit.lead.texts[1]), unit.lead.field != "title"


def _shown(unit: Unit) -> list[Change]:
    """An item is told by its text, or by its link if that is all of it."""
    lead = unit.lead
    if not unit.is_item:
        is_reworded = lead.field == "links" and lead.is_replacement and lead.old[0] == lead.new[0]
        return [Change("text", *lead.texts) if is_reworded else lead]
    text = " / ".join(max(change.texts) for change in unit.changes if change.field == "text")
    links = (
        c for c in unit.changes if c.field == "links" and max(c.texts) == (text or max(c.texts))
    )
    whole = Change("text", None, text) if unit.came else Change("text", text, None)
    return [next(links, whole)]


def _rank(cause: Cause) -> tuple[object, ...]:
    order = _KIND_ORDER.index(cause.kind)
    return (
        not cause.harmful,
        not cause.events,
        cause.subject is Subject.EXTERNAL,
        order,
        cause.urls[0],
    )
