"""What a run leaves out by its own judgement, and how that differs from a page it missed."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.page import NO_ANSWER, Page, State
from nitpicker.domain.archive.reach import Obstacle, Reach
from nitpicker.domain.fetching.challenges import announces_challenge
from nitpicker.domain.fetching.link_health import is_refused
from nitpicker.domain.fetching.robots import BLOCKED
from nitpicker.domain.fetching.soft_404s import is_named_as_file

_PATTERNS_NAMED = 3
_FEW = 20
# The reason of each limit names its flag. A path that repeats itself is a trap, and no loss.
_LIMITS = (Obstacle.MAX_PAGES, Obstacle.MAX_DEPTH, Obstacle.MAX_URL_LENGTH)


class LeftOutReason(StrEnum):
    """Why a URL is left out, in the words that its skip reason begins with."""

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
    return None if reason.startswith(tuple(LeftOutReason)) else next(named, None)


def why_left_out(page: Page) -> LeftOutReason | None:
    reason = page.skip_reason or ""
    return next((why for why in LeftOutReason if reason.startswith(why)), None)


def notices(reasons: Iterable[str], told: Collection[str]) -> list[str]:
    """One line for each kind, given the reason of each URL. A pattern is told once."""
    counts, lines = Counter(reason for reason in reasons if reason not in told), []
    if any(
        reason.startswith(LeftOutReason.VIEW) for reason in told
    ):  # each edit brings a few new ones
        counts -= Counter(
            {r: n for r, n in counts.items() if r.startswith(LeftOutReason.VIEW) and n < _FEW}
        )
    for why in LeftOutReason:
        own = sorted((r for r in counts if r.startswith(why)), key=lambda r: (-counts[r], r))
        if own:
            total = sum(counts[reason] for reason in own)
            flags = " ".join(reason[len(why) + 2 : -1] for reason in own[:_PATTERNS_NAMED])
            more = len(own) - _PATTERNS_NAMED
            rest = f" (each URL's row names its pattern; {more} more)" if more > 0 else ""
            urls = "1 URL" if total == 1 else f"{total:,} URLs"
            lines.append(f"left out {urls} ({why}); to request such URLs, add {flags}{rest}")
    return lines


def reach_of(
    read: int,
    failing: Iterable[Page],
    skipped: Mapping[str, str],
    starts: Mapping[str, Page],
    beyond_limit: int = 0,
) -> Reach:
    """Count the pages that a run should have read and has not.

    `skipped` has the site's skip reasons by URL, and `starts` the row that each start leads to. A
    page that is gone is known to be so. What the user excluded, and a trap, is no loss.
    """
    missed = Counter(
        _cause_of(page)
        for page in failing
        if page.is_target and not is_named_as_file(page.url)
        if page.state is State.FAILED or is_refused(page)
    )
    reasons = {url: reason for url, reason in skipped.items() if not is_named_as_file(url)}
    missed.update(filter(None, map(limit_in, reasons.values())))
    missed[Obstacle.BEYOND_LIMIT] = beyond_limit
    # Many a robots.txt rightly closes a few pages, and any number of views with a query.
    blocked = sum(reason == BLOCKED and "?" not in url for url, reason in reasons.items())
    missed[Obstacle.ROBOTS] = blocked if blocked > read else 0
    closed = {
        url: _cause_of(page)
        for url, page in starts.items()
        if not page.is_fine_page and not (read and _cause_of(page) is Obstacle.NO_PAGE)
    }
    counts = sorted((+missed).items(), key=lambda pair: (-pair[1], pair[0]))
    return Reach(read, {str(cause): n for cause, n in counts}, {u: str(closed[u]) for u in closed})


def _cause_of(page: Page) -> str:
    if page.skip_reason is not None:
        other = Obstacle.ROBOTS if page.skip_reason == BLOCKED else Obstacle.LEFT_OUT
        return limit_in(page.skip_reason) or other
    if page.is_external or page.answer is None:
        return Obstacle.OFF_SITE
    status, headers = page.answer.status, page.answer.headers
    if failure_codes.CHALLENGE in (page.trace.error or "") or announces_challenge(status, headers):
        return Obstacle.CHALLENGE
    if status == NO_ANSWER:
        return Obstacle.NO_ANSWER
    return Obstacle.NO_PAGE if page.answer.is_success else str(status)
