"""Asks the pages that a run is about to mark unlinked what has become of them."""

from collections.abc import Collection, Iterator, Mapping

import anyio

from nitpicker.application.crawling.start_check import start_and_end
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.jobs import Job
from nitpicker.application.relaunch.stored_sites import LastGoodTexts
from nitpicker.domain.archive.changes import Fate
from nitpicker.domain.archive.events import ARRIVALS
from nitpicker.domain.archive.failure_codes import REDIRECT_LOOP
from nitpicker.domain.archive.page import Validators
from nitpicker.domain.changes.fates import UnlinkedAnswer
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.fetching.visits import (
    Failed,
    Fetched,
    NotFollowed,
    NotModified,
    Outcome,
    Purpose,
)
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.relaunch.main_text import SiteFrame
from nitpicker.domain.relaunch.matching import PageMatcher
from nitpicker.domain.text.excerpts import one_line

_URLS_AT_A_TIME = 256
_MOST_NAMESAKES = 8


async def ask_unlinked(
    work: Workspace, plan: Plan, dispatcher: Dispatcher, reader: PageReader
) -> dict[str, UnlinkedAnswer]:
    """Ask each page that no link leads to any more.

    Those that had moved without a redirect are asked again. No row is changed.
    """
    earlier = work.properties.options().unredirected
    urls = [url for url in {*work.frontier.unreached(), *earlier} if plan.site.in_scope(url)]
    found: dict[str, UnlinkedAnswer] = {}

    async def ask(known_url: str) -> None:
        known = rows[known_url]._replace(validators=Validators())
        if departure := _fate_in(*await dispatcher.check(known, Purpose.TITLE)):
            found[known_url] = departure

    for start in range(0, len(urls), _URLS_AT_A_TIME):
        rows = work.pages.summaries(urls[start : start + _URLS_AT_A_TIME])
        async with anyio.create_task_group() as tasks:
            for url in rows:
                tasks.start_soon(ask, url)
    # A redirect to the home page leads nobody to the page.
    homes = {start_and_end(work.pages, root)[1].url for root in plan.roots}
    dead = {url for url, one in found.items() if one.fate is Fate.DELETED or one.detail in homes}
    for url in dead.intersection(earlier):
        found[url] = found[url]._replace(lives_at=earlier[url])
    return found | dict(_moved(work, plan, reader, {u: found[u] for u in dead - earlier.keys()}))


def _fate_in(job: Job, outcome: Outcome) -> UnlinkedAnswer | None:
    """Say what an answer means for an unlinked page.

    A server's failure or refusal says nothing of the page.
    """
    if isinstance(outcome, Fetched) and outcome.answer.status in (404, 410):
        return UnlinkedAnswer(Fate.DELETED, str(outcome.answer.status))
    if isinstance(outcome, Failed) and job.loop:
        return UnlinkedAnswer(Fate.DELETED, REDIRECT_LOOP)
    is_served = isinstance(outcome, Fetched) and outcome.answer.is_success
    if not (is_served or isinstance(outcome, NotModified | NotFollowed)):
        return None
    has_moved = job.current.url != job.source
    return (
        UnlinkedAnswer(Fate.MOVED, job.current.url)
        if has_moved
        else UnlinkedAnswer(Fate.STILL_THERE)
    )


def _moved(
    work: Workspace, plan: Plan, reader: PageReader, dead: Mapping[str, UnlinkedAnswer]
) -> Iterator[tuple[str, UnlinkedAnswer]]:
    """Yield the dead pages whose content is now at another URL.

    A page may live on in one that has come since it was last well, or that has its title.
    """
    old = LastGoodTexts(work, reader, dead)
    wanted = [url for url in old.pages if old.stops[url].is_indexed]
    if not wanted:
        return
    linked = set(work.pages.fine_pages()).difference(work.frontier.unreached())
    arrivals = work.log.events(min(old.first_loss, plan.state.number), kinds=ARRIVALS)
    came = linked.intersection(event.url for event in arrivals)
    namesakes = linked.intersection(_titled(work, {old.stops[url].title for url in wanted}))
    if not (came or namesakes):
        return
    new, others = LastGoodTexts(work, reader, came | namesakes), sorted(linked - came)
    # The pages that stayed show what the site repeats, and what sets one of a range apart.
    old.add(others[:: len(others) // _URLS_AT_A_TIME + 1])
    frame = SiteFrame(old.sample(), new.sample())
    matcher = PageMatcher(old.corpus(frame), new.corpus(frame))
    for url in wanted:
        best = matcher.best(url)
        if best and best != dead[url].detail and matcher.is_same(url, best, best in came):
            kept_its_name = matcher.fit(url, best).name == 1
            yield url, dead[url]._replace(lives_at=best, kept_its_name=kept_its_name)


def _titled(work: Workspace, titles: Collection[str]) -> Iterator[str]:
    """Yield the pages that have one of these titles. A title that many pages have says nothing."""
    found: dict[str, list[str]] = {}
    for row in work.pages.index():
        if (title := one_line(row.title)) in titles:
            found.setdefault(title, []).append(row.url)
    return (url for urls in found.values() if len(urls) <= _MOST_NAMESAKES for url in urls)
