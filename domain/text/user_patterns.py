"""The regular expressions that users write. One that backtracks without end is stopped."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from nitpicker.domain.errors import UsageError

_SECONDS = 2  # for one text
_SECONDS_FOR_A_CHARACTER = 1e-6


class UserPattern:
    """A regular expression with a time limit.

    `name` is how errors speak of it, as in "--ignore-text 'x'".
    """

    def __init__(self, pattern: str, name: str, flags: int = 0) -> None:
        import regex  # unlike `re` it takes a time limit, and only its users pay for the import

        self._name = name
        try:
            re.compile(pattern, flags)  # the manual promises Python's syntax
            self._pattern = regex.compile(pattern, flags)
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            raise UsageError(f"{name} is not a regular expression: {error}") from None

    def remove_from(self, text: str) -> str:
        with self._limit(text) as seconds:
            return self._pattern.sub("", text, timeout=seconds)

    def first_in(self, text: str) -> str | None:
        with self._limit(text) as seconds:
            found = self._pattern.search(text, timeout=seconds)
        return found[0] if found else None

    @contextmanager
    def _limit(self, text: str) -> Iterator[float]:
        seconds = _SECONDS + len(text) * _SECONDS_FOR_A_CHARACTER
        try:
            yield seconds
        except TimeoutError:
            raise UsageError(
                f"{self._name} took more than {seconds:.0f} seconds on one text. A repetition"
                " inside a repetition, as in (a+)+, is the usual cause; write it without one"
            ) from None
