"""Which new page or file is an old one. Pages are matched by their names and own phrases."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from rapidfuzz import fuzz

from nitpicker.domain.relaunch.corpus import Corpus, sampled_likeness
from nitpicker.domain.relaunch.sites import Stops, UrlAnswer
from nitpicker.domain.urls import path_of

_MOST = 0.5
# Rewording one word in four leaves half of the phrases. Under its old name a page needs fewer.
_ENOUGH_UNDER_ITS_NAME = 0.2
_NEXT_TO_NONE = 0.3
_SURELY_THE_SAME = 0.6
_ALIKE_NAMES = 0.8
_FEWEST_PHRASES = 6
_NEARLY_ALL = 0.8
_PAIRS_KEPT = 1024


class PageFit(NamedTuple):
    """How well a new page stands for an old one.

    `kept` is the share of the old page that the new one has, and `focus` the reverse. `name` says
    how alike their names are. The new page `is_anothers` if it has what sets another old page apart
    from this one, as the next product of a range does, and not the reverse.
    """

    kept: float
    focus: float
    name: float
    holds: bool
    is_anothers: bool = False

    @property
    def has_its_name(self) -> bool:
        return self.name >= _ALIKE_NAMES and not self.is_anothers


class PageMatcher:
    """Finds the new page for an old one.

    Of new pages with the same content, the one with the lowest `preference` is chosen.
    """

    def __init__(self, old: Corpus, new: Corpus, preference: Callable[[str], Any] = len) -> None:
        self.old, self.new = old, new
        self._preference = preference
        self.fit = lru_cache(_PAIRS_KEPT)(self._fit)

    def best(self, url: str) -> str | None:
        """Return the new page that surely is the old one, or has taken it in."""
        if match := self._sure_match(url):
            return match
        fits = {new: self.fit(url, new) for new in self.new.like(self.old.pages[url])}
        sure = [n for n, fit in fits.items() if fit.holds and (fit.kept >= _MOST or fit.name == 1)]
        sure = [new for new in sure if fits[new].name == 1 or self._has_its_marks(url, new)]
        sure.sort(key=self._preference)
        sure.sort(key=lambda new: (fits[new].name < 1, -fits[new].kept - fits[new].focus))
        digests = [self.new.pages[new].digest for new in sure]
        others = (new for new, digest in zip(sure, digests, strict=True) if digest != digests[0])
        is_clear = all(self.is_better(url, sure[0], other) for other in others)
        return sure[0] if sure and is_clear else None

    def is_better(self, url: str, rival: str, target: str) -> bool:
        """Whether `rival`, which holds the old page, is clearly more like it than `target` is."""
        one, other = self.fit(url, rival), self.fit(url, target)
        if other.has_its_name and other.name > one.name:
            return False
        if not other.holds or one.name == 1 > other.name:
            return True
        if other.focus < one.focus / 2:  # it lists the page, or quotes it among much else
            return one.kept >= _NEARLY_ALL * other.kept
        # What both have says nothing, and that is nearly all of two products of one range.
        old = self.old.phrases(url).own
        in_rival, in_target = (old & self.new.phrases(new).every for new in (rival, target))
        is_focused = one.focus >= _NEARLY_ALL * other.focus
        return is_focused and len(in_rival - in_target) > 2 * len(in_target - in_rival) + 1

    def is_same(self, url: str, new: str, is_new: bool) -> bool:
        """Whether the page itself has moved. A rewritten one, or a namesake, might be another."""
        if self.fit(url, new).name == 1 and is_new:
            return not self.lacks_most(url, new)
        before, after = self.old.phrases(url).of_text, self.new.phrases(new).of_text
        return len(before & after) > _NEARLY_ALL * max(len(before), len(after))

    def lacks_most(self, url: str, new: str) -> bool:
        text = self.old.phrases(url).of_text
        return len(text & self.new.phrases(new).every) < _MOST * len(text)

    def _sure_match(self, url: str) -> str | None:
        """Return the new page that is plainly the same.

        Most pages keep their text and a name that no other has, so they are not read again.
        """
        page = self.old.pages[url]
        for name in page.names:
            if len(found := self.new.named(name)) == 1 == len(self.old.named(name)):
                is_same = sampled_likeness(page, self.new.pages[found[0]]) >= _SURELY_THE_SAME
                return found[0] if is_same else None
        return None

    def _fit(self, url: str, new: str) -> PageFit:
        page, now = self.old.pages[url], self.new.pages[new]
        name = self._likeness_of_names(url, new)
        if new == self._sure_match(url):
            return PageFit(sampled_likeness(page, now), sampled_likeness(now, page), name, True)
        before, after = self.old.phrases(url).own, self.new.phrases(new)
        kept = len(before & after.every) / (len(before) or 1)
        focus = len(before & after.own) / (len(after.own) or 1)
        holds = kept >= _MOST and len(before) >= _FEWEST_PHRASES
        if name >= _ALIKE_NAMES:  # a list of links has other entries by now
            holds |= kept >= _ENOUGH_UNDER_ITS_NAME or page.is_thin
        is_anothers = (holds or name >= _ALIKE_NAMES) and self._is_anothers(url, new, name)
        return PageFit(kept, focus, name, holds and not is_anothers, is_anothers)

    def _is_anothers(self, url: str, new: str, name: float) -> bool:
        own, found = self.old.phrases(url).own, self.new.phrases(new).every
        for rival in self.old.like(self.new.pages[new]):
            if rival != url and (name < 1 or self._likeness_of_names(rival, new) == 1):
                other = self.old.phrases(rival).own
                mine, theirs = own - other, other - own
                has_mine = len(mine & found) >= _NEXT_TO_NONE * len(mine)
                if theirs and not has_mine and len(theirs & found) >= _MOST * len(theirs):
                    return True
        return False

    def _has_its_marks(self, url: str, new: str) -> bool:
        """Whether it has what sets the old page apart. A new product of its range has not."""
        own, found = self.old.phrases(url).own, self.new.phrases(new).every
        rivals = map(self.old.phrases, self.old.like(self.old.pages[url]))
        marks = (own - rival.own for rival in rivals)
        return all(len(mine & found) >= _NEXT_TO_NONE * len(mine) for mine in marks)

    def _likeness_of_names(self, url: str, new: str) -> float:
        """Return how alike two pages' titles and headings are.

        A heading that a whole section has counts only if the page has no better name.
        """
        sharers = {name: self.old.sharers(name) for name in self.old.pages[url].names}
        rarest = [name for name in sharers if sharers[name] == min(sharers.values())]
        pairs = ((one, other) for one in rarest for other in self.new.pages[new].names)
        return max((fuzz.ratio(*pair) / 100 for pair in pairs), default=0)


class DocumentMatcher:
    """Finds the new file for an old document: one with its bytes, or the only one with its name."""

    def __init__(self, old: Stops, new: Stops) -> None:
        self._old, self._new = old, new
        self._old_files, self._new_files = _indexed(old), _indexed(new)

    def best(self, url: str) -> str | None:
        name = _name_of(url)
        if same := self._new_files.get(self._old[url].digest or ""):
            return min(same, key=lambda new: (_name_of(new) != name, len(new), new))
        named = [new for new in self._new_files.get(name, ()) if self.holds(url, new)]
        return named[0] if len(named) == 1 == len(self._old_files[name]) else None

    def holds(self, url: str, new: str) -> bool:
        """Whether a new file stands for an old document.

        A new edition keeps its name, and is no other old document.
        """
        digest = self._new[new].digest
        if self._new[new].is_html:
            return False
        if digest and digest == self._old[url].digest:
            return True
        return _name_of(url) == _name_of(new) and digest not in self._old_files


def _indexed(stops: Stops) -> dict[str, list[str]]:
    files = defaultdict(list)
    for url, stop in stops.items():
        for key in _keys_of(url, stop):
            files[key].append(url)
    return dict(files)


def _keys_of(url: str, stop: UrlAnswer) -> Iterator[str]:
    if stop.is_served and not stop.is_html:
        yield from filter(None, (stop.digest, _name_of(url)))


def _name_of(url: str) -> str:
    """Return a file's name as a key. Its slash keeps it apart from any digest."""
    return "/" + unquote(path_of(url).rpartition("/")[2]).casefold()
