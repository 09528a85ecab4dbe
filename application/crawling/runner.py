"""Carries a planned run from its first request to the saved file."""

import gc
import logging
from collections.abc import Awaitable, Callable, Mapping

import anyio

from nitpicker.application.crawling.engine import Engine
from nitpicker.application.crawling.finishing import finish_run
from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.second_fetch import find_volatility
from nitpicker.application.crawling.spot_checks import SpotChecks
from nitpicker.application.crawling.trap_events import LeftOut
from nitpicker.application.crawling.unlinked_sources import choose_unlinked, served_orphans
from nitpicker.application.environment import Environment
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.results import Reporter, RunResult
from nitpicker.application.threads import in_thread
from nitpicker.domain.changes.fates import UnlinkedAnswer
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.sitemaps import left_urls
from nitpicker.domain.errors import RunRefusedError
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import origin_of

_log = logging.getLogger(__name__)

ANALYSIS_DISCARDED = "analysis discarded"  # a warning's topic
_MOST_URLS_LEFT_TO_THE_COLLECTOR = 20_000

# Fills the frontier, and says whether there is anything to do.
Seeder = Callable[[Dispatcher], Awaitable[bool]]


async def carry_out(
    work: Workspace,
    plan: Plan,
    environment: Environment,
    reporter: Reporter,
    seed: Seeder | None = None,
    dry_run: bool = False,
    is_resumed: bool = False,
) -> RunResult:
    state = plan.state
    _log.info(
        "run %d (%s) of %s, from %d URLs", state.number, state.mode, work.path, len(state.starts)
    )
    try:
        ran = await _run(work, plan, environment, reporter, seed, is_resumed)
    except RunRefusedError as error:
        if is_resumed:
            raise RunRefusedError(f"{error}. The finished work is kept for --resume") from None
        work.discard()
        raise
    if not ran:
        reporter.warn("no page was selected, so the archive is left as it is")
        return RunResult(path=work.path, mode=plan.state.mode, warnings=tuple(reporter.warnings))
    if reporter.done > _MOST_URLS_LEFT_TO_THE_COLLECTOR:
        gc.collect()  # the parts of a run point at each other, and saving needs their memory
    return await conclude(work, reporter, dry_run)


async def visit_only(
    work: Workspace, plan: Plan, environment: Environment, reporter: Reporter, seed: Seeder
) -> None:
    """Fill a workspace with pages, and make no run of them."""
    await _run(work, plan, environment, reporter, seed, is_resumed=False, finishes=False)


async def conclude(work: Workspace, reporter: Reporter, dry_run: bool = False) -> RunResult:
    """Save a finished run."""
    run = work.log.runs()[-1]
    events = work.log.events(run.number)
    orphans = served_orphans(work)
    if not dry_run:
        if work.set_analysis({}):
            advice = "the analysis results were discarded; run `nitpicker analyze` again"
            reporter.warn(advice, ANALYSIS_DISCARDED)
        await in_thread(work.publish)
    return RunResult(
        path=work.path,
        mode=run.mode,
        run=run.number,
        saved=not dry_run,
        complete=run.complete,
        counts=run.counts,
        events=events,
        orphans=orphans,
        reach=run.reach,
        warnings=tuple(reporter.warnings),
    )


async def _run(
    work: Workspace,
    plan: Plan,
    environment: Environment,
    reporter: Reporter,
    seed: Seeder | None,
    is_resumed: bool,
    finishes: bool = True,
) -> bool:
    state, clock = plan.state, environment.clock
    recorder = Recorder(work, plan, environment.reader_for(plan.options.parser), clock)
    finished = work.frontier.results()
    try:
        async with environment.open_visitor(plan) as visitor, anyio.create_task_group() as tasks:
            engine = Engine(work, plan, visitor, recorder, environment, reporter, is_resumed)
            engine.dispatcher.start(tasks)
            engine.probe.start(tasks)
            spot_checks = SpotChecks(work, plan, engine.dispatcher, recorder)
            has_work = seed is None or await seed(engine.dispatcher)
            if has_work:
                work.properties.save_unfinished_run(state)
                work.make_resumable()
                await spot_checks.before_visits()
                await engine.drain()
                await spot_checks.after_visits()
            for origin in {origin_of(url) for url in state.starts if url.startswith("https:")}:
                if has_work and state.follows_links:  # its robots.txt brings its certificate
                    await engine.dispatcher.robots.of(origin)
            if state.follows_links and plan.settings.recursive:
                await _visit_unlinked(work, plan, engine)
            engine.end_visits()
            if has_work and finishes:
                left_out = LeftOut(work, plan, engine.traps, recorder)
                left_out.withdraw_events()
                left_out.tell(reporter)
            departures: Mapping[str, UnlinkedAnswer] = {}
            if state.asks_unlinked and state.is_complete:
                from nitpicker.application.relaunch.unlinked_pages import ask_unlinked

                departures = await ask_unlinked(work, plan, engine.dispatcher, recorder.reader)
            volatility = await find_volatility(state, work, engine.dispatcher, recorder, finished)
            tasks.cancel_scope.cancel()
            engine.close()
    except BaseExceptionGroup as group:
        raise _first_cause(group) from None
    if has_work and finishes:
        recorder.files.record_robots(engine.dispatcher.robots.outcomes)
        finish_run(
            work, plan, recorder, engine.guard.tallies, volatility, departures, clock, reporter
        )
        spot_checks.conclude(reporter)
    return has_work


async def _visit_unlinked(work: Workspace, plan: Plan, engine: Engine) -> None:
    sitemaps = await engine.sitemaps.read() if plan.state.is_complete else None
    await engine.visit(choose_unlinked(work, plan, sitemaps))
    if sitemaps:
        work.sitemap.update(sitemaps.lastmods, left_urls(sitemaps, work.sitemap.urls()))
        had = (url for url in work.sitemap.alternates() if url in sitemaps.lastmods)
        work.sitemap.save_alternates({**dict.fromkeys(had, ()), **sitemaps.alternates})


def _first_cause(error: BaseException) -> BaseException:
    """Return the first error of a group.

    Callers catch our errors by type, not as members of a task group's bundle.
    """
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
