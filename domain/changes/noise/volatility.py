"""What differs between two fetches a moment apart is not an edit.

A change has shapes, which say where it happens and how, but not with which values. It is noise if
a second fetch shows changes of the same shapes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import zip_longest
from math import ceil
from urllib.parse import parse_qsl
from zlib import crc32

from nitpicker.domain.archive.changes import PAIR_NAMES, SHARED_CHANGES, URL_LISTS, Change
from nitpicker.domain.extraction.outline import LIST_ITEMS
from nitpicker.domain.text.dates import DATE_OR_TIME
from nitpicker.domain.urls import origin_of

_PAGES_IN_A_SAMPLE = 8
_DRAWS = 4  # for each shape; two draws can be equal by chance
_DRAWS_WHERE_NOISE_WAS = 8  # for each page
_MOST_FETCHES = 150
_MOST_REMEMBERED = 500
_WORD = re.compile(r"[0-9A-Za-z]+(?:[-_.,+/=][0-9A-Za-z]+)*|\S")
_DIGIT = re.compile(r"\d")
_INSIDE_AN_ITEM = re.compile(rf">(?:{'|'.join(LIST_ITEMS)})(?:>.*)?$")
_CONTEXT = 2  # words
# A server's answer is never noise.
_STATES = ("status", "redirect", "error", "skipReason", "noindex", "xRobotsTag")

Shape = tuple[object, ...]


class Volatility:
    """Chooses which URLs to fetch again, and then judges their changes.

    `remembered` names the shapes that earlier runs found volatile. They get more draws.
    A static file needs only one. What a resumed run had `finished` is fetched again last.
    """

    def __init__(
        self,
        changes: Iterable[tuple[str, Iterable[Change]]],
        remembered: Sequence[str],
        is_static: Callable[[str], bool],
        finished: Container[str],
    ) -> None:
        self._finished = finished
        self._is_static = is_static
        self._remembered = dict.fromkeys(remembered)
        self._urls: defaultdict[Shape, dict[str, None]] = defaultdict(dict)
        for url, found in changes:
            for change in found:
                for shape in _shapes(change)[-1:]:
                    self._urls[shape][url] = None
        self._seen: defaultdict[str, set[Shape]] = defaultdict(set)
        self._seen_anywhere: set[Shape] = set()
        self._draws: defaultdict[str, int] = defaultdict(int)
        self._samples = dict(self._choose_samples())
        self._everywhere: dict[Shape, bool] = {}

    def next_round(self) -> list[str]:
        """Return the URLs to fetch once more. None are left when the evidence is in."""
        wanted: dict[str, None] = {}
        for shape, sample in self._samples.items():
            is_suspect = shape in self._seen_anywhere or _name(shape) in self._remembered
            draws = _DRAWS_WHERE_NOISE_WAS if is_suspect else ceil(_DRAWS / len(sample))
            for url in sample:
                done = self._draws[url]
                is_settled = shape in self._seen[url] or (
                    done and not is_suspect and self._is_static(url)
                )
                if done < draws and not is_settled:
                    wanted[url] = None
        urls = list(wanted)[: max(0, _MOST_FETCHES - sum(self._draws.values()))]
        for url in urls:
            self._draws[url] += 1
        return urls

    def note(self, url: str, changes: Iterable[Change]) -> None:
        """Take in what differed between the run's fetch of a URL and a later one."""
        for change in changes:
            shapes = _shapes(change)
            found = set(shapes[1:] or shapes)
            if len(shapes) == 1 and (
                change.edge or change.field in URL_LISTS
            ):  # in a list whose members vary, so does their order
                found.add((change.field, _list_around(change.region), "order"))
            self._seen[url] |= found
            self._seen_anywhere |= found

    def is_noise(self, url: str, change: Change) -> bool:
        is_volatile = partial(self._is_volatile, url)
        return bool(self._seen_anywhere) and _is_covered(_shapes(change), is_volatile)

    def to_remember(self) -> list[str]:
        found = dict.fromkeys(sorted(map(_name, self._seen_anywhere)))
        return list(found | self._remembered)[:_MOST_REMEMBERED]

    def _is_volatile(self, url: str, shape: Shape) -> bool:
        """A page that was fetched again speaks for itself. The others follow most of the sample."""
        if self._draws.get(url):
            return shape in self._seen[url]
        if shape not in self._everywhere:
            pages = sum(shape in seen for seen in self._seen.values())
            asked = len(self._samples.get(shape, ())) or _PAGES_IN_A_SAMPLE
            self._everywhere[shape] = 2 * pages > asked
        return self._everywhere[shape]

    def _choose_samples(self) -> Iterator[tuple[Shape, list[str]]]:
        """The commonest shapes first. A page that is in one sample serves in the next."""
        chosen: dict[str, None] = {}
        for shape, urls in sorted(self._urls.items(), key=lambda item: -len(item[1])):
            if len(chosen) >= _MOST_FETCHES:
                return
            candidates = dict.fromkeys([*(url for url in chosen if url in urls), *sorted(urls)])
            recent = [url for url in candidates if url not in self._finished]
            sample = (recent or list(candidates))[:_PAGES_IN_A_SAMPLE]
            chosen |= dict.fromkeys(sample)
            yield shape, sample


