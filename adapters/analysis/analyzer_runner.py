"""Runs analyzers on pages, in whichever process it is made."""

from collections.abc import Iterator, Mapping

from nitpicker.adapters.analysis.document import Document
from nitpicker.domain.analysis.analyzer import Analyzer, PageResult
from nitpicker.domain.analysis.built_in import BrowserAnalyzer, TreeAnalyzer
from nitpicker.domain.analysis.records import describe_error, encode
from nitpicker.domain.ports.analysis import AnalyzerResult, Recipe, Task

AnyAnalyzer = Analyzer | TreeAnalyzer | BrowserAnalyzer


class AnalyzerRunner:
    def __init__(self, recipes: Mapping[str, Recipe]) -> None:
        self._recipes = recipes
        self._analyzers: dict[str, AnyAnalyzer] = {}

    def run(self, task: Task) -> Iterator[AnalyzerResult]:
        document = Document(task.snapshot)
        for name in task.analyzers:
            try:
                analyzer = self._analyzer(name)
                result = _result_of(analyzer, task, document, name == task.analyzers[-1])
                yield AnalyzerResult(task.url, name, encode(result, analyzer.columns))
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


def _result_of(analyzer: AnyAnalyzer, task: Task, document: Document, is_last: bool) -> PageResult:
    if isinstance(analyzer, BrowserAnalyzer):
        return analyzer.audit(task.url, document.html, task.stylesheets)
    if isinstance(analyzer, Analyzer):
        return analyzer.analyze(task.url, document.soup())
    return analyzer.read(task.url, document.tree(analyzer.selectors, is_last))
