"""The groups of flags that the fields of Options and Limits declare, and the way back to those."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, get_args

from nitpicker.domain.config.credentials import Credentials
from nitpicker.domain.config.flag import Flag, comma_separated, flags_of
from nitpicker.domain.config.limits import Limits
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import UsageError


class _OriginalFlags:
    """The original's flags that have no field in Options."""

    single: Annotated[bool | None, Flag("The same as --no-recursive.")] = None
    image_file_size_threshold: Annotated[
        int | None, Flag("Accepted. It has no effect, as in the original Nitpicker.")
    ] = None


class _CredentialFlags:
    """The flags that Credentials are made of."""

    auth: Annotated[
        str | None, Flag("USER:PASSWORD for Basic authentication.", variable="NITPICKER_AUTH")
    ] = None
    header: Annotated[
        list[str] | None, Flag("'Name: value', sent to the site alone. Repeatable.")
    ] = None
    cookie: Annotated[list[str] | None, Flag("NAME=VALUE, sent to the site alone. Repeatable.")] = (
        None
    )
    cookie_file: Annotated[
        str | None, Flag("A browser's cookies.txt, or a Playwright storage state.")
    ] = None


def _group(name: str, *parts: Iterable[tuple[str, Any, Flag]]) -> type:
    """Return a class that has these flags, each under its own name and with None for not given."""
    hints = {}
    for field, kind, flag in (found for part in parts for found in part):
        given = list[str] if Sequence[str] in get_args(kind) else kind
        hints[flag.name or field] = Annotated[given | None, flag]
    return type(name, (), {"__annotations__": hints})


def _section(name: str) -> list[tuple[str, Any, Flag]]:
    return [(field, kind, flag) for field, kind, flag in flags_of(Options) if flag.section == name]


SETTING_FLAGS = _group("SettingFlags", _section("settings"), flags_of(_OriginalFlags))
READING_FLAGS = _group("ReadingFlags", _section("reading"))
ACCESS_FLAGS = _group("AccessFlags", flags_of(_CredentialFlags), _section("access"))
LIMIT_FLAGS = _group("LimitFlags", flags_of(Limits))
CRAWL_FLAGS = (SETTING_FLAGS, READING_FLAGS, ACCESS_FLAGS, LIMIT_FLAGS)


def options_from(values: Mapping[str, Any], read_text: Callable[[str], str]) -> Options:
    """Make Options of the values of flags, which are named as in `ignore_selector`."""
    given = _fields_given(Options, values)
    if values.get("single"):
        if given.get("recursive"):
            raise UsageError("--single and --recursive cannot be used together")
        given["recursive"] = False
    if "scope" in given:
        given["scope"] = comma_separated(given["scope"])
    cookie_file = values.get("cookie_file")
    return Options(
        **given,
        force=bool(values.get("force")),
        limits=Limits(**_fields_given(Limits, values)),
        credentials=Credentials(
            auth=values.get("auth") or None,
            headers=dict(map(_header, values.get("header") or ())),
            cookies=tuple(values.get("cookie") or ()),
            cookie_export=read_text(cookie_file) if cookie_file else None,
        ),
    )


def _fields_given(owner: type, values: Mapping[str, Any]) -> dict[str, Any]:
    found = {field: values.get(flag.name or field) for field, _, flag in flags_of(owner)}
    return {field: value for field, value in found.items() if value is not None}


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    return name.strip() if colon else "", value
