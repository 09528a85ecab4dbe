"""The AnalysisTools port, on what is installed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path

from nitpicker.adapters.analysis.axe import Axe
from nitpicker.adapters.analysis.cache import SqliteResultCache, cache_file
from nitpicker.adapters.analysis.worker_pool import ProcessWorkerPool
from nitpicker.domain.analysis.rules.axe import rules_of
from nitpicker.domain.ports.analysis import AnalyzerRecipe, Factory, Plugin, ResultCache, WorkerPool

_ENTRY_POINTS = "nitpicker.analyzers"


class InstalledTools:
    """Finds the plugins, axe, the cache and the workers.

    `analyzers` are an embedder's own. They win over installed ones of the same name.
    """

    def __init__(self, analyzers: Mapping[str, Factory], cache: ResultCache | None) -> None:
        self._cache = cache
        self._analyzers = analyzers
        self.release = version("nitpicker-py")

    def plugins(self) -> Mapping[str, Plugin]:
        installed = {
            point.name: Plugin(point.load, f"{point.value} {point.dist and point.dist.version}")
            for point in entry_points(group=_ENTRY_POINTS)
        }
        return installed | {name: _given(factory) for name, factory in self._analyzers.items()}

    def axe(self, browser: str) -> Factory | None:
        script = _axe_script()
        return partial(Axe, browser, script) if script else None

    def axe_rules(self) -> Sequence[str] | None:
        script = _axe_script()
        return rules_of(script.read_text(encoding="utf-8")) if script else None

    def open_cache(
        self, wanted: bool, warn: Callable[[str], None]
    ) -> AbstractContextManager[ResultCache | None]:
        if wanted and self._cache is None:
            return closing(SqliteResultCache(cache_file(), warn))
        return nullcontext(self._cache if wanted else None)

    def open_worker_pool(
        self, recipes: Mapping[str, AnalyzerRecipe], workers: int | None, page_timeout: float
    ) -> AbstractContextManager[WorkerPool]:
        return closing(ProcessWorkerPool(recipes, workers, page_timeout))


def _axe_script() -> Path | None:
    package = find_spec("axe_playwright_python")
    script = Path(package.origin).with_name("axe.min.js") if package and package.origin else None
    return script if script and script.is_file() else None


def _given(factory: Factory) -> Plugin:
    return Plugin(lambda: factory, getattr(factory, "__qualname__", ""))
