"""The user's patterns: path globs, URL prefixes and keywords."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from nitpicker.domain import urls
from nitpicker.domain.text.user_patterns import UserPattern

if TYPE_CHECKING:
    from wcmatch.glob import WcMatcher

_BARE_GROUP = re.compile(r"(?<![@?*+!\\])\((?=[^()]*\|)")
_REGEX_KEYWORD = re.compile(r"/(.+)/([gim]*)", re.DOTALL)
_REGEX_FLAGS = {"g": re.NOFLAG, "i": re.IGNORECASE, "m": re.MULTILINE}


class PathGlobs:
    """Globs on a URL's path, percent-encoded or as people read it."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._matchers = [_compile_glob(pattern) for pattern in patterns if pattern]

    def match(self, url: str) -> bool:
        if not self._matchers:
            return False
        path = urls.path_of(url)
        return any(
            matcher.match(path if encoded else urls.readable(path))
            for matcher, encoded in self._matchers
        )


def _compile_glob(pattern: str) -> tuple["WcMatcher[str]", bool]:
    from wcmatch import glob  # slow to import, and most runs have no glob

    # The original's glob library reads `(a|b)` as a choice and `/blog/**` as covering `/blog`.
    pattern = _BARE_GROUP.sub("@(", pattern)
    patterns = [pattern, pattern.removesuffix("/**")] if pattern.endswith("/**") else [pattern]
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL
    return glob.compile(patterns, flags=flags | glob.FORCEUNIX, limit=0), pattern.isascii()


class Exclusions:
    """Says whether a path glob or a URL prefix excludes a URL."""

    def __init__(self, globs: Sequence[str], prefixes: Sequence[str]) -> None:
        self._globs = PathGlobs(globs)
        self._prefixes = tuple(
            _without_scheme(address.request) for text in prefixes if (address := urls.parse(text))
        )

    def cover(self, url: str) -> bool:
        # A parsed prefix has at least the path "/", so it ends at a host boundary.
        rest = _without_scheme(url)
        rest = rest if "/" in rest else rest + "/"
        return rest.startswith(self._prefixes) or self._globs.match(url)


def _without_scheme(url: str) -> str:
    return url.partition("://")[2]


def find_keyword(html: str, keywords: Sequence[str]) -> str | None:
    """Return the text in a page's source that one of the keywords matches."""
    for keyword in keywords:
        if keyword and (found := keyword_pattern(keyword).first_in(html)) is not None:
            return found
    return None


@lru_cache(maxsize=256)
def keyword_pattern(keyword: str) -> UserPattern:
    """Compile a keyword.

    A keyword is literal text, or a regular expression when written `/.../gim`.
    """
    written = _REGEX_KEYWORD.fullmatch(keyword)
    if written is None:
        return UserPattern(re.escape(keyword), f"the keyword {keyword}")
    flags = re.NOFLAG
    for letter in written[2]:
        flags |= _REGEX_FLAGS[letter]
    return UserPattern(written[1], f"the keyword {keyword}", flags)
