"""Causes and changes in words. Only here are they shortened."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from nitpicker.domain.archive.changes import PAIR_NAMES, URL_FIELDS, URL_LISTS, Change, Noise
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.archive.page import NO_ANSWER
from nitpicker.domain.text.excerpts import excerpts
from nitpicker.domain.text.words import Words
from nitpicker.domain.urls import readable

if TYPE_CHECKING:
    from nitpicker.domain.changes.causes.cause import Cause

_MOST_CHANGES = 5
_MOST_URLS = 8
_MOST_USERS = 3
_LONGEST_VALUE = 100
_LONGEST_URL = 200


def kind_name(kind: EventKind, _: Words) -> str:
    names = {
        EventKind.ADDED: _("added"),
        EventKind.CHANGED: _("changed"),
        EventKind.REDIRECTED: _("redirected"),
        EventKind.GONE: _("gone"),
        EventKind.UNLINKED: _("unlinked"),
        EventKind.FAILED: _("failed"),
        EventKind.SKIPPED: _("skipped"),
        EventKind.RECOVERED: _("recovered"),
    }
    return names[kind]


@lru_cache(maxsize=256)
def field_name(field: str, _: Words) -> str:
    """Those that HTML or HTTP names keep that name."""
    names = {
        "status": _("status"),
        "state": _("state"),
        "redirect": _("redirect"),
        "error": _("error"),
        "skipReason": _("reason"),
        "url": _("name"),
        "contentType": _("content type"),
        "contentLength": _("size in bytes"),
        "digest": _("content"),
        "title": _("title"),
        "description": _("description"),
        "text": _("text"),
        "links": _("link"),
        "images": _("image"),
        "media": _("media"),
        "scripts": _("script"),
        "stylesheets": _("stylesheet"),
        "frames": _("frame"),
        "forms": _("form"),
        "formFields": _("form field"),
        "headings": _("heading"),
        "structuredData": _("structured data"),
        "headers": _("header"),
        "xRobotsTag": "X-Robots-Tag",
    }
    return names.get(field) or field.replace("_", ":", 1)


def noise_reason(noise: str, _: Words) -> str:
    reasons: dict[str, str] = {
        Noise.TOKEN: _("only a session id, nonce or other token differs"),
        Noise.RELATIVE_DATE: _("only a relative date differs"),
        Noise.DATE_STAMP: _("a date on most pages moved with the build or the day"),
        Noise.VOLATILE: _("it also differs between two fetches a moment apart"),
        Noise.SAME_BYTES: _("a file has a new name and the same bytes"),
        Noise.NEW_VERSION: _("a file has a new name, and is told once as a change to that file"),
        Noise.CACHE_BUSTER: _("only a file's cache-busting query differs"),
        Noise.IGNORE_TEXT: _("it matches --ignore-text"),
        Noise.IGNORE_SELECTOR: _("it matches --ignore-selector"),
    }
    return reasons[noise]


def summary(cause: "Cause", _: Words) -> str:
    named, told = (
        f"{kind_name(cause.kind, _)} {headline(cause, _)}",
        _("; ").join(details(cause, _)),
    )
    return f"{named}: {told}" if told else named


def headline(cause: "Cause", _: Words) -> str:
    if len(cause.events) == 1:
        return _named(cause.events[0])
    count = len(cause.events or cause.edited)
    if cause.subject is Subject.PAGE:
        counted = _.plural("{n} page", "{n} pages", count)
    elif cause.subject is Subject.EXTERNAL:
        counted = _.plural("{n} external link", "{n} external links", count)
    else:
        counted = _.plural("{n} file", "{n} files", count)
    return (
        counted
        if cause.events
        else _("{pages}, such as {url}", pages=counted, url=_url(cause.urls[0]))
    )


def details(cause: "Cause", _: Words) -> list[str]:
    changes = [c for c in cause.changes if c[:3] != ("status", None, 200)]
    lines = []
    if len(cause.events) > 1:
        lines = with_the_rest(
            [_named(event) for event in cause.events[:_MOST_URLS]], len(cause.events), _
        )
        changes = [c for c in changes if c.field in ("status", "skipReason", "digest")]
    lines += with_the_rest([described(c, _) for c in changes[:_MOST_CHANGES]], len(changes), _)
    if followed := list(effects(cause, _)):
        lines.append(_("; ").join(followed))
    return lines


def described(change: Change, _: Words, whole: bool = False) -> str:
    field, old, new = change[:3]
    name = field_name(field, _)
    if field == "digest":
        return _("the content changed")
    if field in PAIR_NAMES:
        broken = f" ({change.label})" if change.harmful and change.label else ""
        return _described_pair(change, name, _, whole) + broken
    if field == "text":
        label = f"{change.label}: " if change.label else ""
        if old == new:
            return _("moved: {what}", what=_quoted(new, whole))
        if old is None or new is None:
            return f"{'-' if new is None else '+'} {label}{_quoted(old or new, whole)}"
        if label:
            return label + " -> ".join(_sides(old, new, whole))
    if isinstance(old, str) and isinstance(new, str) and field not in (*URL_FIELDS, "state"):
        return f"{name}: " + " -> ".join(_quoted(side, True) for side in _sides(old, new, whole))
    if old is None:
        return f"{name}: {_value(field, new, _, whole)}"
    return f"{name}: {_value(field, old, _, whole)} -> {_value(field, new, _, whole)}"


def _described_pair(change: Change, name: str, _: Words, whole: bool) -> str:
    def shown(pair: tuple[str, str]) -> str:
        key = _url(pair[0]) if change.field in URL_LISTS else _sides(pair[0], "", whole)[0]
        return " ".join(filter(None, (key, pair[1] and _quoted(pair[1], whole))))

    old, new = change.old, change.new
    if old == new:
        return _("moved: {what}", what=f"{name} {shown(new)}")
    if old is None or new is None:
        return f"{name} {'-' if new is None else '+'} {shown(old or new)}"
    if old[0] != new[0]:
        return f"{name}: {shown(old if old[1] != new[1] else (old[0], ''))} -> {shown(new)}"
    sides = " -> ".join(_quoted(side, True) for side in _sides(old[1], new[1], whole))
    return f"{name} {shown((old[0], ''))}".strip() + f": {sides}"


def effects(cause: "Cause", _: Words) -> Iterator[str]:
    yield from _use(cause, _)
    for event in cause.followers:
        is_lost = event.kind is EventKind.UNLINKED and event.title and not event.lists
        if is_lost or event.change("redirect") and event.subject is Subject.PAGE:
            yield _("moved from {url}", url=_url(event.url))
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


def _use(cause: "Cause", _: Words) -> Iterator[str]:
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
        pages = ", ".join(map(_url, users))
    elif cause.harmful:
        pages = _("{pages}, such as {url}", pages=pages, url=_url(users[0]))
    if cause.subject is Subject.FILE:
        yield _("used by {pages}", pages=pages)
    elif cause.kind is EventKind.ADDED and not cause.harmful:
        yield _("now linked from {pages}", pages=pages)
    else:
        yield _("linked from {pages}", pages=pages)


def with_the_rest(lines: list[str], count: int, _: Words) -> list[str]:
    more = count - len(lines)
    return [*lines, _.plural("and {n} more", "and {n} more", more)] if more else lines


def _named(event: Event) -> str:
    return f"{_url(event.url)} {_quoted(event.title, False)}" if event.title else _url(event.url)


def _value(field: str, value: Any, _: Words, whole: bool) -> str:
    if value is None:
        return _("none")
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if field == "status" and value == NO_ANSWER:
        return _("no answer")
    if field in URL_FIELDS and value:
        return _url(value)
    return (
        str(value)
        if field in ("error", "skipReason", "state") or isinstance(value, int)
        else _quoted(value, whole)
    )


def _url(url: str) -> str:
    return _sides(readable(url), "", False, _LONGEST_URL)[0]


def _sides(old: str, new: str, whole: bool, length: int = _LONGEST_VALUE) -> list[str]:
    return [old, new] if whole else excerpts(old, new, length)


def _quoted(text: str, whole: bool) -> str:
    return json.dumps(_sides(text, "", whole)[0], ensure_ascii=False)
