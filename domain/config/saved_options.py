"""What an archive remembers between runs, outside its `info` row."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.config.settings import REMEMBERED_DEFAULTS, Options, RenderMode, Settings
from nitpicker.domain.urls.tokens import is_proof

_OUTSIDE_INFO = REMEMBERED_DEFAULTS | {"render": "never"}
_DEFAULTS: dict[str, Any] = {
    name: list(value) if isinstance(value, tuple) else value
    for name, value in asdict(Settings(base_url="")).items()
    if hasattr(Options, name) and name != "base_url"
} | {"exclude_urls": [], **_OUTSIDE_INFO}


@dataclass(slots=True, kw_only=True)
class SavedOptions:
    """The options and the lessons of past runs. An archive from the original has none yet."""

    starts: list[str] = field(default_factory=list)
    render: RenderMode | None = None
    twins: list[str] = field(default_factory=list)
    remembered: dict[str, Any] = field(default_factory=REMEMBERED_DEFAULTS.copy)
    by_original: bool = True
    limits: dict[str, Any] = field(default_factory=dict)  # those that the first crawl was given
    tokens: list[str] = field(default_factory=list)  # which URLs are proved to carry tokens
    volatile: list[str] = field(default_factory=list)  # the places where runs have found noise
    streaks: dict[str, int] = field(default_factory=dict)  # runs in a row with a change, by place
    certificates: dict[str, str] = field(default_factory=dict)  # when each origin's expires
    distrusted: list[str] = field(default_factory=list)  # the kinds of URL whose 304s have lied
    folder: str | None = None  # relative to the archive
    file_options: dict[str, Any] = field(default_factory=dict)  # a site file's options, by name
    left_out: list[str] = field(default_factory=list)  # the reasons that runs have told of
    unredirected: dict[str, str] = field(default_factory=dict)  # moved pages, by their old URLs

    def settings_over(self, stored: Settings) -> Settings:
        """Return the settings that hold.

        The `info` row never changes, so a site file's settings are laid over it.
        """
        return stored.overridden_by(Options.from_overrides(self.file_options))

    def remember(self, options: Options) -> None:
        """Keep each `Remembered` option that was given."""
        given = options.overrides()
        self.remembered |= {name: given[name] for name in REMEMBERED_DEFAULTS if name in given}

    def filled(self, options: Options) -> Options:
        """Return the options with what is remembered wherever they leave it open."""
        unset = {n: value for n, value in self.remembered.items() if getattr(options, n) is None}
        return replace(options.with_default_limits(self.limits), **unset)

    @property
    def ignore_rules(self) -> IgnoreRules:
        proofs = frozenset(filter(is_proof, self.tokens))
        selectors, text = self.remembered["ignore_selectors"], self.remembered["ignore_text"]
        return IgnoreRules(tuple(selectors), tuple(text), proofs)


def apply_file_options(
    saved: SavedOptions, file: Options, given: Options, is_first: bool
) -> Options:
    """Note the file's options in `saved`, and return the run's own.

    What the file has never named stays as the archive has it. What it no longer names goes back
    to its default, and so does a flag of a first run, which would otherwise be stored for good.
    """
    earlier: Mapping[str, Any] = given.overrides() if is_first else saved.file_options
    named = {name: value for name, value in file.overrides().items() if name in _DEFAULTS}
    limits = earlier.get("limits", {})
    kept_limits = {name: value for name, value in saved.limits.items() if name not in limits}
    saved.limits = kept_limits | file.limits.given()
    saved.file_options = {name: _DEFAULTS[name] for name in earlier if name in _DEFAULTS} | named
    saved.file_options["limits"] = file.limits.given()
    unset = (name for name in _OUTSIDE_INFO if getattr(given, name) is None)
    filled: dict[str, Any] = {name: saved.file_options.get(name) for name in unset}
    return replace(given, **filled)
