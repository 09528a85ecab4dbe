"""The changes of a page that can only belong together: a list item, or a link with its text."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event
from nitpicker.domain.changes.causes.passages import abridged, in_full
from nitpicker.domain.changes.keys import exact_key, figure_key, word_key


@dataclass(slots=True, eq=False)
class Unit:
    """The changes of one page that go to one cause together.

    Its `changes` are abridged. `owner` names the cause that it has been given to.
    """

    page: str
    changes: tuple[Change, ...]
    owner: Hashable = None
    is_shift: bool = False
    is_quoted: bool = False  # under a cause that probably explains it

    @property
    def lead(self) -> Change:
        return self.changes[0]

    @property
    def came(self) -> bool:
        return self.lead.old is None

    @property
    def is_item(self) -> bool:
        return bool(self.lead.edge) and not self.lead.harmful

    @property
    def is_shared(self) -> bool:
        """Whether it has been given to an edit that pages share."""
        return isinstance(self.owner, tuple) and self.owner[0] == "shared"

    @property
    def is_harmful(self) -> bool:
        return any(change.harmful for change in self.changes)

    @property
    def urls(self) -> tuple[str, str]:
        """The URL that it has stopped naming, and the one that it has begun to name."""
        if self.is_item:
            about = self.lead.about.partition("#")[0]
            return ("", about) if self.came else (about, "")
        old, new = self.lead.urls
        return (old, new) if old != new else ("", "")

    @property
    def exact_key(self) -> Hashable:
        """A key that is equal on the pages that took the very same edit."""
        lead = self.lead
        if self.is_item:
            texts = tuple(max(change.texts) for change in self.changes if change.field == "text")
            return self.came, texts or lead.about, self.is_harmful
        return exact_key(lead)

    @property
    def word_key(self) -> Hashable:
        return word_key(in_full(self.lead))

    @property
    def figure_key(self) -> Hashable:
        return figure_key(in_full(self.lead))


def units_of(event: Event) -> Iterator[Unit]:
    items: defaultdict[Hashable, list[Change]] = defaultdict(list)
    links: dict[str, Unit] = {}
    echoes = []
    for change in abridged(event.items):
        if change.minor:
            continue
        if change.edge and not change.harmful:
            items[change.region, change.place, change.about, change.old is None].append(change)
        elif change.about and change.field == "text":
            echoes.append(change)
        else:
            yield (unit := Unit(event.url, (change,)))
            if change.field == "links":
                links.setdefault((change.new or change.old)[0], unit)
    for change in echoes:
        if change.about in links:
            links[change.about].changes += (change,)
        else:
            yield Unit(event.url, (change,))
    yield from (Unit(event.url, tuple(changes)) for changes in items.values())


def grouped(units: Sequence[Unit], key: Callable[[Unit], Hashable]) -> Iterator[list[Unit]]:
    """Group units in the order in which their keys first occur. The key None is left out.

    Most keys occur once, so only those whose hash is repeated are held.
    """
    hashes = array("q", (0 if (one := key(unit)) is None else hash(one) | 1 for unit in units))
    repeated = {one for one, following in pairwise(sorted(hashes)) if one and one == following}
    groups: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    for unit, one in zip(units, hashes, strict=True):
        if one in repeated:
            groups[key(unit)].append(unit)
    by_first = {group[0]: group for group in groups.values()}
    for unit, one in zip(units, hashes, strict=True):
        if unit in by_first:
            yield by_first[unit]
        elif one and one not in repeated:
            yield [unit]
