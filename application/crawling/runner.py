"""Carries a planned run from its first request to the saved file."""

from collections.abc import Awaitable, Callable

import anyio

from nitpicker.application.crawling.courier import Courier
from nitpicker.application.crawling.engine import Engine
from nitpicker.application.crawling.finishing import finish_run
from nitpicker.application.crawling.planning import save_state
from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.sitemap_reader import SitemapReader
from nitpicker.application.environment import Environment
from nitpicker.application.results import Reporter, RunResult
from nitpicker.domain.content import ContentReader
from nitpicker.domain.errors import RunRefusedError
from nitpicker.domain.plan import Plan
from nitpicker.domain.storage import Workspace

ANALYSIS_DISCARDED = "analysis discarded"  # a warning's topic

# Fills the frontier, and says whether there is anything to do.
Seeder = Callable[[Courier], Awaitable[bool]]


async def carry_out(
    work: Workspace,
    plan: Plan,
    environment: Environment,
    reporter: Reporter,
    seed: Seeder | None = None,
    dry_run: bool = False,
) -> RunResult:
    try:
        ran = await _run(work, plan, environment, reporter, seed)
    except RunRefusedError:
        work.discard()
        raise
    if not ran:
        reporter.warn("no page was selected, so the archive is left as it is")
        return RunResult(path=work.path, mode=plan.state.mode, warnings=tuple(reporter.warnings))
    return await conclude(work, reporter, dry_run)


async def conclude(work: Workspace, reporter: Reporter, dry_run: bool = False) -> RunResult:
    """Save a finished run."""
    run = work.log.runs()[-1]
    events = work.log.events(run.number)
    if not dry_run:
        if work.set_analysis({}):
            advice = "the analysis results were discarded; run `nitpicker analyze` again"
            reporter.warn(advice, ANALYSIS_DISCARDED)
        await anyio.to_thread.run_sync(work.publish)
    return RunResult(
        path=work.path,
        mode=run.mode,
        run=run.number,
        saved=not dry_run,
        complete=run.complete,
        counts=run.counts,
        events=events,
        warnings=tuple(reporter.warnings),
    )


async def _run(
    work: Workspace, plan: Plan, environment: Environment, reporter: Reporter, seed: Seeder | None
) -> bool:
    state, clock = plan.state, environment.clock
    reader = ContentReader(environment.reader_for(plan.options.parser), state.ignore_selectors)
    recorder = Recorder(work, plan, reader, clock)
    sitemaps = None
    try:
        async with environment.open_visitor(plan) as visitor, anyio.create_task_group() as lanes:
            engine = Engine(work, plan, visitor, recorder, environment, reporter)
            engine.courier.start(lanes)
            has_work = seed is None or await seed(engine.courier)
            if has_work:
                save_state(work.notes, state)
                work.make_resumable()
                await engine.drain()
            if state.is_complete and plan.settings.recursive:
                sitemaps = await SitemapReader(plan, engine.courier, reporter).read()
            lanes.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        raise _first_cause(group) from None
    if has_work:
        finish_run(work, plan, recorder, sitemaps, clock, reporter)
    return has_work


def _first_cause(error: BaseException) -> BaseException:
    """Callers catch our errors by type, not as members of a task group's bundle."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
