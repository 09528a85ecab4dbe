"""Events as lines for people."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from nitpicker.domain.digest import ChangeGroup
from nitpicker.domain.errors import UsageError
from nitpicker.domain.events import URL_FIELDS, Changes, Counts, EventKind
from nitpicker.domain.excerpts import excerpts
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.run_flags import comma_separated
from nitpicker.entrypoints.cli.terminal import counted, say, say_json

if TYPE_CHECKING:
    from nitpicker.application.past.changes import ChangeReport

_ALWAYS_COUNTED = ("added", "changed", "unchanged", "gone", "failed")
_INDENT = " " * 13
_MOST_NAMED = 5
_LONGEST_VALUE = 100


def parse_kinds(values: list[str] | None, flag: str) -> list[EventKind]:
    try:
        return [EventKind(name) for name in comma_separated(values or [])]
    except ValueError:
        raise UsageError(f"{flag} takes any of: {', '.join(EventKind)}") from None


def tally(counts: Counts) -> str:
    numbers = asdict(counts)
    others = [kind.value for kind in EventKind if kind not in _ALWAYS_COUNTED and numbers[kind]]
    return ", ".join(f"{numbers[name]:,} {name}" for name in (*_ALWAYS_COUNTED, *others))


def print_events(report: "ChangeReport", as_json: bool, name_runs: bool = False) -> None:
    if as_json:
        for event in report.events:
            say_json(event.as_json())
    elif report.events:
        times = {event.run: f"{event.at.astimezone():%Y-%m-%d %H:%M}" for event in report.events}
        print_groups(report.groups(), times if name_runs else None)
    else:
        say("No changes.")


def print_groups(groups: Sequence[ChangeGroup], times: dict[int, str] | None = None) -> None:
    run = None
    for group in groups:
        if times and group.run != run:
            run = group.run
            say(f"Run {run}, {times[run]}")
        for line in _lines(group):
            say(line)


def change_lines(changes: Changes, most: int | None = None) -> Iterator[str]:
    """`most` shortens long values and lists."""
    for name, (old, new) in changes.items():
        if name in ("links", "images"):
            items = [*(("-", item) for item in old), *(("+", item) for item in new)]
            for sign, item in items[:most]:
                url, text = item.values()
                yield f"{name[:-1]} {sign} {readable(url)[:200]} {_value(text, most)}"
            if most and len(items) > most:
                yield f"and {len(items) - most} more {name}"
        elif old is None and name != "redirect":
            yield f"{name}: {_shown(name, new, most)}"
        elif most and name not in URL_FIELDS and isinstance(old, str) and isinstance(new, str):
            before, after = excerpts(old, new, _LONGEST_VALUE)
            yield f"{name}: {_shown(name, before, None)} -> {_shown(name, after, None)}"
        else:
            yield f"{name}: {_shown(name, old, most)} -> {_shown(name, new, most)}"


def _lines(group: ChangeGroup) -> Iterator[str]:
    label = f"{'!' if group.harmful else ' '} {group.kind:<10} "
    changes = group.changes
    if group.kind is EventKind.ADDED and changes.get("status") == [None, 200]:
        changes = {name: sides for name, sides in changes.items() if name != "status"}
    if "redirect" in changes and group.kind is EventKind.ADDED:
        details = [f"redirects to {readable(changes['redirect'][1])}"]
    else:
        details = list(change_lines(changes, _MOST_NAMED))
    if len(group.urls) > 1:
        pages = f"{counted(len(group.urls), 'page')}, such as {readable(group.urls[0])}"
        yield f"{label}{pages}: {'; '.join(details)}"
        return
    yield label + readable(group.urls[0])
    yield from (_INDENT + detail for detail in details)
    if sources := group.linked_from:
        more = f" and {len(sources) - _MOST_NAMED} more" if len(sources) > _MOST_NAMED else ""
        yield f"{_INDENT}linked from {', '.join(map(readable, sources[:_MOST_NAMED]))}{more}"


def _shown(name: str, value: Any, most: int | None) -> str:
    if value is None:
        return "none"
    if name in ("error", "skipReason", "state"):
        return str(value)
    return readable(value) if name in URL_FIELDS and value else _value(value, most)


def _value(value: Any, most: int | None) -> str:
    if most and isinstance(value, str) and len(value) > _LONGEST_VALUE:
        value = value[:_LONGEST_VALUE] + "…"
    return json.dumps(value, ensure_ascii=False)
