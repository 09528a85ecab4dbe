"""Runs analyzers on pages, in whichever process it is made."""

from collections.abc import Iterator, Mapping

from bs4 import BeautifulSoup

from nitpicker.adapters.analysis.document import parse
from nitpicker.application.analysis.ports import Outcome, Recipe, Task
from nitpicker.domain.analysis.analyzer import Analyzer
from nitpicker.domain.analysis.built_in import BrowserAnalyzer
from nitpicker.domain.analysis.records import describe_error, encode


class Bench:
    def __init__(self, recipes: Mapping[str, Recipe]) -> None:
        self._recipes = recipes
        self._analyzers: dict[str, Analyzer | BrowserAnalyzer] = {}

    def run(self, task: Task) -> Iterator[Outcome]:
        shared: BeautifulSoup | None = None
        for name in task.analyzers:
            try:
                analyzer = self._analyzer(name)
                if isinstance(analyzer, BrowserAnalyzer):
                    record = analyzer.audit(task.url, task.snapshot.html(), task.stylesheets)
                    yield Outcome(task.url, name, encode(record, analyzer.columns))
                    continue
                if self._recipes[name].built_in:
                    document = shared = shared or parse(task.snapshot.html())
                else:
                    document = parse(task.snapshot.html())
                result = analyzer.analyze(task.url, document)
                yield Outcome(task.url, name, encode(result, analyzer.columns))
            except (Exception, SystemExit) as error:
                yield Outcome(task.url, name, error=describe_error(error))

    def close(self) -> None:
        for analyzer in self._analyzers.values():
            if isinstance(analyzer, BrowserAnalyzer):
                analyzer.close()

    def _analyzer(self, name: str) -> Analyzer | BrowserAnalyzer:
        if name not in self._analyzers:
            recipe = self._recipes[name]
            self._analyzers[name] = recipe.factory(recipe.options)
        return self._analyzers[name]
