"""Conditional requests. A server setting can change a header while a page and its ETag stay."""

from nitpicker.domain.archive.page import Validators
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.security_headers import security_digests
from nitpicker.domain.fetching.visits import Purpose, Request, Response
from nitpicker.domain.ports.network import Fetcher


class Revalidator:
    """A 304 may leave headers out, which only a full answer tells from their removal.

    For X-Robots-Tag each such page is fetched in full. For security headers, one page vouches for
    all that had the same ones.
    """

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._still_holds: dict[str, bool] = {}

    async def fetch(self, request: Request, validators: Validators) -> Response:
        response = await self._fetcher.fetch(_conditional(request, validators))
        if response.status != 304 or self._is_confirmed(request, response, validators):
            return response
        response = await self._fetcher.fetch(request)
        if (stored := validators.security) and self._still_holds.get(stored, True):
            self._still_holds[stored] = security_digests(response.headers) == stored
        return response

    def _is_confirmed(self, request: Request, response: Response, validators: Validators) -> bool:
        if response.headers.get("x-robots-tag") != validators.robots_tag:
            return False
        sent, stored = security_digests(response.headers), validators.security
        if sent == stored or request.purpose is not Purpose.PAGE:
            return True
        is_part = set((sent or "").split()) <= set((stored or "").split())
        return is_part and self._still_holds.get(stored or "", False)


def _conditional(request: Request, validators: Validators) -> Request:
    if not (validators.etag or validators.last_modified):
        return request
    sent = dict(request.headers)
    if validators.etag:
        sent["if-none-match"] = headers.if_none_match(validators.etag)
    if validators.last_modified:
        sent["if-modified-since"] = validators.last_modified
    return request._replace(headers=sent)
