"""Chooses the pictures of a report: for findings, for causes, and for each page's past."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nitpicker.domain.archive.looks import Box, Look, digest_of
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.urls import parse
from nitpicker.domain.visual.findings import by_finding
from nitpicker.domain.visual.look_history import LookHistory, LookPair

MOST_BYTES = 5_000_000
_MOST_PER_VIEW = 8
_NARROWEST_CUT = 600
_BESIDE_A_MARK = 160
_AROUND_A_MARK = 8


class Crop(NamedTuple):
    """The part of a picture that is shown, and the place that is marked in it."""

    shown: Box
    mark: Box | None


class Gallery:
    """The pictures of one report.

    `pictures` are the bytes of those that have found room, by digest.
    """

    def __init__(self, report: Report) -> None:
        looks, self._source = report.source.looks(), report.source
        self._album, self._spots = LookHistory(looks), by_finding(looks)
        self._changes = defaultdict(list)
        for pair in self._album.changes():
            for run in range((pair.before or pair.after).run + 1, pair.after.run + 1):
                self._changes[run].append(pair)
        self.pictures: dict[str, bytes] = {}
        self.sizes = {look.picture.digest: look.picture for look in looks}
        self._room = MOST_BYTES
        for group in self._by_urgency(report) if looks else ():
            self._admit(group)

    def of_finding(self, key: str) -> list[LookPair]:
        return list(filter(self._is_embedded, self._of_finding(key)))

    def of_cause(self, cause: Cause) -> list[LookPair]:
        return list(filter(self._is_embedded, self._of_cause(cause)))

    def pasts(self) -> dict[str, list[list[Look]]]:
        """For each page and each of its widths, the looks that brought a picture, latest first."""
        pasts = defaultdict(list)
        for (url, _), looks in self._album.views.items():
            if shown := [one for one in _distinct(looks) if one.picture.digest in self.pictures]:
                pasts[url].append(shown)
        return pasts

    def _by_urgency(self, report: Report) -> Iterator[Iterable[Look | None]]:
        pasts = [_distinct(looks) for looks in self._album.views.values()]
        yield from (pair[:2] for found in report.findings for pair in self._of_finding(found.id))
        yield from (pair[:2] for cause in report.causes for pair in self._of_cause(cause))
        yield from (past[:1] for past in pasts)
        yield from (pair[:2] for cause in report.all_causes for pair in self._of_cause(cause))
        yield from (past[age : age + 1] for age in range(_MOST_PER_VIEW) for past in pasts)

    def _admit(self, looks: Iterable[Look | None]) -> None:
        digests = dict.fromkeys(look.picture.digest for look in looks if look)
        new = {key: self._source.picture(key) for key in digests if key not in self.pictures}
        size = sum(map(len, new.values()))
        if size <= self._room and all(digest_of(data) == key for key, data in new.items()):
            self.pictures |= new
            self._room -= size

    def _is_embedded(self, pair: LookPair) -> bool:
        return all(look.picture.digest in self.pictures for look in pair[:2] if look)

    def _of_finding(self, key: str) -> list[LookPair]:
        return _one_for_each_width(self._album.pair_of(*spot) for spot in self._spots.get(key, ()))

    def _of_cause(self, cause: Cause) -> list[LookPair]:
        if not (changes := self._changes.get(cause.run)):
            return []
        named = {event.url for event in cause.events}
        users = (url for event in cause.events if event.subject == "file" for url in event.used_by)
        places = {url: n for n, url in enumerate(dict.fromkeys((*cause.urls, *users)))}

        def is_its_doing(look: Look) -> bool:
            """Whether the cause brought about this look.

            A stylesheet or script must be one that changed for this page.
            """
            if not any(url.partition("?")[0].endswith((".css", ".js", ".mjs")) for url in named):
                return look.url in places
            return any(address.url in named for address in filter(None, map(parse, look.files)))

        pairs = (pair for pair in changes if is_its_doing(pair.after))
        return _one_for_each_width(
            sorted(pairs, key=lambda p: places.get(p.after.url, len(places)))
        )


def cut_of(looks: Sequence[Look], box: Box | None) -> Crop:
    """Return the part of some pictures to show.

    The same part is shown of each picture, so that they can be compared.
    """
    wide = max(look.picture.width for look in looks)
    tall = max(look.picture.height for look in looks)
    window = looks[-1].width
    if box is None or box.y >= tall or box.x >= wide:
        return Crop(Box(0, 0, wide, min(tall, _height_for(window))), None)
    # A small place is shown from close by. What sticks out needs the window beside it.
    is_inside = box.x + box.width <= window
    width = min(window, max(box.width + 2 * _BESIDE_A_MARK, _NARROWEST_CUT)) if is_inside else wide
    height = min(tall, _height_for(min(width, window)))
    x = max(0, min(box.x - _BESIDE_A_MARK, window - width))
    y = max(0, min(box.y - _BESIDE_A_MARK, tall - height))
    left, top = max(box.x - _AROUND_A_MARK, x), max(box.y - _AROUND_A_MARK, y)
    right = min(box.x + box.width + _AROUND_A_MARK, x + width)
    bottom = min(box.y + box.height + _AROUND_A_MARK, y + height)
    return Crop(
        Box(x, y, width, height), Box(left, top, max(right - left, 0), max(bottom - top, 0))
    )


def _height_for(width: int) -> int:
    """Return the height that is shown at a width. A phone stands upright."""
    return width * 5 // 4 if width < _NARROWEST_CUT else width * 5 // 8


def _distinct(looks: Sequence[Look]) -> list[Look]:
    new = [one for n, one in enumerate(looks) if not n or one.picture != looks[n - 1].picture]
    return new[::-1][:_MOST_PER_VIEW]


def _one_for_each_width(pairs: Iterable[LookPair]) -> list[LookPair]:
    first: dict[int, LookPair] = {}
    for pair in pairs:
        first.setdefault(pair.after.width, pair)
    return [first[width] for width in sorted(first, reverse=True)]
