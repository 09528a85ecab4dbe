"""Gets each analyzer's result for each page: from the cache, or else from a worker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nitpicker.application.analysis.choosing import ChosenAnalyzer
from nitpicker.application.analysis.stylesheets import Stylesheets
from nitpicker.application.results import Reporter
from nitpicker.domain.analysis.records import cache_key
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.ports.analysis import ResultCache, Task, WorkerPool
from nitpicker.domain.ports.site_content import PageRepository


class PagePass:
    """`records` and `errors` are keyed by analyzer, then by URL."""

    def __init__(
        self,
        pages: PageRepository,
        chosen: Mapping[str, ChosenAnalyzer],
        stylesheets: Stylesheets | None,
        cache: ResultCache | None,
        reporter: Reporter,
    ) -> None:
        self._pages = pages
        self._chosen = chosen
        self._stylesheets = stylesheets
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
        waiting = {url: list(keys) for url, keys in self._missing.items()}
        for url, name, record, error in pool.run(self._tasks(waiting), len(waiting)):
            key = self._missing[url].pop(name)
            if record is None:
                self.errors[name][url] = error
            else:
                self.records[name][url] = record
                if self._cache:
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
            chosen, sheets = self._chosen[name], self._stylesheets
            styles = sheets.fingerprint(url) if sheets and chosen.recipe.uses_browser else ""
            key = cache_key(chosen.identity, content, styles)
            if self._cache and (record := self._cache.get(key)):
                self.records[name][url] = record
            else:
                self._missing[url][name] = key
        self.reused += url not in self._missing

    def _tasks(self, waiting: Mapping[str, Sequence[str]]) -> Iterator[Task]:
        for url, names in waiting.items():
            snapshot = self._pages.snapshot(url) or Snapshot.of("")
            in_browser = [name for name in names if self._chosen[name].recipe.uses_browser]
            if on_document := [name for name in names if name not in in_browser]:
                yield Task(url, snapshot, on_document)
            if in_browser and self._stylesheets:
                yield Task(url, snapshot, in_browser, self._stylesheets.of_page(url))
