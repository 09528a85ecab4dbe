"""What a run leaves out by its own judgement, and how that differs from a page it missed."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable
from enum import StrEnum

from nitpicker.domain.archive.page import Page, State
from nitpicker.domain.archive.reach import Obstacle

_PATTERNS_NAMED = 3
_FEW = 20
# The reason of each limit names its flag. A path that repeats itself is a trap, and no loss.
_LIMITS = (Obstacle.MAX_PAGES, Obstacle.MAX_DEPTH, Obstacle.MAX_URL_LENGTH)


class Why(StrEnum):
    """The words that a skip reason begins with."""

    ACTS = "link that acts"
    VIEW = "crawler trap: another view that the site keeps out of search"
    EMPTY = "crawler trap: empty pages without end"

    def reason(self, pattern: str) -> str:
        return f"{self} (--include {shlex.quote(pattern)})"


class Coverage(StrEnum):
    """What became of a URL that the site names. Only `NOT_READ` is a gap in what a run knows."""

    READ = "read"
    LEFT_OUT = "left out"  # by the user's rule, the site's rule, or as an action or a trap
    NOT_READ = "not read"  # it failed, lay past a limit, or has not had its turn


def coverage_of(page: Page) -> Coverage:
    if page.state in (State.PRESENT, State.REDIRECTING, State.GONE):
        return Coverage.READ
    reason = page.skip_reason if page.state is State.SKIPPED else None
    is_missed = reason is None or limit_in(reason)
    return Coverage.NOT_READ if is_missed else Coverage.LEFT_OUT


def limit_in(reason: str) -> Obstacle | None:
    """Return the limit that a skip reason names, if it is one that costs pages."""
    named = (limit for limit in _LIMITS if f"--{limit}" in reason)
    return None if reason.startswith(tuple(Why)) else next(named, None)


def why_left_out(page: Page) -> Why | None:
    reason = page.skip_reason or ""
    return next((why for why in Why if reason.startswith(why)), None)


def notices(reasons: Iterable[str], told: Collection[str]) -> list[str]:
    """One line for each kind, given the reason of each URL. A pattern is told once."""
    counts, lines = Counter(reason for reason in reasons if reason not in told), []
    if any(reason.startswith(Why.VIEW) for reason in told):  # each edit brings a few new ones
        counts -= Counter({r: n for r, n in counts.items() if r.startswith(Why.VIEW) and n < _FEW})
    for why in Why:
        own = sorted((r for r in counts if r.startswith(why)), key=lambda r: (-counts[r], r))
        if own:
            total = sum(counts[reason] for reason in own)
            flags = " ".join(reason[len(why) + 2 : -1] for reason in own[:_PATTERNS_NAMED])
            more = len(own) - _PATTERNS_NAMED
            rest = f" (each URL's row names its pattern; {more} more)" if more > 0 else ""
            urls = "1 URL" if total == 1 else f"{total:,} URLs"
            lines.append(f"left out {urls} ({why}); to request such URLs, add {flags}{rest}")
    return lines
