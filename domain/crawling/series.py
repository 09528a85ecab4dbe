"""Series: pages whose URLs differ only in numbers, such as the months of a calendar.

A series is endless if a page far beyond its end answers and links further still. That page also
shows what an empty one looks like. Only pages that look the same count as empty.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nitpicker.domain.crawling.left_out import LeftOutReason
from nitpicker.domain.crawling.read_so_far import ReadSoFar, Ruling, end_of
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.extraction.lists import is_main
from nitpicker.domain.urls import origin_of, path_of
from nitpicker.domain.urls.patterns import (
    local_part,
    parameters_of,
    with_months_as_numbers,
    without_numbers,
)

# So many empty pages in a row are read, since a calendar may have events after a gap.
LONGEST_GAP = 24
# Days and years branch off from months, so the empty pages of a series are counted too.
_MOST_EMPTY = 60
_READ_BEFORE_A_PROBE = 3
_FAR_YEARS = 56
_YEARS_OF_A_CYCLE = 28  # after which weekdays and leap years repeat
_FAR_STEPS_OF_TIME = 1000
_FAR_STEPS = 1_000_000
_SECONDS_IN_A_YEAR = 31_557_600

_YEAR = r"(?:19|2[01])\d\d"
_YEAR_IN_URL = re.compile(rf"(?<![\d%]){_YEAR}(?=(?:[01]\d(?:[0-3]\d)?)?(?!\d))")
_YEAR_IN_TEXT = re.compile(rf"(?<!\d){_YEAR}(?!\d)")
_TIMESTAMP = re.compile(r"(?<=[=/])[12]\d{9}(?!\d)")
_NUMBER = re.compile(r"%[0-9A-F]{2}|(\d{1,12})")
_DATED_END = re.compile(r"/(?:\*[-_.]?)+(?:/[a-z]+)?(?:/|\.\w+)?$|\*[-_]\*(?:/|\.\w+)?$")
_NAMES_TIME = re.compile(r"calendar|\b(?:year|month|date)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_PAGING = re.compile(
    r"p|pg|.*page[ds]?(?:[-_]?n[a-z]*)?|seite|start|offset|skip|cursor|after|before"
    r"|[ymd]|.*(?:year|month|week|day|date)",
    re.IGNORECASE,
)


class UndatedText(NamedTuple):
    """A page's main content without its dates: each line's number of words, and its other words."""

    lines: tuple[tuple[int, tuple[str, ...]], ...]
    images: tuple[str, ...]


def series_of(url: str) -> str:
    return origin_of(url) + without_numbers(local_part(url))


def is_dated(url: str) -> bool:
    """Whether a date may be what tells it from its neighbours. A post's slug does that itself."""
    rest = local_part(url)
    if not (_YEAR_IN_URL.search(rest) or _TIMESTAMP.search(rest)):
        return False
    numbers = _numbers(url)
    if without_numbers(rest).count("*") == 1 and numbers[0] < 10_000:  # an id may look like a year
        return False
    return "?" in rest or _DATED_END.search(without_numbers(rest)) is not None


def is_next_page(source: str, url: str) -> bool:
    """Whether a link turns the page of a list or a calendar."""
    if path_of(source) != path_of(url):
        return "?" not in url and series_of(source) == series_of(url)
    old = dict(parameters_of(source))
    moved = [(name, value) for name, value in parameters_of(url) if old.get(name) != value]
    return bool(moved) and all(
        value and (_PAGING.fullmatch(name) or _is_one_more(old.get(name, "1"), value))
        for name, value in moved
    )


