"""Settles a run's events by what only its end can tell: what is noise, minor or harmful."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nitpicker.domain.archive.changes import ANSWERS, Change, Minor, Noise, without_implied
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind, Ignored, Subject
from nitpicker.domain.archive.page import State
from nitpicker.domain.changes.file_comparison import compare_files
from nitpicker.domain.changes.harm.broken import has_broken, is_broken
from nitpicker.domain.changes.harm.marking import with_harm
from nitpicker.domain.changes.minor_events import with_minor
from nitpicker.domain.changes.moves import Moves, changes_on_the_way, find_moves
from nitpicker.domain.changes.new_pages import described, with_own_words
from nitpicker.domain.changes.noise.rules import judged
from nitpicker.domain.changes.noise.survey import Evidence, Survey
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.extraction.parsing import is_protected_email
from nitpicker.domain.urls.asset_names import without_cache_busters
from nitpicker.domain.urls.tokens import stem_of, without_tokens

_DEPARTURES = (EventKind.GONE, EventKind.UNLINKED)
_ONLY_THEIR_CHANGES = (EventKind.CHANGED, EventKind.REDIRECTED)
# Of more than this many new or lost pages, nobody asks which are listings.
_MOST_PAGES_READ = 2000


class SettledEvents(NamedTuple):
    """A run's final events, and the noise that was taken out of them.

    `streaks` are those that the next run is given.
    """

    events: list[Event]
    ignored: list[Ignored]
    streaks: Mapping[str, int] = {}


def settle(events: Sequence[Event], evidence: Evidence) -> SettledEvents:
    """Drop the noise, and mark what is minor or harmful.

    An event that needs no amending is returned as the same object.
    """
    events = _one_for_each_url(events)
    if not (evidence.last_run and events):
        return SettledEvents(_with_harm(events, evidence), [])
    survey = Survey(events := _with_moves(events, evidence), evidence)
    events, ignored, _ = _without_noise(events, survey)
    survey.events |= {event.url: event for event in _new_versions(ignored, evidence)}
    new_versions = [_with_minor_changes(survey.events[url], survey) for url in _new_names(ignored)]
    events = _one_for_each_url((*_without_followers(events, ignored, evidence), *new_versions))
    events = with_minor(with_own_words(_with_harm(events, evidence), evidence), evidence)
    return SettledEvents(events, ignored, survey.streaks)


def moves_in(events: Iterable[Event], unreached: Iterable[str], evidence: Evidence) -> Moves:
    """The pages that have moved. `unreached` are those that are about to become unlinked."""
    pages = [event for event in events if event.subject is Subject.PAGE]
    went = [event.url for event in pages if event.kind in (*_DEPARTURES, EventKind.REDIRECTED)]
    came = [event.url for event in pages if event.kind is EventKind.ADDED]
    sites = evidence.before, evidence.after
    return find_moves([*went, *unreached], came, *sites, evidence.templates) if came else {}


def _with_moves(events: list[Event], evidence: Evidence) -> list[Event]:
    moves, sites = moves_in(events, (), evidence), (evidence.before, evidence.after)
    return [
        event.with_items(
            (*event.items, *changes_on_the_way(event.url, moves, *sites, evidence.rules))
        )
        if event.url in moves
        else event
        for event in events
    ]


def _one_for_each_url(events: Iterable[Event]) -> list[Event]:
    """Merge the events of each URL. A file that is both linked and loaded has been seen twice."""
    merged: dict[str, Event] = {}
    for event in events:
        if first := merged.get(event.url):
            lead, other = (event, first) if first.kind is EventKind.CHANGED else (first, event)
            fields = {change.field for change in lead.items}
            more = [change for change in other.items if change.field not in fields]
            event = replace(lead.with_items((*lead.items, *more)), subject=Subject.FILE)
        merged[event.url] = event
    return list(merged.values())


def _without_noise(events: list[Event], survey: Survey) -> SettledEvents:
    kept, ignored = [], []
    for event in events:
        if event.subject is Subject.SITE:  # each line of a robots.txt counts
            kept.append(event)
            continue
        changes = [judged(survey, event.url, change) for change in event.items]
        ignored += [Ignored(event.url, change) for change in changes if change.noise]
        if not any(change.noise or change.minor for change in changes):
            kept.append(event)
        elif event.kind not in _ONLY_THEIR_CHANGES or not all(
            c.noise for c in without_implied(changes)
        ):
            kept.append(event.with_items(change for change in changes if not change.noise))
    return SettledEvents(kept, ignored)


def _new_names(ignored: Sequence[Ignored]) -> dict[str, str]:
    renamed = (found.change.urls for found in ignored if found.change.noise == Noise.NEW_VERSION)
    return {new: old for old, new in renamed}


def _new_versions(ignored: Sequence[Ignored], evidence: Evidence) -> Iterator[Event]:
    """Yield the events of files that were renamed and changed.

    New bytes under a new name are one change to one file.
    """
    for new, old in _new_names(ignored).items():
        old_file, new_file = evidence.before.file(old), evidence.after.file(new)
        assert old_file and new_file
        event = Event(evidence.run, evidence.at, new, EventKind.CHANGED, subject=Subject.FILE)
        yield event.with_items([Change("url", old, new), *compare_files(old_file, new_file)])


def _with_minor_changes(event: Event, survey: Survey) -> Event:
    """Mark an event's minor changes.

    A new version has an event in any case, since only that links it to the old one.
    """
    changes = (judged(survey, event.url, change) for change in event.items)
    return event.with_items(
        change._replace(noise="", minor=Minor.GENERATED) if change.noise else change
        for change in changes
    )


def _without_followers(
    events: Sequence[Event], ignored: list[Ignored], evidence: Evidence
) -> Iterator[Event]:
    """Drop the events that only follow from noise.

    A URL that came or went only with noise is noise too.
    """
    named = {url for event in events for change in event.items for url in change.urls}
    respelled = {c.urls[1]: c.urls[0] for event in events for c in event.items if c.minor}
    reasons = {url: found.change.noise for found in ignored for url in found.change.urls}
    unseen = newly_read(events, evidence.before, evidence.after) if evidence.has_newer_rules else ()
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
        elif event.kind is EventKind.ADDED and url in respelled:
            is_still_broken = is_broken(respelled[url], evidence.before) and is_broken(
                url, evidence.after
            )
            reason = Noise.CACHE_BUSTER if is_still_broken else ""
        if reason:
            ignored.append(Ignored(url, Change("state", None, event.kind.value, noise=reason)))
        else:
            yield event


def _was_broken_under_another_query(url: str, user: str, before: SiteState) -> bool:
    page, bare = before.page(user), without_cache_busters(url)
    spellings = (
        old for old in (page.resources if page else ()) if without_cache_busters(old) == bare
    )
    return any(is_broken(old, before) for old in spellings)


def _token_in(url: str, evidence: Evidence) -> str:
    """Whether it is one more spelling of a URL that the site still has."""
    bare = without_tokens(url, evidence.rules.tokens)
    plain = evidence.after.page(bare) if bare != url else None
    return Noise.TOKEN if is_protected_email(url) or (plain and plain.scraped) else ""


def _with_harm(events: Sequence[Event], evidence: Evidence) -> list[Event]:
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
    users, weighed, read = evidence.after.users(wanting_users), [], 0
    for event in events:
        if event.url in users:
            event = replace(event, used_by=[url for url in users[event.url] if url != event.url])
        if is_update and event.subject is Subject.PAGE and event.kind in (*ARRIVALS, *_DEPARTURES):
            read += 1
            event = described(event, evidence, read <= _MOST_PAGES_READ)
        weighed.append(event)
    if is_update:
        return with_harm(weighed, evidence)
    # What a first crawl finds broken is harmful, but no change has done it.
    faults = with_harm([e for e in weighed if e.change("status") != ANSWERS], evidence)
    harmful = {event.url: replace(event, harms=()) for event in faults if event.harmful}
    return [harmful.get(event.url, event) for event in weighed]


def newly_read(events: Sequence[Event], before: SiteState, after: SiteState) -> set[str]:
    edits = (event for event in events if event.kind is not EventKind.ADDED)
    named = {url for event in edits for change in event.items for url in change.urls}

    def seems_new(event: Event) -> bool:
        old = event.kind is EventKind.RECOVERED and before.page(event.url)
        is_back = bool(old and old.state is State.UNLINKED)
        return (event.kind is EventKind.ADDED or is_back) and event.url not in named

    doubtful = {event.url for event in events if seems_new(event)}
    users = {url: list(pages) for url, pages in after.users(doubtful).items()}
    for url in doubtful:  # the middle of a chain of redirects has no link of its own
        page = after.page(url)
        if page and page.redirect and page.redirect.next_url in doubtful:
            users.setdefault(page.redirect.next_url, []).append(url)
    may_name_anew = {e.url for e in events if e.kind in ARRIVALS or e.change("digest")}

    def explains(user: str, url: str) -> bool:
        page = after.page(user)
        has_only_links = after.page(url) is not None and not (
            page and (page.references or page.trace.rendered)
        )
        return user in may_name_anew or (has_only_links and not _was_merged(url, user, before))

    unseen = doubtful.intersection(users).difference(after.starts)
    while real := {
        url
        for url in unseen
        if any(u not in unseen and explains(u, url) for u in (*users[url], *after.loaders_of(url)))
    }:
        unseen -= real
    parted = {stem_of(url) for url in unseen if stem_of(url) != url}
    left = (e.url for e in events if e.kind is EventKind.UNLINKED and e.url not in named)
    return unseen.union(url for url in left if stem_of(url) in parted)


def _was_merged(url: str, user: str, before: SiteState) -> bool:
    """Whether older rules pointed the link at another row, taking a parameter for a token."""
    page = before.page(user) if stem_of(url) != url else None
    return any(stem_of(link.url) == stem_of(url) for link in (page.links if page else ()))
