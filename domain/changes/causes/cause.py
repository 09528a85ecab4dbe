"""One thing that somebody did, with all that followed from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from nitpicker.domain.archive.changes import ANSWERS, Change
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.changes.causes.passages import first_distinct
from nitpicker.domain.changes.moves import section_of
from nitpicker.domain.changes.wording import (
    described,
    kind_name,
    minor_reason,
    quoted,
    short_url,
    with_the_rest,
)
from nitpicker.domain.text.sentences import joined
from nitpicker.domain.text.words import ENGLISH, Words

_MOST_CHANGES = 5
_MOST_URLS = 8
_MOST_USERS = 3
_TOLD_OF_SEVERAL = ("harm", "status", "fate", "skipReason", "digest", "text")

Part = tuple[str, Change | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """One edit, with all the changes that followed from it.

    `events` are the URLs that it is about. An edit that pages share has only `edited`.
    `changes` tell it, and `urls` are all that it touched. `parts` has each change that it accounts
    for, with its URL, and None for an event's kind. `followers` are the events that only followed
    from it, such as new listing pages. `shifted` are the pages whose lists moved up or down,
    and `moved` those that have a new URL. `minor` is empty, or the reason why it is minor.
    """

    run: int
    kind: EventKind
    subject: Subject
    harmful: bool
    minor: str = ""
    urls: Sequence[str]
    events: Sequence[Event] = field(default=(), repr=False)
    changes: Sequence[Change] = field(repr=False)
    followers: Sequence[Event] = field(default=(), repr=False)
    edited: Sequence[str] = field(repr=False)
    shifted: Sequence[str] = field(default=(), repr=False)
    moved: Sequence[str] = field(default=(), repr=False)
    parts: Sequence[Part] = field(repr=False)

    @property
    def summary(self) -> str:
        return summary_of(self, ENGLISH)

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "kind": self.kind.value,
            "subject": self.subject.value,
            "summary": self.summary,
            "harmful": self.harmful,
            "urls": list(self.urls),
            "minor": bool(self.minor),
        }


def summary_of(cause: Cause, _: Words) -> str:
    named, told = (
        f"{kind_name(cause.kind, _)} {headline(cause, _)}",
        _("; ").join(details(cause, _)),
    )
    return f"{named}: {told}" if told else named


def moved_section(cause: Cause) -> tuple[str, str] | None:
    """Where several pages have moved from, and where to. Neither need be a page's URL."""
    if len(cause.moved) < 2:
        return None
    old, new = section_of(cause.events[0].old("url"), cause.events[0].url)
    slash = "/" * (old.count("/") > 1 and not cause.events[0].url.startswith(f"{new}?"))
    return old + slash, new + slash


def headline(cause: Cause, _: Words) -> str:
    if section := moved_section(cause):
        return _("{old} moved to {new}", old=short_url(section[0]), new=short_url(section[1]))
    if len(cause.events) == 1:
        return _named(cause.events[0])
    count = len(cause.events or cause.edited)
    if cause.subject is Subject.PAGE:
        counted = _.plural("{n} page", "{n} pages", count)
    elif cause.subject is Subject.EXTERNAL:
        counted = _.plural("{n} external link", "{n} external links", count)
    else:
        counted = _.plural("{n} file", "{n} files", count)
    if count == 1:
        return short_url(cause.urls[0])
    return (
        counted
        if cause.events
        else _("{pages}, such as {url}", pages=counted, url=short_url(cause.urls[0]))
    )


def details(cause: Cause, _: Words) -> list[str]:
    changes = (c for c in cause.changes if c != ANSWERS)
    lines = []
    if len(cause.events) > 1:
        lines = with_the_rest(
            [_named(event) for event in cause.events[:_MOST_URLS]], len(cause.events), _
        )
        changes = (c for c in changes if c.field in _TOLD_OF_SEVERAL)
    first, count = first_distinct(changes, _MOST_CHANGES, by_label=True)
    lines += with_the_rest([described(change, _) for change in first], count, _)
    if followed := list(effects(cause, _)):
        lines.append(_("; ").join(followed))
    return lines


def effects(cause: Cause, _: Words) -> Iterator[str]:
    if cause.minor:
        yield minor_reason(cause.minor, _)
    if len(cause.moved) > 1:
        yield _.plural("{n} page has moved", "{n} pages have moved", len(cause.moved))
        return
    yield from _use(cause, _)
    for event in cause.followers:
        is_lost = event.kind is EventKind.UNLINKED and event.title and not event.lists
        is_lost = is_lost or any(event.url == lead.old("url") for lead in cause.events[:1])
        if is_lost or event.change("redirect") and event.subject is Subject.PAGE:
            yield _("moved from {url}", url=short_url(event.url))
            break
    if count := sum(event.kind is EventKind.SKIPPED for event in cause.followers):
        yield _.plural("{n} page is skipped", "{n} pages are skipped", count)
    listings = [event.kind is EventKind.ADDED for event in cause.followers if event.lists]
    if count := sum(listings):
        yield _.plural("{n} new listing page", "{n} new listing pages", count)
    if count := len(listings) - sum(listings):
        yield _.plural("{n} listing page went", "{n} listing pages went", count)
    if cause.shifted:
        yield _.plural("{n} listing shifted", "{n} listings shifted", len(cause.shifted))


def _use(cause: Cause, _: Words) -> Iterator[str]:
    users = sorted({url for event in cause.events for url in event.used_by})
    if cause.kind is EventKind.UNLINKED:
        urls = {event.url for event in cause.events}
        if count := len({url for url, change in cause.parts if change and change.urls[0] in urls}):
            yield _.plural(
                "no longer linked from {n} page", "no longer linked from {n} pages", count
            )
    if not users or (cause.kind is EventKind.REDIRECTED and not cause.harmful):
        return
    pages = _.plural("{n} page", "{n} pages", len(users))
    if len(users) <= _MOST_USERS:
        pages = joined(map(short_url, users), ", ")
    elif cause.harmful:
        pages = _("{pages}, such as {url}", pages=pages, url=short_url(users[0]))
    if cause.subject is Subject.FILE:
        yield _("used by {pages}", pages=pages)
    elif cause.kind is EventKind.ADDED and not cause.harmful:
        yield _("now linked from {pages}", pages=pages)
    else:
        yield _("linked from {pages}", pages=pages)


def _named(event: Event) -> str:
    return f"{short_url(event.url)} {quoted(event.title)}" if event.title else short_url(event.url)
