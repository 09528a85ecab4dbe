"""A page as the archive holds it, and the state that follows from its row."""

from collections.abc import Mapping
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from isal import isal_zlib as zlib  # the same format as zlib, in a third of the time

from nitpicker.domain.errors import DamagedContentError

NO_ANSWER = -1
HTML_TYPES = ("text/html", "application/xhtml+xml")
_RAW_DEFLATE = -zlib.MAX_WBITS


def is_failure(status: int) -> bool:
    """Whether a status speaks of the server's health rather than of the page."""
    return status >= 500 or status in (NO_ANSWER, 408, 429)


class State(StrEnum):
    """Where a URL stands, as its row shows."""

    NEW = "new"
    PRESENT = "present"
    REDIRECTING = "redirecting"
    GONE = "gone"
    FAILED = "failed"
    SKIPPED = "skipped"
    UNLINKED = "unlinked"

    @property
    def is_good(self) -> bool:
        return self in (State.PRESENT, State.REDIRECTING)


class Answer(NamedTuple):
    """The status line and headers of a response. Header names are in lower case."""

    status: int
    status_text: str = ""
    content_type: str | None = None
    content_length: int | None = None
    headers: Mapping[str, str] = {}

    @property
    def is_html(self) -> bool:
        return self.content_type in HTML_TYPES

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300


UNANSWERED = Answer(NO_ANSWER, "UnknownError")


class Metadata(NamedTuple):
    """What a page's head says.

    The fields are named as their columns. None means that the page was not read for it.
    """

    lang: str | None = None
    title: str | None = None
    description: str | None = None
    keywords: str | None = None
    noindex: bool | None = None
    nofollow: bool | None = None
    noarchive: bool | None = None
    canonical: str | None = None
    alternate: str | None = None
    og_type: str | None = None
    og_title: str | None = None
    og_site_name: str | None = None
    og_description: str | None = None
    og_url: str | None = None
    og_image: str | None = None
    twitter_card: str | None = None


class Link(NamedTuple):
    """One `<a>` or `<area>` of a page. `url` is absolute and has no fragment."""

    url: str
    fragment: str | None
    text: str


make_link = partial(tuple.__new__, Link)  # twice as quick as a call of the class


class Relation(StrEnum):
    """How a page names a URL other than by a plain link."""

    CANONICAL = "canonical"
    HREFLANG = "hreflang"
    FRAME = "frame"
    RELATED = "related"  # the next or previous page, or the AMP version
    ACTION = "action"  # what the page links to only as a button, such as "Delete"


class Reference(NamedTuple):
    """A URL that a page names other than by a plain link. It is followed as a link is."""

    url: str
    relation: Relation


class Image(NamedTuple):
    """One `<img>` of a page. The sizes are 0 unless a browser laid the page out."""

    src: str
    current_src: str
    alt: str
    is_lazy: bool
    source_code: str
    width: float = 0
    height: float = 0
    natural_width: int = 0
    natural_height: int = 0
    viewport_width: int = 0


class Redirect(NamedTuple):
    """One hop. The original's archives know only `destination`, the end of the chain."""

    destination: str
    next_url: str
    status: int | None
    fragment: str | None = None


class Dependency(NamedTuple):
    """Something that a rendered page loaded, with what it takes to revalidate it."""

    url: str
    etag: str | None
    last_modified: str | None
    digest: str | None


class Validators(NamedTuple):
    """What proves a page unchanged. It holds only for pages read under `reading_key`."""

    etag: str | None = None
    last_modified: str | None = None
    digest: str | None = None
    reading_key: str | None = None
    robots_tag: str | None = None
    loaded: tuple[Dependency, ...] = ()
    security: str | None = None  # the security headers and `Link`, each with a digest


class Trace(NamedTuple):
    """What we know of a URL beyond the original's columns."""

    fetched: bool = False
    rendered: bool = False
    by_original: bool = False
    encoding: str = "utf-8"
    error: str | None = None
    last_good_until: int | None = None  # the run that ended its last good state
    template: str | None = None  # the key that pages of the same structure share
    noindex: bool | None = None  # whether its HTML keeps it out of any search engine
    exceptions: str | None = None  # what its scripts threw, as `looks.as_lines` writes it


