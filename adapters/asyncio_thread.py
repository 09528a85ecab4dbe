"""Lends an asyncio thread to a library that needs one, when the caller runs on trio."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from functools import partial
from math import inf
from typing import TypeVar

import anyio
import sniffio
from anyio.from_thread import BlockingPortal, start_blocking_portal

from nitpicker.application.threads import in_thread

Result = TypeVar("Result")


def is_on_asyncio() -> bool:
    return sniffio.current_async_library() == "asyncio"


@asynccontextmanager
async def opened_on_asyncio(
    manager: AbstractAsyncContextManager[Result],
) -> AsyncIterator[tuple[Result, BlockingPortal]]:
    """Yield what the manager opens, with the portal through which to call it."""
    stack = ExitStack()

    def enter() -> tuple[Result, BlockingPortal]:
        portal = stack.enter_context(start_blocking_portal("asyncio"))
        return stack.enter_context(portal.wrap_async_context_manager(manager)), portal

    try:
        yield await in_thread(enter)
    finally:
        with anyio.CancelScope(shield=True):
            await in_thread(stack.close)


async def call_through(portal: BlockingPortal, call: Callable[[], Awaitable[Result]]) -> Result:
    """Await a call on the portal's event loop. Cancelling this cancels that."""
    # Each step blocks until the other loop answers, and that loop may be waiting for this one.
    aside = partial(anyio.to_thread.run_sync, limiter=anyio.CapacityLimiter(inf))
    future = await aside(portal.start_task_soon, call)
    try:
        result: Result = await aside(future.result, abandon_on_cancel=True)
        return result
    finally:
        if not future.done():
            with anyio.CancelScope(shield=True):
                await aside(future.cancel)
