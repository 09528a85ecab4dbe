"""A visit without a browser: one request, and the reading of its answer."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256

from nitpicker.domain import urls
from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.changes import Difference
from nitpicker.domain.archive.indexing import in_headers
from nitpicker.domain.archive.page import Answer, Metadata, Snapshot, Validators, is_failure
from nitpicker.domain.changes.comparison import compare_html
from nitpicker.domain.changes.file_comparison import content_of
from nitpicker.domain.errors import FetchError, UsageError
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.metadata import read_title, refresh_target
from nitpicker.domain.extraction.parsing import decode, parse_document
from nitpicker.domain.extraction.reading import read_page
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.challenges import announces_challenge, looks_like_challenge
from nitpicker.domain.fetching.headers import security_digests
from nitpicker.domain.fetching.soft_404s import is_markup
from nitpicker.domain.fetching.visits import (
    Baseline,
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
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.urls.exclusions import find_keyword

_REDIRECT_CODES = (301, 302, 303, 307, 308)
_START_OF_A_PAGE = 64 * 1024  # enough for its title


class HttpVisitor:
    """The plain Visitor, which fetches a page and reads it in this process."""

    def __init__(self, fetcher: Fetcher, reader: PageReader) -> None:
        self._fetcher = fetcher
        self._reader = reader

    async def visit(self, visit: Visit) -> VisitResult:
        got = await _fetch_for_reading(self._fetcher, visit)
        return read_response(visit, got, self._reader) if isinstance(got, Response) else got


class PipelinedVisitor:
    """A Visitor that leaves each page to `read`, a `read_response` on another core."""

    def __init__(
        self,
        fetcher: Fetcher,
        read: Callable[[Visit, Response, Baseline | None], Awaitable[VisitResult]],
    ) -> None:
        self._fetcher = fetcher
        self._read = read

    async def visit(self, visit: Visit) -> VisitResult | Unread:
        got = await _fetch_for_reading(self._fetcher, visit)
        if not isinstance(got, Response):
            return got
        read = partial(self._read, visit, got)
        # A server in trouble must be heard before the next request goes out.
        return await read(None) if is_failure(got.status) else Unread(read)


async def _fetch_for_reading(fetcher: Fetcher, visit: Visit) -> Response | VisitResult:
    try:
        response = await revalidate(fetcher, visit.request, visit.validators)
    except FetchError as error:
        return Failed(str(error), error.retry)
    return result_without_parsing(visit, response) or response


def result_without_parsing(visit: Visit, response: Response) -> VisitResult | None:
    """Return the result if it takes no parsing: a redirect, no change, or no HTML."""
    request, stored = visit.request, visit.validators
    status, received = response.status, response.headers
    if status == 304:
        confirmed = stored._replace(etag=headers.etag_of(received) or stored.etag)
        refreshed = Answer(304, headers=headers.refreshing(received))
        return NotModified(refreshed, confirmed, response.has_cookies)
    if status in _REDIRECT_CODES and "location" in received:
        if target := urls.parse(received["location"], request.url):
            return Redirected(status, target.request, target.fragment)
        if urls.absolute(received["location"], request.url) is None:
            return Failed("redirect to a malformed URL")
    answer = headers.answer_of(status, response.reason, received)
    fetched = partial(Fetched, answer, has_cookies=response.has_cookies)
    if request.purpose is Purpose.DOWNLOAD:
        return fetched(body=response.body)
    is_compared = request.file_bytes and answer.is_success and not answer.is_html
    body = response.body if len(response.body) <= request.file_bytes else b""
    content = content_of(answer, body) if is_compared else None
    if request.purpose is Purpose.RESOURCE:
        if is_markup(start := body[:_START_OF_A_PAGE]):
            return fetched(content=content, body=start)
        is_mistyped = body and answer.is_html and answer.is_success
        return fetched(content=content_of(answer, body) if is_mistyped else content)
    if request.purpose is Purpose.PAGE and announces_challenge(status, received):
        return _challenged(status)
    if not answer.is_html:
        return fetched(validators=validators_of(visit, response), content=content)
    if stored.digest and stored.digest == digest_of(response):
        confirmed = validators_of(visit, response)._replace(loaded=stored.loaded)
        if confirmed.security == stored.security:
            return NotModified(answer, confirmed, response.has_cookies)
    return None


def read_response(
    visit: Visit, response: Response, reader: PageReader, baseline: Baseline | None = None
) -> VisitResult:
    """Read an HTML response. This is where the CPU time of a crawl goes."""
    try:
        encoding, html = decode(response.headers.get("content-type"), response.body)
        result = read_html(visit, response, reader, html, encoding)
        if not (baseline and isinstance(result, Fetched) and result.snapshot):
            return result
        if baseline.snapshot == result.snapshot:
            return result._replace(difference=Difference())
        contents, url = ContentReader(reader, baseline.rules), visit.request.url
        return result._replace(
            difference=compare_html(baseline.snapshot.html(), html, url, encoding, contents)
        )
    except UsageError:  # one of the user's patterns, which would fail on page after page
        raise
    except BaseException as error:
        # No single page may end a run. A panic in a library's Rust code is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        return Failed(f"the page cannot be read ({type(error).__name__}: {str(error)[:200]})")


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
    reading = read_page(root, url, encoding, visit.rules, in_headers(response.headers, url))
    if looks_like_challenge(reading.meta.title or "", len(reading.links)):
        return _challenged(response.status)
    refresh = refresh_target(response.headers.get("refresh", ""), url) or reading.refresh_to
    if refresh and answer.is_success:
        here, target = (urls.parse(text, None, visit.rules.drop_query) for text in (url, refresh))
        if here and target and target.url != here.url:
            return Redirected(answer.status, target.request, target.fragment)
    return Fetched(
        answer, reading, Snapshot.of(html), validators, encoding, has_cookies=response.has_cookies
    )


def _challenged(status: int) -> Failed:
    return Failed(f"{failure_codes.CHALLENGE} (HTTP {status})")


def validators_of(visit: Visit, response: Response) -> Validators:
    # A server answers 304 only in place of a 200.
    received = response.headers if response.status == 200 else {}
    return Validators(
        headers.etag_of(received),
        headers.last_modified_of(received),
        digest_of(response),
        visit.rules.key,
        response.headers.get("x-robots-tag"),
        security=security_digests(response.headers),
    )


def digest_of(response: Response) -> str:
    """Digest the body, and the parts of the head that change what it means."""
    head = [response.headers.get(name) for name in ("content-type", "x-robots-tag", "refresh")]
    digest = sha256(repr((response.status, head)).encode())
    digest.update(response.body)
    return digest.hexdigest()[:32]


async def revalidate(fetcher: Fetcher, request: Request, validators: Validators) -> Response:
    """Ask whether a URL has changed, and fetch it in full if its 304 is at odds with our copy."""
    response = await fetcher.fetch(_conditional(request, validators))
    if response.status != 304 or _confirms(request, response, validators):
        return response
    return await fetcher.fetch(request)


def _confirms(request: Request, response: Response, stored: Validators) -> bool:
    """Whether a 304 proves the stored page unchanged.

    A 304 may leave headers out. Spot checks see to the security headers that it leaves out.
    """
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
