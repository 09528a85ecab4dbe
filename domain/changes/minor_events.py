"""Decides which whole events are minor, once their changes and their harm are known."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from nitpicker.domain.archive.changes import Change, Minor, without_implied
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind, Subject
from nitpicker.domain.archive.indexing import is_noindex
from nitpicker.domain.changes.keys import word_key
from nitpicker.domain.changes.noise.generated import is_money
from nitpicker.domain.changes.noise.survey import Evidence
from nitpicker.domain.changes.swaps import Swap, swaps_of
from nitpicker.domain.text.dates import moments_of
from nitpicker.domain.urls.patterns import parameters_of

_ENTRY = re.compile(r"(?:^|>)(?:li|td|dd)\b")
_RESULTS = re.compile(r"\b(?:results?|pages|entries)\b|\d件", re.IGNORECASE)
_PAGES_ASKED = 20
_LARGEST_STEP = 10  # by which a page's statistics of the site move


def with_minor(events: Sequence[Event], evidence: Evidence) -> list[Event]:
    """Return the events with the minor ones marked.

    An event that needs no amending is returned as the same object. Harm is never minor.
    """
    hidden = _out_of_search(events, evidence)
    if hidden:
        shown = (c for event in events if event.url not in hidden for c in event.items)
        shared = {key for change in shown if not change.minor for key in _keys(change)}
        events = [
            _hidden_page(event, shared)
            if event.url in hidden and event.kind is EventKind.CHANGED
            else event
            for event in events
        ]
    events = [replace(event, minor=True) if _has_only_minor(event) else event for event in events]
    if not hidden and not any(change.minor for event in events for change in event.items):
        return events
    return _with_followers(events, hidden, evidence)


def needs_its_version(event: Event) -> bool:
    """Whether history should keep the replaced page.

    A page of which only a token or a stamp has changed is not worth a version in history.
    """
    if not (event.minor and event.subject is Subject.PAGE and event.kind is EventKind.CHANGED):
        return True
    return any(
        change.minor in (Minor.COUNTER, Minor.OUT_OF_SEARCH) or any(change.urls)
        for change in event.items
    )


def without_minor(event: Event) -> Event:
    if not any(change.minor for change in event.items):
        return event
    return event.with_items(change for change in event.items if not change.minor)


def reason_of(event: Event) -> str:
    return next((change.minor for change in event.items if change.minor), Minor.OUT_OF_SEARCH)


def _has_only_minor(event: Event) -> bool:
    if (
        event.kind not in (EventKind.CHANGED, EventKind.REDIRECTED)
        or event.harmful
        or not event.items
    ):
        return False
    if event.subject is not Subject.FILE:
        return all(change.minor for change in event.items)
    return all(change.minor for change in without_implied(event.items) if change.field != "url")


def _out_of_search(events: Sequence[Event], evidence: Evidence) -> set[str]:
    """The pages that the site keeps out of search, unless it does so with most, as staging does."""
    before, after = evidence.before, evidence.after
    hidden = set()
    for event in events:
        if event.subject is Subject.PAGE and ("?" in event.url or not event.change("url")):
            now = after.row(event.url)
            if now and not is_noindex(now) and now.is_fine_page:
                continue
            pages = [page for page in (now, before.row(event.url)) if page and page.is_fine_page]
            if pages and all(map(is_noindex, pages)):
                hidden.add(event.url)
    starts = map(after.row, after.starts)
    others = map(after.row, (url for url in evidence.templates if "?" not in url))
    asked = (
        page for page in (*starts, *islice(others, _PAGES_ASKED)) if page and page.is_fine_page
    )
    shown = [not is_noindex(page) for page in asked] if hidden else []
    return hidden if 4 * sum(shown) > len(shown) else set()


def _hidden_page(event: Event, shared: set[Hashable]) -> Event:
    """What other pages took too is no minor change, and nor is prose at a URL without a query."""
    own = [c for c in event.items if not (c.minor or c.harmful or shared.intersection(_keys(c)))]
    is_written = "?" not in event.url and not any(map(_is_a_record, own))
    if is_written or not own:
        return event
    minor = set(own)
    return event.with_items(
        change._replace(minor=Minor.OUT_OF_SEARCH) if change in minor else change
        for change in event.items
    )


def _is_a_record(change: Change) -> bool:
    """Whether it is an entry of a list, as in a log, a dated link or a small count."""
    if change.edge or (change.old == change.new and change.is_listed):
        return True
    old, new = change.urls
    if "?" in old and "?" in new and old != new:  # as "changes since 09:15" does with the clock
        return old.partition("?")[0] == new.partition("?")[0] and any(
            moments_of(value) for _, value in parameters_of(new)
        )
    is_tally = _ENTRY.search(change.region) or _RESULTS.search(change.texts[1])
    swaps = swaps_of(change) if change.field == "text" and is_tally else ()
    return bool(swaps) and not is_money(change) and all(map(_is_a_step, swaps))


def _is_a_step(swap: Swap) -> bool:
    old, new = swap.old, swap.new
    if old.isdecimal() and new.isdecimal() and max(len(old), len(new)) < 5:
        return abs(int(new) - int(old)) <= _LARGEST_STEP
    return old.removesuffix("s") == new.removesuffix("s")


def _keys(change: Change) -> Iterator[Hashable]:
    yield *change[:3], change.about
    if key := not _is_a_record(change) and word_key(change):
        yield key


def _with_followers(events: list[Event], hidden: set[str], evidence: Evidence) -> list[Event]:
    """What came or went only with minor changes is minor, unless it is a new page for visitors."""
    moving = [e for e in events if e.kind in (*ARRIVALS, EventKind.GONE, EventKind.UNLINKED)]
    edited: set[str] = set()  # the URLs that edits name
    sources: defaultdict[str, set[str]] = defaultdict(set)  # what else came or went with each
    for event in events:
        for change in (change for change in event.items if change.field != "url"):
            for url in change.urls:
                if change.minor:
                    sources[url].add("")
                else:
                    edited.add(url)
    pages = {
        e.url: (evidence.after if e.kind in ARRIVALS else evidence.before).page(e.url)
        for e in moving
    }
    for url, page in pages.items():
        for named in pages.keys() & (page.named_urls if page else ()):
            sources[named].add(url)
    views = {url for url in pages if url in hidden and "?" in url}
    minor = {"", *(event.url for event in events if event.minor)}

    def follows(event: Event) -> bool:
        url, page = event.url, pages[event.url]
        if event.harmful or url in edited or url in minor or event.kind is EventKind.GONE:
            return False
        if url in views:
            return sources[url] <= minor | views
        is_for_visitors = page and page.is_fine_page and url not in hidden
        has_source = bool(sources[url] - {url}) and sources[url] <= minor | {url}
        return has_source and not (is_for_visitors and event.kind in ARRIVALS)

    while found := {event.url for event in moving if follows(event)}:
        minor |= found

    def weighed(event: Event) -> Event:
        if event.url in minor:
            return event if event.minor else replace(event, minor=True)
        # Without a title of its own, a view is told with the link or the page that brought it.
        return replace(event, title="", lists=()) if event.url in views else event

    return list(map(weighed, events))
