"""Settles a run's events by what only its end can tell: which are noise, and which do harm."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from nitpicker.domain.archive.changes import ANSWERS, SHARED_CHANGES, Change, Noise, without_implied
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind, Ignored, Subject
from nitpicker.domain.changes.file_comparison import compare_files
from nitpicker.domain.changes.harm import has_broken, is_broken, with_harm
from nitpicker.domain.changes.newly_read import newly_read
from nitpicker.domain.changes.noise.date_stamps import date_stamps
from nitpicker.domain.changes.noise.patterns import noise_in
from nitpicker.domain.changes.noise.renamed_files import renaming
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.extraction.email import is_protected_email
from nitpicker.domain.extraction.lists import is_main, pages_listed
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.asset_names import without_cache_busters
from nitpicker.domain.urls.tokens import without_tokens

_DEPARTURES = (EventKind.GONE, EventKind.UNLINKED)
# Of more than this many new or lost pages, nobody asks which are listings.
_MOST_PAGES_READ = 2000


class Evidence(NamedTuple):
    """`pages` is the number of pages that the run read. `last_run` is None for a first crawl."""

    before: SiteState
    after: SiteState
    rules: IgnoreRules
    pages: int
    last_run: date | None
    run: int
    at: datetime
    is_volatile: Callable[[str, Change], bool] = lambda url, change: False
    reads_more: bool = False  # than the rules did that last read these pages


class Settled(NamedTuple):
    events: list[Event]
    ignored: list[Ignored]


def settle(events: Sequence[Event], evidence: Evidence) -> Settled:
    """An event that needs no amending is returned as the same object."""
    events = _one_for_each_url(events)
    ignored: list[Ignored] = []
    if evidence.last_run:
        events, ignored = _without_noise(events, evidence)
        new_versions = list(_new_versions(ignored, evidence))
        events = list(_without_followers(events, ignored, evidence)) + new_versions
    return Settled(_judged(_one_for_each_url(events), evidence), ignored)


def _one_for_each_url(events: Iterable[Event]) -> list[Event]:
    """A file that is both linked and loaded has been seen twice."""
    merged: dict[str, Event] = {}
    for event in events:
        if first := merged.get(event.url):
            lead, other = (event, first) if first.kind is EventKind.CHANGED else (first, event)
            fields = {change.field for change in lead.items}
            more = [change for change in other.items if change.field not in fields]
            event = replace(lead.with_items((*lead.items, *more)), subject=Subject.FILE)
        merged[event.url] = event
    return list(merged.values())


def _without_noise(events: list[Event], evidence: Evidence) -> Settled:
    before, after, rules, pages, last_run, *_ = evidence
    assert last_run
    edited = [event for event in events if event.subject is Subject.PAGE]
    stamps = set(date_stamps(edited, after, last_run, pages))

    @lru_cache(maxsize=SHARED_CHANGES)
    def by_rule(change: Change) -> str:
        return noise_in(change, rules) or renaming(change, before, after)

    kept, ignored = [], []
    for event in events:
        real, url = [], event.url
        for change in event.items:
            reason = Noise.VOLATILE if evidence.is_volatile(url, change) else by_rule(change)
            if reason := reason or (Noise.DATE_STAMP if (url, change) in stamps else ""):
                ignored.append(Ignored(url, change._replace(noise=reason)))
            else:
                real.append(change)
        if len(real) == len(event.items):
            kept.append(event)
        elif event.kind is not EventKind.CHANGED or not set(real).isdisjoint(
            without_implied(event.items)
        ):
            kept.append(event.with_items(real))
    return Settled(kept, ignored)


def _new_versions(ignored: Sequence[Ignored], evidence: Evidence) -> Iterator[Event]:
    """New bytes under a new name are one change to one file."""
    renamed = (found.change.urls for found in ignored if found.change.noise == Noise.NEW_VERSION)
    for new, old in {new: old for old, new in renamed}.items():
        old_file, new_file = evidence.before.file(old), evidence.after.file(new)
        assert old_file and new_file
        event = Event(evidence.run, evidence.at, new, EventKind.CHANGED, subject=Subject.FILE)
        yield event.with_items([Change("url", old, new), *compare_files(old_file, new_file)])


def _without_followers(
    events: Sequence[Event], ignored: list[Ignored], evidence: Evidence
) -> Iterator[Event]:
    """A URL that came or went only with noise is noise too."""
    named = {url for event in events for change in event.items for url in change.urls}
    reasons = {url: found.change.noise for found in ignored for url in found.change.urls}
    unseen = newly_read(events, evidence.before, evidence.after) if evidence.reads_more else ()
    files = (e.url for e in events if e.kind is EventKind.ADDED and e.subject is Subject.FILE)
    users = evidence.after.users([url for url in files if not evidence.after.page(url)])
    for event in events:
        url, reason = event.url, ""
        # A page that has begun to load a file tells it.
        if url in unseen or (url in users and url in named):
            continue
        if event.kind in (*ARRIVALS, EventKind.UNLINKED) and url not in named:
            is_news = event.kind is EventKind.RECOVERED and event.items
            reason = "" if is_news else reasons.get(url) or _token_in(url, evidence)
            if url in users and _was_broken_under_another_query(
                url, users[url][0], evidence.before
            ):
                reason = Noise.CACHE_BUSTER
            if reason == Noise.VOLATILE and has_broken(event, evidence.before, evidence.after):
                reason = ""
        if reason:
            ignored.append(Ignored(url, Change("state", None, event.kind.value, noise=reason)))
        else:
            yield event


def _was_broken_under_another_query(url: str, user: str, before: SiteState) -> bool:
    page, bare = before.page(user), without_cache_busters(url)
    twins = (old for old in (page.resources if page else ()) if without_cache_busters(old) == bare)
    return any(is_broken(old, before) for old in twins)


def _token_in(url: str, evidence: Evidence) -> str:
    """Whether it is one more spelling of a URL that the site still has."""
    bare = without_tokens(url, evidence.rules.tokens)
    twin = evidence.after.page(bare) if bare != url else None
    return Noise.TOKEN if is_protected_email(url) or (twin and twin.scraped) else ""


def _judged(events: Sequence[Event], evidence: Evidence) -> list[Event]:
    before, after = evidence.before, evidence.after
    is_update = evidence.last_run is not None
    wanting_users = [
        event.url
        for event in events
        if (
            event.kind is not EventKind.CHANGED
            or event.subject is not Subject.PAGE
            or event.change("status")
        )
        and (is_update or event.change("status") != ANSWERS)
    ]
    users, judged, read = after.users(wanting_users), [], 0
    for event in events:
        if event.url in users:
            event = replace(event, used_by=[url for url in users[event.url] if url != event.url])
        if is_update and event.subject is Subject.PAGE and event.kind in (*ARRIVALS, *_DEPARTURES):
            read += 1
            event = _described(event, evidence, read <= _MOST_PAGES_READ)
        is_plain = not is_update and event.change("status") == ANSWERS
        judged.append(event if is_plain else with_harm(event, before, after))
    return judged


def _described(event: Event, evidence: Evidence, reads: bool) -> Event:
    site = evidence.after if event.kind in ARRIVALS else evidence.before
    page = site.page(event.url)
    if not (page and page.is_fine_page):
        return event
    plain = site.page(event.url.partition("?")[0]) if "?" in event.url else None
    if plain and plain.meta.title == page.meta.title:
        return event
    event = replace(event, title=one_line(page.meta.title))
    content = site.content(event.url) if reads else None
    if content is None:
        return event
    event = replace(event, lists=pages_listed(content))
    if event.kind is not EventKind.ADDED or event.lists:
        return event
    # The faults of its template, and those that a listing quotes, are not the new page's.
    broken = [
        Change(field, None, part.value)
        for field in ("links", "images")
        for part in content.parts.get(field, ())
        if is_main(part.block, content)
        and is_broken(part.value[0].partition("#")[0], evidence.before)
        and is_broken(part.value[0].partition("#")[0], evidence.after)
    ]
    return event.with_items((*event.items, *broken)) if broken else event
