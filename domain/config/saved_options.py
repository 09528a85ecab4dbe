"""What an archive remembers between runs, outside its `info` row."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.config.settings import Options, RenderMode, Settings
from nitpicker.domain.urls.tokens import is_proof

_DEFAULTS = {
    name: list(value) if isinstance(value, tuple) else value
    for name, value in asdict(Settings(base_url="")).items()
    if hasattr(Options, name) and name != "base_url"
} | {
    "exclude_urls": [],
    "from_sitemap": False,
    "ignore_selectors": [],
    "ignore_text": [],
    "includes": [],
    "render": "never",
}
_KEPT_ELSEWHERE = ("from_sitemap", "ignore_selectors", "ignore_text", "includes", "render")


@dataclass(slots=True, kw_only=True)
class SavedOptions:
    """An archive from the original has none of these until its first update."""

    starts: list[str] = field(default_factory=list)
    render: RenderMode | None = None
    ignore_selectors: list[str] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)
    by_original: bool = True
    limits: dict[str, Any] = field(default_factory=dict)  # those that the first crawl was given
    ignore_text: list[str] = field(default_factory=list)
    tokens: list[str] = field(default_factory=list)  # which URLs are proved to carry tokens
    volatile: list[str] = field(default_factory=list)  # the places where runs have found noise
    streaks: dict[str, int] = field(
        default_factory=dict
    )  # each place's runs in a row with a change
    certificates: dict[str, str] = field(default_factory=dict)  # when each origin's expires
    distrusted: list[str] = field(default_factory=list)  # the kinds of URL whose 304s have lied
    from_sitemap: bool = False
    folder: str | None = None  # relative to the archive
    file_options: dict[str, Any] = field(default_factory=dict)  # a site file's options, by name
    includes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # the reasons that runs have told of
    unredirected: dict[str, str] = field(default_factory=dict)  # moved pages, by their old URLs

    def settings_over(self, stored: Settings) -> Settings:
        """The `info` row never changes, so a site file's settings are laid over it."""
        return stored.overridden_by(Options.from_overrides(self.file_options))

    @property
    def ignore_rules(self) -> IgnoreRules:
        proofs = frozenset(filter(is_proof, self.tokens))
        return IgnoreRules(tuple(self.ignore_selectors), tuple(self.ignore_text), proofs)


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
    unset = (name for name in _KEPT_ELSEWHERE if getattr(given, name) is None)
    filled: dict[str, Any] = {name: saved.file_options.get(name) for name in unset}
    return replace(given, **filled)
