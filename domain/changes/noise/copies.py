"""What the later copies of one URL show of the changes that a run has found in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from nitpicker.domain.archive.changes import Change, Difference
from nitpicker.domain.changes.keys import order_key, place_key, region_key
from nitpicker.domain.changes.swaps import Swap, swaps_of

# A server's answer is never noise.
_STATES = ("status", "error", "skipReason", "noindex", "xRobotsTag", "contentType")
_OFTEN = 4  # if a list's items each leave this often, one that never does is there to stay
_HEADING = re.compile(r"(?:.*>)?h[1-6][^>]*")


class Variation(NamedTuple):
    """A change, or one of its swaps."""

    change: Change
    swap: Swap | None

    @property
    def values(self) -> tuple[Hashable, Hashable]:
        return (self.swap.old, self.swap.new) if self.swap else (self.change.old, self.change.new)

    @property
    def place(self) -> Hashable:
        return (self.change.region, self.swap.context) if self.swap else place_key(self.change)

    @property
    def kind(self) -> Hashable:
        """Wider than `place`: where such values stand on any page."""
        return self.place if self.swap else region_key(self.change)

    @property
    def pair(self) -> Hashable:
        return self.kind, *sorted(map(repr, self.values))


def variations_of(change: Change) -> list[Variation]:
    if change.field in _STATES or (change.field == "redirect" and not change.is_replacement):
        return []
    return [Variation(change, swap) for swap in swaps_of(change)] or [Variation(change, None)]


def is_another_page(copy: Difference, first_visit: bool) -> bool:
    """Whether a wall or an error has come in its place, which says nothing of what varies in it."""
    is_retitled = any(change.field == "title" and not swaps_of(change) for change in copy.changes)
    lost = sum((c.new is None) - (c.old is None) for c in copy.changes if not c.is_listed)
    return copy.seems_replaced and (lost > 1 or (is_retitled and (first_visit or lost > 0)))


class Copies:
    """The later copies of one URL, as evidence.

    `edits` are the run's changes. A later copy's changes lead from the run's version to it.
    """

    def __init__(self, edits: Sequence[Change]) -> None:
        self.edits = edits
        self.is_done = False  # no more copies will come
        self.facts: set[Hashable] = set()
        self.items: set[str] = set()  # the links of the list items that came or went
        self.varying: set[Hashable] = set()  # the places that have shown more than two states
        self.returns: defaultdict[Hashable, set[frozenset[Variation]]] = defaultdict(set)
        self.departures: defaultdict[Hashable, Counter[Hashable]] = defaultdict(Counter)

    def is_return(self, seen: Variation) -> bool:
        """Whether it only takes back what the run has found."""
        field, old, new = seen.change[:3]
        went, came = self._values
        if seen.swap and (seen.swap.old, seen.swap.new) in came:
            return True
        return old != new and all(
            value is None or (field, value) in side for value, side in ((old, came), (new, went))
        )

    @cached_property
    def _values(self) -> tuple[set[Hashable], set[Hashable]]:
        swaps = {(swap.new, swap.old) for change in self.edits for swap in swaps_of(change)}
        went, came = ({(c.field, c[side]) for c in self.edits if c.old != c.new} for side in (1, 2))
        return {*went}, {*came, *swaps}

    def accept(self, seen: Variation) -> None:
        change, swap = seen
        if swap:
            places = {(at, True) for at in swap.was_at}
            if not swap.is_single:  # a phrase of any length may stand here
                edges = (
                    at + half for at in swap.was_at if isinstance(at, int) for half in (-0.5, 0.5)
                )
                places |= {(at, False) for at in (*swap.was_at, *edges)}
            self.facts |= {(change.field, change.old, *place) for place in places}
            return
        if change.is_listed or change.old == change.new:
            self.facts.add(order_key(change))  # where the members vary, so does their order
        if change.old != change.new:
            self.facts.add((region_key(change), change.old))
            if not change.is_replacement:
                self.facts.add(("length", seen.place))

    def proves(self, found: Variation) -> bool:
        change, swap = found
        if swap:
            return all(
                (change.field, change.new, at, swap.is_single) in self.facts for at in swap.is_at
            )
        if change.old == change.new:
            return order_key(change) in self.facts
        if change.new is None:
            is_box = bool(change.edge) and self.frames_a_varying_list(change)
            return is_box or ("length", found.place) in self.facts
        if (region_key(change), change.new) in self.facts:
            return not self._may_be_mispaired(change)
        left = self.departures.get(found.place) if found.place in self.varying else None
        return bool(
            change.is_listed and left and left.total() < _OFTEN * len(left) and self.is_done
        )

    def frames_a_varying_list(self, change: Change) -> bool:
        """Whether a change is the frame of a list that varies.

        A heading such as "Recently viewed", or its box, comes and goes with its list.
        """
        region, place = change.region, change.place
        if _HEADING.fullmatch(region):
            region, place = region.rpartition(">")[0], place.rpartition(".")[0]
        elif change.edge != "all" or change.about not in self.items:
            return False
        lists = (key for key in self.varying if isinstance(key, tuple) and key[0] == "items")
        return not change.is_replacement and any(
            inner.startswith(region) and at.startswith(place) for _, inner, at in lists
        )

    def _may_be_mispaired(self, change: Change) -> bool:
        """Whether a change may pair the wrong two lines.

        If a line went beside one that rotates, either may be the one that was deleted.
        """
        return (change.is_replacement and not change.is_listed) and any(
            other.new is None
            and (other.field, other.region) == (change.field, change.region)
            and not self.proves(Variation(other, None))
            for other in self.edits
        )
