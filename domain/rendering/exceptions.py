"""Tells which uncaught exceptions are the same one, and which come of a script that is lacking."""

import re
from collections.abc import Iterable

from nitpicker.domain.archive.looks import UncaughtError

# URLs, ids, times and the names that a minifier gives differ from one build or load to the next.
_PASSING = re.compile(
    r"https?://\S+|[\w-]*\d{4}[\w-]*|\b[\da-f]{8,}\b|(?<![\w$])[A-Za-z_$][\w$]?\b"
)
_UNDEFINED = re.compile(r"([\w$]+) is not (?:defined|a function|a constructor)|reading '([\w$]+)'")
_UNANSWERED = re.compile(r"Failed to fetch$|Network ?Error|AbortError|WebSocket", re.IGNORECASE)
_SHORTEST_NAME = 4


def key_of(thrown: UncaughtError) -> str:
    return _PASSING.sub("_", thrown.message)


def is_about_the_network(thrown: UncaughtError) -> bool:
    """Whether an exception is about a failed request.

    The check itself refuses some requests, so their failure says nothing of the site.
    """
    return _UNANSWERED.search(thrown.message) is not None


def misses_something(thrown: UncaughtError) -> bool:
    return _UNDEFINED.search(thrown.message) is not None


def names_one_of(thrown: UncaughtError, scripts: Iterable[str]) -> bool:
    """Whether it misses what one of these is named for, as `Swiper` is in `swiper.min.js`."""
    found = _UNDEFINED.search(thrown.message)
    name = (found[1] or found[2]).lower().replace("$", "jquery") if found else ""
    return len(name) >= _SHORTEST_NAME and any(name in url.lower() for url in scripts)
