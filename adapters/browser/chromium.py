"""One Chromium for a whole run, with a pool of tabs."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

import anyio
from playwright.async_api import Browser, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from nitpicker.adapters.browser.launch import CHROMIUM_ARGS
from nitpicker.adapters.browser.tab import Tab
from nitpicker.domain.errors import FetchError, NitpickerError
from nitpicker.domain.rendering.browser import Departure, Rendering, RenderJob, Viewport
from nitpicker.domain.visual.viewer import Viewing

Result = TypeVar("Result")

# A frame in another process would be out of its tab's interception.
_ARGS = (*CHROMIUM_ARGS, "--disable-site-isolation-trials")
_PAGES_PER_TAB = 200  # a tab's memory only grows
_SECONDS_TO_OPEN_A_TAB = 60
_SECONDS_TO_TIDY = 5


class Chromium:
    """Renders and views pages, each in a tab from its pool."""

    def __init__(self, playwright: Playwright, program: str, user_agent: str) -> None:
        self._playwright = playwright
        self._program = program
        self._user_agent = user_agent
        self._browser: Browser | None = None
        self._idle: list[Tab] = []
        self._starting = anyio.Lock()
        self._second_try = anyio.Lock()

    async def start(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                self._idle.clear()
                self._browser = await self._launch()
            return self._browser

    async def render(self, job: RenderJob) -> Rendering | Departure:
        return await self._do(job, partial(_render, job))

    async def view(self, job: RenderJob, window: Viewport) -> Viewing | Departure:
        return await self._do(job, partial(_view, job, window))

    async def render_in_new_browser(self, job: RenderJob) -> Rendering | Departure:
        return await self._do_in_new_browser(partial(_render, job))

    async def _do(self, job: RenderJob, task: Callable[[Tab], Awaitable[Result]]) -> Result:
        with suppress(PlaywrightError):
            return await self._do_in_pool(job, task)
        # Any page may have caused the crash. In a browser of its own, the culprit harms no other.
        async with self._second_try:
            return await self._do_in_new_browser(task)

    async def _do_in_new_browser(self, task: Callable[[Tab], Awaitable[Result]]) -> Result:
        browser = await self._launch()
        try:
            return await task(await self._open_tab(browser))
        except PlaywrightError:
            raise FetchError("the page crashes the browser", retry=False) from None
        finally:
            with anyio.move_on_after(_SECONDS_TO_TIDY, shield=True), suppress(PlaywrightError):
                await browser.close()

    async def _do_in_pool(self, job: RenderJob, task: Callable[[Tab], Awaitable[Result]]) -> Result:
        browser = await self.start()
        tab = self._idle.pop() if self._idle else await self._open_tab(browser)
        try:
            result = await task(tab)
        except (FetchError, PlaywrightError):
            await _discard(tab)
            raise
        if tab.pages_rendered < _PAGES_PER_TAB and await _wiped(tab, job.url):
            self._idle.append(tab)
        else:
            await _discard(tab)
        return result

    async def _open_tab(self, browser: Browser) -> Tab:
        with anyio.move_on_after(_SECONDS_TO_OPEN_A_TAB):
            return await Tab.open(browser, self._user_agent)
        raise PlaywrightError("the browser hangs")

    async def _launch(self) -> Browser:
        # Chromium has no sandbox for root, and many containers allow it none.
        if not (hasattr(os, "geteuid") and os.geteuid() == 0):
            with suppress(PlaywrightError):
                return await self._launch_with(sandbox=True)
        try:
            return await self._launch_with(sandbox=False)
        except PlaywrightError as error:
            cause = error.message.splitlines()[0].removeprefix("BrowserType.launch: ")
            raise NitpickerError(
                f"{self._program} does not start as Chromium ({cause}); see --browser-path"
            ) from None

    async def _launch_with(self, sandbox: bool) -> Browser:
        return await self._playwright.chromium.launch(
            executable_path=self._program,
            args=_ARGS,
            chromium_sandbox=sandbox,
            handle_sigint=False,
        )


@asynccontextmanager
async def open_chromium(program: str, user_agent: str) -> AsyncIterator[Chromium]:
    """Start a browser for the length of the block.

    The driver and the browser hang on pipes from this process, so they end when it is killed.
    """
    playwright = await async_playwright().start()
    try:
        chromium = Chromium(playwright, program, user_agent)
        await chromium.start()
        yield chromium
    finally:
        with anyio.CancelScope(shield=True):
            await playwright.stop()


async def _render(job: RenderJob, tab: Tab) -> Rendering | Departure:
    with anyio.move_on_after(job.timeout):
        return await tab.render(job)
    raise FetchError(f"a script was still running after {job.timeout:g} s (--timeout)", retry=False)


async def _view(job: RenderJob, window: Viewport, tab: Tab) -> Viewing | Departure:
    with anyio.move_on_after(job.timeout):
        return await tab.view(job, window)
    raise FetchError(f"a script was still running after {job.timeout:g} s (--timeout)")


async def _wiped(tab: Tab, url: str) -> bool:
    with anyio.move_on_after(_SECONDS_TO_TIDY), suppress(PlaywrightError):
        await tab.wipe(url)
        return True
    return False


async def _discard(tab: Tab) -> None:
    with anyio.move_on_after(_SECONDS_TO_TIDY), suppress(PlaywrightError):
        await tab.close()
