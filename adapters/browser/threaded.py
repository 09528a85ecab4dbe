"""Chromium for a caller on trio. Playwright gets a thread; a page's requests come back from it."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

from anyio.from_thread import BlockingPortal

from nitpicker.adapters.asyncio_thread import call_through, opened_on_asyncio
from nitpicker.domain.fetching.visits import Response
from nitpicker.domain.rendering.browser import Browser, Departure, PageRequest, Rendering, RenderJob


class ThreadedBrowser:
    def __init__(self, browser: Browser, there: BlockingPortal, here: BlockingPortal) -> None:
        self._browser = browser
        self._there = there
        self._here = here

    async def render(self, job: RenderJob) -> Rendering | Departure:
        async def load(request: PageRequest) -> Response | None:
            return await call_through(self._here, partial(job.load, request))

        render = partial(self._browser.render, job._replace(load=load))
        return await call_through(self._there, render)


@asynccontextmanager
async def on_a_thread(manager: AbstractAsyncContextManager[Browser]) -> AsyncIterator[Browser]:
    async with BlockingPortal() as here, opened_on_asyncio(manager) as (browser, there):
        yield ThreadedBrowser(browser, there, here)
