"""The changes of a page that can only belong together: a list item, or a link with its text."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from nitpicker.domain.archive.changes import PAIR_NAMES, Change
from nitpicker.domain.archive.events import Event
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.diff import words_of

_LETTER = re.compile(r"[^\W\d]")
_MOST_WORDS_REPLACED = 50  # past this a text is rewritten, and lining it up is slow
_ROBOTS_META = ("noindex", "nofollow", "noarchive")


@dataclass(slots=True, eq=False)
class Unit:
    """`owner` names the cause that it has been given to."""

    page: str
    changes: list[Change]
    owner: Hashable = None
    is_shift: bool = False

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
        """It is equal on the pages that took the very same edit."""
        lead = self.lead
        if self.is_item:
            texts = tuple(max(change.texts) for change in self.changes if change.field == "text")
            return self.came, texts or lead.about, self.is_harmful
        if lead.field in _ROBOTS_META:
            return "robots", lead.new
        if lead.harmful and lead.field in ("title", "canonical"):
            return lead.field, lead.new and lead.new.split("/")[2]
        return lead.field, lead.old, lead.new, lead.label, lead.harmful

    @property
    def word_key(self) -> Hashable:
        """It is equal where the same words gave way to the same words, whatever is around them."""
        lead = self.lead
        is_same_name = lead.field not in PAIR_NAMES or (
            lead.is_replacement and lead.old[0] == lead.new[0]
        )
        if (
            not (lead.is_replacement and is_same_name)
            or lead.harmful
            or not isinstance(lead.new, str | tuple)
        ):
            return None
        return _replaced_words(*lead.texts)


def units_of(event: Event) -> Iterator[Unit]:
    items: defaultdict[Hashable, list[Change]] = defaultdict(list)
    links: dict[str, Unit] = {}
    echoes = []
    for change in event.items:
        if change.edge and not change.harmful:
            items[change.region, change.place, change.about, change.old is None].append(change)
        elif change.about and change.field == "text":
            echoes.append(change)
        else:
            yield (unit := Unit(event.url, [change]))
            if change.field == "links":
                links.setdefault((change.new or change.old)[0], unit)
    for change in echoes:
        if change.about in links:
            links[change.about].changes.append(change)
        else:
            yield Unit(event.url, [change])
    yield from (Unit(event.url, changes) for changes in items.values())


@lru_cache(maxsize=4096)
def _replaced_words(old: str, new: str) -> Hashable:
    """Numbers alone mean nothing without what they stand beside."""
    if len(set(old.split()) ^ set(new.split())) > _MOST_WORDS_REPLACED:
        return None
    before, after = words_of(old), words_of(new)
    pairs = (("".join(before[gap.old]), "".join(after[gap.new])) for gap in gaps(before, after))
    replaced = tuple(dict.fromkeys((went.strip(), came.strip()) for went, came in pairs))
    return replaced if any(_LETTER.search(went + came) for went, came in replaced) else None
