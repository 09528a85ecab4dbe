"""An event's `changes` and `details` columns."""

from functools import lru_cache, partial
from typing import Any

from isal import isal_zlib as zlib

from nitpicker.adapters.sqlite.codec import decode_change, encode_change
from nitpicker.adapters.sqlite.database import as_json, from_json
from nitpicker.domain.archive.changes import Change, by_field, itemised
from nitpicker.domain.archive.events import Event
from nitpicker.domain.errors import DamagedContentError

Details = str | bytes | None

# Shorter events stay plain JSON, for people who ask the database with SQL.
_LONG = 2_000


def encode_event(event: Event) -> tuple[str | None, Details]:
    """A rewritten page's event is larger than the page, so it is stored once and compressed."""
    if event.changes == {"status": [None, 200]} and not (event.title or event.used_by):
        return as_json(event.changes), None  # as most of a first crawl's are
    items = list(map(encode_change, event.items))
    details = as_json([items, event.title, event.used_by, event.lists])
    if len(details) <= _LONG:
        return as_json(event.changes), details
    is_implied = event.changes == by_field(event.items)
    return None if is_implied else as_json(event.changes), zlib.compress(details.encode(), 2)


def decode_event(changes: str | None, details: Details) -> dict[str, Any]:
    """Return the fields of `Event` that the columns hold. A long event's stay compressed."""
    if not details:
        fields = from_json(changes or "")
        return {"changes": fields, "items": tuple(itemised(fields))}
    rows, title, used_by, lists = from_json(_unpacked(details))
    is_long = isinstance(details, bytes)
    return {
        "changes": from_json(changes) if changes else None,
        "items": partial(_items, details) if is_long else tuple(map(decode_change, rows)),
        "title": title,
        "used_by": used_by,
        "lists": lists,
    }


@lru_cache(maxsize=64)
def _items(details: str | bytes) -> tuple[Change, ...]:
    return tuple(map(decode_change, from_json(_unpacked(details))[0]))


def _unpacked(details: str | bytes) -> str | bytes:
    try:
        return zlib.decompress(details) if isinstance(details, bytes) else details
    except zlib.error as error:  # type: ignore[misc]  # the stub calls it an instance
        raise DamagedContentError(str(error)) from None
