"""A visit without a browser: one request, and the reading of its answer."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256

from w3lib.encoding import html_to_unicode

from nitpicker.domain import headers, urls
from nitpicker.domain.dom import PageReader
from nitpicker.domain.errors import FetchError
from nitpicker.domain.exclusions import find_keyword
from nitpicker.domain.extraction import parse_document, read_page, read_title, refresh_target
from nitpicker.domain.page import Answer, Metadata, Snapshot, Validators, is_failure
from nitpicker.domain.ports import Fetcher
from nitpicker.domain.visits import (
    Failed,
    Fetched,
    NotModified,
    Purpose,
    Reading,
    Redirected,
    Request,
    Response,
    Skipped,
    Unread,
    Visit,
    VisitResult,
)

_REDIRECT_CODES = (301, 302, 303, 307, 308)


class HttpVisitor:
    def __init__(self, fetcher: Fetcher, reader: PageReader) -> None:
        self._fetcher = fetcher
        self._reader = reader

    async def visit(self, visit: Visit) -> VisitResult:
        got = await _fetch_for_reading(self._fetcher, visit)
        return read_response(visit, got, self._reader) if isinstance(got, Response) else got


class PipelinedVisitor:
    """Leaves a page to `read`, which stands in for `read_response` on another core."""

    def __init__(
        self, fetcher: Fetcher, read: Callable[[Visit, Response], Awaitable[VisitResult]]
    ) -> None:
        self._fetcher = fetcher
        self._read = read

    async def visit(self, visit: Visit) -> VisitResult | Unread:
        got = await _fetch_for_reading(self._fetcher, visit)
        if not isinstance(got, Response):
            return got
        read = partial(self._read, visit, got)
        # A server in trouble must be heard before the next request goes out.
        return await read() if is_failure(got.status) else Unread(read)


async def _fetch_for_reading(fetcher: Fetcher, visit: Visit) -> Response | VisitResult:
    try:
        response = await revalidate(fetcher, visit.request, visit.validators)
    except FetchError as error:
        return Failed(str(error), error.retry)
    return settle_unread(visit, response) or response


async def revalidate(fetcher: Fetcher, request: Request, validators: Validators) -> Response:
    response = await fetcher.fetch(_conditional(request, validators))
    robots_tag = response.headers.get("x-robots-tag", validators.robots_tag)
    if response.status == 304 and robots_tag != validators.robots_tag:
        # A server setting can turn indexing off while the file, and so its ETag, stays the same.
        return await fetcher.fetch(request)
    return response


def _conditional(request: Request, validators: Validators) -> Request:
    if not (validators.etag or validators.last_modified):
        return request
    sent = dict(request.headers)
    if validators.etag:
        sent["if-none-match"] = validators.etag
    if validators.last_modified:
        sent["if-modified-since"] = validators.last_modified
    return request._replace(headers=sent)


def settle_unread(visit: Visit, response: Response) -> VisitResult | None:
    """Return the result if it takes no parsing: a redirect, no change, or no HTML."""
    request, stored = visit.request, visit.validators
    status, received = response.status, response.headers
    if status == 304:
        confirmed = stored._replace(etag=headers.etag_of(received) or stored.etag)
        return NotModified(Answer(304, headers=headers.refreshing(received)), confirmed)
    if status in _REDIRECT_CODES and "location" in received:
        if target := urls.parse(received["location"], request.url):
            return Redirected(status, target.request)
        if urls.absolute(received["location"], request.url) is None:
            return Failed("redirect to a malformed URL")
    answer = headers.answer_of(status, response.reason, received)
    if request.purpose is Purpose.RESOURCE or request.purpose is Purpose.FILE:
        return Fetched(answer, body=response.body)
    if not answer.is_html:
        return Fetched(answer, validators=validators_of(visit, response))
    if stored.digest and stored.digest == digest_of(response):
        confirmed = validators_of(visit, response)._replace(loaded=stored.loaded)
        return NotModified(answer, confirmed)
    return None


def read_response(visit: Visit, response: Response, reader: PageReader) -> VisitResult:
    """Read an HTML response. This is where the CPU time of a crawl goes."""
    encoding, html = html_to_unicode(response.headers.get("content-type"), response.body)
    return read_html(visit, response, reader, html, encoding)


def read_html(
    visit: Visit, response: Response, reader: PageReader, html: str, encoding: str
) -> VisitResult:
    """Read `html`, which is the text of the response or a browser's rendering of it."""
    url = visit.request.url
    answer = headers.answer_of(response.status, response.reason, response.headers)
    validators = validators_of(visit, response)
    root = parse_document(reader, html)
    if visit.request.purpose is Purpose.TITLE:
        reading = Reading(Metadata(title=" ".join(read_title(root).split())))
        return Fetched(answer, reading, validators=validators)
    keywords = () if is_failure(answer.status) else visit.rules.exclude_keywords
    if matched := find_keyword(html, keywords):
        reason = {"matchedText": matched, "excludeKeywords": keywords}
        return Skipped(json.dumps(reason, ensure_ascii=False, separators=(",", ":")), fetched=True)
    reading = read_page(root, url, encoding, visit.rules)
    refresh = refresh_target(response.headers.get("refresh", ""), url) or reading.refresh_to
    if refresh and answer.is_success:
        here, target = (urls.parse(text, None, visit.rules.drop_query) for text in (url, refresh))
        if here and target and target.url != here.url:
            return Redirected(answer.status, target.request)
    return Fetched(answer, reading, Snapshot.of(html), validators, encoding)


def validators_of(visit: Visit, response: Response) -> Validators:
    # A server answers 304 only in place of a 200.
    received = response.headers if response.status == 200 else {}
    return Validators(
        headers.etag_of(received),
        headers.last_modified_of(received),
        digest_of(response),
        visit.rules.key,
        response.headers.get("x-robots-tag"),
    )


def digest_of(response: Response) -> str:
    """Digest the body, and the parts of the head that change what it means."""
    head = [response.headers.get(name) for name in ("content-type", "x-robots-tag", "refresh")]
    digest = sha256(repr((response.status, head)).encode())
    digest.update(response.body)
    return digest.hexdigest()[:32]
