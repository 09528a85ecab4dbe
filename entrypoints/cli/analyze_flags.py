"""The flags of an analysis, and the AnalysisOptions that they make."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from nitpicker.domain.analysis.options import AnalysisOptions, parse_config
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.entrypoints.cli.run_flags import comma_separated

_DEFAULT_CONFIG = Path(".nitpickerrc.json")


@Parameter(name="*", group=Group("Analysis", sort_key=6))
@dataclass(kw_only=True)
class AnalysisFlags:
    all: bool = False
    """Run every analyzer that can run. This is the default."""
    plugin: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None
    """Run only these: links, seo, main-contents, search, axe, or an installed one. Repeatable."""
    search_keywords: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None
    """Count this text or /regex/i on each page. Repeatable."""
    search_selector: list[str] | None = None
    """Mark the pages that have an element matching this CSS selector. Repeatable."""
    search_scope: str | None = None
    """Look for keywords only inside the first match of this CSS selector."""
    main_content_selector: str | None = None
    """The CSS selector of a page's main content. Default: <main>, or a usual id or class."""
    axe_lang: str | None = None
    """The language of axe's messages: en, or the path of an axe-core locale file."""
    config: Annotated[Path | None, Parameter(alias="-c")] = None
    """A JSON file of analyzers' options. Default: .nitpickerrc.json, if there is one."""
    cache: Annotated[bool, Parameter(negative="--no-cache")] = True
    """Reuse the results of unchanged pages. Default on."""
    workers: int | None = None
    """Worker processes; 0 runs analyzers in this one. Default: one for each core, up to 8."""
    page_timeout: float = AnalysisOptions().page_timeout
    """Seconds that an analyzer may take for one page. Default 120."""

    def options(self) -> AnalysisOptions:
        if self.all and self.plugin is not None:
            raise UsageError("--all and --plugin cannot be used together")
        config = self._read_config()
        for name, option, value in (
            ("search", "keywords", self.search_keywords),
            ("search", "selectors", self.search_selector),
            ("search", "scope", self.search_scope),
            ("main-contents", "mainContentSelector", self.main_content_selector),
            ("axe", "lang", self.axe_lang),
        ):
            if value is not None:
                from_file = config[name] if isinstance(config.get(name), dict) else {}
                config[name] = from_file | {option: value}
        return AnalysisOptions(
            plugins=None if self.plugin is None else comma_separated(self.plugin),
            config=config,
            cache=self.cache,
            workers=self.workers,
            page_timeout=self.page_timeout,
        )

    def _read_config(self) -> dict[str, Any]:
        if self.config is None and not _DEFAULT_CONFIG.is_file():
            return {}
        file = self.config or _DEFAULT_CONFIG
        try:
            return parse_config(file.read_bytes(), str(file))
        except OSError as error:
            raise NitpickerError(f"cannot read {file}: {str(error.strerror).lower()}") from None
