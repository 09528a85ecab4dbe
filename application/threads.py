"""Blocking work beside an event loop. No thread outlives the call that started it."""

import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, suppress
from typing import TypeVar

import anyio
import anyio.from_thread
import anyio.to_thread

from nitpicker.application.results import Progress, ProgressListener

Result = TypeVar("Result")

_SECONDS_BETWEEN_LOOKS = 0.005
_SECONDS_BETWEEN_REPORTS = 0.02


class _Stopped(BaseException):
    """Unwinds a thread whose caller was cancelled."""


async def in_thread(work: Callable[[], Result]) -> Result:
    """Run blocking work in a thread.

    A cancelled caller waits for the work, which may be writing under the caller's lock.
    """
    return await reporting_in_thread(lambda _: work(), None)


async def reporting_in_thread(
    work: Callable[[ProgressListener], Result], listener: ProgressListener | None
) -> Result:
    """Run blocking work that reports progress in a thread.

    Progress is passed to the event loop. Once cancelled, the work stops at its next report.
    """
    stop, running = threading.Event(), threading.Lock()

    unsent: list[Progress] = []
    next_sending = 0.0

    def report(progress: Progress) -> None:
        if stop.is_set():
            raise _Stopped
        unsent.append(progress)
        # Waking the event loop takes longer than a cached page does.
        if progress.warning or time.monotonic() >= next_sending:
            send()

    def send() -> None:
        nonlocal next_sending
        if listener and unsent and not stop.is_set():
            anyio.from_thread.run_sync(deliver, listener)
            # The listener may have cancelled, and the caller would wake too late to set `stop`.
            anyio.from_thread.check_cancelled()
        unsent.clear()
        next_sending = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def deliver(to: ProgressListener) -> None:
        for progress in unsent:
            to(progress)

    def run() -> Result:
        with running:
            if stop.is_set():
                raise _Stopped
            result = work(report)
            send()
            return result

    try:
        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
    finally:
        stop.set()
        try:
            while running.locked():
                # A shield holds off anyio's cancellation, but not asyncio's own.
                with suppress(anyio.get_cancelled_exc_class()), anyio.CancelScope(shield=True):
                    await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
        finally:
            with running:  # this waits only if the event loop itself is being torn down
                pass


@asynccontextmanager
async def entered_in_thread(manager: AbstractContextManager[Result]) -> AsyncIterator[Result]:
    with ExitStack() as stack:
        yield await in_thread(lambda: stack.enter_context(manager))
