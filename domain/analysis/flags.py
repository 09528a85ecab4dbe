"""The flags of an analysis, and the AnalysisOptions that they make."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.config.flag import Flag, comma_separated
from nitpicker.domain.errors import UsageError

_PAGE_TIMEOUT = AnalysisOptions().page_timeout


@dataclass(kw_only=True)
class AnalysisFlags:
    """What `analyze` takes on the command line, and `[analyze]` in a site file."""

    all: Annotated[bool | None, Flag("Run every analyzer that can run. This is the default.")] = (
        None
    )
    plugin: Annotated[
        list[str] | None,
        Flag(
            "Run only these: links, seo, main-contents, search, axe, or an installed one. "
            "Repeatable.",
            takes_many=True,
        ),
    ] = None
    search_keywords: Annotated[
        list[str] | None,
        Flag("Count this text or /regex/i on each page. Repeatable.", takes_many=True),
    ] = None
    search_selector: Annotated[
        list[str] | None,
        Flag("Mark the pages that have an element matching this CSS selector. Repeatable."),
    ] = None
    search_scope: Annotated[
        str | None, Flag("Look for keywords only inside the first match of this CSS selector.")
    ] = None
    main_content_selector: Annotated[
        str | None,
        Flag("The CSS selector of a page's main content. Default: <main>, or a usual id or class."),
    ] = None
    axe_lang: Annotated[
        str | None,
        Flag("The language of axe's messages: en, ja, or the path of an axe-core locale file."),
    ] = None
    axe_every_page: Annotated[
        bool | None, Flag("Have axe judge each page whole, not only the parts that are new.")
    ] = None
    config: Annotated[
        str | None,
        Flag(
            "A JSON file of settings for analyzers and rules. Default: .nitpickerrc.json, if any.",
            short="-c",
        ),
    ] = None
    cache: Annotated[
        bool | None, Flag("Reuse the results of unchanged pages. Default on.", has_negative=True)
    ] = None
    workers: Annotated[
        int | None,
        Flag(
            "Worker processes; 0 runs analyzers in this one. Default: one for each core, up to 8."
        ),
    ] = None
    page_timeout: Annotated[
        float | None, Flag("Seconds that an analyzer may take for one page. Default 120.")
    ] = None


def analysis_from(flags: AnalysisFlags, config: Mapping[str, Any], rules: Any) -> AnalysisOptions:
    """Make the options of an analysis. A flag overrides its own option in `config`."""
    if flags.all and flags.plugin is not None:
        raise UsageError("--all and --plugin cannot be used together")
    config = dict(config)
    for name, option, value in (
        ("search", "keywords", flags.search_keywords),
        ("search", "selectors", flags.search_selector),
        ("search", "scope", flags.search_scope),
        ("main-contents", "mainContentSelector", flags.main_content_selector),
        ("axe", "lang", flags.axe_lang),
    ):
        if value is not None:
            from_file = config[name] if isinstance(config.get(name), dict) else {}
            config[name] = from_file | {option: value}
    return AnalysisOptions(
        plugins=None if flags.plugin is None else comma_separated(flags.plugin),
        config=config,
        cache=flags.cache is not False,
        axe_every_page=bool(flags.axe_every_page),
        workers=flags.workers,
        page_timeout=_PAGE_TIMEOUT if flags.page_timeout is None else flags.page_timeout,
        rules=rules,
    )
