"""Chromium for a caller on trio. Playwright gets a thread; a page's requests come back from it."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

from anyio.from_thread import BlockingPortal

from nitpicker.adapters.asyncio_thread import call_through, opened_on_asyncio
from nitpicker.domain.fetching.visits import Response
from nitpicker.domain.rendering.browser import (
    Departure,
    PageRequest,
    Rendering,
    RenderJob,
    Viewport,
)
from nitpicker.domain.visual.viewer import Viewing, ViewingBrowser


class ThreadedBrowser:
    """Passes each call to a Chromium on another thread's event loop."""

    def __init__(
        self, browser: ViewingBrowser, there: BlockingPortal, here: BlockingPortal
    ) -> None:
        self._browser = browser
        self._there = there
        self._here = here

    async def render(self, job: RenderJob) -> Rendering | Departure:
        return await call_through(self._there, partial(self._browser.render, self._sent(job)))

    async def view(self, job: RenderJob, window: Viewport) -> Viewing | Departure:
        return await call_through(self._there, partial(self._browser.view, self._sent(job), window))

    def _sent(self, job: RenderJob) -> RenderJob:
        async def load(request: PageRequest) -> Response | None:
            return await call_through(self._here, partial(job.load, request))

        return job._replace(load=load)


@asynccontextmanager
async def on_a_thread(
    manager: AbstractAsyncContextManager[ViewingBrowser],
) -> AsyncIterator[ViewingBrowser]:
    async with BlockingPortal() as here, opened_on_asyncio(manager) as (browser, there):
        yield ThreadedBrowser(browser, there, here)
