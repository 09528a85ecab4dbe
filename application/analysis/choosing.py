"""Turns names and options into analyzers that are ready to run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nitpicker.application.environment import Environment
from nitpicker.domain.analysis.analyzer import Analyzer
from nitpicker.domain.analysis.built_in import BrowserAnalyzer, TreeAnalyzer
from nitpicker.domain.analysis.expectations import parse_expectations
from nitpicker.domain.analysis.harm.following import HARM
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.analysis.records import describe_error
from nitpicker.domain.analysis.rule_settings import RuleSettings
from nitpicker.domain.analysis.rules.expect import EXPECT, Expect
from nitpicker.domain.analysis.rules.links import Links
from nitpicker.domain.analysis.rules.main_contents import MainContents
from nitpicker.domain.analysis.rules.search import Search
from nitpicker.domain.analysis.rules.seo import Seo
from nitpicker.domain.analysis.stored import is_free_name
from nitpicker.domain.archive.ledger import Absence
from nitpicker.domain.archive.looks import VISUAL
from nitpicker.domain.config.unknown_keys import refuse_unknown
from nitpicker.domain.errors import NEEDS_BROWSER, NitpickerError, UsageError
from nitpicker.domain.ports.analysis import AnalysisTools, AnalyzerRecipe, Factory, Plugin
from nitpicker.domain.text.nearest import nearest

_ON_DOCUMENTS: dict[str, Factory] = {
    "links": Links,
    "seo": Seo,
    "main-contents": MainContents,
    "search": Search,
}
BUILT_IN = (*_ON_DOCUMENTS, "axe")
_ORIGINALS_OWN = ("markuplint", "textlint", "lighthouse")  # its settings files name these


class ChosenAnalyzer(NamedTuple):
    """An analyzer that is ready to run. `identity` changes whenever the analyzer's results may."""

    analyzer: Analyzer | TreeAnalyzer | BrowserAnalyzer
    recipe: AnalyzerRecipe
    identity: str


@dataclass(slots=True)
class Choice:
    """The analyzers that will run, and what keeps the others from it."""

    rules: RuleSettings
    chosen: dict[str, ChosenAnalyzer] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    absent: dict[str, Absence] = field(default_factory=dict)
    is_by_name: bool = False


def choose(analysis: AnalysisOptions, browser_path: str | None, environment: Environment) -> Choice:
    """Make the analyzers that the options ask for.

    What is asked for by name must be able to run. Under "all", the rest goes on without it.
    """
    tools, choice = environment.analysis_tools(), Choice(RuleSettings(analysis.rules))
    plugins = _usable_plugins(tools, choice)
    by_name = choice.is_by_name = analysis.plugins is not None
    choice.absent = {name: Absence.OFF for name, on in analysis.config.items() if on is False}
    for name in _wanted(analysis, [*BUILT_IN, *sorted(plugins)], choice):
        if name in plugins:
            _add_plugin(name, plugins[name], analysis, choice)
        elif name in _ON_DOCUMENTS:
            recipe = AnalyzerRecipe(_ON_DOCUMENTS[name], analysis.options_of(name))
            choice.chosen[name] = _prepared(name, recipe, tools.release)
        elif isinstance(axe := _find_axe(browser_path, environment, tools), str):
            if by_name:
                raise NitpickerError(f"axe {axe}")
            choice.warnings.append(f"axe is skipped: it {axe}")
            if name in analysis.config:
                choice.absent[name] = Absence.FAILED
        else:
            recipe = AnalyzerRecipe(axe, analysis.options_of(name))
            choice.chosen[name] = _prepared(name, recipe, tools.release)
    if "search" in choice.chosen and not choice.chosen["search"].analyzer.columns:
        if by_name:
            raise UsageError("search needs --search-keywords or --search-selector")
        del choice.chosen["search"]
    if expectations := parse_expectations(() if analysis.expect is None else analysis.expect):
        recipe = AnalyzerRecipe(Expect, {EXPECT: expectations})
        choice.chosen[EXPECT] = _prepared(EXPECT, recipe, tools.release)
    elif analysis.expect is not None:
        choice.absent[EXPECT] = Absence.OFF
    if analysis.rules:
        known = dict.fromkeys([*BUILT_IN, *plugins]) | {"axe": tools.axe_rules()}
        choice.rules.check_names(known)
    if not (choice.chosen or choice.failed):
        raise UsageError("the configuration leaves no analyzer to run")
    return choice


def _usable_plugins(tools: AnalysisTools, choice: Choice) -> Mapping[str, Plugin]:
    usable = {}
    for name, plugin in tools.plugins().items():
        if name not in (*BUILT_IN, EXPECT, HARM, VISUAL) and is_free_name(name):
            usable[name] = plugin
        else:
            choice.warnings.append(f"a third-party analyzer is ignored: it may not be named {name}")
    return usable


def _wanted(analysis: AnalysisOptions, available: list[str], choice: Choice) -> list[str]:
    for name in analysis.plugins or ():
        if name not in available:
            near = nearest(name, available)
            advice = f"the nearest is {near!r}" if near else f"choose from {', '.join(available)}"
            raise UsageError(f"there is no analyzer {name!r}; {advice}")
    refuse_unknown("analyzer", (n for n in analysis.config if n not in _ORIGINALS_OWN), available)
    if analysis.plugins is not None:
        return [name for name in available if name in analysis.plugins]
    for name, options in analysis.config.items():
        if name not in available and options is not False:
            choice.warnings.append(f"{name} is configured, but there is no such analyzer")
    return [name for name in available if analysis.config.get(name) is not False]


def _add_plugin(name: str, plugin: Plugin, analysis: AnalysisOptions, choice: Choice) -> None:
    try:
        recipe = AnalyzerRecipe(plugin.load(), analysis.options_of(name))
        choice.chosen[name] = _prepared(name, recipe, plugin.release)
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        choice.failed[name] = f"it could not be loaded: {describe_error(error)}"
        if analysis.plugins is not None:
            raise NitpickerError(f"{name} failed: {choice.failed[name]}") from error


def _find_axe(
    browser_path: str | None, environment: Environment, tools: AnalysisTools
) -> Factory | str:
    """Return the factory, or what axe lacks."""
    browser = environment.find_browser(browser_path)
    return (browser and tools.axe(browser)) or NEEDS_BROWSER


def _prepared(name: str, recipe: AnalyzerRecipe, release: str) -> ChosenAnalyzer:
    analyzer = recipe.factory(recipe.options)
    if not isinstance(analyzer, Analyzer | TreeAnalyzer | BrowserAnalyzer):
        raise TypeError(f"{type(analyzer).__name__} is not a subclass of nitpicker.Analyzer")
    if not all(isinstance(text, str) for pair in analyzer.columns.items() for text in pair):
        raise TypeError("its columns must map text to text")
    if isinstance(analyzer, TreeAnalyzer | Search):
        recipe = recipe._replace(may_hang=isinstance(analyzer, Search) and analyzer.has_regex)
    identity = [name, release, str(analyzer.version), recipe.options]
    return ChosenAnalyzer(analyzer, recipe, json.dumps(identity, sort_keys=True))
