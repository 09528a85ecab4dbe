"""Runs analyzers on pages, in whichever process it is made."""

from collections.abc import Iterator, Mapping

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.analysis.analyzer import Analyzer, PageResult
from nitpicker.domain.analysis.built_in import BrowserAnalyzer, TreeAnalyzer
from nitpicker.domain.analysis.records import describe_error, encode
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.reading import with_noscript_as_text
from nitpicker.domain.ports.analysis import AnalyzerResult, Recipe, Task

AnyAnalyzer = Analyzer | TreeAnalyzer | BrowserAnalyzer


class AnalyzerRunner:
    def __init__(self, recipes: Mapping[str, Recipe]) -> None:
        self._recipes = recipes
        self._analyzers: dict[str, AnyAnalyzer] = {}

    def run(self, task: Task) -> Iterator[AnalyzerResult]:
        html = None
        for name in task.analyzers:
            try:
                analyzer, html = self._analyzer(name), html or task.snapshot.html()
                result = _result_of(analyzer, task, html)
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


def _result_of(analyzer: AnyAnalyzer, task: Task, html: str) -> PageResult:
    """BeautifulSoup is imported only for an analyzer, or a selector, that needs it."""
    if isinstance(analyzer, BrowserAnalyzer):
        return analyzer.audit(task.url, html, task.stylesheets)
    if isinstance(analyzer, Analyzer):
        from nitpicker.adapters.analysis.document import parse

        return analyzer.analyze(task.url, parse(html))
    reader: PageReader = LexborReader()
    if not all(map(reader.accepts, analyzer.selectors)):
        from nitpicker.adapters.readers.soup import SoupReader

        reader = SoupReader()
    return analyzer.read(task.url, reader.parse(with_noscript_as_text(html)))
