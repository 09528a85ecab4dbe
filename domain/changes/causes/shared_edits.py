"""The edits that several pages took."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter

from nitpicker.domain.changes.causes.units import Unit

_FEWEST_WITH_THE_SAME_WORDS = 3
_MOST_ON_THE_SAME_PAGES = 5  # more are one redesign


def claim_shared(units: Sequence[Unit]) -> None:
    groups = _groups(units, attrgetter("word_key"), _FEWEST_WITH_THE_SAME_WORDS)
    claimed = {unit for group in groups for unit in group}
    groups += _groups([u for u in units if u not in claimed], attrgetter("exact_key"), fewest=2)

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


def _groups(
    units: Sequence[Unit], key: Callable[[Unit], Hashable], fewest: int
) -> list[list[Unit]]:
    groups: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    for unit in units:
        if unit.owner is None and (value := key(unit)) is not None:
            groups[value].append(unit)
    return [group for group in groups.values() if len({unit.page for unit in group}) >= fewest]


def _area_of(unit: Unit) -> Hashable:
    """What came or went in one part of the same pages is one edit. A replacement stands alone."""
    lead = unit.lead
    steps = lead.region.split(">")
    if any(step.startswith("main") for step in steps):
        return "main"
    if lead.field in ("scripts", "stylesheets", "structuredData", "headers", "hreflang"):
        return lead.field
    if lead.is_replacement or not lead.region:
        return None
    return tuple(steps if unit.is_item else steps[:-1] or steps)
