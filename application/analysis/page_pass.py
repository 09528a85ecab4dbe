"""Gets each analyzer's result for each page: from the cache, or else from a worker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from nitpicker.application.analysis.axe_pass import AxePass
from nitpicker.application.analysis.choosing import ChosenAnalyzer
from nitpicker.application.results import Reporter
from nitpicker.domain.analysis.records import cache_key
from nitpicker.domain.analysis.rules.axe import AXE
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.ports.analysis import AnalysisTask, ResultCache, WorkerPool
from nitpicker.domain.ports.site_content import PageRepository


class PagePass:
    """One pass of the analyzers over the pages.

    `records` and `errors` are keyed by analyzer, then by URL.
    """

    def __init__(
        self,
        pages: PageRepository,
        chosen: Mapping[str, ChosenAnalyzer],
        axe: AxePass | None,
        cache: ResultCache | None,
        reporter: Reporter,
    ) -> None:
        self._pages = pages
        self._chosen = chosen
        self._axe = axe
        self._cache = cache
        self._reporter = reporter
        self._missing: defaultdict[str, dict[str, bytes]] = defaultdict(dict)  # the cache keys
        self.records: dict[str, dict[str, bytes]] = {name: {} for name in chosen}
        self.errors: dict[str, dict[str, str]] = {name: {} for name in chosen}
        self.reused = 0

    def run(self, analyzers_by_page: Mapping[str, Sequence[str]], pool: WorkerPool) -> None:
        self._reporter.total = len(analyzers_by_page)
        for url, names in analyzers_by_page.items():
            self._look_up(url, names)
            if url not in self._missing:
                self._reporter.advance(url)
        results = chain(pool.run(*self._tasks()), self._axe.run(pool) if self._axe else ())
        for url, name, record, error in results:
            key = self._missing[url].pop(name)
            if record is None:
                self.errors[name][url] = error
            else:
                self.records[name][url] = record
                if self._cache and name != AXE:
                    self._cache.put(key, record)
            if not self._missing[url]:
                del self._missing[url]
                self._reporter.advance(url)

    def _look_up(self, url: str, names: Sequence[str]) -> None:
        snapshot = self._pages.snapshot(url)
        if snapshot is None:
            for name in names:
                self.errors[name][url] = "the archive has no snapshot of it; run `nitpicker verify`"
            return
        content = cache_key(url, snapshot.deflated)
        for name in names:
            key = cache_key(self._chosen[name].identity, content)
            if self._axe and name == AXE:
                record = self._axe.look_up(url, content)
            else:
                record = self._cache.get(key) if self._cache else None
            if record:
                self.records[name][url] = record
            else:
                self._missing[url][name] = key
        self.reused += url not in self._missing

    def _tasks(self) -> tuple[Iterator[AnalysisTask], int]:
        others = ((url, [n for n in keys if n != AXE]) for url, keys in self._missing.items())
        waiting = {url: names for url, names in others if names}
        tasks = (
            AnalysisTask(url, self._pages.snapshot(url) or Snapshot.of(""), names)
            for url, names in waiting.items()
        )
        return tasks, len(waiting)
