"""The settings that an archive stores, and the options that one run is given."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Annotated, Any, Literal, get_args

from nitpicker.domain.config.credentials import Credentials
from nitpicker.domain.config.flag import Flag, Remembered, marked
from nitpicker.domain.config.ignore_rules import ignored_pattern
from nitpicker.domain.config.limits import Limits
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls.exclusions import keyword_pattern
from nitpicker.domain.urls.typed_urls import typed_address

Parser = Literal["lexbor", "soup"]
RenderMode = Literal["never", "auto", "always"]

DEFAULT_PARALLELS = 10
_MOST_PARALLELS = 1000
DEFAULT_USER_AGENT = "Nitpicker/0.1 (Python)"
SHARE_BUTTON_URLS = (
    "https://social-plugins.line.me",
    "https://access.line.me",
    "https://lineit.line.me",
    "https://line.me",
    "https://plus.google.com",
    "https://twitter.com",
    "https://x.com",
    "https://www.facebook.com/share.php",
    "https://www.facebook.com/share/",
    "https://www.facebook.com/sharer/",
    "https://www.facebook.com/share_channel/",
    "https://www.google.com",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The `info` row. The first crawl writes it and nothing changes it."""

    base_url: str = field(repr=False)  # the original keeps a password in it
    from_list: bool = False
    roots: Sequence[str] = field(default=(), repr=False)  # only from the original's 0.8 and 0.9
    recursive: bool = True
    parallels: int = 0  # 0 stands for the default
    interval: int = 0
    retry: int = 3
    user_agent: str = DEFAULT_USER_AGENT
    ignore_robots: bool = False
    image: bool = True
    fetch_external: bool = True
    disable_queries: bool = False
    scope: Sequence[str] = ()
    excludes: Sequence[str] = ()
    exclude_keywords: Sequence[str] = ()
    exclude_urls: Sequence[str] = SHARE_BUTTON_URLS
    max_excluded_depth: int = 10

    @property
    def senders(self) -> int:
        return self.parallels or DEFAULT_PARALLELS

    def overridden_by(self, options: "Options") -> "Settings":
        given = {
            setting.name: value
            for setting in fields(self)
            if (value := getattr(options, setting.name, None)) is not None
            if setting.name != "base_url"
        }
        if options.exclude_urls is not None:
            given["exclude_urls"] = (*SHARE_BUTTON_URLS, *options.exclude_urls)
        return replace(self, **given)


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """What one run is told. `None` leaves the stored setting, or the default, in force.

    A field's `Flag` gives it a flag and a key of the site file, and `Remembered` has it stored.
    With a `folder`, the site is read from there instead of from `base_url`.
    """

    parallels: Annotated[int | None, Flag("Requests at a time. Default 10.", short="-P")] = None
    interval: Annotated[
        int | None,
        Flag(
            "Milliseconds that each parallel request waits before it is sent. Default 0.",
            short="-I",
        ),
    ] = None
    retry: Annotated[int | None, Flag("Retries after a failed try. Default 3.")] = None
    user_agent: Annotated[
        str | None, Flag("The User-Agent header, also matched against robots.txt.")
    ] = None
    ignore_robots: Annotated[bool | None, Flag("Do not obey robots.txt.", has_negative=True)] = None
    image: Annotated[bool | None, Flag("Record each <img>. Default on.", has_negative=True)] = None
    fetch_external: Annotated[
        bool | None,
        Flag(
            "Check links to other hosts. When off, no request of any kind goes to one. Default on.",
            has_negative=True,
        ),
    ] = None
    recursive: Annotated[
        bool | None,
        Flag(
            "Follow links. When off, they are checked for status and title only. Default on.",
            has_negative=True,
        ),
    ] = None
    scope: Annotated[
        Sequence[str] | None, Flag("Comma-separated URLs of the folders to crawl.")
    ] = None
    excludes: Annotated[
        Sequence[str] | None,
        Flag("Skip paths that match a glob, such as '/drafts/**'. Repeatable.", name="exclude"),
    ] = None
    exclude_keywords: Annotated[
        Sequence[str] | None,
        Flag(
            "Skip pages whose HTML holds this text or /regex/i. Repeatable.", name="exclude_keyword"
        ),
    ] = None
    exclude_urls: Annotated[
        Sequence[str] | None, Flag("Skip URLs with this prefix. Repeatable.", name="exclude_url")
    ] = None
    includes: Annotated[
        Sequence[str] | None,
        Flag(
            "Request URLs that match a pattern, such as '/calendar/*', even if they look like an "
            "action or a trap. Repeatable, and an update remembers it too.",
            name="include",
        ),
        Remembered([]),
    ] = None
    disable_queries: Annotated[
        bool | None, Flag("Drop the query from every page's URL.", short="-Q", has_negative=True)
    ] = None
    from_sitemap: Annotated[
        bool | None,
        Flag(
            "Also crawl what only the sitemap lists. An update remembers this too.",
            has_negative=True,
        ),
        Remembered(False),
    ] = None
    base_url: Annotated[str | None, Flag("The public address of a folder that is crawled.")] = None
    max_excluded_depth: Annotated[
        int | None, Flag("Accepted and stored. It has no effect, as in the original Nitpicker.")
    ] = None

    ignore_selectors: Annotated[
        Sequence[str] | None,
        Flag(
            "Leave matching elements out of comparisons. Repeatable and remembered; '' "
            "forgets them.",
            name="ignore_selector",
            section="reading",
        ),
        Remembered([]),
    ] = None
    ignore_text: Annotated[
        Sequence[str] | None,
        Flag(
            "Leave text that matches a regular expression out of comparisons. Also remembered.",
            section="reading",
        ),
        Remembered([]),
    ] = None
    conditional: Annotated[
        bool,
        Flag(
            "Send If-None-Match and If-Modified-Since. When off, every body is fetched and read.",
            has_negative=True,
            section="reading",
        ),
    ] = True
    parser: Annotated[Parser, Flag("The HTML parser. Default lexbor.", section="reading")] = (
        "lexbor"
    )
    render: Annotated[
        RenderMode | None,
        Flag(
            "Run pages in a browser. Default never; a full update keeps or changes the "
            "archive's mode.",
            section="reading",
        ),
    ] = None
    browser_path: Annotated[
        str | None, Flag("The Chromium or Chrome program to use.", section="reading")
    ] = None
    cluster: Annotated[
        str | None,
        Flag(
            "Send visits to the workers of the Dask scheduler at this address.", section="reading"
        ),
    ] = None

    insecure: Annotated[bool, Flag("Accept any TLS certificate.", section="access")] = False
    ca_bundle: Annotated[
        str | None,
        Flag("Also trust the certificate authorities in this PEM file.", section="access"),
    ] = None
    allow_private: Annotated[
        bool,
        Flag(
            "Let a public site link or redirect to loopback, private and link-local addresses.",
            section="access",
        ),
    ] = False
    follow_logout: Annotated[
        bool, Flag("Request logout links, even while holding a session.", section="access")
    ] = False

    folder: str | None = None
    force: bool = False
    limits: Limits = field(default_factory=Limits)
    credentials: Credentials = field(default_factory=Credentials)

    def __post_init__(self) -> None:
        for name in _LISTS:
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, _cleaned(name, values))
        for name in ("parallels", "interval", "retry", "max_excluded_depth"):
            if (number := getattr(self, name)) is not None and not 0 <= number < 2**31:
                raise UsageError(f"--{name.replace('_', '-')} must be 0 or more, not {number}")
        if (self.parallels or 0) > _MOST_PARALLELS:
            raise UsageError(f"--parallels must be at most {_MOST_PARALLELS}")
        for name, choices in (("parser", Parser), ("render", RenderMode)):
            if getattr(self, name) not in (None, *get_args(choices)):
                raise UsageError(f"--{name} must be one of {', '.join(get_args(choices))}")
        if self.user_agent is not None and not self.user_agent.isprintable():
            raise UsageError("--user-agent must be one line of printable text")
        for keyword in self.exclude_keywords or ():
            keyword_pattern(keyword)
        for pattern in self.includes or ():
            if not pattern.startswith(("/", "*", "http://", "https://")):
                raise UsageError(f"--include must begin with / or *, as in '/{pattern}'")
        for pattern in self.ignore_text or ():
            ignored_pattern(pattern)

    def with_default_limits(self, defaults: Mapping[str, Any]) -> "Options":
        return replace(self, limits=Limits(**{**defaults, **self.limits.given()}))

    def overrides(self) -> dict[str, Any]:
        """What differs from the defaults, as JSON values. Credentials are left out."""
        given = _differences(asdict(self), asdict(Options()))
        given.pop("credentials", None)
        if limits := self.limits.given():
            given["limits"] = limits
        return {key: list(value) if key in _LISTS else value for key, value in given.items()}

    @classmethod
    def from_overrides(cls, overrides: Mapping[str, Any]) -> "Options":
        given: dict[str, Any] = {**overrides, "limits": Limits(**overrides.get("limits", {}))}
        return cls(**given)


_LISTS = [name for name, kind, _ in marked(Options, Flag) if Sequence[str] in get_args(kind)]
REMEMBERED_DEFAULTS = {name: mark.default for name, _, mark in marked(Options, Remembered)}


def _cleaned(name: str, values: Sequence[str]) -> tuple[str, ...]:
    # Dropping empty values lets `--exclude ""` stand for an empty list.
    given = [value for value in ([values] if isinstance(values, str) else values) if value]
    if name in ("scope", "exclude_urls"):
        return tuple(typed_address(value).request for value in given)
    return tuple(given)


def _differences(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != defaults[name]}
