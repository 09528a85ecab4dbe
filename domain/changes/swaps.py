"""The values that gave way to others within one change. Each is judged by itself."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from nitpicker.domain.archive.changes import PAIR_NAMES, SHARED_CHANGES, URL_LISTS, Change
from nitpicker.domain.text.ages import age_pattern, may_have_age
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.code import is_random
from nitpicker.domain.text.dates import DATE_OR_TIME
from nitpicker.domain.urls import origin_of

MOST_WORDS_SWAPPED = 50  # past this a text is rewritten, and lining it up is slow

_RUN = r"[\w+/-]++"
_WORD = re.compile(rf"{_RUN}(?:(?:\.|(?<=\d),(?=\d{{3}}(?!\d))){_RUN})*|\S", re.ASCII)
_PLAIN_WORDS = re.compile(r"(?:[A-Z]?[a-z]*+ )*+[A-Z]?[a-z]*+")
_DIGIT = re.compile(r"\d")
_TIMELIKE = re.compile(r"\d{4}|\d:\d|令和")
_NAME = re.compile(r"""(?<![\w.-])([\w.-]++) (?:[\\"'\]] )*[:=](?: [\\"'\[])*$""", re.ASCII)
_SIGNS = frozenset(":=\"'\\,()[]{}：、")
_FEW_WORDS = 12


class Swap(NamedTuple):
    """One word, date, phrase or URL parameter, and what took its place.

    `context` is the words beside it. `name` is what code or a URL calls it. `was_at` and `is_at`
    are its places in the old and the new value.
    """

    old: str
    new: str
    context: Hashable
    name: str
    was_at: tuple[Hashable, ...]
    is_at: tuple[Hashable, ...]
    is_single: bool = True

    @property
    def is_figure(self) -> bool:
        """Whether both sides are a number, a date or a token, rather than words."""
        return self.is_single and _is_figure(self.old) and _is_figure(self.new)


@lru_cache(maxsize=SHARED_CHANGES)
def swaps_of(change: Change) -> tuple[Swap, ...]:
    """Return the swaps of a change. There are none unless most of the value has stayed."""
    if not change.is_replacement or change.about or not isinstance(change.new, str | tuple):
        return ()
    (old_url, new_url), (old, new) = change.urls, change.texts
    is_pair = change.field in PAIR_NAMES
    if old_url != new_url:
        return tuple(_in_urls(change, old_url, new_url)) if not is_pair or old == new else ()
    is_renamed = is_pair and change.old[0] != change.new[0]
    if is_renamed or change.field == "digest":
        return ()
    if _is_rewritten(old, new):
        return ()
    return tuple(_in_words(change, values_in(old), values_in(new)))


def _is_rewritten(old: str, new: str) -> bool:
    """Whether too little of a text has stayed for swaps.

    A quick look, which spares a rewritten page the search for dates and the lining up.
    """
    from rapidfuzz.distance import Levenshtein  # slow to import

    before, after = old.split(), new.split()
    most = min(max(len(before), len(after)) // 2, MOST_WORDS_SWAPPED)
    if not _PLAIN_WORDS.fullmatch(f"{old} {new}") or may_have_age(new):
        most = max(most, _FEW_WORDS)  # figures may all differ
    return bool(Levenshtein.distance(before, after, score_cutoff=most) > most)


def values_in(text: str) -> list[str]:
    """Its words and signs. A date, a relative date and a path are one each."""
    patterns = [DATE_OR_TIME] if _TIMELIKE.search(text) else []
    return _split(text, [*patterns, age_pattern()] if may_have_age(text) else patterns)


def _split(text: str, patterns: Sequence[re.Pattern[str]]) -> list[str]:
    if not patterns:
        return _WORD.findall(text)
    values: list[str] = []
    at = 0
    for found in patterns[0].finditer(text):
        values += (*_split(text[at : found.start()], patterns[1:]), found[0])
        at = found.end()
    return values + _split(text[at:], patterns[1:])


def _in_words(change: Change, old: list[str], new: list[str]) -> Iterator[Swap]:
    spans: list[tuple[range, range]] = []
    for gap in gaps(old, new):
        went, came = range(len(old))[gap.old], range(len(new))[gap.new]
        singles = [(went[n : n + 1], came[n : n + 1]) for n in range(len(went))]
        spans += singles if len(went) == len(came) else [(went, came)]
    in_words = sum(
        max(len(went), len(came))
        for went, came in spans
        if not (len(went) == len(came) and _is_figure(old[went[0]]) and _is_figure(new[came[0]]))
    )
    if 2 * in_words > max(len(old), len(new)):
        return
    is_keyed = change.field in PAIR_NAMES and change.field not in URL_LISTS
    key = change.new[0] if is_keyed else ""
    for went, came in spans:
        before, after = new[max(0, came.start - _FEW_WORDS) : came.start], new[came.stop :]
        (left, figures), (right, _) = _first_word(before[::-1]), _first_word(after[:_FEW_WORDS])
        named = change.is_code and _NAME.search(" ".join(before))
        is_bare = not (left or right or key or change.label)
        where = (change.region, change.place) if is_bare else (left, right)
        yield Swap(
            old=" ".join(old[went.start : went.stop]),
            new=" ".join(new[came.start : came.stop]),
            context=(change.field, change.label, key, figures, *where),
            name=named[1] if named else key.rpartition(".")[2],
            was_at=_places(went),
            is_at=_places(came),
            is_single=len(went) == len(came),
        )


def _places(words: range) -> tuple[Hashable, ...]:
    return tuple(words) or (words.start - 0.5,)  # where nothing is, lies between two words


def _first_word(words: Sequence[str]) -> tuple[str, int]:
    """The first that is no figure and no mere sign, and the number of figures before it."""
    figures = 0
    for word in words:
        if _is_figure(word):
            figures += 1
        elif word not in _SIGNS:
            return word, figures
    return "", figures


def _is_figure(word: str) -> bool:
    return bool(
        _DIGIT.search(word) or is_random(word) or (may_have_age(word) and age_pattern().match(word))
    )


def _in_urls(change: Change, old: str, new: str) -> Iterator[Swap]:
    """The host and the parameters that differ, if the path does not."""
    origins = [origin_of(url) if "://" in url else "" for url in (old, new)]
    (old_path, _, old_query), (path, _, query) = (
        url[len(origin) :].partition("?") for url, origin in zip((old, new), origins, strict=True)
    )
    if old_path != path or not (old and new):
        return
    before, after = _parameters(old_query), _parameters(query)
    if origins[0] != origins[1]:
        if not path:
            return
        before["//"], after["//"] = origins
    for name in sorted(before | after):
        if before.get(name) != after.get(name):
            context = change.field, origins[1] if name != "//" else "", name
            yield Swap(before.get(name, ""), after.get(name, ""), context, name, (name,), (name,))


def _parameters(query: str) -> dict[str, str]:
    """Those without a value, as in `?1718000000`, go by the name "?"."""
    values: dict[str, list[str]] = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        values.setdefault(name if value else "?", []).append(value or name)
    return {name: "&".join(found) for name, found in values.items()}
