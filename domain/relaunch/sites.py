"""A site as a relaunch sees it: where each URL leads, and what is there."""

from collections.abc import Mapping
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.archive.indexing import is_noindex, served_with
from nitpicker.domain.archive.page import NO_ANSWER, Page, State
from nitpicker.domain.fetching.link_health import Diagnosis, Health, diagnose_page
from nitpicker.domain.fetching.redirects import Hop
from nitpicker.domain.relaunch.main_text import folded

_FINE = Diagnosis(Health.FINE)


class UrlAnswer(NamedTuple):
    """What one URL answers. It redirects if it has a `next_url`.

    `description` is a hash, or 0 without one. `digest` is that of a document's bytes.
    """

    status: int | None
    diagnosis: Diagnosis = _FINE
    next_url: str | None = None
    is_html: bool = False
    title: str = ""
    description: int = 0
    canonical: str | None = None
    noindex_in_html: bool = False
    noindex_in_header: bool = False
    digest: str | None = None

    @property
    def is_served(self) -> bool:
        is_success = self.status is not None and 200 <= self.status < 300
        return is_success and self.diagnosis.health is Health.FINE and not self.next_url

    @property
    def is_indexed(self) -> bool:
        """Whether search engines would show it under its own URL."""
        return not (self.noindex_in_html or self.noindex_in_header or self.canonical)


UNREAD = UrlAnswer(None, Diagnosis(Health.NOT_REQUESTED, "not requested"))
Stops = Mapping[str, UrlAnswer]


def stop_of(page: Page, digest: str | None = None) -> UrlAnswer:
    if page.skip_reason is not None:
        return UrlAnswer(None, Diagnosis(Health.NOT_REQUESTED, page.skip_reason))
    if page.state is State.REDIRECTING and page.redirect:
        return UrlAnswer(page.redirect.status, next_url=page.redirect.next_url)
    if not (page.is_reached and page.answer):
        return UNREAD
    found, in_headers = diagnose_page(page), served_with(page)
    named = (
        urls.parse(url, page.url) for url in (*in_headers.canonicals, page.meta.canonical) if url
    )
    description = folded(page.meta.description or "")
    return UrlAnswer(
        None if page.status == NO_ANSWER else page.status,
        _FINE if found == _FINE else found,
        is_html=page.answer.is_html,
        title=" ".join((page.meta.title or "").split()),
        description=hash(description) if description else 0,
        canonical=next((to.url for to in named if to and to.url != page.url), None),
        noindex_in_html=is_noindex(page._replace(answer=None)),
        noindex_in_header=in_headers.noindex,
        digest=digest or None,
    )


class RedirectTrail(NamedTuple):
    """The hops from a URL, and the answer at their end."""

    hops: tuple[Hop, ...]
    url: str
    end: UrlAnswer


def trail_of(url: str, stops: Stops) -> RedirectTrail:
    """Follow a URL's redirects. The original has not stored their statuses, which are then 0."""
    hops: dict[str, Hop] = {}
    while (stop := stops.get(url, UNREAD)).next_url:
        if url in hops:
            return RedirectTrail(
                tuple(hops.values()), url, UrlAnswer(None, Diagnosis(Health.LOOPING))
            )
        hops[url] = Hop(url, stop.status or 0)
        url = stop.next_url
    return RedirectTrail(tuple(hops.values()), url, stop)
