"""Pairs the entries of two lists: which went, which came, which moved and which changed."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from nitpicker.domain.text.alignment import gaps

Entry = TypeVar("Entry", bound=Sequence[Hashable])
Key = Callable[[Entry], Hashable]


class Pairing(NamedTuple, Generic[Entry]):
    """An old entry and its new one. Either is None if the entry came or went."""

    old: Entry | None
    new: Entry | None


def paired(
    old: Sequence[Entry],
    new: Sequence[Entry],
    anywhere: Sequence[Key[Entry]],
    nearby: Sequence[Key[Entry]],
) -> Iterator[Pairing[Entry]]:
    """Yield the entries that differ, in pairs.

    Entries are equal if their first values are. Of the others, those with an equal key pair up. The
    keys are tried in order: first `anywhere` in the list, then `nearby`, within one stretch that
    differs. A key of None matches nothing.
    """
    found = gaps([entry[0] for entry in old], [entry[0] for entry in new])
    stretches = [(range(len(old))[gap.old], range(len(new))[gap.new]) for gap in found]
    partners: dict[int, int] = {}
    taken: set[int] = set()

    def match(went: Sequence[int], came: Sequence[int], key: Key[Entry]) -> None:
        went, came = [i for i in went if i not in partners], [j for j in came if j not in taken]
        if not (went and came):
            return
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for j in came:
            waiting[key(new[j])].append(j)
        waiting.pop(None, None)
        for i in went:
            if candidates := waiting.get(key(old[i])):
                partners[i] = candidates.popleft()
                taken.add(partners[i])

    for key in anywhere:
        match([i for went, _ in stretches for i in went], [j for _, c in stretches for j in c], key)
    for went, came in stretches:
        for key in nearby:
            match(went, came, key)
        for i in went:
            yield Pairing(old[i], new[partners[i]] if i in partners else None)
        yield from (Pairing(None, new[j]) for j in came if j not in taken)
