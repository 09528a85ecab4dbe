"""What a page does to the rest of a site when it comes or goes: lists shift, and counts move."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Mapping, Sequence

from nitpicker.domain.changes.causes.units import Unit

_NUMBER = re.compile(r"\d{1,9}")
_IN_BRACKETS = re.compile(r"[(（\[]\d+[^()（）\[\]]{0,12}[)）\]]")
_UP_TO_NAV = re.compile(r"(?:.*>)?nav\b[^>]*")


def claim_shifts(units: Sequence[Unit]) -> None:
    """An item pushes another off the far end of its list, and that one enters the next page's."""
    lists: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    places: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    for unit in units:
        if unit.is_item and unit.owner is None and unit.lead.edge != "middle":
            lists[_list_of(unit), unit.came].append(unit)
            places[unit.lead.region, unit.lead.about, unit.came].append(unit)
    pushing = deque(unit for unit in units if unit.is_item and unit.owner is not None)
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


def claim_counts(page: Sequence[Unit], listings: Collection[str], most: int) -> None:
    """Give a page's pager and counts to the cause of its lists. `most` pages have come or gone."""
    owned = [unit for unit in page if unit.owner is not None]
    if not owned:
        return
    pagers = {_pager_of(u): u.owner for u in owned if any(url in listings for url in u.urls)}
    pagers.pop(None, None)
    shifted = next((unit.owner for unit in owned if unit.is_shift), None)
    for unit in page:
        if unit.owner is not None or unit.is_harmful:
            continue
        old, new = unit.lead.texts
        if _counts_on(old, new, most):
            if _IN_BRACKETS.sub("", old) == _IN_BRACKETS.sub("", new):
                unit.owner = owned[0].owner
            elif unit.lead.field == "title":
                unit.owner = shifted
        unit.owner = unit.owner or pagers.get(_pager_of(unit))


def claim_reorders(pages: Mapping[str, Sequence[Unit]]) -> None:
    """A list that is sorted by the last change moves a page up when that page gets a new item."""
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
    """A menu has items with names. A pager has numbers, and loose text such as "Next"."""
    shown = next((change for change in unit.changes if change.field == "text"), unit.lead)
    is_number = not any(map(str.isalpha, "".join(shown.texts)))
    if unit.lead.field not in ("text", "links") or (unit.is_item and not is_number):
        return None
    nav = _UP_TO_NAV.match(unit.lead.region)
    return nav[0] if nav else unit.lead.region.removesuffix(">li") if is_number else None


def _counts_on(old: str, new: str, most: int) -> bool:
    if old == new or _NUMBER.sub("0", old) != _NUMBER.sub("0", new):
        return False
    pairs = zip(_NUMBER.findall(old), _NUMBER.findall(new), strict=True)
    return all(abs(int(before) - int(after)) <= most for before, after in pairs)
