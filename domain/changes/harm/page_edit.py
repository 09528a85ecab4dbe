"""One page's edit as the rules of harm see it, and what such a rule finds."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event
from nitpicker.domain.archive.harms import HarmKind
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.extraction.content import Content

_LONGEST_QUOTE = 120


class PageEdit:
    """One page's changes, with access to both of its versions.

    Reading a page is slow, so a rule asks for `sides` only if the changes give it cause.
    """

    def __init__(self, event: Event, before: SiteState, after: SiteState) -> None:
        self.event, self.before, self.after = event, before, after
        self.url = event.url
        self.old_url: str = event.old("url") or event.url

    def changes(self, *fields: str) -> Iterator[Change]:
        """Leave out what has only moved."""
        return (c for c in self.event.items if c.field in fields and c.old != c.new)

    @cached_property
    def sides(self) -> tuple[Content, Content] | None:
        """The page in its last good state, and as it is now."""
        old = self.before.last_good(self.old_url)
        new = old and self.after.content(self.url)
        return (old, new) if old and new else None


class Certainty(Enum):
    """How sure a rule is that what it has found is harm."""

    SURE = auto()
    LIKELY = auto()  # it counts if several pages have it in the same place
    POSSIBLE = auto()  # it counts only along with those


class FoundHarm(NamedTuple):
    """A harm as a rule reports it.

    `takes` says whether a change is part of the harm. `quote` and `proof` go to its `Harm`. One
    that `is_total` has left little of the page. `place` is where in the template it is. `urls` are
    those that it hurts, if that is not the event's own.
    """

    kind: HarmKind
    takes: Callable[[Change], bool]
    quote: str = ""
    proof: Sequence[str] = ()
    is_total: bool = False
    certainty: Certainty = Certainty.SURE
    place: str = ""
    urls: Sequence[str] = ()


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"
