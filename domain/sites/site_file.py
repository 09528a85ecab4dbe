"""What a site file may say, and the job that it describes."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

from nitpicker.domain.analysis.findings.tracked import FINDING_CONDITIONS
from nitpicker.domain.analysis.flags import AnalysisFlags
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.archive.file_names import SUFFIX, archive_path
from nitpicker.domain.changes.gate import EVENT_CONDITIONS
from nitpicker.domain.config.credentials import Login
from nitpicker.domain.config.flag import Flag, Unknown, checked_value, checked_values, flags_of
from nitpicker.domain.config.flags import CRAWL_FLAGS
from nitpicker.domain.config.settings import Options
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.crawling.targets import Selection, Selector
from nitpicker.domain.errors import UsageError
from nitpicker.domain.sites.variables import expanded, named_in
from nitpicker.domain.text.words import Language
from nitpicker.domain.visual.sample import VisualOptions

INCOMPLETE = "incomplete"
CONDITIONS = (*EVENT_CONDITIONS, *FINDING_CONDITIONS, INCOMPLETE)
DEFAULT_CONDITIONS = ("harmful", "new-error")
Strings = list[str] | None
Selectors = list[Selector] | None


@dataclass(kw_only=True)
class JobFlags:
    """What `run` takes besides the flags of a crawl and of an analysis."""

    fail_on: Annotated[Strings, Flag("Exit 3 on one of these. Default: harmful,new-error.")] = None
    report: Annotated[str | None, Flag("The report. Default: the site file's name, as .html.")] = (
        None
    )
    lang: Annotated[Language | None, Flag("The language of the report and the messages.")] = None
    sheet: Annotated[str | None, Flag("Also write to this Google spreadsheet.", short="-S")] = None
    credentials: Annotated[str | None, Flag("Google's key file for --sheet.", short="-C")] = None
    force: Annotated[bool | None, Flag("Save even when the site looks down.")] = None
    visual: Annotated[bool | None, Flag("Run the visual check.", has_negative=True)] = None


@dataclass(kw_only=True)
class _TopKeys:
    """The keys at the top of a site file that are no flags."""

    url: Annotated[Strings, Flag("The start URLs, or a folder.")] = None
    archive: Annotated[str | None, Flag("The archive.")] = None
    notify: Annotated[Strings, Flag("Apprise URLs.")] = None
    overdue_after_days: Annotated[float | None, Flag("When `status` misses a run.")] = None


@dataclass(kw_only=True)
class _TargetKeys:
    """The flags that say what is crawled, as far as they can hold week after week."""

    output: Annotated[str | None, Flag("The archive.")] = None
    list: Annotated[Strings, Flag("Crawl just these pages.")] = None
    list_file: Annotated[str | None, Flag("Crawl just the pages in a file.")] = None
    inventory: Annotated[str | None, Flag("A list of what the server holds.")] = None
    encoding: Annotated[str | None, Flag("The encoding of those files.")] = None
    urls: Annotated[Strings, Flag("Update only these pages.")] = None
    urls_file: Annotated[str | None, Flag("Update only the pages in a file.")] = None
    match: Annotated[Strings, Flag("Update only pages whose path matches.")] = None
    select: Annotated[Selectors, Flag("Update only these kinds of page.")] = None


@dataclass(kw_only=True)
class _VisualKeys:
    """The keys of the table `[visual]`."""

    pages: Annotated[Strings, Flag("Pages that the visual check always opens.")] = None


SELECTING = ("urls", "urls_file", "match", "select")
_TABLES = ("crawl", "login", "analyze")
_MOST_TOP_LINES = 200
_PATHS = (
    *("archive", "report", "output", "list_file", "urls_file", "inventory"),
    *("cookie_file", "ca_bundle", "config", "credentials"),
)


@dataclass(frozen=True, slots=True)
class Destination:
    """A value of `notify`, by its place in the list. `written` still has its variables."""

    number: int
    url: str = field(repr=False)
    written: str = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class WrongFile:
    """A site file whose job cannot start, with as much as is known of whom to tell."""

    path: Path
    error: str
    notify: Sequence[Destination] = ()
    lang: str = "en"
    archive: Path | None = None


class SiteOutline(NamedTuple):
    """What can be made out of a site file, even if it is wrong.

    `in_urls` are the variables that its start URLs name.
    """

    archive: Path
    notify: Sequence[Destination]
    lang: str
    in_urls: Mapping[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteFile:
    """A site's job, with all flags applied. `file_options` are the options of the file alone."""

    path: Path
    starts: Sequence[str] = field(repr=False)  # one may hold a password
    is_list: bool
    archive: Path
    report: Path
    lang: str
    sheet: str | None
    credentials: Path | None
    fail_on: Sequence[str]
    notify: Sequence[Destination] = field(repr=False)
    options: Options
    file_options: Options = field(repr=False)
    analysis: AnalysisOptions
    visual: VisualOptions
    selection: Selection | None
    inventory: Sequence[str] | None = field(repr=False)
    warnings: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.path.stem


@dataclass(frozen=True, slots=True)
class SiteFileValues:
    """What a site file says, checked.

    `values` are by field. `analyzers` are the options under each analyzer's name.
    """

    values: dict[str, Any]
    analyzers: dict[str, Any]
    rules: dict[str, Any]
    login: Login | None
    expect: Any  # it is checked with the analyzers' options


