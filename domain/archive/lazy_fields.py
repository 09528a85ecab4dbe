"""Lets a long event stay packed until it is read, since a run holds all its events at once."""

from typing import Any, TypeVar

from nitpicker.domain.archive.changes import by_field

EventClass = TypeVar("EventClass", bound=type[Any])


def with_lazy_fields(cls: EventClass) -> EventClass:
    """A store may give a function for `items`, and None for `changes`. Readers see neither."""
    cls.items = property(_items, lambda event, value: object.__setattr__(event, "_items", value))
    cls.changes = property(_changes, _set_changes)
    return cls


def _items(event: Any) -> Any:
    return event._items() if callable(event._items) else event._items


def _changes(event: Any) -> Any:
    """Once made it is kept, since a caller may edit it."""
    if event._changes is None:
        _set_changes(event, by_field(event.items))
    return event._changes


def _set_changes(event: Any, value: Any) -> None:
    object.__setattr__(event, "_changes", value)
