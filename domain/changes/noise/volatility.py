"""What differs between two fetches a moment apart is not an edit.

A change has shapes, which say where it happens and how, but not with which values. It is noise if
a second fetch shows changes of the same shapes.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import partial
from math import ceil
from zlib import crc32

from nitpicker.domain.archive.changes import URL_LISTS, Change
from nitpicker.domain.changes.keys import Shape, list_around, shapes_of

_PAGES_IN_A_SAMPLE = 8
_DRAWS = 4  # for each shape; two draws can be equal by chance
_DRAWS_WHERE_NOISE_WAS = 8  # for each page
_MOST_FETCHES = 150
_MOST_REMEMBERED = 500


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
                for shape in shapes_of(change)[-1:]:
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
            shapes = shapes_of(change)
            found = set(shapes[1:] or shapes)
            if len(shapes) == 1 and (
                change.edge or change.field in URL_LISTS
            ):  # in a list whose members vary, so does their order
                found.add((change.field, list_around(change.region), "order"))
            self._seen[url] |= found
            self._seen_anywhere |= found

    def is_noise(self, url: str, change: Change) -> bool:
        is_volatile = partial(self._is_volatile, url)
        return bool(self._seen_anywhere) and _is_covered(shapes_of(change), is_volatile)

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
        return bool(names) and _is_covered(shapes_of(change), lambda shape: _name(shape) in names)

    return is_noise


def _is_covered(shapes: Sequence[Shape], is_volatile: Callable[[Shape], bool]) -> bool:
    if not shapes:
        return False
    whole, *parts = map(is_volatile, shapes)
    return whole or (bool(parts) and all(parts))


def _name(shape: Shape) -> str:
    return f"{crc32(repr(shape).encode(errors='replace')):08x}"
