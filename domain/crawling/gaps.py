"""Counts the pages that a run should have read and has not."""

from collections import Counter
from collections.abc import Iterable, Mapping

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.page import NO_ANSWER, Page, State
from nitpicker.domain.archive.reach import Obstacle, Reach
from nitpicker.domain.crawling.left_out import limit_in
from nitpicker.domain.fetching.challenges import announces_challenge
from nitpicker.domain.fetching.link_health import is_refused
from nitpicker.domain.fetching.robots import BLOCKED
from nitpicker.domain.fetching.stand_ins import is_named_as_file


def reach_of(
    read: int,
    failing: Iterable[Page],
    skipped: Mapping[str, str],
    starts: Mapping[str, Page],
    beyond_limit: int = 0,
) -> Reach:
    """`skipped` has the site's skip reasons by URL, and `starts` the row that each start leads to.

    A page that is gone is known to be so. What the user excluded, and a trap, is no loss.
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
