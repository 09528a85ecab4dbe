"""What comparisons leave out."""

import re
from typing import NamedTuple

from nitpicker.domain.errors import UsageError


class IgnoreRules(NamedTuple):
    """`selectors` and `patterns` are the user's. `tokens` are parameters that runs have learned."""

    selectors: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    tokens: tuple[str, ...] = ()


def check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(
            f"--ignore-text {pattern!r} is not a regular expression: {error}"
        ) from None
