"""A setting by its name. The command line and the site file both take it from here."""

from collections.abc import Iterator, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.errors import UsageError

Group = TypeVar("Group")
Mark = TypeVar("Mark")

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Flag(NamedTuple):
    """Annotates a field that is a flag and a key of the site file. None means "not given"."""

    help: str
    short: str | None = None
    has_negative: bool = False
    takes_many: bool = False  # values after one mention of the flag
    variable: str | None = None
    name: str | None = None  # where it is not that of the field of `Options`
    section: Literal["settings", "reading", "access"] = "settings"  # of --help, for `Options`


class Remembered(NamedTuple):
    """Annotates a field of `Options` that the archive keeps, under its name, for later runs."""

    default: Any


def marked(owner: type, kind_of_mark: type[Mark]) -> Iterator[tuple[str, Any, Mark]]:
    """Yield the name, the type and the mark of each field that is annotated with one."""
    for name, hint in get_type_hints(owner, include_extras=True).items():
        for mark in getattr(hint, "__metadata__", ()):
            if isinstance(mark, kind_of_mark):
                yield name, get_args(hint)[0], mark


def flags_of(group: type) -> Iterator[tuple[str, Any, Flag]]:
    return marked(group, Flag)


class Unknown(str):
    """Stands for a text that is not at hand, so it passes for any choice."""


def checked_values(values: Mapping[str, Any], groups: Sequence[type], where: str) -> dict[str, Any]:
    """Turn values under the flags' names, as in `no-image = true`, into values by field."""
    keys = {}
    for name, kind, flag in (found for group in groups for found in flags_of(group)):
        keys[key := name.replace("_", "-")] = (name, kind, False)
        if flag.has_negative:
            keys[f"no-{key}"] = (name, kind, True)
    refuse_unknown_keys(values, keys, where)
    checked = {}
    for key, value in values.items():
        name, kind, is_negative = keys[key]
        value = checked_value(value, kind, f"{key} in {where}")
        checked[name] = not value if is_negative else value
    return checked


def group_from(group: type[Group], values: Mapping[str, Any]) -> Group:
    return group(**{name: values.get(name) for name, _, _ in flags_of(group)})


def checked_value(value: Any, kind: Any, what: str) -> Any:
    """Check a value against its type.

    The message leaves the value out, since it may be a secret.
    """
    if get_origin(kind) in (Union, UnionType):
        [kind] = (member for member in get_args(kind) if member is not NoneType)
    if get_origin(kind) is list:
        items = value if isinstance(value, list | tuple) else [value]
        return [checked_value(item, get_args(kind)[0], f"each value of {what}") for item in items]
    if get_origin(kind) is Literal:
        if value not in get_args(kind) and not isinstance(value, Unknown):
            raise UsageError(f"{what} must be one of {', '.join(get_args(kind))}")
    elif type(value) is not kind and (kind, type(value)) not in ((float, int), (str, Unknown)):
        raise UsageError(f"{what} must be {_TYPE_NAMES.get(kind, 'a table')}")
    return value


def comma_separated(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def chosen_from(known: Sequence[str], values: Sequence[str] | None, flag: str) -> list[str]:
    names = comma_separated(values or [])
    if any(name not in known for name in names):
        raise UsageError(f"{flag} takes any of: {', '.join(known)}")
    return names
