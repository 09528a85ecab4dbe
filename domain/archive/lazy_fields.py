"""Lets a long event stay packed until it is read, since a run holds all its events at once."""

from typing import Any, TypeVar

from nitpicker.domain.archive.changes import by_field

EventClass = TypeVar("EventClass", bound=type[Any])


def with_lazy_fields(cls: EventClass) -> EventClass:
    """A store may give a function for `items`, and None for `changes`. Readers see neither."""
    # The values stay under their own names, which is where pickle and pydantic put them.
    cls.items = property(_items, lambda event, value: vars(event).update(items=value))
    cls.changes = property(_changes, lambda event, value: vars(event).update(changes=value))
    return cls


def _items(event: Any) -> Any:
    items = vars(event)["items"]
    return items() if callable(items) else items


def _changes(event: Any) -> Any:
    """Once made it is kept, since a caller may edit it."""
    if vars(event)["changes"] is None:
        vars(event)["changes"] = by_field(event.items)
    return vars(event)["changes"]
