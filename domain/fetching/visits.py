"""One request and what came of it. Visits and their results can be pickled."""

from collections.abc import Awaitable, Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from nitpicker.domain.archive.changes import Difference
from nitpicker.domain.archive.file import FileContent
from nitpicker.domain.archive.page import (
    Answer,
    Image,
    Link,
    Metadata,
    Reference,
    Snapshot,
    Validators,
)
from nitpicker.domain.config.ignore_rules import IgnoreRules


class Purpose(StrEnum):
    """Why a URL is requested, which says how much of its body is needed."""

    PAGE = "page"  # all of it, if it is HTML
    TITLE = "title"  # enough HTML for the title
    RESOURCE = "resource"  # none
    DOWNLOAD = "download"  # all of it, whatever it is


class Request(NamedTuple):
    """One request, a GET unless a rendered page's script asks otherwise.

    It does not follow redirects. `timeout` covers the whole response. Whatever the purpose, a
    file that is not HTML is wanted whole if it has at most `file_bytes`. A fetcher that leaves
    its body empty has the file compared by its headers. Cookies that a request `in_session`
    is given must go to no request outside it. A `first_visit` neither carries nor keeps the
    cookies that servers set, except those that the user gave or that came as a request `logs_in`.
    """

    url: str
    headers: Mapping[str, str]
    purpose: Purpose
    timeout: float
    max_bytes: int
    method: str = "GET"
    body: bytes = b""
    file_bytes: int = 0
    in_session: bool = False
    first_visit: bool = False
    logs_in: bool = False


class Response(NamedTuple):
    """The answer to one request.

    Header names are in lower case. The body is free of any content coding.
    """

    status: int
    reason: str = ""
    headers: Mapping[str, str] = {}
    body: bytes = b""
    has_cookies: bool = False  # the request carried a cookie that a server had set, or it sets one


class ReadingRules(NamedTuple):
    """The settings that decide what is taken from a page. `key` changes whenever they do."""

    drop_query: bool = False
    images: bool = True
    exclude_keywords: tuple[str, ...] = ()
    key: str = ""


class Visit(NamedTuple):
    """A request, with the stored validators if they may be trusted."""

    request: Request
    rules: ReadingRules
    validators: Validators = Validators()


class Reading(NamedTuple):
    """What a page holds. `spellings` has the URLs that are requested in another form."""

    meta: Metadata
    links: tuple[Link, ...] = ()
    images: tuple[Image, ...] = ()
    resources: tuple[str, ...] = ()
    spellings: Mapping[str, str] = {}
    refresh_to: str | None = None
    references: tuple[Reference, ...] = ()
    template: str | None = None
    noindex: bool | None = None
    exceptions: str | None = None


class Fetched(NamedTuple):
    """A final answer, of any status. For a rendered page, `source` is what the server sent."""

    answer: Answer
    reading: Reading = Reading(Metadata(title=""))
    snapshot: Snapshot | None = None
    validators: Validators = Validators()
    encoding: str = "utf-8"
    source: Snapshot | None = None
    body: bytes = b""  # for Purpose.DOWNLOAD, and the start of a resource that is a web page
    content: FileContent | None = None  # of a file that is the site's own
    difference: Difference | None = None  # from the stored snapshot, if it has been worked out
    has_cookies: bool = False  # as in `Response`


class NotModified(NamedTuple):
    """A 304, or the same body as last time."""

    answer: Answer
    validators: Validators
    has_cookies: bool = False


class Redirected(NamedTuple):
    """The answer leads to another URL.

    `status` is the document's own when a refresh or a script redirects.
    """

    status: int
    location: str
    fragment: str | None = None


class Failed(NamedTuple):
    """No usable answer came."""

    error: str
    retry: bool = False


class Skipped(NamedTuple):
    """A rule keeps the URL out. `fetched` is true when it took the page's text to tell."""

    reason: str
    fetched: bool = False


class OverLimit(NamedTuple):
    """A limit of this run kept the request from being sent. It says nothing of the page."""

    reason: str


class NotFollowed(NamedTuple):
    """The end of a redirect that this run has written already, or does not request."""

    is_known: bool = False  # it has been written


class Unread(NamedTuple):
    """A whole page that is still to be read. Its connection is free for the next request."""

    read: Callable[["Baseline | None"], Awaitable["VisitResult"]]


class Baseline(NamedTuple):
    """The stored snapshot that a page is compared with as it is read."""

    snapshot: Snapshot
    rules: IgnoreRules


VisitResult = Fetched | NotModified | Redirected | Failed | Skipped
Outcome = Fetched | NotModified | Failed | Skipped | OverLimit | NotFollowed
