"""Relative dates, such as "3 days ago", "vor 2 Wochen" and "あと5日"."""

import re
from datetime import timedelta
from functools import cache
from typing import NamedTuple

_SECOND, _MINUTE, _HOUR = (timedelta(seconds=60**power) for power in range(3))
_DAY, _WEEK, _MONTH, _YEAR = (timedelta(days=days) for days in (1, 7, 30.4, 365.25))
_UNITS = {
    _MONTH: "months?|mos?|monat(?:en?)?|mois|meses|mes[ei]?|mês|maand(?:en)?|месяц(?:а|ев)?"
    "|[かカヵヶケ个個]月|개월|달",
    _SECOND: "seconds?|secs?|s|sekunden?|seconde[ns]?|segundos?|second[oi]|секунд[уы]?|秒钟?|초",
    _MINUTE: "minutes?|mins?|m|minuten|minutos?|minuti|minuut|минут[уы]?|分[钟鐘]?|분",
    _HOUR: "hours?|hrs?|h|stunden?|heures?|horas?|or[ae]|uur|час(?:а|ов)?"
    "|時間|[个個]?小[时時]|시간",
    _DAY: "days?|d|tag(?:en?)?|jours?|d[ií]as?|giorn[oi]|dag(?:en)?|дн(?:я|ей)|день|日|天|일",
    _WEEK: "weeks?|wks?|w|wochen?|semaines?|semanas?|settiman[ae]|weken|недел[июь]|週間?|周|주",
    _YEAR: "years?|yrs?|y|jahr(?:en?)?|ans?|a[ñn]os?|ann[oi]|jaar|года?|лет|年|년",
}
_ONE = "an?|one|eine[mr]|une?|un[ao]|uma?|een|a few"
_UNIT = "|".join(f"({names})" for names in _UNITS.values())
_AMOUNT = rf"(\d{{1,4}}|\b(?:{_ONE})(?= )) ?(?:{_UNIT})(?![a-zа-я])"
_ROUGHLY = "(?:(?:about|over|almost|less than|etwa|environ) |約|约)?"
_SPAN = rf"{_ROUGHLY}(?<!\d){_AMOUNT}(?:(?:,| and)? ?{_AMOUNT}){{0,3}}"
# "3日前までに" is a deadline, and "in 3 days" a promise. Neither moves by itself.
_AGO = (
    r"(?:ago|fa|geleden|atrás|назад)\b|전"
    "|(?:以上)?前(?!まで|迄|から|より|以|の|に(?!投稿|更新|公開|編集|作成|追加|コメント))"
)
_LEFT = re.compile(r"left|remaining|to go|noch|あと|残り", re.IGNORECASE)
_NAMED = {
    (0, _MINUTE): "just now|moments ago|gerade eben|à l'instant|たった今|数秒前|刚刚|방금",
    (0, _DAY): "today|heute|aujourd'hui|hoy|今日|今天|오늘",
    (2, _DAY): "vorgestern|avant-hier|一昨日|前天",
    (1, _DAY): "yesterday|gestern|hier|ayer|昨日|昨天|어제",
    (1, _WEEK): "last week|letzte woche|先週|上周",
    (1, _MONTH): "last month|letzten monat|先月|上个月",
    (1, _YEAR): "last year|letztes jahr|昨年|去年",
}
_AGE = (
    rf"(?:\b(?:vor|il y a|hace|há|noch) |あと|残り){_SPAN}|{_SPAN} ?(?:{_AGO}|left|remaining|to go)"
    rf"|(?<![a-z])(?:{'|'.join(_NAMED.values())})(?![a-z])"
)
# Each match has one of these, and looking for them is far quicker.
_SIGN = re.compile(
    r"(?:ago|vor|il y a|hace|há|noch|fa|geleden|atrás|назад|left|remaining|to go)\b"
    "|[前전]|あと|残り|" + "|".join(_NAMED.values())
)


class Age(NamedTuple):
    """The time since something, which is negative for a countdown. `unit` is its last one."""

    amount: timedelta
    unit: timedelta

    def moves_to(self, later: "Age", elapsed: timedelta) -> bool:
        """Whether a clock could do it. Some sites round their amounts, and others cut them."""
        (least, most), (then_least, then_most) = self._bounds, later._bounds
        is_forward = later.amount > self.amount
        return is_forward and least + elapsed <= then_most and then_least <= most + elapsed

    @property
    def _bounds(self) -> tuple[timedelta, timedelta]:
        slack = self.unit + (2 * _DAY if abs(self.amount) >= _MONTH else timedelta())
        if self.amount < timedelta():
            return self.amount - slack, self.amount + slack
        return self.amount - (slack if self.unit == _DAY else slack / 2), self.amount + slack


@cache
def age_pattern() -> re.Pattern[str]:
    """Return the pattern of all relative dates.

    It is slow to compile, and most runs meet no age.
    """
    return re.compile(_AGE, re.IGNORECASE)


def may_have_age(text: str) -> bool:
    return _SIGN.search(text.lower()) is not None


def without_ages(text: str) -> str:
    return age_pattern().sub("\0", text) if may_have_age(text) else text


def age_of(written: str) -> Age | None:
    if not (may_have_age(written) and age_pattern().fullmatch(written)):
        return None
    for (count, unit), names in _NAMED.items():
        if re.fullmatch(names, written, re.IGNORECASE):
            return Age(count * unit, unit)
    amount = unit = timedelta()
    for found in re.finditer(_AMOUNT, written, re.IGNORECASE):
        unit = next(unit for unit, name in zip(_UNITS, found.groups()[1:], strict=True) if name)
        amount += unit * (int(found[1]) if found[1].isdecimal() else 1)
    return Age(-amount if _LEFT.search(written) else amount, unit)
