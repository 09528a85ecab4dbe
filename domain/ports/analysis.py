"""What an analysis needs from outside. Every command imports this module, so it stays light."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from nitpicker.domain.archive.page import Snapshot

if TYPE_CHECKING:
    from nitpicker.domain.analysis.analyzer import Analyzer
    from nitpicker.domain.analysis.built_in import BrowserAnalyzer, TreeAnalyzer

Factory = Callable[[Mapping[str, Any]], "Analyzer | TreeAnalyzer | BrowserAnalyzer"]


class Plugin(NamedTuple):
    """A third party's analyzer, not yet imported. `release` is its package's version."""

    load: Callable[[], Factory]
    release: str = ""


class AnalyzerRecipe(NamedTuple):
    """How a worker makes an analyzer.

    One that `may_hang`, or crash, is given a worker even for a single page.
    """

    factory: Factory
    options: Mapping[str, Any]
    may_hang: bool = True


class AnalysisTask(NamedTuple):
    """One page for a worker, with the analyzers to run on it."""

    url: str
    snapshot: Snapshot
    analyzers: Sequence[str]
    stylesheets: Mapping[str, bytes] = {}
    only_parts: bool = False  # axe then divides the page, and does not judge it


class AnalyzerResult(NamedTuple):
    """One analyzer on one page: a record, or why there is none."""

    url: str
    analyzer: str
    record: bytes | None = None
    error: str = ""


class ResultCache(Protocol):
    """Keeps analyzers' results by key.

    It never raises: what cannot be read is a miss, and what cannot be written is lost.
    """

    def get(self, key: bytes) -> bytes | None: ...

    def put(self, key: bytes, record: bytes) -> None: ...


class WorkerPool(Protocol):
    """Runs analyzers on many pages at a time."""

    def run(self, tasks: Iterator[AnalysisTask], count: int) -> Iterator[AnalyzerResult]:
        """Yield a result for each analyzer of each of `count` tasks, in any order."""


class AnalysisTools(Protocol):
    """All that an analysis needs of the machine: plugins, axe, a cache and workers."""

    @property
    def release(self) -> str:
        """Nitpicker's own version."""

    def plugins(self) -> Mapping[str, Plugin]: ...

    def axe(self, browser: str) -> Factory | None:
        """Return None if axe-core is not installed."""

    def axe_rules(self) -> Sequence[str] | None: ...

    def open_cache(
        self, wanted: bool, warn: Callable[[str], None]
    ) -> AbstractContextManager[ResultCache | None]: ...

    def open_worker_pool(
        self, recipes: Mapping[str, AnalyzerRecipe], workers: int | None, page_timeout: float
    ) -> AbstractContextManager[WorkerPool]: ...
