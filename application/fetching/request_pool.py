"""A pool of concurrent senders that send what a schedule lets through."""

from collections.abc import Awaitable, Callable

import anyio
from anyio.abc import TaskGroup

from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.fetching.schedule import Schedule

_JOBS_AHEAD = 4  # enough to keep the second core busy through a write


class RequestPool:
    """Runs a fixed number of senders, and wakes them when a request may go."""

    def __init__(self, count: int, connections_per_host: int, interval: float) -> None:
        self.schedule: Schedule[Job] = Schedule(connections_per_host)
        self._count = count
        self._interval = interval
        self._changed: anyio.Event | None = None
        self._tasks: TaskGroup | None = None
        self._room_aside = anyio.Semaphore(count * _JOBS_AHEAD, fast_acquire=True)

    def start(
        self, tasks: TaskGroup, send: Callable[[Job, "RequestPool"], Awaitable[None]]
    ) -> None:
        self._tasks = tasks
        for _ in range(self._count):
            tasks.start_soon(self._run, send)

    async def hand_off(self, work: Callable[[], Awaitable[None]]) -> None:
        """Go on with `work` beside the senders. A sender may be only a few such jobs ahead."""
        assert self._tasks, "the pool is started"
        await self._room_aside.acquire()
        self._tasks.start_soon(self._run_aside, work)

    @property
    def needs_work(self) -> bool:
        return self.schedule.queued < self._count

    @property
    def backlogged(self) -> bool:
        """Whether answers come faster than they are read."""
        return self._room_aside.value <= self._count * (_JOBS_AHEAD - 1)

    def wake(self) -> None:
        """Have the senders look again. Call this after changing the schedule."""
        if self._changed:
            self._changed.set()
            self._changed = None

    async def _run(self, send: Callable[[Job, "RequestPool"], Awaitable[None]]) -> None:
        while True:
            job = self.schedule.take(anyio.current_time())
            if job is None:
                self._changed = changed = self._changed or anyio.Event()
                with anyio.CancelScope(deadline=self.schedule.next_time()):
                    await changed.wait()
                continue
            if self._interval:
                await anyio.sleep(self._interval)
            await send(job, self)
            self.wake()

    async def _run_aside(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        finally:
            self._room_aside.release()
