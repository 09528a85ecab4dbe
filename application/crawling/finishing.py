"""Closes a run: what only its end can tell, and its entry in the log."""

from collections import Counter
from collections.abc import Mapping

from nitpicker.application.crawling.reach import measure_reach
from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.settling import settle_run
from nitpicker.application.crawling.start_check import count_unreached, refusal
from nitpicker.application.history.earlier_answers import (
    file_before_refusal,
    lasting_outages,
    page_before_refusal,
)
from nitpicker.application.history.site_state import StoredSite
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.events import Counts, Event, EventKind, Run, RunMode
from nitpicker.domain.archive.page import Page
from nitpicker.domain.changes.fates import UnlinkedAnswer
from nitpicker.domain.changes.noise.volatility import Volatility
from nitpicker.domain.changes.reconcile import Observation, Unlinked
from nitpicker.domain.crawling.frontier import TurnResult
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.walls import Tally
from nitpicker.domain.fetching.link_health import (
    Health,
    diagnose,
    diagnose_page,
    is_inside_a_loop,
    is_refused,
)
from nitpicker.domain.fetching.redirects import repointed
from nitpicker.domain.fetching.visits import Skipped
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import readable

_PAGES_AT_A_TIME = 256


def finish_run(
    work: Workspace,
    plan: Plan,
    recorder: Recorder,
    tallies: Mapping[str, Tally],
    volatility: Volatility,
    departures: Mapping[str, UnlinkedAnswer],
    clock: Clock,
    reporter: Reporter,
) -> None:
    """Mark what is unlinked, settle the events and log the run.

    All of it commits together, so a kill in here repeats it.
    """
    state = plan.state
    if state.mode is not RunMode.CRAWL and not plan.options.force:
        for root, tally in tallies.items():
            if state.follows_links and not state.cut_short:
                count_unreached(work, plan, root, tally)
            if wall := tally.wall(is_whole_site=state.follows_links):
                raise refusal(wall)
    unreached = work.frontier.unreached() if state.is_complete else []
    for start in range(0, len(unreached), _PAGES_AT_A_TIME):
        pages = work.pages.load(unreached[start : start + _PAGES_AT_A_TIME]).values()
        beside = {page.url for page in pages if _lies_beside(page, plan)}
        recorder.forget(beside)
        recorder.record(
            [Observation(p.url, _fate_of(p, plan), False) for p in pages if p.url not in beside]
        )
    recorder.repoint(repointed(work.pages.redirects()))
    work.pages.number_in_order()
    results = work.frontier.results()
    is_cut = state.cut_short and state.covers_site
    unvisited = frozenset(work.frontier.unreached() if is_cut else ())
    work.frontier.close()
    events = settle_run(work, state, recorder.contents, volatility, results, departures)
    if state.cut_short and state.mode is RunMode.FULL:
        reporter.warn("a limit cut the run short, so nothing is marked unlinked")
    if routes := [url for url in work.pages.routes() if plan.site.in_scope(url.partition("#")[0])]:
        reporter.warn(
            f"routes after a # are not crawled, so {len(routes):,} of them went unchecked, "
            f"such as {readable(min(routes))}"
        )

    saved = work.properties.options()
    saved.twins = state.twins
    work.properties.save_options(saved)
    run = Run(
        number=state.number,
        mode=state.mode,
        started=state.started,
        finished=clock.now().replace(microsecond=0),
        complete=state.is_complete,
        overrides=state.overrides,
        counts=_counts(results, events),
        broken=_count_broken(work, recorder, state.number, state.mode),
        reach=measure_reach(work, unvisited),
    )
    work.log.add_run(run)
    work.properties.save_unfinished_run(None)
    work.commit()


def _lies_beside(page: Page, plan: Plan) -> bool:
    """Whether a page is on our host but outside the scope.

    Later versions of the original request our host's pages outside the scope, as external.
    """
    is_ours = not (plan.site.is_external(page.url) or plan.site.in_scope(page.url))
    return page.trace.by_original and page.is_external and is_ours


def _fate_of(unreached: Page, plan: Plan) -> Skipped | Unlinked:
    """Say why a page was not reached.

    An exclusion takes with it the pages that only excluded pages link to.
    """
    reason = plan.skip_reason(unreached.url) if unreached.trace.fetched else None
    return Skipped(reason) if reason else Unlinked()


def _count_broken(work: Workspace, recorder: Recorder, run: int, mode: RunMode) -> int:
    """Count the URLs that are broken after the run.

    A URL that was broken, and now refuses us, is not mended.
    """
    broken, if_used = set(), []
    outages = lasting_outages(work, None if mode is RunMode.SELECTED else run)
    for page in work.pages.load(work.pages.failing(), children=False).values():
        earlier = (
            page_before_refusal(work, page.url, run)
            if is_refused(page) and page.url not in outages
            else None
        )
        if not diagnose_page(earlier.page if earlier else page, page.url in outages).hurts:
            continue
        if is_inside_a_loop(page.url, page.trace.error) or page.is_external:
            if_used.append(page.url)
        else:
            broken.add(page.url)
    for url, is_external, answer in work.resources.failing():
        if diagnose(answer, is_external, None, url in outages).health is Health.UNVERIFIED:
            file = file_before_refusal(work, url, run, is_external)
            answer = file.answer if file else answer
        if diagnose(answer, is_external, None, url in outages).hurts:
            if_used.append(url)
    return len(broken.union(StoredSite(work, recorder.contents).users(if_used)))


def _counts(results: Mapping[str, TurnResult], events: list[Event]) -> Counts:
    """Count a run's URLs by what happened to them. A URL has at most one event."""
    kinds, urls = (
        Counter("minor" if e.minor else e.kind.value for e in events),
        Counter(results.values()),
    )
    quiet = urls - Counter(results[event.url] for event in events if event.url in results)
    failed = {event.url for event in events if event.kind is EventKind.FAILED}
    return Counts(
        pages=urls.total() - urls[TurnResult.NOT_REQUESTED],
        unchanged=quiet[TurnResult.SAME] + quiet[TurnResult.DIFFERENT],
        failed=urls[TurnResult.FAILED]
        + sum(results.get(u) is not TurnResult.FAILED for u in failed),
        newly_failed=kinds.pop(EventKind.FAILED, 0),
        **kinds,
    )