def remembered_noise(remembered: Collection[str]) -> Callable[[str, Change], bool]:
    """Judge by memory alone, where nothing can be fetched."""
    names = set(remembered)

    def is_noise(_url: str, change: Change) -> bool:
        return bool(names) and _is_covered(_shapes(change), lambda shape: _name(shape) in names)

    return is_noise


@lru_cache(maxsize=SHARED_CHANGES)
def _shapes(change: Change) -> tuple[Shape, ...]:
    """The shape of the whole value, then those of its parts if only parts of it changed."""
    return () if change.field in _STATES else (_whole(change), *_parts(change))


def _is_covered(shapes: Sequence[Shape], is_volatile: Callable[[Shape], bool]) -> bool:
    if not shapes:
        return False
    whole, *parts = map(is_volatile, shapes)
    return whole or (bool(parts) and all(parts))


def _whole(change: Change) -> Shape:
    field, region = change.field, change.region
    if change.old == change.new:
        return field, _list_around(region), "order"
    is_named = field in PAIR_NAMES and field not in URL_LISTS and field != "formFields"
    name = (change.new or change.old)[0] if is_named else change.label
    return field, region, change.place, name, bool(change.edge)


def _list_around(region: str) -> str:
    return _INSIDE_AN_ITEM.sub("", region)


def _parts(change: Change) -> Iterator[Shape]:
    if not change.is_replacement or change.about:
        return
    (old_url, new_url), (old, new) = change.urls, change.texts
    if old_url == new_url:
        yield from ((change.field, change.region, *around) for around in _contexts(old, new))
    elif change.field not in PAIR_NAMES or old == new:
        yield from (
            (change.field, change.region, part) for part in _differing_parts(old_url, new_url)
        )


def _contexts(old: str, new: str) -> list[tuple[str, str]]:
    """The words around each word that changed, if no more than single words did."""
    words: list[str] = []
    changed: list[int] = []
    # Word by word, since a rewritten paragraph shows what it is within its first few.
    for at, (before, after) in enumerate(zip_longest(_words(old), _words(new))):
        if before != after:
            if before is None or after is None or at - 1 in changed[-1:]:
                return []
            changed.append(at)
        words.append("0" if not after.isalpha() and len(after) > 1 or after.isdigit() else after)
    if len(words) < 2:
        return []
    return [
        (" ".join(words[max(0, at - _CONTEXT) : at]), " ".join(words[at + 1 : at + 1 + _CONTEXT]))
        for at in changed
    ]


def _words(text: str) -> Iterator[str]:
    """A date is one word. Looking for dates is slow, and each has a digit."""
    text = DATE_OR_TIME.sub(_as_one_word, text) if _DIGIT.search(text) else text
    return (word[0] for word in _WORD.finditer(text))


def _as_one_word(date: re.Match[str]) -> str:
    return f" {crc32(date[0].encode(errors='replace'))} "


def _differing_parts(old: str, new: str) -> Collection[str]:
    """Name the host and the parameters that differ, if the path does not."""
    (old_path, _, old_query), (new_path, _, new_query) = (
        url[len(origin_of(url)) :].partition("?") for url in (old, new)
    )
    if old_path != new_path or not old_path:
        return ()
    before, after = (
        set(parse_qsl(query, keep_blank_values=True)) for query in (old_query, new_query)
    )
    names = {name if value else "?" for name, value in before ^ after}
    return sorted(names | ({"//"} if origin_of(old) != origin_of(new) else set()))


def _name(shape: Shape) -> str:
    return f"{crc32(repr(shape).encode(errors='replace')):08x}"
