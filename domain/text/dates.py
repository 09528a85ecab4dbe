"""Dates as English and Japanese pages write them."""

import re
from contextlib import suppress
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?(?: ?(?:Z|[A-Z]{2}T|UTC|[+-]\d\d:?\d\d))*"
_REIWA = 2018
_YEAR = re.compile(r"\d{4}|令和")
DATE = re.compile(
    r"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?P<day>(?<!\d)\d{4}[-/.]\d\d?[-/.]\d\d?|(?<!\d)\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|(?:(?<!\d)\d{4}|令和\d\d?)年 ?\d\d?月 ?\d\d?日"
    rf"|\b{_MONTH} {_DAY},? \d{{4}}|\b{_DAY} {_MONTH},? \d{{4}})"
    r"(?: ?[(（]\w{1,3}[)）]| ?.曜日)?"
    rf"(?:(?:T|,? at |,? ?)(?:{_TIME}|\d\d?時\d\d?分(?:\d\d?秒)?))?",
    re.IGNORECASE,
)
DATE_OR_TIME = re.compile(f"{DATE.pattern}|{_TIME}", re.IGNORECASE)

# "3日前までに" is a deadline, and "in 3 days" a promise. Neither moves by itself.
_RELATIVE = re.compile(
    r"\b(?:(?:about|over|almost|less than) )?"
    r"(?:(?:(?:\d+|an?|one|a few) ?"
    r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year|[hdmwy])"
    r"s?,? )+ago|just now|moments ago)\b"
    r"|(?:(?<=posted )|(?<=updated )|(?<=published )|(?<=edited )|^)"
    r"(?:today|yesterday|last (?:week|month|year))(?=$|[.,]| at | by )"
    r"|約?\d+ ?(?:秒|分|時間|日|週間|[かカヵヶケ]月|年)(?:以上)?前"
    r"(?!まで|迄|から|より|以|の|に(?!投稿|更新|公開|編集|作成|追加|コメント))"
    r"|たった今|数秒前|(?:^|(?<=[:： ]))(?:今日|昨日|一昨日)(?=$| )",
    re.IGNORECASE,
)
# Each match has one of these, and looking for them is far quicker.
_SIGNS = (" ago", "just now", "today", "yesterday", "last ", "前", "今", "昨")


def has_date(text: str) -> bool:
    """Most texts have no year, which is quick to see."""
    return bool(_YEAR.search(text) and DATE.search(text))


def without_relative_dates(text: str) -> str:
    lowered = text.lower()
    return _RELATIVE.sub("\0", text) if any(word in lowered for word in _SIGNS) else text


def days_meant(written: re.Match[str]) -> list[date]:
    """Return what a match of DATE may mean: 3/4/2026 has two readings."""
    text = written["day"].lower()
    numbers = list(map(int, re.findall(r"\d+", text)))
    if month := re.search("|".join(_MONTHS), text):
        readings = [(numbers[1], _MONTHS.index(month[0]) + 1, numbers[0])]
    else:
        a, b, c = numbers
        a += _REIWA if text.startswith("令和") else 0
        readings = [(a, b, c)] if a > 31 else [(c, a, b), (c, b, a)]
    days = []
    for reading in readings:
        with suppress(ValueError):
            days.append(date(*reading))
    return days
