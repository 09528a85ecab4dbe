"""The settings that an archive stores, and the options that one run is given."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, get_args

from nitpicker.domain.config.credentials import Credentials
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
_LISTS = (
    "scope",
    "excludes",
    "exclude_keywords",
    "exclude_urls",
    "ignore_selectors",
    "ignore_text",
    "includes",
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

    With a `folder`, the site is read from there instead of from `base_url`.
    """

    recursive: bool | None = None
    parallels: int | None = None
    interval: int | None = None
    retry: int | None = None
    user_agent: str | None = None
    ignore_robots: bool | None = None
    image: bool | None = None
    fetch_external: bool | None = None
    disable_queries: bool | None = None
    scope: Sequence[str] | None = None
    excludes: Sequence[str] | None = None
    exclude_keywords: Sequence[str] | None = None
    exclude_urls: Sequence[str] | None = None
    max_excluded_depth: int | None = None

    from_sitemap: bool | None = None
    includes: Sequence[str] | None = None
    base_url: str | None = None
    folder: str | None = None
    ignore_selectors: Sequence[str] | None = None
    ignore_text: Sequence[str] | None = None
    render: RenderMode | None = None
    browser_path: str | None = None
    cluster: str | None = None
    parser: Parser = "lexbor"
    conditional: bool = True
    insecure: bool = False
    ca_bundle: str | None = None
    allow_private: bool = False
    follow_logout: bool = False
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


def _cleaned(name: str, values: Sequence[str]) -> tuple[str, ...]:
    # Dropping empty values lets `--exclude ""` stand for an empty list.
    given = [value for value in ([values] if isinstance(values, str) else values) if value]
    if name in ("scope", "exclude_urls"):
        return tuple(typed_address(value).request for value in given)
    return tuple(given)


def _differences(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != defaults[name]}
