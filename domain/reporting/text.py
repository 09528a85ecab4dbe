"""Crawled text, made fit to leave the archive."""

import re
from datetime import datetime
from functools import lru_cache

from nitpicker.domain.text.sentences import pieces_of
from nitpicker.domain.urls import readable

_USER_INFO = re.compile(r'(?<=://)[^/?#\s"<>]*@')
# Controls other than tab and newline, the marks that reorder text, and what XML cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)

shown_url = lru_cache(maxsize=2**17)(readable)


def plain(text: str) -> str:
    """Drop the credentials of any URL, and spell out control characters, as in `\\x1b`."""
    if "@" in text:
        text = _USER_INFO.sub("", text)
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(_spelled_out, text.replace("\r\n", "\n"))


def shortened(text: str, most: int) -> str:
    # Cleaned first, since a cut could part a password from the "@" that gives it away.
    text = plain(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def shown_pieces(text: str, most: int) -> list[str]:
    """A sentence's words and URLs in turn. A URL stays whole, since it leads somewhere."""
    return [
        plain(shown_url(piece)) if place % 2 else shortened(piece, most)
        for place, piece in enumerate(pieces_of(text))
    ]


def shown_time(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M %Z}"


def shown_day(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d}"


def _spelled_out(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()
