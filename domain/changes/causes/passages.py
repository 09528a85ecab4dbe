"""Long texts stay packed in their events while causes are found and told.

A rewritten page has many, and a run may have thousands of such pages.
"""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, TypeVar

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.changes.keys import digest_of

_LONG = 200  # characters

Entry = TypeVar("Entry")


@dataclass(frozen=True, slots=True)
class Passage:
    """A stand-in for one side of `items[at]`. It compares as its text does, and `str` reads it."""

    digest: bytes
    items: Sequence[Change] = field(compare=False, repr=False)
    at: int = field(compare=False)
    is_new: bool = field(compare=False)

    def __str__(self) -> str:
        return self.items[self.at].texts[self.is_new]


class ReadInFull(Sequence[Entry]):
    """A list of abridged entries, each of which is read in full when it is asked for."""

    def __init__(self, entries: Sequence[Any], read: Callable[[Any], Entry]) -> None:
        self._entries = entries
        self._read = read

    def __iter__(self) -> Iterator[Entry]:
        return map(self._read, self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        found = self._entries[index]
        return list(map(self._read, found)) if isinstance(index, slice) else self._read(found)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def abridged(items: Sequence[Change]) -> Iterator[Change]:
    """An event's changes, with a `Passage` in the place of each long text."""
    for at, change in enumerate(items):
        if change.field == "text" and (_is_long(change.old) or _is_long(change.new)):
            old, new = (
                Passage(digest_of(side), items, at, is_new) if _is_long(side) else side
                for side, is_new in ((change.old, False), (change.new, True))
            )
            change = change._replace(old=old, new=new)
        yield change


def in_full(change: Change) -> Change:
    passage = change.old if isinstance(change.old, Passage) else change.new
    return passage.items[passage.at] if isinstance(passage, Passage) else change


def first_distinct(
    changes: Iterable[Change], most: int, by_label: bool = False
) -> tuple[list[Change], int]:
    """The first changes that differ in their field or values, and the number of all that do."""
    first: dict[Hashable, Change] = {}
    hashes = array("q")  # which are enough for counting, and far smaller
    for change in changes:
        old, new = (digest_of(side) if _is_long(side) else side for side in change[1:3])
        key = change.field, old, new, by_label and (change.label or change.detail)
        hashes.append(hash(key))
        if len(first) < most or key in first:
            first[key] = change
    return list(first.values()), sum(1 for _ in groupby(sorted(hashes)))


def _is_long(side: object) -> bool:
    return isinstance(side, str) and len(side) > _LONG
