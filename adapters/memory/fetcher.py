"""A Fetcher that answers from a dictionary."""

from collections.abc import Callable, Mapping

import anyio.lowlevel

from nitpicker.adapters.cookies import RunCookies
from nitpicker.domain import urls
from nitpicker.domain.fetching.visits import Request, Response

# A string is an HTML page. A function may raise FetchError.
Reply = str | Response | Callable[[Request], Response]

_HTML = {"content-type": "text/html; charset=utf-8"}


class MemoryFetcher:
    """A Fetcher without a network, for tests.

    `replies` is keyed by URL and may be edited between runs. Any other URL answers 404. A reply may
    have a `set-cookie` header, with a line for each cookie. They are sent back until
    `forget_cookies` is called.
    """

    def __init__(self, replies: Mapping[str, Reply] | None = None) -> None:
        self.replies = dict(replies or {})
        self.requests: list[Request] = []
        self._cookies = RunCookies()

    def forget_cookies(self) -> None:
        self._cookies = RunCookies()

    async def fetch(self, request: Request) -> Response:
        await anyio.lowlevel.checkpoint()
        cookie = self._cookies.header_for(request).decode(errors="surrogateescape")
        sent = (
            request._replace(headers={**request.headers, "cookie": cookie}) if cookie else request
        )
        self.requests.append(sent)
        response = self._answer(sent)
        if lines := response.headers.get("set-cookie"):
            self._cookies.take(request, lines.encode(errors="surrogateescape").splitlines())
        return response._replace(has_cookies=True) if cookie or lines else response

    def _answer(self, request: Request) -> Response:
        address = urls.parse(request.url)
        spellings = (address.request, address.url) if address else ()
        reply = next((self.replies[url] for url in spellings if url in self.replies), None)
        if reply is None:
            return Response(404, "Not Found", _HTML, b"<title>Not found</title>")
        if isinstance(reply, str):
            return Response(200, "OK", _HTML, reply.encode())
        response = reply if isinstance(reply, Response) else reply(request)
        etag = response.headers.get("etag")
        if etag and response.status == 200 and etag == request.headers.get("if-none-match"):
            return Response(304, "Not Modified", {"etag": etag})
        return response
