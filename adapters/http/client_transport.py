"""An embedder's httpx client as a transport, so that its auth, headers, cookies and hooks apply."""

import httpx

from nitpicker.adapters.http.cookies import merged


class ClientTransport(httpx.AsyncBaseTransport):
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        headers = dict(request.headers.raw)
        ours = headers.pop(b"cookie", b"")
        built = self._client.build_request(
            request.method, request.url, headers=headers, content=request.content or None
        )
        if cookie := merged(built.headers.pop("cookie", "").encode(), ours):
            built.headers = httpx.Headers([*built.headers.raw, (b"cookie", cookie)])
        return await self._client.send(built, stream=True, follow_redirects=False)
