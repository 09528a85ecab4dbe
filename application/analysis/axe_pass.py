"""Gets axe's result for each page, and shows the browser only the pages with something new."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import cast

from nitpicker.application.analysis.choosing import ChosenAnalyzer
from nitpicker.application.analysis.stylesheets import Stylesheets
from nitpicker.domain.analysis.parts.dividing import Part
from nitpicker.domain.analysis.parts.quoting import is_seen_alike, quoted
from nitpicker.domain.analysis.parts.traits import Node
from nitpicker.domain.analysis.parts.verdicts import Judged, Verdicts, first_to_judge
from nitpicker.domain.analysis.records import cache_key, encode
from nitpicker.domain.analysis.rules.axe import AXE, COLUMNS, Audit, page_result
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.parsing import with_noscript_as_text
from nitpicker.domain.ports.analysis import AnalysisTask, AnalyzerResult, ResultCache, WorkerPool

_log = logging.getLogger(__name__)

_PAGES_AT_A_TIME = 1_000  # their parts are in memory together
_MOST_ROUNDS = 5


class AxePass:
    """The pages that wait for axe. Without a cache, or with `every_page`, it judges them all."""

    def __init__(
        self,
        axe: ChosenAnalyzer,
        snapshot_of: Callable[[str], Snapshot | None],
        stylesheets: Stylesheets,
        reader: PageReader,
        cache: ResultCache | None,
        every_page: bool,
    ) -> None:
        self._identity = axe.identity
        self._snapshot_of = snapshot_of
        self._stylesheets = stylesheets
        self._reader = reader
        self._cache = cache
        self._every_page = every_page
        self._waiting: dict[str, bytes] = {}  # their cache keys

    def look_up(self, url: str, content: bytes) -> bytes | None:
        """Return the page's cached record, or else let the page wait for `run`."""
        key = cache_key(self._identity, content, self._stylesheets.fingerprint(url))
        if cache := self._cache:
            record = cache.get(key) or (None if self._every_page else cache.get(_put_together(key)))
            if record:
                cache.get(self._past_key(url))  # which keeps it from expiring
                return record
        self._waiting[url] = key
        return None

    def run(self, pool: WorkerPool) -> Iterator[AnalyzerResult]:
        waiting = list(self._waiting)
        if self._cache is None:
            yield from (result for result, _ in self._audited(waiting, pool))
            return
        for start in range(0, len(waiting), _PAGES_AT_A_TIME):
            yield from self._run_batch(waiting[start : start + _PAGES_AT_A_TIME], pool, self._cache)

    def _run_batch(
        self, urls: Sequence[str], pool: WorkerPool, cache: ResultCache
    ) -> Iterator[AnalyzerResult]:
        parts = {
            url: [Part(*part) for part in json.loads(record or "[]")]
            for url, _, record, _ in pool.run(self._tasks(urls, only_parts=True), len(urls))
        }
        records = {url: cache.get(self._past_key(url)) for url in urls}
        judged = Judged(parts, {url: Verdicts.decode(one) for url, one in records.items() if one})
        chosen = urls if self._every_page else first_to_judge(urls, parts)
        left, rounds = dict.fromkeys(urls), 0
        while chosen:
            audits = {}
            for result, audit in self._audited(chosen, pool):
                audits[result.url] = audit
                if result.record:
                    cache.put(self._waiting[result.url], result.record)
                yield result
            for url in chosen:  # in their own order, so that the same pages give the same result
                del left[url]
                if parts[url] and (audit := audits[url]) and is_seen_alike(audit, self._tree(url)):
                    cache.put(self._past_key(url), judged.learn(url, audit).encode())
            rounds += 1
            chosen = judged.to_judge(left, all_at_once=rounds >= _MOST_ROUNDS)
        _log.info("axe judged %d of %d pages", len(urls) - len(left), len(urls))
        for url in left:
            audit, verdicts = judged.answer(url)
            record = _record(quoted(audit, self._tree(url)) if audit.faults else audit)
            cache.put(_put_together(self._waiting[url]), record)
            cache.put(self._past_key(url), verdicts.encode())
            yield AnalyzerResult(url, AXE, record)

    def _audited(
        self, urls: Sequence[str], pool: WorkerPool
    ) -> Iterator[tuple[AnalyzerResult, Audit | None]]:
        for result in pool.run(self._tasks(urls, only_parts=False), len(urls)):
            audit = Audit.decode(result.record) if result.record else None
            yield result._replace(record=audit and _record(audit)), audit

    def _tasks(self, urls: Sequence[str], only_parts: bool) -> Iterator[AnalysisTask]:
        for url in urls:
            yield AnalysisTask(
                url, self._snapshot(url), [AXE], self._stylesheets.of_page(url), only_parts
            )

    def _tree(self, url: str) -> Node:
        return cast(Node, self._reader.parse(with_noscript_as_text(self._snapshot(url).html())))

    def _snapshot(self, url: str) -> Snapshot:
        return self._snapshot_of(url) or Snapshot.of("")

    def _past_key(self, url: str) -> bytes:
        return cache_key(self._identity, "parts", url)


def _put_together(key: bytes) -> bytes:
    """Return the cache key of a result that is put together.

    A result from the parts of other pages has its own key, so that `every_page` passes it by.
    """
    return cache_key(key, "put together")


def _record(audit: Audit) -> bytes:
    return encode(page_result(audit), COLUMNS)
