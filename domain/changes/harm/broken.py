"""A URL that has broken while it is in use, and a page that begins to use a broken one."""

from dataclasses import replace

from nitpicker.domain.archive.changes import URL_LISTS, Change
from nitpicker.domain.archive.events import Event, EventKind
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.fetching.link_health import Diagnosis, Health, diagnose, diagnose_page
from nitpicker.domain.urls import host_of

_FETCHED = URL_LISTS - {"forms"} | {"og_image", "canonical"}


def diagnosis_of(url: str, site: SiteState) -> Diagnosis:
    page = site.page(url)
    if page and page.redirect and page.state.is_good:
        page = site.page(page.redirect.destination)
    if page and page.scraped:
        return diagnose_page(page)
    if file := site.file(url):
        return diagnose(file.answer, host_of(url) not in map(host_of, site.starts), file.error)
    return Diagnosis(Health.NOT_REQUESTED)


def breakage(url: str, site: SiteState) -> str:
    """Say how a URL is broken, if it is. A server that turns a crawler away has not lost it."""
    found = diagnosis_of(url, site)
    return found.cause if found.hurts else ""


def is_broken(url: str, site: SiteState) -> bool:
    return bool(breakage(url, site))


def has_broken(event: Event, before: SiteState, after: SiteState) -> bool:
    is_about_the_answer = event.kind is not EventKind.CHANGED or bool(event.change("status"))
    return is_about_the_answer and is_broken(event.url, after) and not is_broken(event.url, before)


def with_breakage(event: Event, before: SiteState, after: SiteState) -> Event:
    """Mark what has broken, and what begins to lead there. `event.used_by` must be known."""
    items, broken = list(event.items), []
    for index, change in enumerate(() if (event.new("status") or 0) >= 400 else items):
        if not change.harm and _leads_to_broken(change, event, before, after):
            detail = breakage(change.urls[1], after)
            items[index] = change._replace(harmful=True, minor="", label="", detail=detail)
            broken.append(change.urls[1])
    if (event.used_by or event.url in after.starts) and has_broken(event, before, after):
        broken.append(event.url)
    if not broken:
        return event
    harms = (Harm(HarmKind.BROKEN, url) for url in dict.fromkeys(broken))
    return replace(event, items=tuple(items), harmful=True, harms=(*event.harms, *harms))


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
