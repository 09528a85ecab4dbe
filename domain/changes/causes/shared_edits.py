"""The edits that several pages took."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from operator import attrgetter

from nitpicker.domain.changes.causes.claims import Claims
from nitpicker.domain.changes.causes.passages import in_full
from nitpicker.domain.changes.causes.units import Unit, grouped
from nitpicker.domain.changes.keys import place_key
from nitpicker.domain.changes.swaps import swaps_of
from nitpicker.domain.text.ages import age_of
from nitpicker.domain.text.dates import moments_of

_NEIGHBOUR = re.compile(r"prev|next|pagin|pager|前|次", re.IGNORECASE)
_FEWEST_WITH_THE_SAME_WORDS = 3
_FEWEST_WITH_OTHER_FIGURES = 5
_FEWEST_IN_THE_SAME_PLACES = 10
_MOST_ON_THE_SAME_PAGES = 5  # more are one redesign


def claim_shared(claims: Claims) -> None:
    """Join the same words on three pages, or the very same change on two."""
    units = claims.unclaimed
    groups = _groups(units, attrgetter("word_key"), _FEWEST_WITH_THE_SAME_WORDS)
    claimed = {unit for group in groups for unit in group}
    groups += _groups([u for u in units if u not in claimed], attrgetter("exact_key"), fewest=2)
    # Figures that moved in several ways between the same words are one counter or one column.
    figures = _groups(units, attrgetter("figure_key"), _FEWEST_WITH_OTHER_FIGURES)
    figures = [group for group in figures if len({unit.lead.texts for unit in group}) > 1]
    for number, group in enumerate(figures):
        for unit in group:
            unit.owner = "figures", number
    groups = [rest for group in groups if (rest := [u for u in group if u.owner is None])]
    groups = _without_last_edited(groups, claims)

    on_same_pages: defaultdict[Hashable, defaultdict[Hashable, list[Unit]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for number, group in enumerate(groups):
        pages = frozenset(unit.page for unit in group)
        on_same_pages[pages, group[0].is_harmful][_area_of(group[0]) or number] += group
    for number, areas in enumerate(on_same_pages.values()):
        for area, group in areas.items():
            owner = ("shared", number, area if len(areas) <= _MOST_ON_THE_SAME_PAGES else None)
            for unit in group:
                unit.owner = owner


def claim_new_menu_items(claims: Claims) -> None:
    """Join the changes of a menu.

    A page that joins or leaves a menu does so in every form of it, and gets neighbours.
    """
    links = [u for u in claims.units if _is_navigation(u.lead.region) and not u.is_harmful]
    links = [u for u in links if any(u.urls) and (u.is_item or u.lead.field == "links")]
    shared = [u for u in links if u.is_shared and not u.lead.is_replacement]
    owners: dict[tuple[str, str], Hashable] = {}
    for unit in shared:
        if (first := owners.setdefault(unit.urls, unit.owner)) != unit.owner:
            claims.follow(claims.root(unit.owner), first)
    targets = {max(urls): owner for urls, owner in owners.items()}
    for unit in (unit for unit in links if unit.owner is None):
        old, new = unit.urls
        owner = owners.get(("", new)) or owners.get((old, ""))
        is_neighbour = _NEIGHBOUR.search(f"{unit.lead.region} {max(unit.lead.texts)}")
        unit.owner = owner or (targets.get(unit.page) if is_neighbour else None)


def claim_repeats(claims: Claims) -> None:
    """Give repeated text to the edit that it repeats.

    A page's description that repeats its edited text follows that, wherever it is quoted.
    """
    owners = {(u.page, u.lead.texts): u.owner for u in claims.units if u.is_shared}
    for unit in claims.unclaimed if owners else ():
        if unit.lead.is_replacement and not (unit.is_harmful or any(unit.urls)):
            unit.owner = owners.get((unit.page, unit.lead.texts))


def claim_same_places(claims: Claims) -> None:
    """Join the changes that share their places.

    Many pages changed, each in its own words, in the very same places and nowhere else.
    """
    alike = defaultdict(list)
    for units in claims.pages.values():
        own = [unit for unit in units if unit.owner is None]
        if own and not any(unit.is_harmful for unit in own):
            alike[frozenset(place_key(unit.lead) for unit in own)].append(own)
    for number, pages in enumerate(alike.values()):
        owner = "places", number
        for unit in chain(*pages) if len(pages) >= _FEWEST_IN_THE_SAME_PLACES else ():
            unit.owner = owner


def claim_own_edits(claims: Claims) -> None:
    for page, units in claims.pages.items():
        owner = "own", page
        for unit in units:
            unit.owner = unit.owner or owner


def _is_navigation(region: str) -> bool:
    tags = {re.split("[.#]", step)[0] for step in region.split(">")}
    return "nav" in tags or "main" not in tags


def _without_last_edited(groups: list[list[Unit]], claims: Claims) -> list[list[Unit]]:
    """Leave out the groups that are only dates of edits.

    A date that moved only on pages with an edit of their own is the date of that edit.
    """
    shared = set(chain(*groups))
    edited = {unit.page for unit in claims.unclaimed if unit not in shared}

    def is_last_edited(unit: Unit) -> bool:
        swaps = swaps_of(in_full(unit.lead)) if unit.page in edited else ()
        return bool(swaps) and all(moments_of(swap.new) or age_of(swap.new) for swap in swaps)

    return [group for group in groups if not all(map(is_last_edited, group))]


def _groups(
    units: Sequence[Unit], key: Callable[[Unit], Hashable], fewest: int
) -> list[list[Unit]]:
    groups = grouped([unit for unit in units if unit.owner is None], key)
    return [group for group in groups if len({unit.page for unit in group}) >= fewest]


def _area_of(unit: Unit) -> Hashable:
    """What came or went in one part of the same pages is one edit. A replacement stands alone."""
    lead = unit.lead
    steps = lead.region.split(">")
    if any(step.startswith("main") for step in steps):
        return "main"
    if lead.field in ("scripts", "stylesheets", "structuredData", "headers", "hreflang"):
        return lead.field
    if forms := [n for n, step in enumerate(steps) if step.startswith("form")]:
        return tuple(steps[: forms[0]])
    if lead.is_replacement or not lead.region:
        return None
    return tuple(steps if unit.is_item else steps[:-1] or steps)
