"""Lines up two sequences, in time that grows about as fast as their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

# Exact matching is quadratic, so it is given at most this many items of each side.
_WINDOW = 3000

Items = Sequence[Hashable]
_Match = tuple[int, int, int]  # where it starts on each side, and its length


class Gap(NamedTuple):
    """A stretch in which two sequences differ.

    `old[self.old]` gave way to `new[self.new]`. One of the two may be empty.
    """

    old: slice
    new: slice


def gaps(old: Items, new: Items) -> list[Gap]:
    """Return the stretches that differ, in order."""
    if old == new:
        return []
    if max(len(old), len(new)) <= _WINDOW:
        return list(_between(_exact(old, new), len(old), len(new)))
    found: list[Gap] = []
    for gap in _between(_anchors(old, new), len(old), len(new)):
        before, after = old[gap.old], new[gap.new]
        found += _between(_by_windows(before, after), len(before), len(after), gap)
    return found


def common_start(old: str, new: str) -> int:
    """The number of characters with which both begin."""
    differences = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def _exact(old: Items, new: Items) -> Iterator[_Match]:
    from rapidfuzz.distance import Indel, Levenshtein  # slow to import

    # Levenshtein keeps an edited cell in its place. Indel then finds what it has passed over.
    at_old = at_new = 0
    for i, j, size in Levenshtein.editops(old, new).as_matching_blocks():
        if i - at_old > 1 and j - at_new > 1:
            within = Indel.editops(old[at_old:i], new[at_new:j]).as_matching_blocks()
            yield from ((at_old + a, at_new + b, length) for a, b, length in within if length)
        if size:
            yield i, j, size
        at_old, at_new = i + size, j + size


def _by_windows(old: Items, new: Items) -> Iterator[_Match]:
    """Line up long sequences a window at a time.

    The far end of a window lacks its context, so only the near half is believed.
    """
    at_old = at_new = 0
    while at_old < len(old) and at_new < len(new):
        is_last = max(len(old) - at_old, len(new) - at_new) <= _WINDOW
        reach = _WINDOW if is_last else _WINDOW // 2
        next_old, next_new = at_old + reach, at_new + reach
        for i, j, size in _exact(old[at_old : at_old + _WINDOW], new[at_new : at_new + _WINDOW]):
            if (size := min(size, reach - max(i, j))) > 0:
                yield at_old + i, at_new + j, size
                if not is_last and max(i, j) + size > reach // 2:
                    next_old, next_new = at_old + i + size, at_new + j + size
        at_old, at_new = next_old, next_new


def _anchors(old: Items, new: Items) -> list[_Match]:
    """The longest run, in order, of the items that each side has just once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if in_new[item] == 1 == in_old.get(item)}
    ends: list[int] = []
    chains: list[int] = []  # for each length, the pair that ends the best chain
    pairs = [(i, places[item]) for i, item in enumerate(old) if item in places]
    previous = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        previous.append(chains[length - 1] if length else -1)
        ends[length : length + 1], chains[length : length + 1] = [j], [number]
    anchors, number = [], chains[-1] if chains else -1
    while number >= 0:
        anchors.append((*pairs[number], 1))
        number = previous[number]
    return anchors[::-1]


def _between(
    matches: Iterable[_Match], old_size: int, new_size: int, within: Gap | None = None
) -> Iterator[Gap]:
    old_offset, new_offset = (within.old.start, within.new.start) if within else (0, 0)
    at_old = at_new = 0
    for i, j, size in (*matches, (old_size, new_size, 0)):
        if i > at_old or j > at_new:
            yield Gap(
                slice(old_offset + at_old, old_offset + i),
                slice(new_offset + at_new, new_offset + j),
            )
        at_old, at_new = i + size, j + size
