"""The pages of one site, each in a few hundred bytes, and a way to find those like a given one."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from nitpicker.domain.relaunch.main_text import MainText, SiteFrame, phrases_in

_SKETCH = 48
_PAGES_KEPT_WHOLE = 256
_BUCKETS = 256
# A phrase or a name that more pages have does not point at any of them.
_MOST_SHARERS = 24
_NEAREST = 4
_LOW_BITS = 2**32 - 1


class PageSummary(NamedTuple):
    """A page's own text in little room. `sketch` samples its phrases by their lowest hashes."""

    title: str
    names: tuple[str, ...]
    size: int
    is_thin: bool
    digest: int
    sketch: Sequence[int]


class Phrases(NamedTuple):
    """The hashes of a page's phrases: those of its names, of its own lines, and of all lines."""

    of_names: set[int]
    own: set[int]
    every: set[int]

    @property
    def of_text(self) -> set[int]:
        return self.own - self.of_names


class Corpus:
    """The summaries of a site's pages.

    `read` gives the text of a page again, for the few that their summaries cannot decide.
    """

    def __init__(self, frame: SiteFrame, read: Callable[[str], MainText]) -> None:
        self._frame, self._read = frame, read
        self.pages: dict[str, PageSummary] = {}
        self.phrases = lru_cache(_PAGES_KEPT_WHOLE)(self._phrases)
        self._named: dict[str, list[str]] = defaultdict(list)

    def add(self, url: str) -> None:
        own_text = self._frame.own_text(self._read(url))
        sketch = array("q", _lowest(phrases_in(own_text.openings) - self._frame.phrases))
        digest = hash(frozenset(own_text.own_lines))
        self.pages[url] = PageSummary(
            own_text.title, own_text.names, own_text.size, own_text.is_thin, digest, sketch
        )
        for name in own_text.names:
            self._named[name].append(url)

    def named(self, name: str) -> Sequence[str]:
        return self._named.get(name, ())

    def sharers(self, name: str) -> int:
        """Count the different pages of a name, up to a number that is many."""
        return len({self.pages[url].digest for url in self.named(name)[: _MOST_SHARERS + 1]})

    def like(self, page: PageSummary) -> list[str]:
        """Return the few pages that share the most of a page's rare phrases and names."""
        urls, buckets = self._index
        votes: Counter[str] = Counter()
        for phrase in page.sketch:
            bucket, key = buckets[phrase % _BUCKETS], _key(phrase)
            first = bisect_left(bucket, key)
            end = bisect_left(bucket, key + _LOW_BITS, first)
            if end - first <= _MOST_SHARERS:
                for entry in bucket[first:end]:
                    votes[urls[entry & _LOW_BITS]] += _MOST_SHARERS // (end - first)
        namesakes = [
            url
            for found in map(self.named, page.names)
            if len(found) <= _MOST_SHARERS
            for url in sorted(found, key=lambda url: -votes[url])[:_NEAREST]
        ]
        return list(dict.fromkeys((*namesakes, *(url for url, _ in votes.most_common(_NEAREST)))))

    @cached_property
    def _index(self) -> "tuple[list[str], list[array[int]]]":
        """The pages by phrase.

        Sorted numbers, each a phrase and a page, take a tenth of a dictionary's memory.
        """
        buckets = [array("Q") for _ in range(_BUCKETS)]
        for number, page in enumerate(self.pages.values()):
            for phrase in page.sketch:
                buckets[phrase % _BUCKETS].append(_key(phrase) | number)
        for place, bucket in enumerate(buckets):
            buckets[place] = array("Q", sorted(bucket))
        return list(self.pages), buckets

    def _phrases(self, url: str) -> Phrases:
        own_text = self._frame.own_text(self._read(url))
        own = phrases_in(own_text.own_lines)
        is_all = own_text.is_thin or len(own_text.prose) == len(own_text.lines)
        every = own if is_all else phrases_in((*own_text.names, *own_text.lines))
        return Phrases(phrases_in(own_text.names), own, every)


def sampled_likeness(one: PageSummary, other: PageSummary) -> float:
    """Estimate the share of one page's own phrases that the other has."""
    if one.digest == other.digest:
        return 1
    limit = other.sketch[-1] if len(other.sketch) == _SKETCH else 2**63
    sample = [phrase for phrase in one.sketch if phrase <= limit]
    if 4 * len(sample) <= len(one.sketch):
        return 0
    return len(set(other.sketch).intersection(sample)) / len(sample)


def _lowest(hashes: set[int]) -> list[int]:
    # Hashes are spread evenly, so only those under a bound need sorting.
    bound = -(2**63) + 2**64 * 2 * _SKETCH // (len(hashes) or 1)
    low = [value for value in hashes if value < bound]
    return sorted(low if len(low) >= _SKETCH else hashes)[:_SKETCH]


def _key(phrase: int) -> int:
    return (phrase // _BUCKETS & _LOW_BITS) << 32
