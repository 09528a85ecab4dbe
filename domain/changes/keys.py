"""The keys of a change, from narrow to wide: the same values, the same words, the same place.

A cause is the narrowest key that enough pages share. Noise is shown for the same keys.
"""

import re
from collections.abc import Hashable
from functools import lru_cache
from hashlib import blake2b
from zlib import crc32

from nitpicker.domain.archive.changes import PAIR_NAMES, SHARED_CHANGES, URL_LISTS, Change
from nitpicker.domain.changes.swaps import MOST_WORDS_SWAPPED, swaps_of
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.diff import words_of

_LETTER = re.compile(r"[^\W\d]")
_ROBOTS_META = ("noindex", "nofollow", "noarchive")
_INSIDE_AN_ITEM = re.compile(r">(?:li|tr|dd|article)(?:>.*)?$")
_ENTRIES = ("li", "tr", "dd")
_NAMED_BY_THEIR_KEY = ("structuredData", "headers", "headings")


def exact_key(change: Change) -> Hashable:
    """Return a key that is equal on the pages that took the very same edit."""
    if change.field in _ROBOTS_META:
        return "robots", change.new
    if change.harmful and not change.harm and change.field in ("title", "canonical"):
        return change.field, change.new and change.new.split("/")[2]
    return change.field, change.old, change.new, change.label, change.detail, change.harmful


def word_key(change: Change) -> Hashable:
    """Return a key that is equal where the same words were swapped, whatever is around them."""
    if not change.is_replacement or change.harmful or not isinstance(change.new, str | tuple):
        return None
    is_same_name = change.field not in PAIR_NAMES or change.old[0] == change.new[0]
    return _replaced_words(*change.texts) if is_same_name else None


def figure_key(change: Change) -> Hashable:
    """Return a key that is equal where only numbers or dates changed, between the same words."""
    swaps = () if change.harmful else swaps_of(change)
    is_figure = swaps and all(swap.is_figure for swap in swaps)
    return frozenset(swap.context for swap in swaps) if is_figure else None


def place_key(change: Change) -> Hashable:
    """Return a key that is equal for the same place in the same template. A list is one place."""
    field, region, place = change.field, change.region, change.place
    if change.old == change.new:
        return order_key(change)
    if change.edge:
        return "items", region, place
    steps = region.split(">")
    if change.is_listed and (depths := [n for n, step in enumerate(steps) if step in _ENTRIES]):
        return "items", ">".join(steps[: depths[-1]]), ".".join(place.split(".")[: depths[-1]])
    name = (change.new or change.old)[0] if field in _NAMED_BY_THEIR_KEY else change.label
    return field, region, place, name if field not in URL_LISTS or change.is_code else ""


def order_key(change: Change) -> Hashable:
    return "order", *region_key(change)


def region_key(change: Change) -> tuple[str, str]:
    """Return a key that is equal for the same part of a template, wherever in that part."""
    return change.field, _INSIDE_AN_ITEM.sub("", change.region)


def stored_key(key: Hashable) -> str:
    """A key as later runs remember it."""
    return f"{crc32(repr(key).encode(errors='replace')):08x}"


def digest_of(text: str) -> bytes:
    """A short key for a text."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


@lru_cache(maxsize=SHARED_CHANGES)
def _replaced_words(old: str, new: str) -> Hashable:
    """Return the words that went and those that came.

    Numbers alone mean nothing without what they stand beside.
    """
    if len(set(old.split()) ^ set(new.split())) > MOST_WORDS_SWAPPED:
        return None
    before, after = words_of(old), words_of(new)
    pairs = (("".join(before[gap.old]), "".join(after[gap.new])) for gap in gaps(before, after))
    replaced = tuple(dict.fromkeys((went.strip(), came.strip()) for went, came in pairs))
    has_words = any(_LETTER.search(went + came) for went, came in replaced)
    return digest_of(repr(replaced)) if has_words else None
