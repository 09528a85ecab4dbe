"""A change in words, for the terminal, messages and reports. Only here is it shortened."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from nitpicker.domain.archive.changes import (
    PAIR_NAMES,
    URL_FIELDS,
    URL_LISTS,
    Change,
    Fate,
    Minor,
    Noise,
)
from nitpicker.domain.archive.events import EventKind
from nitpicker.domain.archive.failure_wording import cause_in
from nitpicker.domain.archive.harms import HarmKind
from nitpicker.domain.archive.looks import FlawKind
from nitpicker.domain.archive.page import NO_ANSWER
from nitpicker.domain.extraction.structured_data import NOT_JSON
from nitpicker.domain.text.excerpts import excerpts
from nitpicker.domain.text.sentences import naming
from nitpicker.domain.text.words import Words
from nitpicker.domain.urls import readable

_LONGEST_VALUE = 100
_LONGEST_URL = 200
_NOT_QUOTED = (*URL_FIELDS, "state", "error", "skipReason")
# Both a cause and its finding say these.
HARM_MESSAGES: Mapping[str, str] = {
    HarmKind.ERROR_MESSAGE: 'Visitors see an error message: "{quote}"',
    HarmKind.LOST_TEXT: "The main text is gone",
    HarmKind.CUT_OFF: "Most of the site can no longer be reached from the start page",
    HarmKind.LOST_FORM: "A form is gone ({quote})",
    HarmKind.LOST_SUBMIT: "A form can no longer be sent ({quote})",
    HarmKind.FORM_TURNED: "A form now sends what visitors enter to {quote}",
    HarmKind.CANONICAL_TURNED: "Search engines are now told to show {quote} instead",
    HarmKind.LOST_ANALYTICS: "The analytics tag {quote} is gone",
    HarmKind.NOINDEX: "Newly hidden from search engines",
    HarmKind.NO_REDIRECT: "A page has moved, and no redirect leads to it: {quote}",
    HarmKind.LOST_TITLE: "The title is gone",
    HarmKind.BLOCKED: "robots.txt now shuts {quote} out of pages that were open to search",
    FlawKind.SCRIPT_ERROR: "A script now throws {quote}",
    FlawKind.HIDDEN: "Visitors can no longer see {quote}",
    FlawKind.OVERFLOW: "Pages have become wider than the window",
}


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
    """Return a field's name in words. Those that HTML or HTTP names keep that name."""
    names = {
        "status": _("status"),
        "harm": _("harm"),
        "state": _("state"),
        "fate": _("fate"),
        "redirect": _("redirect"),
        "error": _("error"),
        "skipReason": _("reason"),
        "url": _("name"),
        "contentType": _("content type"),
        "contentLength": _("size in bytes"),
        "digest": _("content"),
        "title": _("title"),
        "description": _("description"),
        "lang": _("language"),
        "keywords": _("keywords"),
        "canonical": _("canonical"),
        "alternate": _("alternate"),
        "text": _("text"),
        "links": _("link"),
        "images": _("image"),
        "media": _("media"),
        "scripts": _("script"),
        "stylesheets": _("stylesheet"),
        "frames": _("frame"),
        "forms": _("form"),
        "formFields": _("form field"),
        "formStates": _("state of a control"),
        "formValues": _("form value"),
        "headings": _("heading"),
        "structuredData": _("structured data"),
        "headers": _("header"),
        "xRobotsTag": "X-Robots-Tag",
    }
    return names.get(field) or field.replace("_", ":", 1)


def field_heading(field: str, _: Words) -> str:
    """A field's name as a table shows it. Those that HTML names keep their case."""
    name = _("redirects to") if field == "redirect" else field_name(field, _)
    is_markup = "_" in field or field in ("noindex", "nofollow", "noarchive", "hreflang")
    return name if is_markup else name[:1].upper() + name[1:]


def noise_reason(noise: str, _: Words) -> str:
    reasons: dict[str, str] = {
        Noise.TOKEN: _("only a session id, or a value in code that is new in each run, differs"),
        Noise.RELATIVE_DATE: _("a relative date has followed the clock"),
        Noise.DATE_STAMP: _("a stamp has followed the clock"),
        Noise.VOLATILE: _("it also differs between two fetches a moment apart"),
        Noise.SAME_BYTES: _("a file has a new name and the same bytes"),
        Noise.NEW_VERSION: _("a file has a new name, and is told once as a change to that file"),
        Noise.CACHE_BUSTER: _("only a file's cache-busting query differs"),
        Noise.IGNORE_TEXT: _("it matches --ignore-text"),
        Noise.IGNORE_SELECTOR: _("it matches --ignore-selector"),
    }
    return reasons[noise]


