"""A cluster for a caller on trio. Dask's client gets a thread."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

from anyio.from_thread import BlockingPortal

from nitpicker.adapters.asyncio_thread import call_through, opened_on_asyncio
from nitpicker.domain.fetching.visits import Unread, Visit, VisitResult
from nitpicker.domain.ports.network import Visitor


class ThreadedVisitor:
    """Passes each visit to a ClusterVisitor on another thread's event loop."""

    def __init__(self, visitor: Visitor, portal: BlockingPortal) -> None:
        self._visitor = visitor
        self._portal = portal

    async def visit(self, visit: Visit) -> VisitResult | Unread:
        return await call_through(self._portal, partial(self._visitor.visit, visit))


@asynccontextmanager
async def on_a_thread(manager: AbstractAsyncContextManager[Visitor]) -> AsyncIterator[Visitor]:
    async with opened_on_asyncio(manager) as (visitor, portal):
        yield ThreadedVisitor(visitor, portal)
