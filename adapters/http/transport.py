"""An httpx transport on aiohttp's connection pool, which takes less CPU than httpcore's."""

import ssl
from collections.abc import AsyncIterator

import aiohttp
import httpx
from yarl import URL

_LONGEST_HEADER = 256 * 1024  # Chromium's limit; a long Content-Security-Policy needs it


class PooledTransport(httpx.AsyncBaseTransport):
    """It adds nothing to a request: no cookies, redirects, decoding or timeouts."""

    def __init__(self, tls: ssl.SSLContext) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(),
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            response = await self._session.request(
                request.method,
                URL(str(request.url), encoded=True),
                headers=request.headers.multi_items(),
                data=request.content or None,
                allow_redirects=False,
            )
        except aiohttp.ClientResponseError as error:
            raise httpx.RemoteProtocolError(f"not valid HTTP: {error.message}") from error
        except aiohttp.ClientError as error:
            raise httpx.ConnectError(str(error)) from error
        reason = (response.reason or "").encode(errors="surrogateescape")
        return httpx.Response(
            response.status,
            headers=response.raw_headers,
            stream=_Body(response),
            extensions={"reason_phrase": reason},
        )

    async def aclose(self) -> None:
        await self._session.close()


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._response.content.readany():
                yield chunk
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise httpx.ReadError("the body is cut off") from error

    async def aclose(self) -> None:
        # The connection returns to the pool only if the body was read to its end.
        self._response.release()
