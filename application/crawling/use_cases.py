"""Crawl, update and resume: three ways into the same run."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio

from nitpicker.application.crawling.adopting import adopt_interrupted, ensure_baseline
from nitpicker.application.crawling.planning import (
    load_state,
    plan_for,
    plan_new_run,
    with_auth_from,
)
from nitpicker.application.crawling.runner import carry_out, conclude
from nitpicker.application.crawling.selecting import seed_selection, seed_starts
from nitpicker.application.environment import Environment
from nitpicker.application.memory import Remembered
from nitpicker.application.results import Reporter, RunResult
from nitpicker.domain import urls
from nitpicker.domain.errors import UsageError
from nitpicker.domain.events import RunMode
from nitpicker.domain.limits import in_bytes
from nitpicker.domain.naming import archive_path, default_archive_name
from nitpicker.domain.ordering import natural_key
from nitpicker.domain.settings import Options, Settings
from nitpicker.domain.storage import Workspace
from nitpicker.domain.targets import Selection
from nitpicker.domain.typed_urls import typed_address

# What a resumed run may be told anew: none of it changes the result.
_OPEN_TO_RESUME = {"force", "browser_path", "cluster"}


async def crawl(
    environment: Environment,
    start: str | Sequence[str],
    output: Path | None,
    options: Options,
    reporter: Reporter,
) -> RunResult:
    from_list = not isinstance(start, str)
    typed = [start] if isinstance(start, str) else list(start)
    if not typed:
        raise UsageError("the list has no URL")
    addresses = [typed_address(text, None, bool(options.disable_queries)) for text in typed]
    starts = sorted({address.url for address in addresses}, key=natural_key)
    if from_list:
        options = replace(options, recursive=False)
    options = with_auth_from(typed, starts[0], options)
    settings = Settings(base_url=starts[0], from_list=from_list).overridden_by(options)
    path = archive_path(
        output or default_archive_name(urls.host_of(starts[0]), environment.clock.now())
    )
    async with _opened(environment.store.create(path, settings, options.force), reporter) as work:
        Remembered(starts=starts, render="never", by_original=False).save(work.notes)
        plan = plan_new_run(work, RunMode.CRAWL, options, environment, reporter)
        work.frontier.open()
        seed_starts(work, plan, {address.url: address.request for address in addresses})
        return await carry_out(work, plan, environment, reporter)


async def update(
    environment: Environment,
    path: Path,
    selection: Selection | None,
    options: Options,
    dry_run: bool,
    reporter: Reporter,
) -> RunResult:
    store, max_size = environment.store, in_bytes(options.limits.max_archive_size)
    opening = (
        store.rehearse(path, max_size) if dry_run else store.edit(path, max_size, restart=True)
    )
    async with _opened(opening, reporter) as work:
        ensure_baseline(work, environment.clock)
        if selection is not None:
            base_url = typed_address(work.settings.base_url).url
            options = with_auth_from(selection.urls, base_url, options)
        mode = RunMode.FULL if selection is None else RunMode.SELECTED
        plan = plan_new_run(work, mode, options, environment, reporter)
        work.frontier.open()
        seed = None
        if selection is None:
            seed_starts(work, plan)
        else:
            plan.state.overrides["selection"] = selection.summary()
            seed = partial(seed_selection, work, plan, selection, reporter=reporter)
        return await carry_out(work, plan, environment, reporter, seed, dry_run)


async def resume(
    environment: Environment, path: Path, options: Options, reporter: Reporter
) -> RunResult:
    max_size = in_bytes(options.limits.max_archive_size)
    async with _opened(environment.store.resume(path, max_size, options.force), reporter) as work:
        state = load_state(work.notes)
        if state:
            begun_with = {
                key: value for key, value in state.overrides.items() if key != "selection"
            }
            options = _continued(begun_with, options, state.needs_credentials)
            plan = plan_for(state, work.settings, options, environment, reporter)
        elif work.log.runs():
            return await conclude(work, reporter)  # only the saving was interrupted
        else:
            plan = plan_new_run(work, RunMode.CRAWL, options, environment, reporter)
            work.frontier.open()
            seed_starts(work, plan)
            adopt_interrupted(work, plan)
        return await carry_out(work, plan, environment, reporter)


def _continued(begun_with: dict[str, object], given: Options, needs_credentials: bool) -> Options:
    overrides = given.overrides()
    if differing := [
        name
        for name in overrides.keys() - _OPEN_TO_RESUME
        if overrides[name] != begun_with.get(name)
    ]:
        names = ", ".join(sorted(differing))
        raise UsageError(f"a resumed run keeps the settings it began with; leave out {names}")
    if needs_credentials and not given.credentials:
        raise UsageError(
            "this run began with credentials, which are never stored; "
            "give --auth, NITPICKER_AUTH, --header or --cookie again"
        )
    return replace(Options.from_overrides(begun_with | overrides), credentials=given.credentials)


@asynccontextmanager
async def _opened(
    opening: AbstractContextManager[Workspace], reporter: Reporter
) -> AsyncIterator[Workspace]:
    with ExitStack() as stack:
        # Unpacking a large archive must not hold up an embedder's event loop.
        work = await anyio.to_thread.run_sync(stack.enter_context, opening)
        for notice in work.notices:
            reporter.warn(notice)
        yield work