class Series:
    """Judges the URLs that only members of series link to."""

    def __init__(self, site: ReadSoFar, this_year: int) -> None:
        self._site = site
        self._this_year = this_year
        self._counting_time: set[str] = set()
        self._members: dict[str, list[str]] = defaultdict(list)
        self._blanks: dict[str, UndatedText | None] = {}  # None for a series that ends
        self._is_empty: dict[str, bool] = {}

    def note(self, url: str) -> None:
        """Note a URL that the run has reached, which may be one of a series."""
        self._members[series_of(url)].append(url)

    def ends(self, url: str) -> bool:
        return self._blanks.get(series_of(url), True) is None

    def is_endless(self, url: str) -> bool:
        return self._blanks.get(series_of(url)) is not None

    def probes(self, held: Iterable[str]) -> dict[str, str]:
        """Return a far URL for each series that must be known before these can be judged."""
        needed: set[str] = set()
        for url in held:
            before = set(map(series_of, self._site.sources(url)))
            if before <= self._members.keys():
                needed |= {series_of(url), *before}
        read = {series: self._read(series) for series in sorted(needed - self._blanks.keys())}
        return {
            series: self._far_from(urls)
            for series, urls in read.items()
            if len(urls) >= _READ_BEFORE_A_PROBE
        }

    def learn(self, series: str, far: str, content: Content | None) -> None:
        """Note whether a series is endless.

        `content` is that of the far page, if it answered as a page.
        """
        links = (part.value[0] for part in content.parts.get("links", ())) if content else ()
        beside = {link.partition("#")[0] for link in links if series_of(link) == series} - {far}
        # A site that answers any number is not endless unless it also links to the next one.
        goes_on = any(_position(link) > _position(far) for link in beside)
        if content and series in self._counting_time:  # a real page of the past is no proof
            goes_on &= any(int(year) > self._this_year + 1 for year in _years(content))
        self._blanks[series] = _look_of(content, series) if content and goes_on else None

    def rule(self, held: Sequence[str]) -> Ruling:
        ruling, behind_empty = Ruling([], {}), defaultdict(list)
        for url in sorted(held):
            gap = self._gap_before(url)
            if gap == 0 or not self.is_endless(url):
                ruling.to_read.append(url)
            else:
                behind_empty[series_of(url)].append((gap, url))
        for series, waiting in behind_empty.items():
            read = self._read(series)
            empty = sum(map(self.is_empty, read))
            room = max(0, _MOST_EMPTY + LONGEST_GAP * (len(read) - empty) - empty)
            near = [url for gap, url in sorted(waiting) if gap <= LONGEST_GAP][:room]
            ruling.to_read.extend(near)
            if not near:
                reason = LeftOutReason.EMPTY.reason(local_part(series))
                ruling.reasons.update({url: reason for _, url in waiting})
        return ruling

    def is_empty(self, url: str) -> bool:
        if not self.is_endless(url):
            return False
        if url not in self._is_empty:
            end = end_of(url, self._site)
            self._is_empty[url] = self.looks_empty(url, end and self._site.content(end.url))
        return self._is_empty[url]

    def looks_empty(self, url: str, content: Content | None) -> bool:
        series = series_of(url)
        return content is not None and _look_of(content, series) == self._blanks.get(series)

    def _gap_before(self, url: str) -> int:
        """Count the empty pages on the shortest way here from a page that has something."""
        seen, level = {url}, {url}
        for gap in range(LONGEST_GAP + 1):
            level = {source for page in level for source in self._site.sources(page)} - seen
            if not level or not all(map(self.is_empty, level)):
                return gap
            seen |= level
        return LONGEST_GAP + 1

    def _read(self, series: str) -> list[str]:
        return [url for url in self._members[series] if self._site.has(url)]

    def _far_from(self, read: Sequence[str]) -> str:
        first, last = min(read, key=_position), max(read, key=_position)
        origin, rest = origin_of(last), local_part(last)
        content = self._site.content(last)
        numbers = [found for found in _NUMBER.finditer(rest) if found[1]]
        if not numbers:
            return last
        if _YEAR_IN_URL.search(rest) and self._is_calendar(read):
            return origin + _YEAR_IN_URL.sub(self._far_year, rest)
        pairs = zip(numbers, _numbers(first), strict=False)
        moving = next((found for found, old in pairs if int(found[0]) != old), numbers[-1])
        step = _FAR_STEPS
        if _TIMESTAMP.search(rest):
            step = _FAR_YEARS * _SECONDS_IN_A_YEAR
        elif _NAMES_TIME.search(rest) or (content and self._counts_time(first, content, moving[0])):
            step = _FAR_STEPS_OF_TIME
            self._counting_time.add(series_of(last))
        before = re.sub("=-$", "=", rest[: moving.start()])
        return f"{origin}{before}{int(moving[0]) + step}{rest[moving.end() :]}"

    def _far_year(self, found: re.Match[str]) -> str:
        far = self._this_year + _FAR_YEARS
        return str(far - (far - int(found[0])) % _YEARS_OF_A_CYCLE)

    def _is_calendar(self, read: Sequence[str]) -> bool:
        """Whether a series is a calendar.

        Ids may look like dates, but a calendar shows the year that its URL names.
        """
        last = max(read, key=_position)
        content, years = self._site.content(last), _YEAR_IN_URL.findall(local_part(last))
        is_named = _NAMES_TIME.search(local_part(last)) is not None
        is_shown = content is not None and not _years(content).isdisjoint(years)
        return is_named or (all(map(is_dated, read)) and (is_shown or len(_numbers(last)) > 1))

    def _counts_time(self, first: str, last: Content, number: str) -> bool:
        """Whether it is a calendar that counts its months from today, as in `?offset=14`."""
        content = self._site.content(first)
        return content is not None and bool(_years(last) - _years(content) - {number})


def _is_one_more(old: str, new: str) -> bool:
    return old.isdecimal() and len(old) < 12 and new == str(int(old) + 1)


def _numbers(url: str) -> list[int]:
    found = _NUMBER.findall(with_months_as_numbers(local_part(url)))
    return [int(number) for number in found if number]


def _position(url: str) -> tuple[list[str], list[int], str]:
    """Return a key that sorts a series in its order, also with the month before the year."""
    return _YEAR_IN_URL.findall(local_part(url))[: len(_numbers(url)) > 1], _numbers(url), url


def _years(content: Content) -> set[str]:
    return set(_YEAR_IN_TEXT.findall(" ".join((content.meta.title or "", *content.text))))


def _look_of(content: Content, series: str) -> UndatedText:
    links = (part.value for part in content.parts.get("links", ()))
    dates = [
        text for text in (content.meta.title or "", *content.text) if _YEAR_IN_TEXT.search(text)
    ]
    dates += [text for url, text in links if is_dated(url) or series_of(url) == series]
    of_dates = set(_WORD.findall(" ".join(dates)))
    lines = (_WORD.findall(line.text) for line in content.lines if is_main(line.block, content))
    images = (part for part in content.parts.get("images", ()) if is_main(part.block, content))
    return UndatedText(
        tuple(
            (len(words), tuple(w for w in words if w not in of_dates)) for words in lines if words
        ),
        tuple(part.value[0] for part in images),
    )
