"""A Fetcher that answers from a dictionary."""

from collections.abc import Callable, Mapping

import anyio.lowlevel

from nitpicker.domain import urls
from nitpicker.domain.fetching.visits import Request, Response

# A string is an HTML page. A function may raise FetchError.
Reply = str | Response | Callable[[Request], Response]

_HTML = {"content-type": "text/html; charset=utf-8"}


class MemoryFetcher:
    """`replies` is keyed by URL and may be edited between runs. Any other URL answers 404."""

    def __init__(self, replies: Mapping[str, Reply] | None = None) -> None:
        self.replies = dict(replies or {})
        self.requests: list[Request] = []

    async def fetch(self, request: Request) -> Response:
        await anyio.lowlevel.checkpoint()
        self.requests.append(request)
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
