"""The keys of a change, from narrow to wide: the same values, the same words, the same place."""

import re
from collections.abc import Collection, Hashable, Iterator
from functools import lru_cache
from itertools import zip_longest
from urllib.parse import parse_qsl
from zlib import crc32

from nitpicker.domain.archive.changes import PAIR_NAMES, SHARED_CHANGES, URL_LISTS, Change
from nitpicker.domain.extraction.outline import LIST_ITEMS
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.dates import DATE_OR_TIME
from nitpicker.domain.text.diff import words_of
from nitpicker.domain.urls import origin_of

_LETTER = re.compile(r"[^\W\d]")
_MOST_WORDS_REPLACED = 50  # past this a text is rewritten, and lining it up is slow
_ROBOTS_META = ("noindex", "nofollow", "noarchive")
_WORD = re.compile(r"[0-9A-Za-z]+(?:[-_.,+/=][0-9A-Za-z]+)*|\S")
_DIGIT = re.compile(r"\d")
_INSIDE_AN_ITEM = re.compile(rf">(?:{'|'.join(LIST_ITEMS)})(?:>.*)?$")
_CONTEXT = 2  # words
# A server's answer is never noise.
_STATES = ("status", "redirect", "error", "skipReason", "noindex", "xRobotsTag")

Shape = tuple[object, ...]


def exact_key(change: Change) -> Hashable:
    """It is equal on the pages that took the very same edit."""
    if change.field in _ROBOTS_META:
        return "robots", change.new
    if change.harmful and change.field in ("title", "canonical"):
        return change.field, change.new and change.new.split("/")[2]
    return change.field, change.old, change.new, change.label, change.harmful


def word_key(change: Change) -> Hashable:
    """It is equal where the same words gave way to the same words, whatever is around them."""
    if not change.is_replacement or change.harmful or not isinstance(change.new, str | tuple):
        return None
    is_same_name = change.field not in PAIR_NAMES or change.old[0] == change.new[0]
    return _replaced_words(*change.texts) if is_same_name else None


@lru_cache(maxsize=4096)
def _replaced_words(old: str, new: str) -> Hashable:
    """Numbers alone mean nothing without what they stand beside."""
    if len(set(old.split()) ^ set(new.split())) > _MOST_WORDS_REPLACED:
        return None
    before, after = words_of(old), words_of(new)
    pairs = (("".join(before[gap.old]), "".join(after[gap.new])) for gap in gaps(before, after))
    replaced = tuple(dict.fromkeys((went.strip(), came.strip()) for went, came in pairs))
    return replaced if any(_LETTER.search(went + came) for went, came in replaced) else None


@lru_cache(maxsize=SHARED_CHANGES)
def shapes_of(change: Change) -> tuple[Shape, ...]:
    """The shape of the whole value, then those of its parts if only parts of it changed."""
    return () if change.field in _STATES else (_whole(change), *_parts(change))


def _whole(change: Change) -> Shape:
    field, region = change.field, change.region
    if change.old == change.new:
        return field, list_around(region), "order"
    is_named = field in PAIR_NAMES and field not in URL_LISTS and field != "formFields"
    name = (change.new or change.old)[0] if is_named else change.label
    return field, region, change.place, name, bool(change.edge)


def list_around(region: str) -> str:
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
