"""What runs on a worker: one visitor for each run, kept open between tasks."""

import asyncio
import pickle
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Visitor
from nitpicker.domain.visits import Unread, Visit, VisitResult

# A caller that was killed never says goodbye. Its browser and credentials go after this long.
IDLE_SECONDS = 120


class Briefing(NamedTuple):
    """All that a worker needs to join a run. `open_visitor` is a module's top-level function."""

    plan: Plan
    open_visitor: Callable[[Plan], AbstractAsyncContextManager[Visitor]]


@dataclass(frozen=True, slots=True, repr=False)
class Errand:
    """A task's argument. It has no repr, since Dask logs a failed task and this holds secrets."""

    run: str
    briefing: bytes | None = None  # pickled once, and too large to send with every visit
    visit: Visit | None = None
    twins: Sequence[str] = ()


class _Post:
    """One task opens the visitor and closes it, as its cancel scopes require."""

    def __init__(self, run: str, briefing: Briefing) -> None:
        self.plan = briefing.plan
        self.opened: asyncio.Future[Visitor] = asyncio.get_running_loop().create_future()
        self._visits_begun = self._visits_ended = 0
        self._dismissed = asyncio.Event()
        self._keeper = asyncio.create_task(self._keep(run, briefing))

    async def visit(self, visit: Visit) -> VisitResult:
        self._visits_begun += 1
        try:
            result = await (await asyncio.shield(self.opened)).visit(visit)
            return await result.read() if isinstance(result, Unread) else result
        finally:
            self._visits_ended += 1

    async def dismiss(self) -> None:
        self._dismissed.set()
        await self._keeper

    async def _keep(self, run: str, briefing: Briefing) -> None:
        try:
            async with briefing.open_visitor(self.plan) as visitor:
                self.opened.set_result(visitor)
                await self._until_unwanted()
                del _posts[run]
        except Exception as error:
            if self.opened.done():
                raise
            del _posts[run]
            self.opened.set_exception(error)

    async def _until_unwanted(self) -> None:
        while not self._dismissed.is_set():
            ended_before = self._visits_ended
            with suppress(TimeoutError):
                await asyncio.wait_for(self._dismissed.wait(), IDLE_SECONDS)
            if self._visits_begun == ended_before:
                return


_posts: dict[str, _Post] = {}


async def join_run(errand: Errand) -> None:
    if post := _post_for(errand):
        await asyncio.shield(post.opened)


async def visit_url(errand: Errand) -> VisitResult | None:
    """Return None to ask for the briefing."""
    post = _post_for(errand)
    if post is None or errand.visit is None:
        return None
    post.plan.site.adopt_twins(errand.twins)
    return await post.visit(errand.visit)


async def leave_run(errand: Errand) -> None:
    if post := _posts.get(errand.run):
        await post.dismiss()


def _post_for(errand: Errand) -> _Post | None:
    if errand.run not in _posts and errand.briefing:
        _posts[errand.run] = _Post(errand.run, pickle.loads(errand.briefing))
    return _posts.get(errand.run)
