"""Every event, the harmful first, with one entry for a field's change that pages share."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nitpicker.domain.archive.changes import PAIR_NAMES, Changes, itemised
from nitpicker.domain.archive.events import Event, EventKind, new_status
from nitpicker.domain.changes.harm import hurts_by_itself
from nitpicker.domain.urls.ordering import natural_key

_FEWEST_TO_FOLD = 3
_KIND_ORDER = (
    EventKind.GONE,
    EventKind.FAILED,
    EventKind.CHANGED,
    EventKind.REDIRECTED,
    EventKind.UNLINKED,
    EventKind.SKIPPED,
    EventKind.RECOVERED,
    EventKind.ADDED,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeGroup:
    """One event, or one edit of many pages. `linked_from` names who links to a broken URL."""

    run: int
    kind: EventKind
    urls: Sequence[str]
    changes: Changes = field(default_factory=dict)
    harmful: bool = False
    linked_from: Sequence[str] = ()


class _Edit(NamedTuple):
    """A field's change, or one item that a list lost (side 0) or gained (side 1), as JSON."""

    field: str
    side: int | None
    value: str


def is_broken(event: Event) -> bool:
    status = new_status(event)
    failing = status is not None and not 0 <= status < 400
    return failing or event.kind in (EventKind.GONE, EventKind.FAILED)


def group_events(
    events: Sequence[Event], linked_from: Mapping[str, Sequence[str]]
) -> list[ChangeGroup]:
    changed = [
        event for event in events if event.kind is EventKind.CHANGED and not is_broken(event)
    ]
    groups = list(_folded(changed))
    groups += [
        ChangeGroup(
            run=event.run,
            kind=event.kind,
            urls=(event.url,),
            changes=event.changes,
            harmful=event.harmful,
            linked_from=linked_from.get(event.url, ()) if is_broken(event) else (),
        )
        for event in events
        if event.kind is not EventKind.CHANGED or is_broken(event)
    ]
    return sorted(groups, key=_rank)


def _folded(events: Sequence[Event]) -> Iterator[ChangeGroup]:
    pages_by_edit: defaultdict[tuple[int, _Edit], dict[str, None]] = defaultdict(dict)
    for event in events:
        for edit in _edits(event.changes):
            pages_by_edit[event.run, edit][event.url] = None
    edits_by_pages: defaultdict[tuple[int, tuple[str, ...]], list[_Edit]] = defaultdict(list)
    for (run, edit), pages in pages_by_edit.items():
        shared = len(pages) >= _FEWEST_TO_FOLD
        for urls in [tuple(pages)] if shared else [(url,) for url in pages]:
            edits_by_pages[run, urls].append(edit)
    for (run, urls), edits in edits_by_pages.items():
        changes = _changes(edits)
        yield ChangeGroup(
            run=run,
            kind=EventKind.CHANGED,
            urls=tuple(sorted(urls, key=natural_key)),
            changes=changes,
            harmful=any(hurts_by_itself(change, urls[0]) for change in itemised(changes)),
        )


def _edits(changes: Changes) -> Iterator[_Edit]:
    for name, sides in changes.items():
        if name in PAIR_NAMES:
            for side, items in enumerate(sides):
                yield from (_Edit(name, side, json.dumps(item)) for item in items)
        else:
            yield _Edit(name, None, json.dumps(sides))


def _changes(edits: Sequence[_Edit]) -> Changes:
    changes: dict[str, list[Any]] = {}
    for name, side, value in edits:
        if side is None:
            changes[name] = json.loads(value)
        else:
            changes.setdefault(name, [[], []])[side].append(json.loads(value))
    return changes


def _rank(group: ChangeGroup) -> tuple[object, ...]:
    order = _KIND_ORDER.index(group.kind)
    return group.run, not group.harmful, order, -len(group.urls), natural_key(group.urls[0])