def minor_reason(minor: str, _: Words) -> str:
    reasons: dict[str, str] = {
        Minor.GENERATED: _("it looks like a nonce, a hash or a timing"),
        Minor.STAMP: _("it looks like the time at which the page was made"),
        Minor.COUNTER: _("it is a count that moves in every run"),
        Minor.REPEATS: _("it is code or data that repeats what pages show"),
        Minor.OUT_OF_SEARCH: _("it belongs to a page that the site keeps out of search"),
    }
    return reasons[minor]


def described(change: Change, _: Words, whole: bool = False) -> str:
    field, old, new = change[:3]
    name = field_name(field, _)
    if field == "harm":
        return _(HARM_MESSAGES[new], quote=change.detail)
    if field == "fate":
        return _described_fate(change, _)
    if field == "digest":
        return _("the content changed")
    if field in PAIR_NAMES:
        broken = f" ({cause_in(_, change.detail)})" if change.leads_to_broken else ""
        return _described_pair(change, name, _, whole) + broken
    if field == "text":
        label = f"{change.label}: " if change.label else ""
        if old == new:
            return _("moved: {what}", what=quoted(new, whole))
        if old is None or new is None:
            return f"{'-' if new is None else '+'} {label}{quoted(old or new, whole)}"
        if label:
            return label + " -> ".join(_sides(old, new, whole))
    if isinstance(old, str) and isinstance(new, str) and field not in _NOT_QUOTED:
        return f"{name}: " + " -> ".join(quoted(side, True) for side in _sides(old, new, whole))
    if old is None:
        return f"{name}: {_value(field, new, _, whole)}"
    return f"{name}: {_value(field, old, _, whole)} -> {_value(field, new, _, whole)}"


def _described_fate(change: Change, _: Words) -> str:
    if change.new == Fate.DELETED:
        return _("deleted ({status})", status=change.detail)
    if change.new == Fate.MOVED:
        return _("moved to {url}", url=short_url(change.detail))
    return _("still there, but not linked")


def _described_pair(change: Change, name: str, _: Words, whole: bool) -> str:
    def shown(pair: tuple[str, str]) -> str:
        key = short_url(pair[0]) if change.field in URL_LISTS else _sides(pair[0], "", whole)[0]
        key = _("(not JSON)") if key == NOT_JSON else key
        return " ".join(filter(None, (key, pair[1] and quoted(pair[1], whole))))

    old, new = change.old, change.new
    if old == new:
        return _("moved: {what}", what=f"{name} {shown(new)}")
    if old is None or new is None:
        return f"{name} {'-' if new is None else '+'} {shown(old or new)}"
    if old[0] != new[0]:
        return f"{name}: {shown(old if old[1] != new[1] else (old[0], ''))} -> {shown(new)}"
    sides = " -> ".join(quoted(side, True) for side in _sides(old[1], new[1], whole))
    return f"{name} {shown((old[0], ''))}".strip() + f": {sides}"


def with_the_rest(lines: list[str], count: int, _: Words) -> list[str]:
    more = count - len(lines)
    return [*lines, _.plural("and {n} more", "and {n} more", more)] if more else lines


def _value(field: str, value: Any, _: Words, whole: bool) -> str:
    if value is None:
        return _("none")
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if field == "status" and value == NO_ANSWER:
        return _("no answer")
    if field in URL_FIELDS and value:
        return short_url(value)
    if field in ("error", "skipReason"):
        return cause_in(_, value)
    return str(value) if field == "state" or isinstance(value, int) else quoted(value, whole)


def short_url(url: str) -> str:
    return naming(url, _sides(readable(url), "", False, _LONGEST_URL)[0])


def _sides(old: str, new: str, whole: bool, length: int = _LONGEST_VALUE) -> list[str]:
    return [old, new] if whole else excerpts(old, new, length)


def quoted(text: str, whole: bool = False) -> str:
    return json.dumps(_sides(text, "", whole)[0], ensure_ascii=False)
