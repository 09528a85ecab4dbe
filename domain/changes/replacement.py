"""Tells a page that was edited from one that another page has taken the place of."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from nitpicker.domain.extraction.content import Content
from nitpicker.domain.text.excerpts import one_line

_WORD = re.compile(r"[\w:.%=?&/-]+", re.ASCII)
_DIGITS = re.compile(r"\d+")
_URL_MARKS = re.compile(r"[/?&=%]")
_ECHO = re.compile(r"[\d/]")


class Replacement(NamedTuple):
    """A page that another has taken the place of.

    `before` and `now` are equal for pages that showed, or show, one and the same thing.
    """

    title: str
    before: str
    now: str


def seems_replaced(old: Content, new: Content) -> bool:
    """Whether another page has taken this one's place.

    A page that has kept its title and most of its text has only been edited.
    """
    lines = set(old.text)
    is_retitled = one_line(old.meta.title) != one_line(new.meta.title)
    return is_retitled or len(lines.intersection(new.text)) * 2 < len(lines)


def bare_title(title: str | None) -> str:
    """Return a title without what differs from page to page.

    The pages of one wall share this, whatever path or request id their titles show.
    """
    return _WORD.sub(lambda word: "" if _ECHO.search(word[0]) else word[0], one_line(title))


def replacement_of(old: Content, new: Content, url: str) -> Replacement | None:
    if not seems_replaced(old, new):
        return None
    old_title, title = one_line(old.meta.title), one_line(new.meta.title)
    if _is_only_retitled(old, new):
        return None
    before, now = "\n".join((old_title, *old.text)), "\n".join((title, *new.text))
    # A wall may show a request id, a time or the path asked for: words that are new to the page.
    known = set(_WORD.findall(before))
    known.update(_recoded(old_title, title, url))
    steady = [word for word in _WORD.findall(now) if word in known or not _ECHO.search(word)]
    return Replacement(title, _digest(before), _digest(_WORD.sub("", now) + " ".join(steady)))


def _is_only_retitled(old: Content, new: Content) -> bool:
    """Whether only a page's title has changed.

    A wall takes something away. Here all the text is as it was, but for the title's words.
    """
    old_text, new_text = (_beside_the_title(side) for side in (old, new))
    return bool(old_text) and old_text == new_text


def _beside_the_title(content: Content) -> list[str]:
    title = set(one_line(content.meta.title).split())
    return [line for line in content.text if not title.issuperset(line.split())]


def _recoded(old_title: str, title: str, url: str) -> Iterator[str]:
    """The words that carry a page's own code on, as `Picture-92` does that of `Photo-92`."""
    codes = {tuple(_DIGITS.findall(word)) for word in _WORD.findall(old_title)}
    steps = set(_URL_MARKS.split(url))
    for word in _WORD.findall(title):
        is_echo = _URL_MARKS.search(word) or word.strip(".:") in steps
        if not is_echo and tuple(_DIGITS.findall(word)) in codes:
            yield word


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
