"""An event's `changes` in the words of a reader who has never seen the archive."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nitpicker.domain.events import URL_FIELDS, Changes
from nitpicker.domain.page import NO_ANSWER
from nitpicker.domain.reporting.targets import skip_cause
from nitpicker.domain.reporting.text import plain, shown_url

TEXT = "Text"
_LABELS = {
    "status": "Status",
    "redirect": "Redirects to",
    "error": "Error",
    "skipReason": "Reason",
    "contentType": "Content type",
    "contentLength": "Size in bytes",
    "xRobotsTag": "X-Robots-Tag",
    "lang": "Language",
    "title": "Title",
    "description": "Description",
    "keywords": "Keywords",
    "canonical": "Canonical",
    "alternate": "Alternate",
    "text": TEXT,
    "links": "Link",
    "images": "Image",
}


class Edit(NamedTuple):
    """A side is empty where there was, or is, nothing."""

    label: str
    old: str
    new: str


def edits_of(changes: Changes) -> list[Edit]:
    """An edit that a page has twice, as in a header and a footer, is listed once."""
    return list(dict.fromkeys(_edits(changes)))


def _edits(changes: Changes) -> Iterator[Edit]:
    for name, (old, new) in changes.items():
        label = _LABELS.get(name) or name.replace("_", ":", 1)
        if name in ("links", "images"):
            yield from (Edit(label, _item(item), "") for item in old)
            yield from (Edit(label, "", _item(item)) for item in new)
        elif (name, old, new) != ("status", None, 200):  # a new page that answers is no news
            yield Edit(label, _value(name, old), _value(name, new))


def _item(item: dict[str, str]) -> str:
    url, text = shown_url(item["url"]), item.get("text") or item.get("alt")
    return plain(f"{text} ({url})" if text else url)


def _value(name: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "on" if value else "off"
    if name == "status" and value == NO_ANSWER:
        return "no answer"
    if name == "skipReason":
        return plain(skip_cause(value))
    return plain(shown_url(value) if name in URL_FIELDS else str(value))
