"""Makes cyclopts' parameters of a group of flags."""

from dataclasses import asdict, field, make_dataclass
from typing import Annotated, Any

from cyclopts import Group, Parameter

from nitpicker.domain.config.flag import flags_of


def parameters(flags: type, title: str, place: int, reads_variables: bool = True) -> Any:
    """Return a subclass of `flags`."""
    fields = []
    for name, kind, flag in flags_of(flags):
        parameter = Parameter(
            help=flag.help,
            alias=flag.short,
            negative=f"--no-{name.replace('_', '-')}" if flag.has_negative else "",
            consume_multiple=flag.takes_many or None,
            env_var=flag.variable if reads_variables else None,
        )
        fields.append((name, Annotated[kind, parameter], field(default=None)))
    subclass = make_dataclass(flags.__name__, fields, bases=(flags,), kw_only=True)
    subclass.__module__ = __name__  # cyclopts takes a class of the module `types` for a built-in
    return Parameter(name="*", group=Group(title, sort_key=place))(subclass)


def given_flags(*groups: object) -> dict[str, Any]:
    """Return the flags that were given, by the names that they have in a site file."""
    return {
        name.replace("_", "-"): value
        for group in filter(None, groups)
        for name, value in asdict(group).items()  # type: ignore[call-overload]
        if value is not None
    }
