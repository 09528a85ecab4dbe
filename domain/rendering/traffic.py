"""Which of a page's requests are sent, and what passes between the browser and the server."""

from collections.abc import Mapping
from hashlib import sha256

from nitpicker.domain.archive.page import Dependency, is_failure
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.visits import Request, Response
from nitpicker.domain.rendering.browser import PageRequest, Use

# These stand in a Dependency's digest, so that the same mishap next time is no change.
REFUSED = "refused"
FAILED = "failed"
# No GET can show that these are as they were.
POSTED = "posted"
UNFINISHED = "unfinished"

# POST is how GraphQL and search APIs are read; OPTIONS is the CORS preflight.
_DATA_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_FETCHERS_OWN = ("host", "connection", "content-length", "accept-encoding", "user-agent")
_CONDITIONS = ("if-none-match", "if-modified-since")
_NOT_FOR_THE_BROWSER = (
    *("content-encoding", "content-length", "transfer-encoding"),  # the body is decoded
    *("content-disposition", "refresh", "www-authenticate", "clear-site-data", "alt-svc"),
)


def is_sent(request: PageRequest) -> bool:
    """Whether a page's request goes out.

    Only what may shape the page is worth a request. Forms are never submitted.
    """
    if request.use is Use.DATA:
        return request.method in _DATA_METHODS
    return request.method == "GET" and request.use not in (Use.STREAM, Use.EXTRA)


def is_resource(request: PageRequest) -> bool:
    """Whether the URL gets a row, whose status the run then checks with a GET."""
    return request.method == "GET" and request.use is not Use.EXTRA


def outgoing(ours: Request, asked: PageRequest) -> Request:
    """Add the page's headers to ours. Its own Authorization, such as a bearer token, wins."""
    theirs = _without(asked.headers, (*_FETCHERS_OWN, *_CONDITIONS))
    sent = {**ours.headers, **theirs}
    if "cookie" in ours.headers and "cookie" in theirs:
        sent["cookie"] = f"{ours.headers['cookie']}; {theirs['cookie']}"
    return ours._replace(headers=sent, method=asked.method, body=asked.body)


def for_browser(response: Response) -> Response:
    # What the browser took from its cache, we would not know that the page had loaded.
    passed = _without(response.headers, _NOT_FOR_THE_BROWSER) | {"cache-control": "no-store"}
    return response._replace(headers=passed)


def as_document(response: Response, encoding: str) -> Response:
    """Have the browser show the body whatever the status, and decode it as we do."""
    shown = for_browser(response)
    passed = dict(shown.headers)
    if encoding == "utf-8":
        passed["content-type"] = f"{headers.media_type(passed)}; charset=utf-8"
    return Response(200, "OK", passed, shown.body)


def dependency_on(url: str, response: Response | None) -> Dependency:
    if response is None or is_failure(response.status):
        return marked(url, FAILED)
    received = response.headers
    digest = sha256(repr((response.status, received.get("location"))).encode())
    if response.status < 400:  # an error page often holds a time or a request id
        digest.update(response.body)
    validators = received if response.status == 200 else {}
    etag, date = headers.etag_of(validators), headers.last_modified_of(validators)
    return Dependency(url, etag, date, digest.hexdigest()[:16])


def marked(url: str, mark: str) -> Dependency:
    return Dependency(url, None, None, mark)


def was_answered(dependency: Dependency) -> bool:
    return dependency.digest not in (REFUSED, FAILED, UNFINISHED)


def can_be_revalidated(dependency: Dependency) -> bool:
    return dependency.digest not in (POSTED, UNFINISHED)


def _without(given: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in given.items() if name not in names}
