"""Answers every request of one page load, as the DevTools Fetch domain hands them over."""

from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup
from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from nitpicker.domain import urls
from nitpicker.domain.fetching.visits import Response
from nitpicker.domain.rendering.browser import PageRequest, RenderJob, Use

_MOST_RELOADS = 2
_USES = {
    "Document": Use.FRAME,
    "Script": Use.SCRIPT,
    "XHR": Use.DATA,
    "Fetch": Use.DATA,
    "Preflight": Use.DATA,
    "Media": Use.STREAM,
    "EventSource": Use.STREAM,
    "Ping": Use.EXTRA,
    "Prefetch": Use.EXTRA,
    "Manifest": Use.EXTRA,
    "CSPViolationReport": Use.EXTRA,
}


class Interception:
    """Stands between one page and the network.

    A page that leaves sets `departure` and cancels `tasks`.
    """

    def __init__(self, session: CDPSession, frame: str, job: RenderJob, tasks: TaskGroup) -> None:
        self._session = session
        self._frame = frame
        self._job = job
        self._tasks = tasks
        self._documents = 0
        self._open = 0
        self._loads: set[anyio.CancelScope] = set()
        self._idle = anyio.Event()
        self._may_leave = True
        self._loads_data = False
        self.begun = 0
        self.departure: str | None = None

    def take(self, event: dict[str, Any]) -> None:
        self.begun += 1
        self._open += 1
        if self._idle.is_set():
            self._idle = anyio.Event()
        self._tasks.start_soon(self._answer, event)

    def keep_page(self) -> None:
        """Hold the tab on this page. From now on, a redirect or a reload is ignored."""
        self._may_leave = False

    def give_up(self) -> None:
        """Fail the open requests. One script that never comes would hold up the whole document."""
        for load in self._loads:
            load.cancel()

    @property
    def may_go_on(self) -> bool:
        """Whether the page could make further requests without any timer or event."""
        return self._loads_data or self._open > 0

    async def idle(self) -> None:
        while self._open:
            await self._idle.wait()

    async def _answer(self, event: dict[str, Any]) -> None:
        request = _request_of(event)
        if request.use is Use.FRAME and event["frameId"] == self._frame:
            response = self._navigate(request)
        elif self._documents:
            self._loads_data |= request.use is Use.DATA
            response = await self._load(request)
        else:
            response = None  # the tab's previous page asked for it
        await reply(self._session, event, response)
        if self.departure:
            self._tasks.cancel_scope.cancel()
        self._open -= 1
        if not self._open:
            self._idle.set()

    async def _load(self, request: PageRequest) -> Response | None:
        response = None
        with anyio.CancelScope() as load:
            self._loads.add(load)
            response = await self._job.load(request)
        self._loads.discard(load)
        return response

    def _navigate(self, request: PageRequest) -> Response | None:
        if request.method != "GET" or not self._may_leave:
            return None
        if self._documents and _row_of(request.url) != _row_of(self._job.url):
            self.departure = self.departure or request.url
            return None
        self._documents += 1
        return self._job.document if self._documents <= 1 + _MOST_RELOADS else None


async def reply(session: CDPSession, event: dict[str, Any], response: Response | None) -> None:
    answer = {"requestId": event["requestId"]}
    if response is not None:
        headers = [{"name": name, "value": value} for name, value in response.headers.items()]
        answer_in_full = answer | {
            "responseCode": response.status,
            "responsePhrase": "OK" if response.status == 200 else "Other",
            "responseHeaders": headers,
            "body": b64encode(response.body).decode(),
        }
        # Chromium refuses a malformed header; the request then fails like any other.
        with suppress(PlaywrightError):
            await session.send("Fetch.fulfillRequest", answer_in_full)
            return
    # The page may have withdrawn the request. "Aborted" alone brings up no error page.
    with suppress(PlaywrightError):
        await session.send("Fetch.failRequest", answer | {"errorReason": "Aborted"})


def _request_of(event: dict[str, Any]) -> PageRequest:
    request, kind = event["request"], event["resourceType"]
    headers = {name.lower(): value for name, value in request["headers"].items()}
    use = _USES.get(kind, Use.ASSET)
    is_favicon = kind == "Other" and headers.get("accept", "").startswith("image/")
    if is_favicon or "prefetch" in headers.get("sec-purpose", ""):
        use = Use.EXTRA
    elif request["method"] == "OPTIONS":
        use = Use.DATA
    parts = (b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return PageRequest(request["url"], use, request["method"], headers, b"".join(parts))


def _row_of(url: str) -> str | None:
    address = urls.parse(url)
    return address.url if address else None
