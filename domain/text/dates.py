"""Dates and times as pages and scripts write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

# How their names begin in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    *("jan|jän|ene|gen", "feb|fév|fev", "mar|mär|maa", "apr|avr|abr", "ma[yi]|mag|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|aoû|ago", "se[pt]", "o[ck]t|ott|out", "nov"),
    "de[cz]|déc|dic",
)
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-zé]{{0,7}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_TIME = r"\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]\.?m\b)?(?: ?(?:Z|[A-Z]{2}T|UTC|[+-]\d\d:?\d\d))*"
_REIWA = 2018
DATE = re.compile(
    r"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?P<first>\d\d:\d\d, )?"
    r"(?P<day>(?<![\w.-])\d{4}[-/.]\d\d?[-/.]\d\d?|(?<![\w.-])\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|(?:(?<!\d)\d{4}|令和\d\d?)[年년] ?\d\d?[月월] ?\d\d?[日일]"
    rf"|\b{_MONTH} {_DAY},? \d{{4}}|\b{_DAY} (?:de )?{_MONTH},? (?:de )?\d{{4}})(?!\d)"
    r"(?: ?[(（]\w{1,3}[)）]| ?.曜日)?"
    rf"(?:(?:T|,? (?:at|um|à) |,? ?)(?P<time>{_TIME}|\d\d?時\d\d?分(?:\d\d?秒)?))?",
    re.IGNORECASE | re.ASCII,
)
DATE_OR_TIME = re.compile(rf"{DATE.pattern}|(?<!\d){_TIME}", DATE.flags)
_UNIX_TIME = re.compile(r"([12]\d{9})(?:\d{3}|\.\d+)?")
_PACKED = re.compile(r"(20\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?")
_LENGTHS = {0: timedelta(days=1), 2: timedelta(minutes=1), 3: timedelta(seconds=1)}
_TIME_ZONES = [timedelta(minutes=30 * step) for step in range(-24, 29)]


class Moment(NamedTuple):
    """A day, a minute or a second, in a time zone that is unknown unless it `is_universal`."""

    start: datetime
    length: timedelta
    is_universal: bool = False

    def lies_in(self, earliest: datetime, latest: datetime) -> bool:
        zones = [timedelta()] if self.is_universal else _TIME_ZONES
        return any(earliest - self.length <= self.start - zone <= latest for zone in zones)


def moments_of(written: str) -> list[Moment]:
    """What a date or a timestamp may mean: 3/4/2026 has two readings."""
    moments = []
    if found := _UNIX_TIME.fullmatch(written):
        moments.append(Moment(datetime.fromtimestamp(int(found[1]), UTC), _LENGTHS[3], True))
    for numbers in _readings(written):
        year, month, day, hour, minute, second = (*numbers, 0, 0, 0)[:6]
        with suppress(ValueError):
            start = datetime(year, month, day, hour, minute, second, tzinfo=UTC)
            moments += [Moment(start, _LENGTHS[len(numbers) - 3])] * (1970 < year < 3000)
    return moments


def _readings(written: str) -> Iterator[list[int]]:
    if packed := _PACKED.fullmatch(written):
        yield [int(part) for part in packed.groups() if part]
    if not (found := DATE.fullmatch(written)):
        return
    day, time = found["day"].lower(), _time_of(found["time"] or found["first"] or "")
    numbers = list(map(int, re.findall(r"\d+", day)))
    if len(numbers) == 2:
        month = next(n for n, name in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{name})", day))
        yield [numbers[1], month, numbers[0], *time]
        return
    a, b, c = numbers
    a += _REIWA if day.startswith("令和") else 0
    yield from ([*date, *time] for date in ([(a, b, c)] if a > 31 else [(c, a, b), (c, b, a)]))


def _time_of(written: str) -> list[int]:
    found = re.match(r"(\d+)\D(\d+)(?:[:分](\d+))?", written)
    numbers = [int(part) for part in found.groups() if part] if found else []
    if half := re.search(r"([ap])\.?m\b", written, re.IGNORECASE):
        numbers[0] = numbers[0] % 12 + 12 * (half[1] in "pP")
    return numbers
