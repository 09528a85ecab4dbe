"""Crawl, update and resume: three ways into the same run."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nitpicker.application.crawling.from_original import adopt_interrupted, ensure_baseline
from nitpicker.application.crawling.planning import (
    plan_for,
    plan_new_run,
    with_auth_from,
)
from nitpicker.application.crawling.runner import carry_out, conclude
from nitpicker.application.crawling.selecting import seed_selection, seed_starts
from nitpicker.application.crawling.starts import Starts, resolved, restart_from
from nitpicker.application.crawling.unlinked_sources import take_inventory
from nitpicker.application.environment import Environment
from nitpicker.application.history.lookup import first_start, starts_of
from nitpicker.application.results import Reporter, RunResult
from nitpicker.application.threads import entered_in_thread
from nitpicker.domain import urls
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.archive.file_names import archive_path, default_archive_name
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Options, Settings
from nitpicker.domain.crawling.targets import Selection
from nitpicker.domain.errors import UsageError
from nitpicker.domain.ports.storage import Workspace

# What a resumed run may be told anew: none of it changes the result.
_OPEN_TO_RESUME = {"force", "browser_path", "cluster"}


async def crawl(
    environment: Environment,
    start: Starts,
    output: Path | None,
    options: Options,
    reporter: Reporter,
) -> RunResult:
    spellings, options = resolved(start, options)
    starts = list(spellings)
    settings = Settings(base_url=starts[0], from_list=start.is_list).overridden_by(options)
    limits = options.limits.given()
    limits.pop("max_archive_size", None)  # it applies before an archive can be read
    path = archive_path(
        output or default_archive_name(urls.host_of(starts[0]), environment.clock.now())
    )
    async with _opened(environment.store.create(path, settings, options.force), reporter) as work:
        work.properties.save_options(
            SavedOptions(starts=starts, render="never", by_original=False, limits=limits)
        )
        start.claim(work)
        plan = plan_new_run(work, RunMode.CRAWL, options, environment, reporter, start.file_options)
        take_inventory(work, plan, start.inventory, reporter)
        work.frontier.open()
        seed_starts(work, plan, spellings)
        return await carry_out(work, plan, environment, reporter)


async def update(
    environment: Environment,
    path: Path,
    selection: Selection | None,
    options: Options,
    dry_run: bool,
    reporter: Reporter,
    start: Starts,
) -> RunResult:
    if (
        selection is not None
        and not start.file_options
        and (start.typed or start.inventory is not None)
    ):
        raise UsageError("--append and --inventory need an update of the whole site")
    store, max_size = environment.store, in_bytes(options.limits.max_archive_size)
    opening = (
        store.rehearse(path, max_size) if dry_run else store.edit(path, max_size, restart=True)
    )
    async with _opened(opening, reporter) as work:
        ensure_baseline(work, environment.clock)
        earlier = starts_of(work)
        spellings, options = restart_from(work, start, options)
        start.claim(work)
        was_cut = not set(earlier) <= set(starts_of(work))
        if selection is not None:
            options = with_auth_from(selection.urls, first_start(work), options)
        mode = RunMode.FULL if selection is None else RunMode.SELECTED
        plan = plan_new_run(work, mode, options, environment, reporter, start.file_options, was_cut)
        take_inventory(work, plan, start.inventory, reporter)
        work.frontier.open()
        seed = None
        if selection is None:
            seed_starts(work, plan, spellings)
        else:
            plan.state.overrides["selection"] = selection.summary()
            seed = partial(seed_selection, work, plan, selection, reporter=reporter)
        return await carry_out(work, plan, environment, reporter, seed, dry_run)


async def resume(
    environment: Environment, path: Path, options: Options, max_size: int, reporter: Reporter
) -> RunResult:
    async with _opened(environment.store.resume(path, max_size, options.force), reporter) as work:
        state = work.properties.unfinished_run()
        if state:
            begun_with = {
                key: value for key, value in state.overrides.items() if key != "selection"
            }
            options = _continued(begun_with, options, state.needs_credentials)
            plan = plan_for(state, work, options, environment, reporter)
        elif work.log.runs():
            return await conclude(work, reporter)  # only the saving was interrupted
        else:
            plan = plan_new_run(work, RunMode.CRAWL, options, environment, reporter)
            work.frontier.open()
            seed_starts(work, plan)
            adopt_interrupted(work, plan)
        return await carry_out(work, plan, environment, reporter, is_resumed=True)


def _continued(begun_with: dict[str, Any], given: Options, needs_credentials: bool) -> Options:
    overrides, begun = given.overrides(), Options.from_overrides(begun_with)
    limits = overrides.pop("limits", {})
    differing = [n for n in overrides.keys() - _OPEN_TO_RESUME if overrides[n] != begun_with.get(n)]
    differing += [name for name, value in limits.items() if value != getattr(begun.limits, name)]
    if differing:
        names = ", ".join(sorted(differing))
        raise UsageError(f"a resumed run keeps the settings it began with; leave out {names}")
    if needs_credentials and not given.credentials:
        raise UsageError(
            "this run began with credentials, which are never stored; "
            "give --auth, NITPICKER_AUTH, --header, --cookie or --cookie-file again"
        )
    return replace(Options.from_overrides(begun_with | overrides), credentials=given.credentials)


@asynccontextmanager
async def _opened(
    opening: AbstractContextManager[Workspace], reporter: Reporter
) -> AsyncIterator[Workspace]:
    # Unpacking a large archive must not hold up an embedder's event loop.
    async with entered_in_thread(opening) as work:
        for notice in work.notices:
            reporter.warn(notice)
        yield work
