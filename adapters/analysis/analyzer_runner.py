"""Runs analyzers on pages, in whichever process it is made."""

import json
from collections.abc import Iterator, Mapping
from typing import cast

from nitpicker.adapters.analysis.document import Document
from nitpicker.domain.analysis.analyzer import Analyzer
from nitpicker.domain.analysis.built_in import BrowserAnalyzer, TreeAnalyzer
from nitpicker.domain.analysis.parts.dividing import parts_of
from nitpicker.domain.analysis.parts.traits import Node
from nitpicker.domain.analysis.records import describe_error, encode
from nitpicker.domain.ports.analysis import AnalysisTask, AnalyzerRecipe, AnalyzerResult

AnyAnalyzer = Analyzer | TreeAnalyzer | BrowserAnalyzer


class AnalyzerRunner:
    """Makes the analyzers from their recipes, and turns each page into their records."""

    def __init__(self, recipes: Mapping[str, AnalyzerRecipe]) -> None:
        self._recipes = recipes
        self._analyzers: dict[str, AnyAnalyzer] = {}

    def run(self, task: AnalysisTask) -> Iterator[AnalyzerResult]:
        document = Document(task.snapshot)
        for name in task.analyzers:
            try:
                analyzer = self._analyzer(name)
                record = _record_of(analyzer, task, document, name == task.analyzers[-1])
                yield AnalyzerResult(task.url, name, record)
            except (Exception, SystemExit) as error:
                yield AnalyzerResult(task.url, name, error=describe_error(error))

    def close(self) -> None:
        for analyzer in self._analyzers.values():
            if isinstance(analyzer, BrowserAnalyzer):
                analyzer.close()

    def _analyzer(self, name: str) -> AnyAnalyzer:
        if name not in self._analyzers:
            recipe = self._recipes[name]
            self._analyzers[name] = recipe.factory(recipe.options)
        return self._analyzers[name]


def _record_of(
    analyzer: AnyAnalyzer, task: AnalysisTask, document: Document, is_last: bool
) -> bytes:
    url, sheets = task.url, task.stylesheets
    if task.only_parts:
        root = cast(Node, document.tree((), is_last))
        return json.dumps(parts_of(root, document.html, url, sheets)).encode()
    if isinstance(analyzer, BrowserAnalyzer):
        return json.dumps(analyzer.audit(url, document.html, sheets)).encode()
    if isinstance(analyzer, Analyzer):
        return encode(analyzer.analyze(url, document.soup()), analyzer.columns)
    return encode(analyzer.read(url, document.tree(analyzer.selectors, is_last)), analyzer.columns)
