"""Which changes hurt a site. Harm that was there before is none."""

from collections.abc import Sequence
from dataclasses import replace

from nitpicker.domain.archive.changes import URL_LISTS, Change
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.indexing import SEARCH_ENGINES, header_says_noindex
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.fetching.link_health import diagnose, diagnose_page
from nitpicker.domain.fetching.robots import allows
from nitpicker.domain.urls import host_of, origin_of

_FETCHED = URL_LISTS - {"forms"} | {"og_image", "canonical"}


def breakage(url: str, site: SiteState) -> str:
    """Say how a URL is broken, if it is. A server that turns a crawler away has not lost it."""
    page = site.page(url)
    if page and page.redirect and page.state.is_good:
        page = site.page(page.redirect.destination)
    if page and page.scraped:
        found = diagnose_page(page)
    elif file := site.file(url):
        found = diagnose(file.answer, host_of(url) not in map(host_of, site.starts), file.error)
    else:
        return ""
    return found.cause if found.hurts else ""


def is_broken(url: str, site: SiteState) -> bool:
    return bool(breakage(url, site))


def has_broken(event: Event, before: SiteState, after: SiteState) -> bool:
    is_about_the_answer = event.kind is not EventKind.CHANGED or bool(event.change("status"))
    return is_about_the_answer and is_broken(event.url, after) and not is_broken(event.url, before)


def with_harm(event: Event, before: SiteState, after: SiteState) -> Event:
    """Mark the harmful changes. `event.used_by` must be known."""
    if event.subject is Subject.SITE:
        is_harmful = _shuts_out(after.file(event.url), after.starts) > _shuts_out(
            before.file(event.url), after.starts
        )
        return replace(event, harmful=is_harmful)
    items, is_error_page = list(event.items), (event.new("status") or 0) >= 400
    for index, change in enumerate(() if is_error_page else items):
        if hurts_by_itself(change, event.url):
            items[index] = change._replace(harmful=True, minor="")
        elif _leads_to_broken(change, event, before, after):
            label = breakage(change.urls[1], after)
            items[index] = change._replace(harmful=True, minor="", label=label)
    is_used = bool(event.used_by) or event.url in after.starts
    is_harmful = any(change.harmful for change in items) or (
        is_used and has_broken(event, before, after)
    )
    return replace(event, items=tuple(items), harmful=True) if is_harmful else event


def hurts_by_itself(change: Change, url: str) -> bool:
    field, old, new, *_ = change
    if field == "canonical" and (new or "").startswith("http"):
        return host_of(new) not in (host_of(url), host_of(old or url))
    if field == "xRobotsTag":
        return header_says_noindex(new) and not header_says_noindex(old)
    return bool((field == "noindex" and new) or (field == "title" and old and not new))


def _leads_to_broken(change: Change, event: Event, before: SiteState, after: SiteState) -> bool:
    old, new = change.urls
    if not new or new == old or change.field not in _FETCHED or not is_broken(new, after):
        return False
    if change.minor and is_broken(old, before):  # the same fault with another token
        return False
    if event.kind is EventKind.ADDED or not is_broken(new, before):
        return True
    page = before.page(event.url)
    return not (page and new in page.named_urls)


def _shuts_out(robots: File | None, starts: Sequence[str]) -> int:
    """Count the search engines that may not fetch a start URL."""
    if robots is None or not robots.state.is_good:
        # They take a failing robots.txt for a ban on everything.
        return len(SEARCH_ENGINES) * (robots is not None and robots.answer.status >= 500)
    text = robots.content.text.data() if robots.content and robots.content.text else b""
    home = origin_of(robots.url)
    start = next((url for url in starts if origin_of(url) == home), home)
    return sum(not allows(text, engine, start) for engine in SEARCH_ENGINES)
