"""What an archive remembers between runs, outside its `info` row."""

from dataclasses import dataclass, field
from typing import Any

from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.config.settings import Options, RenderMode, Settings
from nitpicker.domain.urls.tokens import is_proof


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
