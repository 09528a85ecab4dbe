"""What a whole run shows, which no single change can: the clocks, and what the pages share."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind, Subject
from nitpicker.domain.changes.keys import stored_key
from nitpicker.domain.changes.noise.volatility import Covers
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.changes.swaps import Swap, swaps_of
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.fetching.headers import http_date
from nitpicker.domain.urls import readable

_ESCAPE = re.compile(r"\\{1,4}(?:u([\da-fA-F]{4})|[nrt])")
_WORD = re.compile(r"[^\W_]+")
_MOST_PAGES_READ = 50
_MOST_STREAKS = 500


class Evidence(NamedTuple):
    """All that a run's events are judged by.

    `pages` is the number of pages that the run read. `last_run` is None for a first crawl.
    `streaks` says in how many runs in a row each place had changed before this one.
    """

    before: SiteState
    after: SiteState
    rules: IgnoreRules
    pages: int
    last_run: datetime | None
    run: int
    at: datetime
    is_volatile: Covers = lambda url, change, swap: False
    has_newer_rules: bool = False  # they read more than those that last read these pages
    streaks: Mapping[str, int] = {}
    templates: Mapping[str, str | None] = {}


class Candidate(NamedTuple):
    """What a rule judges: one swap of a change to a URL, or with None the whole change."""

    url: str
    change: Change
    swap: Swap | None


class FigureSpread(NamedTuple):
    """The pages on which figures changed between the same words, and those figures."""

    pages: set[str]
    figures: set[tuple[str, str]]


class Survey:
    """The facts of a whole run that rules share.

    Each of its findings is worked out when a rule first asks for it.
    """

    def __init__(self, events: Sequence[Event], evidence: Evidence) -> None:
        self.events = {event.url: event for event in events}
        self.evidence = evidence
        self.memo: dict[Hashable, bool] = {}  # what a rule has worked out for a page or a script
        self._streaks: dict[str, int] = {}

    def clocks(self, url: str) -> Iterator[tuple[datetime, datetime]]:
        """When its two versions were made, by our clock and then by the server's."""
        evidence = self.evidence
        assert evidence.last_run
        yield evidence.last_run, evidence.at
        pages = evidence.before.page(url), evidence.after.page(url)
        old, new = (page.answer.headers if page and page.answer else {} for page in pages)
        for name in ("date", "last-modified"):
            then, now = http_date(old.get(name, "")), http_date(new.get(name, ""))
            if then and now:
                yield then, now

    def spread(self, swap: Swap) -> FigureSpread:
        return self._spreads.get(swap.context) or FigureSpread(set(), set())

    def count_streak(self, key: Hashable) -> int:
        """Note that a place has changed again, and return how many runs in a row that makes."""
        name = stored_key(key)
        self._streaks[name] = self.evidence.streaks.get(name, 0) + 1
        return self._streaks[name]

    @property
    def streaks(self) -> dict[str, int]:
        longest = sorted(self._streaks.items(), key=lambda streak: -streak[1])
        return dict(longest[:_MOST_STREAKS])

    @cached_property
    def visible_swaps(self) -> set[tuple[str, str]]:
        return {swap[:2] for change in self._visible_changes() for swap in swaps_of(change)}

    @cached_property
    def visible_words(self) -> tuple[set[str], set[str]]:
        """The words that went from what visitors see, and those that came."""
        sides: tuple[set[str], set[str]] = set(), set()
        for change in self._visible_changes():
            for words, text, url in zip(sides, change.texts, change.urls, strict=True):
                words |= words_in(f"{text} {readable(url)}")
        kinds = (*ARRIVALS, EventKind.GONE, EventKind.UNLINKED)
        pages = (e for e in self.events.values() if e.subject is Subject.PAGE and e.kind in kinds)
        for event in islice(pages, _MOST_PAGES_READ):
            has_come = event.kind in ARRIVALS
            site = self.evidence.after if has_come else self.evidence.before
            if content := site.content(event.url):
                meta = (value for value in content.meta if isinstance(value, str))
                sides[has_come].update(
                    words_in(" ".join((readable(event.url), *meta, *content.text)))
                )
        return sides

    def _visible_changes(self) -> Iterator[Change]:
        pages = (event for event in self.events.values() if event.subject is Subject.PAGE)
        return (c for event in pages for c in event.items if not c.is_code and c.field != "status")

    @cached_property
    def _spreads(self) -> dict[Hashable, FigureSpread]:
        spreads: defaultdict[Hashable, FigureSpread] = defaultdict(
            lambda: FigureSpread(set(), set())
        )
        for event in self.events.values():
            for swap in (swap for change in event.items for swap in swaps_of(change)):
                if swap.is_figure:
                    spreads[swap.context].pages.add(event.url)
                    spreads[swap.context].figures.add(swap[:2])
        return dict(spreads)


def words_in(text: str) -> set[str]:
    """Its words in lower case, also where a script has escaped them."""
    plain = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return set(_WORD.findall(plain.lower()))
