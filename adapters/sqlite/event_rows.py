"""An event's changes and details, as each format has stored them."""

import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from isal import isal_zlib as zlib

from nitpicker.adapters.sqlite.codec import (
    HARM,
    change_from_row,
    change_to_row,
    decode_change,
    decode_harm,
    encode_change,
)
from nitpicker.adapters.sqlite.database import as_json, from_json
from nitpicker.domain.archive.changes import ANSWERS, PAIR_NAMES, Change, Changes, plain_first
from nitpicker.domain.archive.events import Event, Subject
from nitpicker.domain.archive.harms import Harm
from nitpicker.domain.archive.page import Answer, Snapshot
from nitpicker.domain.changes.harm.search import hurts_by_itself
from nitpicker.domain.errors import DamagedContentError
from nitpicker.domain.fetching.link_health import diagnose

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Shorter events, unless they are minor, stay plain JSON for people who ask the database with SQL.
_LONG = 2_000
_SMALLEST_DICTIONARY = 8  # bytes; zstd takes no shorter one
_LEVEL_FOR_GOOD = 9  # an event is repacked only once, and higher levels take five times as long

Snapshots = tuple[Snapshot, ...]  # those that an event is compressed against


class EventColumns(NamedTuple):
    """An event's changes as they are stored.

    `rest` has the text and the lists of a long event, whose `details` has only the first.
    """

    changes: str | None
    details: str | bytes | None
    rest: bytes | None = None


class Details(NamedTuple):
    """An event's changes and other details, as they are read back."""

    items: Sequence[Change]
    title: str = ""
    used_by: Sequence[str] = ()
    lists: Sequence[str] = ()
    harms: Sequence[Harm] = ()


class PackedItems(Sequence[Change]):
    """A long event's changes. A run holds all its events, so these are unpacked for each reading.

    `head` are the plain changes and one more, which is as far as `Event.change` reads. An event
    that has been repacked has none.
    """

    def __init__(self, head: tuple[Change, ...], rest: bytes, snapshots: Snapshots) -> None:
        self._head = head
        self._packed = rest, snapshots

    def __iter__(self) -> Iterator[Change]:
        yield from self._head
        yield from _unpacked(*self._packed)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self._head) + len(_unpacked(*self._packed))

    def __getitem__(self, index: Any) -> Any:
        return (self._head + _unpacked(*self._packed))[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and (*self,) == (*other,)


def is_long(event: Event) -> bool:
    if event.items == (ANSWERS,):
        return False
    return sum(len(str(change.old)) + len(str(change.new)) for change in event.items) > _LONG


def encode_event(event: Event, snapshots: Snapshots) -> EventColumns:
    """Return an event's stored columns.

    The text that a long event has in common with `snapshots` is not stored a second time.
    """
    items = plain_first(event.items)
    if items == (ANSWERS,) and not (event.title or event.used_by):
        return EventColumns(as_json(event.changes), None)  # as most of a first crawl's are
    head, rest = _split(items) if is_long(event) else (items, ())
    details = _encoded(Details(head, event.title, event.used_by, event.lists, event.harms))
    if rest:
        return EventColumns(None, details, _packed(rest, snapshots))
    if len(details) > _LONG or event.minor:
        return EventColumns(None, zlib.compress(details.encode(), 2))
    return EventColumns(as_json(event.changes), details)


def repacked(details: Details, snapshots: Snapshots) -> EventColumns:
    """A long event in its smallest form, given the snapshots of both of its sides."""
    rest = _packed(details.items, snapshots, _LEVEL_FOR_GOOD)
    return EventColumns(None, _encoded(details._replace(items=())), rest)


def decode_event(columns: EventColumns, snapshots: Snapshots) -> Details:
    changes, details, rest = columns
    if not details:
        return Details(plain_first(_itemised(from_json(changes or ""))))
    rows, title, used_by, lists, *harms = from_json(_inflated(details))
    items: Sequence[Change] = (head := plain_first(map(decode_change, rows)))
    if rest:
        items = PackedItems(head, rest, snapshots)
    return Details(items, title, used_by, lists, tuple(map(decode_harm, harms)))


def seems_harmful(event: Event) -> bool:
    """Judge an event of format 1, which has stored no harm and nothing of the pages around it."""
    is_external = event.subject is Subject.EXTERNAL
    was, now = (
        status is not None and diagnose(Answer(status), is_external, cause).hurts
        for status, cause in (
            (event.old("status"), None),
            (event.new("status"), event.new("error")),
        )
    )
    return (now and not was) or any(hurts_by_itself(change, event.url) for change in event.items)


def _itemised(fields: Changes) -> Iterator[Change]:
    """Make single changes of a view by field. Format 1 stored only the view by field."""
    for field, (old, new) in fields.items():
        if field in PAIR_NAMES:
            yield from (Change(field, tuple(item.values()), None) for item in old)
            yield from (Change(field, None, tuple(item.values())) for item in new)
        elif field == "text":
            yield Change(field, old or None, new or None)
        else:
            yield Change(field, old, new)


def _split(items: tuple[Change, ...]) -> tuple[tuple[Change, ...], tuple[Change, ...]]:
    end = len(list(takewhile(lambda change: change.is_plain, items))) + 1
    return items[:end], items[end:]


def _encoded(details: Details) -> str:
    known = [list(map(encode_change, details.items)), details.title, details.used_by, details.lists]
    return as_json([*known, *map(HARM.to_row, details.harms)])


def _packed(items: Sequence[Change], snapshots: Snapshots, level: int | None = None) -> bytes:
    """Compress changes by column, so that each side's text runs on as it does in its snapshot."""
    data = as_json(list(zip(*map(change_to_row, items), strict=True))).encode()
    return zstd.compress(data, level, zstd_dict=_prefix(snapshots))


@lru_cache(maxsize=64)
def _unpacked(rest: bytes, snapshots: Snapshots) -> tuple[Change, ...]:
    try:
        data = zstd.decompress(rest, zstd_dict=_prefix(snapshots))
    except zstd.ZstdError as error:
        raise DamagedContentError(str(error)) from None
    fields, old, new, labels, regions, places, *others = from_json(data)
    sides = ([tuple(v) if isinstance(v, list) else v for v in side] for side in (old, new))
    # Pages have the same few of these, and grouping holds those of a whole run.
    fields, regions, places = (map(sys.intern, names) for names in (fields, regions, places))
    rows = zip(fields, *sides, labels, regions, places, *others, strict=True)
    return tuple(map(change_from_row, rows))


def _prefix(snapshots: Snapshots) -> tuple[zstd.ZstdDict, int] | None:
    data = b"".join(snapshot.data() for snapshot in snapshots)
    return zstd.ZstdDict(data, is_raw=True).as_prefix if len(data) >= _SMALLEST_DICTIONARY else None


def _inflated(details: str | bytes) -> str | bytes:
    try:
        return zlib.decompress(details) if isinstance(details, bytes) else details
    except zlib.error as error:  # type: ignore[misc]  # the stub calls it an instance
        raise DamagedContentError(str(error)) from None
