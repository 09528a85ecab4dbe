"""Conditional requests. A server setting can change a header while a page and its ETag stay."""

from nitpicker.domain.archive.page import Validators
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.security_headers import security_digests
from nitpicker.domain.fetching.visits import Purpose, Request, Response
from nitpicker.domain.ports.network import Fetcher


async def revalidate(fetcher: Fetcher, request: Request, validators: Validators) -> Response:
    """Ask whether a URL has changed, and fetch it in full if its 304 is at odds with our copy."""
    response = await fetcher.fetch(_conditional(request, validators))
    if response.status != 304 or _confirms(request, response, validators):
        return response
    return await fetcher.fetch(request)


def _confirms(request: Request, response: Response, stored: Validators) -> bool:
    """A 304 may leave headers out. Spot checks see to the security headers that it leaves out."""
    received = response.headers
    if received.get("x-robots-tag") != stored.robots_tag:
        return False
    # Many servers answer 304 for any earlier date, such as that of a file that was put back.
    if not stored.etag and received.get("last-modified") not in (None, stored.last_modified):
        return False
    sent = security_digests(received) if request.purpose is Purpose.PAGE else None
    return not sent or set(sent.split()) <= set((stored.security or "").split())


def _conditional(request: Request, validators: Validators) -> Request:
    if not (validators.etag or validators.last_modified):
        return request
    sent = dict(request.headers)
    if validators.etag:
        sent["if-none-match"] = headers.if_none_match(validators.etag)
    if validators.last_modified:
        sent["if-modified-since"] = validators.last_modified
    return request._replace(headers=sent)