class Page(NamedTuple):
    """One URL's row, with the rows that hang on it."""

    url: str
    is_external: bool = False
    scraped: bool = False
    is_target: bool = False
    answer: Answer | None = None
    meta: Metadata = Metadata()
    redirect: Redirect | None = None
    skip_reason: str | None = None
    has_snapshot: bool = False
    links: tuple[Link, ...] = ()
    images: tuple[Image, ...] = ()
    resources: tuple[str, ...] = ()
    validators: Validators = Validators()
    trace: Trace = Trace()
    references: tuple[Reference, ...] = ()

    @property
    def status(self) -> int | None:
        return self.answer.status if self.answer else None

    @property
    def state(self) -> State:
        return state_of(
            self.scraped, self.skip_reason is not None, self.status, self.redirect is not None
        )

    @property
    def named_urls(self) -> list[str]:
        """All that it links to, refers to and loads."""
        pages = [link.url for link in self.links] + [named.url for named in self.references]
        return [*pages, *self.resources]

    @property
    def is_reached(self) -> bool:
        return self.scraped and self.skip_reason is None

    @property
    def is_withheld(self) -> bool:
        """Whether it refuses us, as with a 403, and has had a good state to compare with later."""
        return self.state is State.PRESENT and self.trace.last_good_until is not None

    @property
    def is_document(self) -> bool:
        """Whether it is HTML of the site that was read in full and is reached, of any status."""
        is_html = self.answer is not None and self.answer.is_html
        return is_html and self.is_target and self.is_reached and not self.redirect

    @property
    def is_fine_page(self) -> bool:
        """Whether it is an HTML page of the site that was read in full and answered 2xx."""
        is_served = self.answer is not None and self.answer.is_html and self.answer.is_success
        return is_served and self.is_target and self.state is State.PRESENT


def is_stale(page: Page) -> bool:
    """Whether a page's snapshot is older than its answer.

    A page that fails or refuses us now keeps the snapshot of its last good answer.
    """
    has_failed = page.state is State.FAILED and page.trace.last_good_until is not None
    return has_failed or page.is_withheld


def is_error_page(page: Page) -> bool:
    return not (is_stale(page) or (page.answer and page.answer.is_success))


def state_of(scraped: bool, skipped: bool, status: int | None, redirects: bool) -> State:
    if not scraped:
        return State.UNLINKED if status is not None or redirects else State.NEW
    if skipped:
        return State.SKIPPED
    if status is not None and is_failure(status):
        return State.FAILED
    if redirects:
        return State.REDIRECTING
    return State.GONE if status in (404, 410) else State.PRESENT


class Snapshot(NamedTuple):
    """A page's HTML as UTF-8, compressed once, in the form that a ZIP entry holds."""

    deflated: bytes
    crc: int
    size: int

    @classmethod
    def of(cls, html: str) -> "Snapshot":
        data = html.encode(errors="replace")
        return cls(zlib.compress(data, 2, _RAW_DEFLATE), zlib.crc32(data), len(data))

    def data(self) -> bytes:
        try:
            data = zlib.decompressobj(_RAW_DEFLATE).decompress(self.deflated, self.size + 1)
        except zlib.error as error:  # type: ignore[misc]  # the stub calls it an instance
            raise DamagedContentError(str(error)) from None
        if (len(data), zlib.crc32(data)) != (self.size, self.crc):
            raise DamagedContentError("wrong checksum")
        return data

    def html(self) -> str:
        return self.data().decode(errors="replace")


class Version(NamedTuple):
    """A page with its snapshot, as it stood at some time."""

    page: Page
    snapshot: Snapshot | None = None


class Resource(NamedTuple):
    """Something that pages load. `answer` is None if it was never requested."""

    url: str
    is_external: bool
    answer: Answer | None = None
