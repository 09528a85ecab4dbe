"""What follows from a page that came, went or moved: links to it, and URLs that came with it."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind, Subject
from nitpicker.domain.changes.causes.claims import Claims
from nitpicker.domain.changes.causes.passages import in_full
from nitpicker.domain.changes.moves import moved_with, section_of
from nitpicker.domain.fetching.robots import BLOCKED

_DEPARTURES = (EventKind.GONE, EventKind.UNLINKED, EventKind.REDIRECTED)
# An edit to these is the news, and the URL that comes or goes with it is not.
_TOLD_BY_THE_PAGE = ("canonical", "frames")


def claim_references(claims: Claims) -> None:
    """What begins or ends naming a page that came or went belongs to that page."""
    leading = [event for event in claims.others.values() if not _is_incidental(event, claims)]
    arrivals = {event.url for event in leading if event.kind in ARRIVALS or event.harmful}
    departures = {event.url for event in leading if event.kind in _DEPARTURES}
    for unit in claims.units:
        old, new = unit.urls
        may_move = claims.moves and not unit.is_harmful
        if may_move and (url := moved_with(in_full(unit.lead), claims.moves)):
            unit.owner = url
        elif unit.lead.field in _TOLD_BY_THE_PAGE:
            continue
        elif new in arrivals and (claims.others[new].harmful or not unit.is_harmful):
            unit.owner = new
        elif old in departures and not unit.is_harmful:
            unit.owner = old


def claim_mentions(claims: Claims) -> None:
    """Give mentions to the item that they name.

    An item that points at a new item of another page, such as a comment, follows that.
    """
    items = [unit for unit in claims.unclaimed if unit.is_item and "#" in unit.lead.about]
    spread = Counter((unit.lead.about, unit.lead.region) for unit in items)
    claims.mentions = {
        ("mention", unit.lead.about): unit
        for unit in items
        if unit.page in unit.urls and spread[unit.lead.about, unit.lead.region] == 1
    }
    for unit in items:
        if claims.mentions.get(key := ("mention", unit.lead.about), unit) is not unit:
            unit.owner = key


def follow_mentioned(claims: Claims) -> None:
    claims.follows |= {about: unit.owner for about, unit in claims.mentions.items()}


def follow_sections(claims: Claims) -> None:
    """Join the moves of a section.

    Pages that moved in the same way are one section. It is told by its shortest URL.
    """
    sections: defaultdict[Hashable, list[str]] = defaultdict(list)
    for new, old in claims.moves.items():
        sections[section_of(old, new)].append(new)
    for urls in sections.values():
        first, *others = sorted(urls, key=len)
        claims.follows |= dict.fromkeys(others, first)


def follow_moves(claims: Claims) -> None:
    """Join the two ends of a move, and a block with its rule.

    An old URL follows its new one, and a page that is blocked follows the robots.txt.
    """
    others = claims.others.values()
    added = [event for event in others if event.kind is EventKind.ADDED and not event.harmful]
    titles, urls = Counter(event.title for event in added), {event.url for event in added}
    by_title = {e.title: e.url for e in added if e.title and titles[e.title] == 1}
    moved = {old: new for new, old in claims.moves.items()}
    robots = next((event.url for event in others if event.subject is Subject.SITE), None)
    for event in (event for event in others if not event.harmful):
        if new := moved.get(event.url):
            claims.follow(event.url, new)
        elif event.new("redirect") in urls:
            claims.follow(event.url, event.new("redirect"))
        elif event.kind is EventKind.UNLINKED and event.title in by_title:
            claims.follow(event.url, by_title[event.title])
        elif robots and event.new("skipReason") == BLOCKED:
            claims.follow(event.url, robots)


def follow_links(claims: Claims) -> None:
    """Give URLs that came or went to their links.

    What is merely linked now, or no longer, follows its link.
    """
    units = claims.units
    owners = {url: unit.owner for unit in units for change in unit.changes for url in change.urls}
    named = {url for unit in units if unit.lead.field in _TOLD_BY_THE_PAGE for url in unit.urls}
    named -= {url for unit in units if unit.lead.field == "links" for url in unit.urls}
    for event in claims.others.values():
        is_follower = _is_incidental(event, claims) or event.url in named
        if is_follower and event.kind in (EventKind.ADDED, EventKind.UNLINKED):
            users = (url for url in event.used_by if url in claims.others)
            if owner := owners.get(event.url) or next(users, None):
                claims.follow(event.url, owner)


def _is_incidental(event: Event, claims: Claims) -> bool:
    """Whether it is a file, an outside page, or a variant with no title, such as `?reply=5`."""
    is_variant = "?" in event.url and not (
        event.title or event.lists or event.kind is EventKind.GONE
    )
    is_lesser = event.subject is not Subject.PAGE or is_variant
    return is_lesser and not event.harmful and event.url not in claims.moves
