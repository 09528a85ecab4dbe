"""What comparisons leave out."""

import re
from typing import NamedTuple

from nitpicker.domain.errors import UsageError


class IgnoreRules(NamedTuple):
    """`selectors` and `patterns` are the user's. `tokens` are the proofs of `urls.tokens`."""

    selectors: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    tokens: frozenset[str] = frozenset()

    def with_those_of(self, other: "IgnoreRules") -> "IgnoreRules":
        return IgnoreRules(
            self.selectors + other.selectors,
            self.patterns + other.patterns,
            self.tokens | other.tokens,
        )


def check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(
            f"--ignore-text {pattern!r} is not a regular expression: {error}"
        ) from None
