"""An event's `changes` in the words of a reader who has never seen the archive."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nitpicker.domain.archive.changes import PAIR_NAMES, URL_FIELDS, Changes
from nitpicker.domain.archive.page import NO_ANSWER
from nitpicker.domain.changes.causes.wording import field_name
from nitpicker.domain.reporting.targets import skip_cause
from nitpicker.domain.reporting.text import plain, shown_url
from nitpicker.domain.text.words import Words

LABELS = {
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
    "text": "Text",
    "links": "Link",
    "images": "Image",
}


class Edit(NamedTuple):
    """A side is empty where there was, or is, nothing."""

    label: str
    old: str
    new: str


def edits_of(changes: Changes, _: Words) -> list[Edit]:
    """An edit that a page has twice, as in a header and a footer, is listed once."""
    return list(dict.fromkeys(_edits(changes, _)))


def _edits(changes: Changes, _: Words) -> Iterator[Edit]:
    for name, (old, new) in changes.items():
        label = _.term(LABELS.get(name) or field_name(name, _))
        if name in PAIR_NAMES:
            yield from (Edit(label, _item(*item.values()), "") for item in old)
            yield from (Edit(label, "", _item(*item.values())) for item in new)
        elif (name, old, new) != ("status", None, 200):  # a new page that answers is no news
            yield Edit(label, side_of(name, old, _), side_of(name, new, _))


def _item(key: str, text: str) -> str:
    return plain(f"{text} ({shown_url(key)})" if text and key else text or shown_url(key))


def side_of(name: str, value: Any, _: Words) -> str:
    if value is None:
        return ""
    if name in PAIR_NAMES:
        return _item(*value)
    if isinstance(value, bool):
        return _("on") if value else _("off")
    if name == "status" and value == NO_ANSWER:
        return _("no answer")
    if name == "skipReason":
        return plain(skip_cause(value))
    return plain(shown_url(value) if name in URL_FIELDS else str(value))
