"""What a page does to the rest of a site when it comes or goes: lists shift, and counts move."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Sequence

from nitpicker.domain.archive.events import ARRIVALS, Subject
from nitpicker.domain.changes.causes.claims import Claims
from nitpicker.domain.changes.causes.units import Unit

_NUMBER = re.compile(r"\d{1,9}")
# What is counted is a page, and no year or yen.
_COUNTED = re.compile(
    r"(?:^|(?<=[(（\[]))\d+(?=$|[)）\]])"
    r"|\b(?:posts?|articles?|entry|entries|items?|pages?|products?|results?|total|seiten?|beiträge"
    r"|ergebnisse)\b|\d ?(?:of|von|sur|de) ?\d|件|記事|ページ|篇|页",
    re.IGNORECASE,
)
_IN_BRACKETS = re.compile(r"[(（\[]\d+[^()（）\[\]]{0,12}[)）\]]")
_UP_TO_NAV = re.compile(r"(?:.*>)?nav\b[^>]*")


def claim_shifts(claims: Claims) -> None:
    """Give the shifts of lists to the item that caused them.

    An item pushes another off the far end of its list, and that one enters the next page's.
    """
    lists: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    places: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    for unit in claims.unclaimed:
        if unit.is_item and unit.lead.edge != "middle":
            lists[_list_of(unit), unit.came].append(unit)
            places[unit.lead.region, unit.lead.about, unit.came].append(unit)
    pushing = deque(unit for unit in claims.units if unit.is_item and unit.owner is not None)
    while pushing:
        unit = pushing.popleft()
        edge = unit.lead.edge
        others = (u for u in lists[_list_of(unit), not unit.came] if u.owner is None)
        pushed = next((u for u in others if u.lead.edge != edge or edge == "all"), None)
        if pushed is None:
            continue
        pushed.owner, pushed.is_shift = unit.owner, True
        for moved in places.pop((pushed.lead.region, pushed.lead.about, not pushed.came), ()):
            if moved.owner is None:
                moved.owner, moved.is_shift = unit.owner, True
                pushing.append(moved)


def follow_listed_pages(claims: Claims) -> None:
    """Give pages that are only lists to what they list.

    A page that only lists others came or went with one of them.
    """
    others = [event for event in claims.others.values() if event.url not in claims.moves]
    owners: dict[str, Hashable] = {max(u.urls): u.owner for u in claims.units if u.is_shift}
    owners |= {event.url: event.url for event in others if event.title and not event.lists}
    for event in others:
        leads = (owners[url] for url in event.lists if url in owners)
        # A page that it lists for the first time says more than one that was pushed onto it.
        lead = next((url for url in event.lists if owners.get(url) == url), next(leads, None))
        if lead and not event.harmful and claims.follow(event.url, lead):
            claims.listings.add(event.url)


def claim_counts(claims: Claims) -> None:
    """Give a page's pager and counts to the cause of its lists."""
    pages = [e for e in claims.others.values() if e.subject is Subject.PAGE]
    came = sum(event.kind in ARRIVALS for event in pages if event.url not in claims.listings)
    steps = range(came - len(pages) + len(claims.listings), came + 1)
    for units in claims.pages.values():
        if owned := [unit for unit in units if unit.owner is not None]:
            _claim_counts(units, owned, claims.listings, steps)
    # A count also stands on other pages: as it does on a listing, or in a link to one.
    counted = {u.lead[:3]: u.owner for u in claims.units if u.owner and u.lead.is_replacement}
    lists = {
        u.page: u.owner for u in claims.units if u.owner and u.is_item and "main" in u.lead.region
    }
    for unit in claims.unclaimed if lists else ():
        if not unit.is_harmful and _counts_on(*unit.lead.texts, steps):
            listing = lists.get(unit.lead.urls[1]) if unit.lead.field == "links" else None
            unit.owner = listing or counted.get(unit.lead[:3])


def _claim_counts(
    page: Sequence[Unit], owned: Sequence[Unit], listings: Collection[str], steps: range
) -> None:
    pagers = {_pager_of(u): u.owner for u in owned if any(url in listings for url in u.urls)}
    pagers.pop(None, None)
    shifted = next((unit.owner for unit in owned if unit.is_shift), None)
    for unit in page:
        if unit.owner is not None or unit.is_harmful:
            continue
        old, new = unit.lead.texts
        if _counts_on(old, new, steps):
            if _IN_BRACKETS.sub("", old) == _IN_BRACKETS.sub("", new):
                counts = set(_IN_BRACKETS.findall(new)).difference(_IN_BRACKETS.findall(old))
                unit.owner = owned[0].owner if all(map(_COUNTED.search, counts)) else None
            elif unit.lead.field == "title":
                unit.owner = shifted
            elif unit.lead.field == "text" and not new.isdigit() and _COUNTED.search(new):
                unit.owner, unit.is_quoted = shifted or owned[0].owner, True
        unit.owner = unit.owner or pagers.get(_pager_of(unit))


def claim_reorders(claims: Claims) -> None:
    """Give a list's new order to the page that moved up.

    A list that is sorted by the last change moves a page up when that page gets a new item.
    """
    pages = claims.pages
    causes = {url: next((u.owner for u in units if u.owner), None) for url, units in pages.items()}
    for units in pages.values():
        moved = [unit for unit in units if unit.owner is None and unit.lead.old == unit.lead.new]
        owners = {u.lead.region: causes.get(u.lead.urls[1]) for u in moved if u.lead.urls[1]}
        for unit in moved:
            unit.owner = owners.get(unit.lead.region)
            unit.is_shift = unit.owner is not None


def _list_of(unit: Unit) -> Hashable:
    return unit.page, unit.lead.region, unit.lead.place


def _pager_of(unit: Unit) -> str | None:
    """Return the pager that a unit is part of.

    A menu has items with names. A pager has numbers, and loose text such as "Next".
    """
    shown = next((change for change in unit.changes if change.field == "text"), unit.lead)
    is_number = not any(map(str.isalpha, "".join(shown.texts)))
    if unit.lead.field not in ("text", "links") or (unit.is_item and not is_number):
        return None
    nav = _UP_TO_NAV.match(unit.lead.region)
    return nav[0] if nav else unit.lead.region.removesuffix(">li") if is_number else None


def _counts_on(old: str, new: str, steps: range) -> bool:
    """Whether only its numbers have moved, and by no more than the pages that came or went."""
    if old == new or _NUMBER.sub("0", old) != _NUMBER.sub("0", new):
        return False
    pairs = zip(_NUMBER.findall(old), _NUMBER.findall(new), strict=True)
    return all(int(after) - int(before) in steps for before, after in pairs)