def parse_site_file(
    text: str,
    folder: Path,
    variables: Mapping[str, str] | None,
    analyzers: Sequence[str],
    only: Collection[str] | None = None,
) -> SiteFileValues:
    """Read a site file's text. `folder` is the one that the file's paths start from.

    Without `variables`, it checks what does not depend on them.
    With `only`, just those top-level keys are read, so the others need none of their variables.
    """
    try:
        parts = tomllib.loads(text).items()
        document = expanded({k: v for k, v in parts if only is None or k in only}, variables)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"it is not TOML: {error}") from None
    top = [name.replace("_", "-") for group in (_TopKeys, JobFlags) for name, *_ in flags_of(group)]
    refuse_unknown_keys(document, (*top, *_TABLES, "expect"), "the file")
    has_login, expect = "login" in document, document.pop("expect", [])
    visual = document.pop("visual") if isinstance(document.get("visual"), dict) else None
    crawl, login, analyze = (checked_value(document.pop(n, {}), dict, n) for n in _TABLES)
    flags = [name.replace("_", "-") for name, *_ in flags_of(AnalysisFlags)]
    refuse_unknown_keys(analyze, (*analyzers, "rules", *flags, "no-cache"), "[analyze]")
    rules = checked_value(analyze.pop("rules", {}), dict, "rules in [analyze]")
    options = {name: analyze.pop(name) for name in analyzers if name in analyze}
    values = {
        **checked_values(crawl, (*CRAWL_FLAGS, _TargetKeys, JobFlags), "[crawl]"),
        **({} if visual is None else checked_values(visual, (_VisualKeys,), "[visual]")),
        **({} if visual is None else {"visual": True}),
        **checked_values(analyze, (AnalysisFlags,), "[analyze]"),
        **checked_values(document, (_TopKeys, JobFlags), "the file"),
    }
    if not values.get("overdue_after_days", 1) > 0:
        raise UsageError("overdue-after-days must be more than 0")
    for name in values:
        value = values[name]
        is_file = name == "axe_lang" and value.endswith(".json")
        if name in _PATHS or is_file or (name == "browser_path" and "/" in value):
            values[name] = str(folder / Path(value).expanduser())
    has_login = has_login and not isinstance(login.get("url"), Unknown)
    return SiteFileValues(values, options, rules, _login(login) if has_login else None, expect)


def has_list(values: Mapping[str, Any]) -> bool:
    is_list = "list" in values or "list_file" in values
    if is_list == bool(values.get("url")):
        raise UsageError("it needs either the key url, or list or list-file in [crawl]")
    return is_list


def outline_of(text: str, path: Path, variables: Mapping[str, str]) -> SiteOutline:
    document = _longest_toml(text)
    crawl = document["crawl"] if isinstance(document.get("crawl"), dict) else {}

    def filled(written: Any) -> str | None:
        with suppress(UsageError):
            return expanded(written, variables) if isinstance(written, str) else None
        return None

    named = filled(document.get("archive") or crawl.get("output"))
    archive = path.parent / Path(named).expanduser() if named else path.with_suffix(SUFFIX)
    notify = document.get("notify")
    listed = enumerate(notify if isinstance(notify, list) else [notify], 1)
    destinations = [
        Destination(n, url, str(value)) for n, value in listed if (url := filled(value))
    ]
    lang = filled(document.get("lang") or crawl.get("lang")) or ""
    lang = lang if lang in get_args(Language) else "en"
    in_urls = named_in([document.get("url"), crawl.get("list")], variables)
    return SiteOutline(archive_path(archive), destinations, lang, in_urls)


def file_named(text: str, path: Path, variables: Mapping[str, str], *keys: str) -> Path | None:
    """Return the file under the first of these keys. Unlike an outline, it does not guess."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"it is not TOML: {error}") from None
    crawl = document["crawl"] if isinstance(document.get("crawl"), dict) else {}
    for key in keys:
        if written := document.get(key) or crawl.get(key):
            name = checked_value(expanded(written, variables, key), str, key)
            return path.parent / Path(name).expanduser()
    return None


def _longest_toml(text: str) -> dict[str, Any]:
    """Read as much of the beginning as is TOML. The keys of an outline stand at the top."""
    lines = text.splitlines(keepends=True)
    for end in (len(lines), *range(min(len(lines), _MOST_TOP_LINES), 0, -1)):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads("".join(lines[:end]))
    return {}


def flag_values(flags: Mapping[str, Any]) -> dict[str, Any]:
    groups = (*CRAWL_FLAGS, AnalysisFlags, JobFlags, _TargetKeys)
    return checked_values(flags, groups, "the flags")


def _login(table: Mapping[str, Any]) -> Login:
    refuse_unknown_keys(table, ("url", "fields", "success"), "[login]")
    fields = checked_value(table.get("fields"), dict, "fields in [login]")
    return Login(
        url=checked_value(table.get("url"), str, "url in [login]"),
        fields={k: checked_value(v, str, f"fields.{k} in [login]") for k, v in fields.items()},
        success=checked_value(table.get("success", ""), str, "success in [login]"),
    )
