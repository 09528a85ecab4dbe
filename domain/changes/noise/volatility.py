"""What differs between two fetches a moment apart is not an edit.

A later copy of a page proves that only for the very values that differ in it. A copy that merely
shows the old version again proves nothing yet, since a stale cache does the same.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.changes.keys import order_key, place_key, region_key, stored_key
from nitpicker.domain.changes.noise.copies import Copies, Variation, variations_of
from nitpicker.domain.changes.swaps import Swap, swaps_of
from nitpicker.domain.text.code import is_random

_MOST_REMEMBERED = 500

Edits = Mapping[str, Sequence[Change]]
# Whether a change to a URL, or one swap of it, is shown to be volatile.
Covers = Callable[[str, Change, Swap | None], bool]


class Volatility:
    """The evidence of a run's second fetches. `remembered` is that of earlier runs."""

    def __init__(
        self, edits: Edits, templates: Mapping[str, str | None], remembered: Sequence[str]
    ) -> None:
        self.edits = edits
        self.templates = templates
        self.trusts_lists = False  # whether a list that varies on most pages does so on all
        self._remembered = dict.fromkeys(remembered)
        self._learned: dict[Hashable, None] = {}
        self._own_places: dict[Hashable, None] = {}
        self._spent: set[str] = set()
        self._copies: dict[str, Copies] = {}
        self._places: set[Hashable] = set()
        self._pool: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        self._votes: defaultdict[Hashable, tuple[set[str], set[str]]] = defaultdict(
            lambda: (set(), set())
        )

    def __bool__(self) -> bool:
        return bool(self._places)

    def note(self, url: str, changes: Iterable[Change], first_visit: bool = False) -> None:
        """Take in what differed between the run's fetch of a URL and a later one."""
        copies = self._copies.setdefault(url, Copies(self.edits[url]))
        returns = defaultdict(set)
        for seen in (found for change in changes for found in variations_of(change)):
            copies.items.add(seen.change.about)
            if copies.is_return(seen):
                returns[seen.place].add(seen)
            elif not first_visit or (seen.swap and is_random(seen.swap.new)):
                copies.varying.add(seen.place)
                self._accept(url, seen)
            else:  # a newcomer may simply be shown less, such as no prices
                continue
            self._places |= {seen.place, region_key(seen.change), place_key(seen.change)}
            if not (first_visit or seen.swap) and seen.change.old not in (None, seen.change.new):
                copies.departures[seen.place][seen.change[:2]] += 1
        for place, state in returns.items():
            copies.returns[place].add(frozenset(state))
        self._weigh_returns(url)

    def close(self, url: str) -> None:
        """End the copies of a URL.

        No more copies of this URL will come, so it can speak for pages like it.
        """
        copies = self._copies[url]
        copies.is_done = True
        self._weigh_returns(url)
        for found in (
            (v for change in self.edits[url] for v in variations_of(change)) if self else ()
        ):
            asked, proved = self._votes[self.templates.get(url), found.kind]
            asked.add(url)
            if copies.proves(found) or copies.proves(Variation(found.change, None)):
                proved.add(url)

    def covers(self, url: str, change: Change, swap: Swap | None) -> bool:
        """Whether the evidence shows a change to be noise.

        A page that was fetched again speaks for itself. Others need values like its values.
        """
        if not (self._places or self._remembered) or not variations_of(change):
            return False
        found, copies = Variation(change, swap), self._copies.get(url)
        if copies and self._is_told(url, found.kind, found.values):
            return True
        if not copies:
            return self._is_alike(url, found)
        # An item of a random list may stay by chance.
        may_stay = change.is_listed and change.new and not swap and found.place in copies.varying
        return copies.proves(found) or bool(may_stay and change.new in self._pool[found.kind])

    def is_noise(self, url: str, change: Change) -> bool:
        swaps = swaps_of(change)
        return self.covers(url, change, None) or (
            bool(swaps) and all(self.covers(url, change, swap) for swap in swaps)
        )

    def is_suspect(self, change: Change) -> bool:
        """Whether something has differed by itself at its place, in this run or an earlier one."""
        places = {place_key(change), *(found.place for found in variations_of(change))}
        if change.old == change.new:
            places.add(region_key(change))
        return any(p in self._places or stored_key(p) in self._remembered for p in places)

    def has_rotating_values(self, change: Change) -> bool:
        """Whether both of its values have come and gone on other pages."""
        return self._pool[region_key(change)].issuperset(change[1:3])

    def is_near_noise(self, change: Change) -> bool:
        return region_key(change) in self._places

    def to_remember(self) -> list[str]:
        """The places and pairs that have varied, and then the pages on which words did."""
        earlier = (name for name in self._remembered if name not in self._spent)
        names = (*map(stored_key, self._learned), *earlier, *map(stored_key, self._own_places))
        return list(dict.fromkeys(names))[:_MOST_REMEMBERED]

    def _accept(self, url: str, seen: Variation) -> None:
        self._copies[url].accept(seen)
        if seen.change.field != "redirect":
            self._pool[seen.kind].update(seen.values)
        self._learned[seen.place] = None
        if seen.change.is_listed and not seen.swap:
            self._learned[order_key(seen.change)] = None
        elif not (seen.swap and seen.swap.is_figure):
            self._own_places[url, seen.place] = None

    def _weigh_returns(self, url: str) -> None:
        copies = self._copies[url]
        copies.varying |= {place for place, states in copies.returns.items() if len(states) > 1}
        for place, states in copies.returns.items():
            for seen in (seen for state in states for seen in state):
                if (
                    place in copies.varying
                    or self._rotates(seen)
                    or copies.frames_a_varying_list(seen.change)
                ):
                    self._accept(url, seen)
                elif stored_key(("pair", seen.pair)) in self._remembered:
                    copies.accept(seen)
                    # If this is a stale cache, the value that was told is yet to come back.
                    if not self._is_told(url, seen.kind, seen.values[::-1]):
                        self._learned["told", url, seen.kind, seen.values] = None
                self._learned |= {("pair", seen.pair): None, place: None}

    def _rotates(self, seen: Variation) -> bool:
        """Whether other pages show that its two values take turns."""
        return (seen.kind, seen.values) in self._run_values or (
            None not in seen.values and self._pool[seen.kind].issuperset(seen.values)
        )

    @cached_property
    def _run_values(self) -> set[Hashable]:
        changes = (change for changes in self.edits.values() for change in changes)
        return {(found.kind, found.values) for c in changes for found in variations_of(c)}

    def _is_told(self, url: str, kind: Hashable, values: Hashable) -> bool:
        """Whether it was told before a stale cache took it back. That excuses it once."""
        name = stored_key(("told", url, kind, values))
        if name in self._remembered:
            self._spent.add(name)
        return name in self._remembered

    def _is_alike(self, url: str, found: Variation) -> bool:
        change, swap = found
        asked, proved = self._votes.get((self.templates.get(url), found.kind), (set(), set()))
        if 2 * len(proved) <= len(asked):
            return False
        if change.old == change.new:
            return order_key(change) in self._learned or found.place in self._places
        is_trusted = swap.is_figure if swap else self.trusts_lists and change.is_listed
        return is_trusted or self._pool[found.kind].issuperset(found.values)


def remembered_noise(remembered: Collection[str], edits: Edits) -> Covers:
    """Judge by memory alone, where nothing can be fetched."""
    names = set(remembered)
    went = {
        (region_key(change), change.old)
        for changes in (edits.values() if names else ())
        for change in changes
        if change.old and stored_key(place_key(change)) in names
    }

    def covers(url: str, change: Change, swap: Swap | None) -> bool:
        if not (names and variations_of(change)):
            return False
        place = Variation(change, swap).place
        if swap.is_figure if swap else change.is_listed or change.old == change.new:
            return stored_key(place) in names
        return stored_key((url, place)) in names or (region_key(change), change.new) in went

    return covers
