"""The AnalysisTools port, on what is installed."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, closing, nullcontext
from functools import partial
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path

from nitpicker.adapters.analysis.axe import Axe
from nitpicker.adapters.analysis.cache import SqliteResultCache, cache_file
from nitpicker.adapters.analysis.examiner import ProcessExaminer
from nitpicker.application.analysis.ports import Examiner, Factory, Plugin, Recipe, ResultCache
from nitpicker.domain.ports import Fetcher
from nitpicker.domain.settings import Options

_ENTRY_POINTS = "nitpicker.analyzers"


class InstalledTools:
    """`analyzers` are an embedder's own. They win over installed ones of the same name."""

    def __init__(self, fetcher: Fetcher | None, analyzers: Mapping[str, Factory]) -> None:
        self._fetcher = fetcher
        self._analyzers = analyzers
        self.release = version("nitpicker-py")

    def plugins(self) -> Mapping[str, Plugin]:
        installed = {
            point.name: Plugin(point.load, f"{point.value} {point.dist and point.dist.version}")
            for point in entry_points(group=_ENTRY_POINTS)
        }
        return installed | {name: _given(factory) for name, factory in self._analyzers.items()}

    def axe(self, browser: str) -> Factory | None:
        package = find_spec("axe_playwright_python")
        script = (
            Path(package.origin).with_name("axe.min.js") if package and package.origin else None
        )
        return partial(Axe, browser, script) if script and script.is_file() else None

    def open_cache(
        self, wanted: bool, warn: Callable[[str], None]
    ) -> AbstractContextManager[ResultCache | None]:
        return closing(SqliteResultCache(cache_file(), warn)) if wanted else nullcontext()

    def open_examiner(
        self, recipes: Mapping[str, Recipe], workers: int | None, page_timeout: float
    ) -> AbstractContextManager[Examiner]:
        return closing(ProcessExaminer(recipes, workers, page_timeout))

    def open_fetcher(self, options: Options) -> AbstractAsyncContextManager[Fetcher]:
        if self._fetcher is not None:
            return nullcontext(self._fetcher)
        from nitpicker.adapters.http.fetcher import HttpxFetcher

        return HttpxFetcher(options.insecure, options.ca_bundle)


def _given(factory: Factory) -> Plugin:
    return Plugin(lambda: factory, getattr(factory, "__qualname__", ""))
