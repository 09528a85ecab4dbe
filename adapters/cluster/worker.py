"""What runs on a worker: one visitor for each run, kept open between tasks."""

import asyncio
import pickle
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.visits import Unread, Visit, VisitResult
from nitpicker.domain.ports.network import Visitor

# A caller that was killed never says goodbye. Its browser and credentials go after this long.
IDLE_SECONDS = 120


class RunSetup(NamedTuple):
    """All that a worker needs to join a run. `open_visitor` is a module's top-level function."""

    plan: Plan
    open_visitor: Callable[[Plan], AbstractAsyncContextManager[Visitor]]


@dataclass(frozen=True, slots=True, repr=False)
class WorkerTask:
    """A task's argument. It has no repr, since Dask logs a failed task and this holds secrets."""

    run: str
    setup: bytes | None = None  # pickled once, and too large to send with every visit
    visit: Visit | None = None
    twins: Sequence[str] = ()


class _OpenRun:
    """A run's visitor on this worker.

    One task opens the visitor and closes it, as its cancel scopes require.
    """

    def __init__(self, run: str, setup: RunSetup) -> None:
        self.plan = setup.plan
        self.opened: asyncio.Future[Visitor] = asyncio.get_running_loop().create_future()
        self._visits_begun = self._visits_ended = 0
        self._released = asyncio.Event()
        self._owner = asyncio.create_task(self._keep(run, setup))

    async def visit(self, visit: Visit) -> VisitResult:
        self._visits_begun += 1
        try:
            result = await (await asyncio.shield(self.opened)).visit(visit)
            return await result.read(None) if isinstance(result, Unread) else result
        finally:
            self._visits_ended += 1

    async def release(self) -> None:
        self._released.set()
        await self._owner

    async def _keep(self, run: str, setup: RunSetup) -> None:
        try:
            async with setup.open_visitor(self.plan) as visitor:
                self.opened.set_result(visitor)
                await self._until_unwanted()
                del _open_runs[run]
        except Exception as error:
            if self.opened.done():
                raise
            del _open_runs[run]
            self.opened.set_exception(error)

    async def _until_unwanted(self) -> None:
        while not self._released.is_set():
            ended_before = self._visits_ended
            with suppress(TimeoutError):
                await asyncio.wait_for(self._released.wait(), IDLE_SECONDS)
            if self._visits_begun == ended_before:
                return


_open_runs: dict[str, _OpenRun] = {}


async def join_run(task: WorkerTask) -> None:
    if run := _open_run_for(task):
        await asyncio.shield(run.opened)


async def visit_url(task: WorkerTask) -> VisitResult | None:
    """Return None to ask for the setup."""
    run = _open_run_for(task)
    if run is None or task.visit is None:
        return None
    run.plan.site.adopt_twins(task.twins)
    return await run.visit(task.visit)


async def leave_run(task: WorkerTask) -> None:
    if run := _open_runs.get(task.run):
        await run.release()


def _open_run_for(task: WorkerTask) -> _OpenRun | None:
    if task.run not in _open_runs and task.setup:
        _open_runs[task.run] = _OpenRun(task.run, pickle.loads(task.setup))
    return _open_runs.get(task.run)
