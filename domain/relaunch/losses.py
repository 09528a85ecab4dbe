"""What a page has lost on its way to the new site."""

from collections import Counter
from collections.abc import Callable, Iterator

from rapidfuzz import fuzz

from nitpicker.domain.relaunch.corpus import Corpus
from nitpicker.domain.relaunch.matching import PageMatcher
from nitpicker.domain.relaunch.results import Problem
from nitpicker.domain.relaunch.sites import Stops, UrlAnswer

_FEWEST_FOR_A_DEFAULT = 3
_ALIKE_TITLES = 80
_MOST = 0.5
_SHORTEST_TO_LOSE = 15


class Losses:
    """Compares an old page with its new one.

    A page has also lost its title or description if it now has one that many pages share.
    """

    def __init__(self, old: Stops, new: Stops, matcher: PageMatcher) -> None:
        self._old, self._new, self._matcher = old, new, matcher
        sides = ((old, matcher.old), (new, matcher.new))
        self._titles = [_defaults(*side, lambda stop: stop.title) for side in sides]
        self._descriptions = [_defaults(*side, lambda stop: stop.description) for side in sides]

    def of(self, url: str, new: str, is_home: bool) -> Iterator[Problem]:
        """Yield what a page has lost.

        A home page may go by the site's name and description, and is often written anew.
        """
        was, now = self._old[url], self._new[new]
        before, after = self._matcher.old.pages[url], self._matcher.new.pages[new]
        if was.title and not now.title or (not is_home and self._has_default_title(url, new)):
            yield Problem.LOST_TITLE
        was_its_own = was.description not in (now.description, *self._descriptions[0])
        is_default = now.description in self._descriptions[1] and was_its_own and not is_home
        if was.description and (is_default or not now.description):
            yield Problem.LOST_DESCRIPTION
        is_shorter = before.size >= _SHORTEST_TO_LOSE and after.size < _MOST * before.size
        # Text that has merely become part of a link, as on a card, is not lost.
        if is_shorter and not (is_home and after.size) and self._matcher.lacks_most(url, new):
            yield Problem.LOST_TEXT

    def _has_default_title(self, url: str, new: str) -> bool:
        before, after = self._matcher.old.pages[url].title, self._matcher.new.pages[new].title
        was, now = self._old[url].title, self._new[new].title
        if not before or was == now or was in self._titles[0]:
            return False
        return not after or (now in self._titles[1] and fuzz.ratio(before, after) < _ALIKE_TITLES)


def _defaults(stops: Stops, corpus: Corpus, field: Callable[[UrlAnswer], object]) -> set[object]:
    pages = {(field(stops[url]), page.digest) for url, page in corpus.pages.items()}
    counts = Counter(value for value, _ in pages)
    return {value for value, count in counts.items() if count >= _FEWEST_FOR_A_DEFAULT}
