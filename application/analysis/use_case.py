"""Analyzes an archive and saves the results in it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from anyio.from_thread import start_blocking_portal

from nitpicker.application.analysis.choosing import Choice, Chosen, choose
from nitpicker.application.analysis.page_pass import PagePass
from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.application.analysis.stylesheets import Stylesheets
from nitpicker.application.environment import Environment
from nitpicker.application.results import Reporter
from nitpicker.domain.analysis import crawled
from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import (
    ANALYSIS_FAILED,
    BrowserAnalyzer,
    NotedResult,
    SiteAnalyzer,
)
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.analysis.stored import StoredAnalysis, Violation
from nitpicker.domain.ordering import natural_key
from nitpicker.domain.settings import Options
from nitpicker.domain.storage import Archive, Workspace
from nitpicker.domain.urls import readable

# These two only count, so like the original's they cover error pages too.
_READING_ERROR_PAGES = ("main-contents", "search")


class Analysis:
    """Making one chooses its analyzers, and so refuses wrong names and options."""

    def __init__(
        self, environment: Environment, analysis: AnalysisOptions | None, options: Options
    ) -> None:
        self._store = environment.store
        self._tools = environment.analysis_tools()
        self._analysis = analysis or AnalysisOptions()
        self._options = options
        self._choice = choose(self._analysis, options.browser_path, environment)

    def run(self, path: Path, max_size: int, reporter: Reporter) -> AnalysisResult:
        tools, analysis, chosen = self._tools, self._analysis, self._choice.chosen
        with self._store.edit(path, max_size) as work:
            for warning in (*work.notices, *self._choice.warnings):
                reporter.warn(warning)
            site = _site_of(work)
            planned = _plan(site, chosen)
            in_browser = [url for url, names in planned.items() if "axe" in names]
            sheets = self._fetch_stylesheets(work, site, in_browser) if in_browser else None
            recipes = {name: one.recipe for name, one in chosen.items()}
            with (
                tools.open_cache(analysis.cache, reporter.warn) as cache,
                tools.open_examiner(recipes, analysis.workers, analysis.page_timeout) as examiner,
            ):
                done = PagePass(work.pages, chosen, sheets, cache, reporter)
                done.run(planned, examiner)
            return _conclude(work, site, list(planned), self._choice, done, reporter)

    def _fetch_stylesheets(
        self, archive: Archive, site: CrawledSite, pages: Sequence[str]
    ) -> Stylesheets:
        sheets, options = Stylesheets(site, pages), self._options

        async def fetch() -> None:
            async with self._tools.open_fetcher(options) as fetcher:
                await sheets.fetch(fetcher, archive.settings.overridden_by(options), options)

        # The caller's thread may have an event loop of its own.
        with start_blocking_portal() as portal:
            portal.call(fetch)
        return sheets


def _site_of(archive: Archive) -> CrawledSite:
    return CrawledSite(
        {page.url: page for page in archive.pages.scan(children=False)},
        {resource.url: resource for resource in archive.resources.resources()},
        archive.sitemap.entries(),
        archive.pages.scan,
    )


def _plan(site: CrawledSite, chosen: Mapping[str, Chosen]) -> dict[str, Sequence[str]]:
    """Return the analyzers of each page, the pages in natural order."""
    every, for_errors = list(chosen), [name for name in chosen if name in _READING_ERROR_PAGES]
    planned: dict[str, Sequence[str]] = {
        url: for_errors if crawled.is_error_page(page) else every
        for url, page in site.pages.items()
        if crawled.is_site_html(page) and crawled.is_reached(page)
    }
    return {url: planned[url] for url in sorted(planned, key=natural_key) if planned[url]}


def _conclude(
    work: Workspace,
    site: CrawledSite,
    pages: Sequence[str],
    choice: Choice,
    done: PagePass,
    reporter: Reporter,
) -> AnalysisResult:
    files = work.analysis()
    if (stored := StoredAnalysis.read(files)) is None:
        reporter.warn("the stored analysis results are damaged, and are replaced")
        stored = StoredAnalysis()
    failed, notes = dict(choice.failed), list(crawled.remarks(site))
    saved: dict[str, list[Violation]] = {}
    for name, (analyzer, _, _) in choice.chosen.items():
        results = {url: done.results[name][url] for url in pages if url in done.results[name]}
        errors = {url: done.errors[name][url] for url in pages if url in done.errors[name]}
        if errors:
            url, error = next(iter(errors.items()))
            if not results:
                failed[name] = f"it failed on every page, first on {readable(url)}: {error}"
                continue
            share = f"{len(errors):,} of {len(errors) + len(results):,} pages"
            reporter.warn(f"{name} failed on {share}, first on {readable(url)}: {error}")
        saved[name] = list(_violations(name, analyzer, site, pages, results, errors))
        if isinstance(analyzer, SiteAnalyzer | BrowserAnalyzer):
            facts = {url: result.facts for url, result in results.items()}
            notes += (f"{name}: {remark}" for remark in analyzer.remarks(facts))
        cells = {url: result.cells for url, result in results.items()}
        stored.replace(name, analyzer.columns, cells, saved[name])
    if saved:
        work.set_analysis(files | stored.files())
        work.publish()
    return AnalysisResult(
        path=work.path,
        pages=len(pages),
        reused=done.reused,
        analyzers=tuple(saved),
        failed=failed,
        violations=tuple(violation for violations in saved.values() for violation in violations),
        notes=tuple(notes),
        warnings=tuple(reporter.warnings),
    )


def _violations(
    name: str,
    analyzer: object,
    site: CrawledSite,
    pages: Sequence[str],
    results: Mapping[str, NotedResult],
    errors: Mapping[str, str],
) -> Iterator[Violation]:
    by_page = defaultdict[str, list[Finding]](list, {url: [] for url in pages})
    for url, result in results.items():
        by_page[url] += result.findings
    for url, error in errors.items():
        by_page[url].append(ANALYSIS_FAILED.found(f"The page could not be analyzed: {error}"))
    if isinstance(analyzer, SiteAnalyzer):
        for url, finding in analyzer.review(site, {url: r.facts for url, r in results.items()}):
            by_page[url].append(finding)
    return (Violation.of(name, url, found) for url, on_page in by_page.items() for found in on_page)
