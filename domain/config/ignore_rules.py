"""What comparisons leave out."""

from functools import lru_cache
from typing import NamedTuple

from nitpicker.domain.text.user_patterns import UserPattern


class IgnoreRules(NamedTuple):
    """The text and the elements that are not compared.

    `selectors` and `patterns` are the user's. `tokens` are the proofs of `urls.tokens`.
    """

    selectors: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    tokens: frozenset[str] = frozenset()

    def with_those_of(self, other: "IgnoreRules") -> "IgnoreRules":
        return IgnoreRules(
            self.selectors + other.selectors,
            self.patterns + other.patterns,
            self.tokens | other.tokens,
        )


@lru_cache(maxsize=256)
def ignored_pattern(pattern: str) -> UserPattern:
    return UserPattern(pattern, f"--ignore-text {pattern!r}")
