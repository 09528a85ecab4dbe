"""One tab in a browser context of its own. It renders page after page, wiped in between."""

from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any, Self, TypeVar

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from nitpicker.adapters.browser import sight
from nitpicker.adapters.browser.exceptions import Exceptions
from nitpicker.adapters.browser.interception import Interception, reply
from nitpicker.domain import urls
from nitpicker.domain.archive.page import Image
from nitpicker.domain.errors import FetchError
from nitpicker.domain.rendering.browser import (
    DESKTOP,
    PHONE,
    Departure,
    Rendering,
    RenderJob,
    Viewport,
)
from nitpicker.domain.visual.viewer import Viewing

Result = TypeVar("Result")
_Reader = Callable[[RenderJob, Interception], Awaitable[Result]]

_PROBE = files(__package__).joinpath("probe.js").read_text("utf-8")
_PATIENCE_MS = 2000
# Both viewports may run out of time, and still be read within the timeout.
_SHARE_OF_TIMEOUT_PER_VIEWPORT = 0.4
_SHARE_OF_TIMEOUT_BEFORE_SCROLLING = 0.3
_SECONDS_TO_RELOAD = 0.05
_STORES = "cookies,local_storage,indexeddb,cache_storage"


class Tab:
    """Loads one page at a time, and takes its HTML or its picture."""

    def __init__(self, context: BrowserContext, page: Page, session: CDPSession) -> None:
        self._context = context
        self._page = page
        self._session = session
        self._frame = ""
        self._interception: Interception | None = None
        self._viewport: Viewport | None = None
        self._may_go_on = False
        self._running = anyio.CancelScope()
        self._crashed = False
        self.pages_rendered = 0
        page.on("crash", self._on_crash)

    @classmethod
    async def open(cls, browser: Browser, user_agent: str) -> Self:
        context = await browser.new_context(
            user_agent=user_agent, no_viewport=True, accept_downloads=False, service_workers="block"
        )
        await context.add_init_script(_PROBE)
        page = await context.new_page()
        context.on("page", _close_popup)
        tab = cls(context, page, await context.new_cdp_session(page))
        await tab._intercept()
        return tab

    async def close(self) -> None:
        await self._context.close()

    async def render(self, job: RenderJob) -> Rendering | Departure:
        """Raise PlaywrightError if the tab or the browser crashes."""
        return await self._run(job, self._read)

    async def view(self, job: RenderJob, window: Viewport) -> Viewing | Departure:
        """Raise PlaywrightError if the tab or the browser crashes."""
        return await self._run(job, partial(self._see, window))

    async def _run(self, job: RenderJob, read: _Reader[Result]) -> Result | Departure:
        self.pages_rendered += 1
        # A crashed tab leaves every call unanswered.
        with anyio.CancelScope() as self._running:
            if not self._crashed:
                return await self._intercepted(job, read)
        raise PlaywrightError("the tab crashed")

    async def wipe(self, url: str) -> None:
        """Stop the page, and forget what it stored, so that the order of pages does not matter."""
        retired = await self._evaluate("__nitpicker.retire()")
        # A navigation is half the cost of a page, so it is spent only where needed.
        if self._may_go_on or self._page.workers or not retired:
            await self._page.goto("about:blank", wait_until="commit", timeout=0)
        stores = {"origin": urls.origin_of(url), "storageTypes": _STORES}
        await self._session.send("Storage.clearDataForOrigin", stores)

    async def _intercepted(self, job: RenderJob, read: _Reader[Result]) -> Result | Departure:
        refusal = None
        async with anyio.create_task_group() as tasks:
            self._interception = requests = Interception(self._session, self._frame, job, tasks)
            try:
                result = await read(job, requests)
            except (FetchError, PlaywrightError) as error:
                refusal = error  # the task group would wrap it
            finally:
                self._interception = None
            tasks.cancel_scope.cancel()
        self._may_go_on = requests.may_go_on
        if refusal:
            raise refusal
        return Departure(requests.departure) if requests.departure else result

    async def _read(self, job: RenderJob, requests: Interception) -> Rendering:
        rendering = await self._read_on_desktop(job, requests)
        if rendering.images:
            requests.keep_page()
            on_phone = await self._images_on_phone(job, requests)
            rendering = rendering._replace(images=rendering.images + on_phone)
        return rendering

    async def _see(self, window: Viewport, job: RenderJob, requests: Interception) -> Viewing:
        await self._load(window, job, requests)
        requests.keep_page()
        seen = await self._evaluate(sight.SCRIPT)
        facts, moving, clip = sight.read(seen, window)
        shot = await self._session.send("Page.captureScreenshot", clip)
        browser = self._context.browser.version if self._context.browser else ""
        facts = facts._replace(errors=self._exceptions.of_page(job.url), browser=browser)
        return Viewing(facts, b64decode(shot["data"]), moving)

    async def _intercept(self) -> None:
        # Playwright's own routing does not see the later hops of a redirect.
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._on_request)
        self._exceptions = Exceptions(self._session, self._frame)
        await self._session.send("Runtime.enable")
        await self._session.send("Fetch.enable")

    def _on_crash(self, _: Page) -> None:
        self._crashed = True
        self._running.cancel()

    async def _on_request(self, event: dict[str, Any]) -> None:
        if self._interception:
            self._interception.take(event)
        else:
            await reply(self._session, event, None)

    async def _load(self, window: Viewport, job: RenderJob, requests: Interception) -> None:
        await self._resize(window)
        outcome = await self._session.send("Page.navigate", {"url": job.url})
        if cause := outcome.get("errorText"):
            raise FetchError(f"the browser does not show the page: {cause}", retry=False)
        await self._look_through(job, requests)

    async def _read_on_desktop(self, job: RenderJob, requests: Interception) -> Rendering:
        await self._load(DESKTOP, job, requests)
        rendering = _rendering(await self._evaluate("__nitpicker.read(true)"), DESKTOP)
        rendering = rendering._replace(errors=self._exceptions.of_page(job.url))
        return rendering if job.measure_images else rendering._replace(images=())

    async def _images_on_phone(self, job: RenderJob, requests: Interception) -> tuple[Image, ...]:
        # This empties the memory cache. Chromium would prefer a larger srcset file found there.
        await self._session.send("Network.setCacheDisabled", {"cacheDisabled": True})
        await self._resize(PHONE)
        await self._look_through(job, requests)
        return _rendering(await self._evaluate("__nitpicker.read(false)"), PHONE).images

    async def _look_through(self, job: RenderJob, requests: Interception) -> None:
        with anyio.move_on_after(job.timeout * _SHARE_OF_TIMEOUT_PER_VIEWPORT):
            with anyio.move_on_after(job.timeout * _SHARE_OF_TIMEOUT_BEFORE_SCROLLING) as loading:
                await self._quiet(requests)
            if loading.cancelled_caught:
                requests.give_up()
                await self._evaluate("__nitpicker.untilQuiet(0)")
            if await self._evaluate("__nitpicker.scroll()"):
                await self._quiet(requests)

    async def _quiet(self, requests: Interception) -> None:
        while True:
            await requests.idle()
            begun = requests.begun
            await self._evaluate(f"__nitpicker.untilQuiet({_PATIENCE_MS})")
            if requests.begun == begun:
                return

    async def _resize(self, viewport: Viewport) -> None:
        if viewport != self._viewport:
            self._viewport = width, height, ratio = viewport
            metrics = {"width": width, "height": height, "deviceScaleFactor": ratio}
            await self._session.send(
                "Emulation.setDeviceMetricsOverride", metrics | {"mobile": False}
            )

    async def _evaluate(self, expression: str) -> Any:
        call = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        while True:
            try:
                return (await self._session.send("Runtime.evaluate", call))["result"].get("value")
            except PlaywrightError as error:
                if not _is_reload(error) or self._page.is_closed():
                    raise
            await anyio.sleep(_SECONDS_TO_RELOAD)


def _is_reload(error: PlaywrightError) -> bool:
    return any(sign in error.message for sign in ("navigated", "context was destroyed"))


def _rendering(seen: Any, viewport: Viewport) -> Rendering:
    try:
        images = tuple(Image(**image, viewport_width=viewport.width) for image in seen["images"])
        links = tuple((str(href), str(words)) for href, words in seen["shadowLinks"])
        return Rendering(str(seen["html"]), images, tuple(map(str, seen["mentioned"])), links)
    except (TypeError, KeyError, ValueError):
        raise FetchError("the page's scripts keep it from being read", retry=False) from None


async def _close_popup(page: Page) -> None:
    with suppress(PlaywrightError):
        await page.close()
