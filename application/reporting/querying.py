"""Answers questions about an archive: rows of a table, or one page in full."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from nitpicker.application.history.lookup import checked_run, run_numbers, stored_url, version_after
from nitpicker.application.history.site_state import error_pages_among
from nitpicker.application.reporting.gathering import gather
from nitpicker.domain.archive.failure_wording import skip_cause
from nitpicker.domain.archive.page import Image, Link, Page
from nitpicker.domain.archive.uses import ListedPage, Referrer
from nitpicker.domain.config.unknown_keys import refuse_unknown
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.metadata import read_title
from nitpicker.domain.extraction.outline import visible_lines
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.reporting.query import Query, Record, RowFilter, answer
from nitpicker.domain.reporting.tables import TABLES, check_analyzed
from nitpicker.domain.reporting.text import plain
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.text.words import ENGLISH
from nitpicker.domain.urls import readable

# These have rows for one URL of `pages` each, and the first two have that URL's status.
_BY_STATUS = ("pages", "links")
_BY_PAGE = (*_BY_STATUS, "images", "discrepancies", "referrers", "resource-referrers")
# For more URLs than this, reading the whole site is quicker than picking them out.
_MOST_TO_PICK = 5000


@dataclass(frozen=True, slots=True, kw_only=True)
class PageDetails:
    """All that an archive holds on one URL, save its HTML. `meta` has its title and the like."""

    url: str
    state: str
    status: int | None
    content_type: str | None
    redirect: str | None
    error: str | None
    meta: Mapping[str, str | bool | None]
    headers: Mapping[str, str] = field(repr=False)
    links: Sequence[Link] = field(repr=False)
    images: Sequence[Image] = field(repr=False)
    resources: Sequence[str] = field(repr=False)
    referrers: Sequence[Referrer] = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__ if name != "meta"}
        for name in ("links", "images", "referrers"):
            values[name] = [item._asdict() for item in values[name]]
        return {"url": self.url, **self.meta, **values, "resources": list(self.resources)}


def query_table(
    archive: Archive, name: str, query: Query, reader: PageReader, now: datetime
) -> Iterator[Record]:
    refuse_unknown("table", [name], TABLES)
    if query.selector and not reader.accepts(query.selector):
        raise UsageError(f"--selector {query.selector!r} is not a CSS selector")
    matcher = RowFilter(query, partial(_holds, archive, reader, query))
    index = archive.pages.index() if name in _BY_PAGE else []
    only = _picked(name, query, matcher, index) if index else None
    report = replace(gather(archive, now, ENGLISH, None, only, index), error_pages=True)
    check_analyzed(name, report)
    return answer(TABLES[name](report), query, matcher)


def page_details(archive: Archive, text: str) -> PageDetails:
    url = stored_url(archive, text)
    page, file = archive.pages.load([url]).get(url), archive.resources.load([url]).get(url)
    page = page or Page(url, scraped=True, answer=file and file.answer)
    loaders = archive.resources.referrers([url]).get(url, ())
    referrers = [
        *archive.pages.referrers([url]).get(url, ()),
        *(Referrer(plain(loader), "", url) for loader in loaders),
    ]
    left_out = error_pages_among(archive, {one.page for one in referrers})
    answered = page.answer
    return PageDetails(
        url=url,
        state=page.state.value,
        status=page.redirect.status if page.redirect and not answered else page.status,
        content_type=answered and answered.content_type,
        redirect=page.redirect and page.redirect.destination,
        error=page.trace.error or (page.skip_reason and skip_cause(page.skip_reason)),
        meta={k: plain(v) if isinstance(v, str) else v for k, v in page.meta._asdict().items()},
        headers=dict(answered.headers) if answered else {},
        links=[link._replace(url=plain(link.url)) for link in page.links],
        images=[
            i._replace(src=plain(i.src), current_src=plain(i.current_src)) for i in page.images
        ],
        resources=list(map(plain, page.resources)),
        referrers=[one for one in referrers if one.page not in left_out],
    )


def page_html(archive: Archive, text: str, run: int | None) -> str:
    """Return a page's snapshot. A URL that redirects gives the HTML of its destination."""
    url = stored_url(archive, text)
    number = run_numbers(archive)[-1] if run is None else checked_run(archive, run)
    if archive.pages.summaries([url]):
        version = version_after(archive, url, number)
        if version.page.redirect:
            version = version_after(archive, version.page.redirect.destination, number)
        if version.snapshot and version.snapshot.size:
            return version.snapshot.html()
    raise NitpickerError(f"{archive.path} has no HTML of {readable(url)} in run {number}")


def _picked(
    name: str, query: Query, matcher: RowFilter, index: Sequence[ListedPage]
) -> list[str] | None:
    """Return the URLs that can have a matching row, if they are few."""
    rows = (row for row in index if row.is_document or name == "links")
    rows = (row for row in rows if name not in _BY_STATUS or matcher.has_status(row.status))
    urls = (row.url for row in rows if matcher.has_url(row.url) and matcher.has_content(row.url))
    most = _MOST_TO_PICK
    if name == "pages" and query.limit is not None and not query.sort:
        most = min(most, query.offset + query.limit - 1)
    picked = list(islice(urls, most + 1))
    return picked if len(picked) <= _MOST_TO_PICK else None


def _holds(archive: Archive, reader: PageReader, query: Query, url: str) -> bool:
    snapshot = archive.pages.snapshot(url)
    if snapshot is None:
        return False
    html, wanted = snapshot.html(), one_line(query.text).casefold()
    # Parsing costs far more than this look for the longest word.
    if max(re.findall(r"[a-z\d]+", wanted), key=len, default="") not in html.casefold():
        return False
    root = parse_document(reader, html)
    if query.selector and not root.css(query.selector):
        return False
    return not wanted or wanted in " ".join((read_title(root), *visible_lines(root))).casefold()
