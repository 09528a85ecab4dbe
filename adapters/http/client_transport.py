"""An embedder's httpx client as a transport, so that its auth, headers, cookies and hooks apply."""

import httpx

from nitpicker.adapters.cookies import merged, without

# The extension of a request that names the server's cookies which it must not carry.
WITHHELD_COOKIES = "nitpicker.withheld_cookies"


class ClientTransport(httpx.AsyncBaseTransport):
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._given = {cookie.name.encode() for cookie in client.cookies.jar}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        headers = dict(request.headers.raw)
        ours = headers.pop(b"cookie", b"")
        built = self._client.build_request(
            request.method, request.url, headers=headers, content=request.content or None
        )
        withheld = request.extensions.get(WITHHELD_COOKIES, set()) - self._given
        if cookie := merged(without(built.headers.pop("cookie", "").encode(), withheld), ours):
            built.headers = httpx.Headers([*built.headers.raw, (b"cookie", cookie)])
        return await self._client.send(built, stream=True, follow_redirects=False)
