"""Analyzes an archive and saves the results in it."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal

from nitpicker.application.analysis.axe_pass import AxePass
from nitpicker.application.analysis.choosing import ChosenAnalyzer, choose
from nitpicker.application.analysis.concluding import conclude
from nitpicker.application.analysis.page_pass import PagePass
from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.application.analysis.stylesheets import Stylesheets
from nitpicker.application.crawling.planning import plan_outside_a_run
from nitpicker.application.environment import Environment
from nitpicker.application.history.earlier_answers import lasting_outages
from nitpicker.application.history.lookup import starts_of
from nitpicker.application.history.site_state import StoredSite
from nitpicker.application.results import ProgressListener, Reporter
from nitpicker.application.threads import entered_in_thread, in_thread, reporting_in_thread
from nitpicker.domain.analysis import crawled
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.analysis.rules.axe import AXE
from nitpicker.domain.archive.events import EventKind, RunMode
from nitpicker.domain.archive.file import FileLoads
from nitpicker.domain.archive.page import is_error_page
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.urls import host_of
from nitpicker.domain.urls.exclusions import Exclusions
from nitpicker.domain.urls.ordering import natural_key

_log = logging.getLogger(__name__)

# These two only count, so like the original's they cover error pages too.
_READING_ERROR_PAGES = ("main-contents", "search")


class _AnalysisPlan(NamedTuple):
    """What an analysis will read.

    `planned` has each page's analyzers. `stylesheets` is None unless axe is among them.
    """

    site: CrawledSite
    planned: dict[str, Sequence[str]]
    stylesheets: Stylesheets | None


class Analysis:
    """One analysis, ready to run on an archive.

    Making one chooses its analyzers, and so refuses wrong names and options.
    """

    def __init__(
        self, environment: Environment, analysis: AnalysisOptions | None, options: Options
    ) -> None:
        self._environment = environment
        self._analysis = analysis or AnalysisOptions()
        self._options = options
        self._choice = choose(self._analysis, options.browser_path, environment)

    def run(self, path: Path, listener: ProgressListener | None) -> AnalysisResult:
        with self._edit(path) as work:
            survey = self._survey(work)
            if survey.stylesheets:
                # The caller's thread may have an event loop of its own.
                with start_blocking_portal() as portal:
                    portal.call(self._fetch, work, survey.stylesheets)
            result = self._analyze(work, survey, listener)
            if result.analyzers:
                work.publish()
            return result

    async def run_async(self, path: Path, listener: ProgressListener | None) -> AnalysisResult:
        async with entered_in_thread(self._edit(path)) as work:
            result = await self.run_in(work, listener)
            if result.analyzers:
                await in_thread(work.publish)
            return result

    async def run_in(self, work: Workspace, listener: ProgressListener | None) -> AnalysisResult:
        """Put the results in a workspace that the caller publishes.

        Requests are sent on the caller's event loop, which its own fetcher may be bound to.
        """
        survey = await in_thread(partial(self._survey, work))
        if survey.stylesheets:
            await self._fetch(work, survey.stylesheets)
        return await reporting_in_thread(partial(self._analyze, work, survey), listener)

    def _edit(self, path: Path) -> AbstractContextManager[Workspace]:
        return self._environment.store.edit(path, in_bytes(self._options.limits.max_archive_size))

    def _survey(self, archive: Archive) -> _AnalysisPlan:
        site = _site_of(archive)
        planned = _plan(site, self._choice.chosen)
        in_browser = [url for url, names in planned.items() if AXE in names]
        return _AnalysisPlan(site, planned, Stylesheets(site, in_browser) if in_browser else None)

    async def _fetch(self, archive: Archive, stylesheets: Stylesheets) -> None:
        plan = plan_outside_a_run(archive, self._options, self._environment)
        async with self._environment.open_fetcher(plan) as fetcher:
            await stylesheets.fetch(fetcher, plan)

    def _analyze(
        self, work: Workspace, survey: _AnalysisPlan, listener: ProgressListener | None
    ) -> AnalysisResult:
        tools, analysis = self._environment.analysis_tools(), self._analysis
        chosen, reporter = self._choice.chosen, Reporter(listener)
        for warning in (*work.notices, *self._choice.warnings):
            reporter.warn(warning)
        _log.info("analyzing %d pages with %s", len(survey.planned), ", ".join(chosen))
        recipes = {name: one.recipe for name, one in chosen.items()}
        with (
            tools.open_cache(analysis.cache, reporter.warn) as results,
            tools.open_worker_pool(recipes, analysis.workers, analysis.page_timeout) as pool,
        ):
            axe = None
            if sheets := survey.stylesheets:
                reader, is_whole = self._environment.reader_for("lexbor"), analysis.axe_every_page
                axe = AxePass(chosen[AXE], work.pages.snapshot, sheets, reader, results, is_whole)
            done = PagePass(work.pages, chosen, axe, results, reporter)
            done.run(survey.planned, pool)
        today = self._environment.clock.now().astimezone().date()
        pages = list(survey.planned)
        stored = StoredSite(work, self._content_reader(work))
        return conclude(work, survey.site, stored, pages, self._choice, done, reporter, today)

    def _content_reader(self, archive: Archive) -> ContentReader:
        """Return the reader for harm. Harm is checked by the rules that found it."""
        rules = archive.properties.options().ignore_rules
        return ContentReader(self._environment.reader_for("lexbor"), rules)


def _site_of(archive: Archive) -> CrawledSite:
    saved, runs, starts = archive.properties.options(), archive.log.runs(), starts_of(archive)
    settings = saved.settings_over(archive.settings)
    pages = crawled.abridged_pages(archive.pages.scan(children=False))
    full_runs = [run for run in runs if run.mode is not RunMode.SELECTED]
    return CrawledSite(
        pages=pages,
        resources=crawled.abridged_resources(archive.resources.resources()),
        loads=FileLoads(archive.files.loads()),
        sitemap=dict.fromkeys(archive.sitemap.urls()),
        sitemap_alternates=archive.sitemap.alternates(),
        outages=lasting_outages(archive),
        starts=starts,
        orphans=[url for url, is_orphan in archive.properties.inventory().items() if is_orphan],
        roots=() if settings.from_list else starts,
        hosts={host_of(url) for url in (*starts, *(u for u in pages if pages[u].is_fine_page))},
        is_whole=settings.recursive and bool(full_runs) and full_runs[-1].complete,
        visited=runs[-1].started if runs else None,
        certificates={key: datetime.fromisoformat(at) for key, at in saved.certificates.items()},
        uses=cache(archive.pages.uses),
        links_to=archive.pages.links_to,
        references=archive.pages.references,
        load=lambda url: archive.pages.load([url])[url],
        source=partial(_source_of, archive),
        added_after=cache(partial(_added_after, archive)),
        is_excluded=Exclusions(settings.excludes, settings.exclude_urls).cover,
    )


def _added_after(archive: Archive, run: int) -> set[str]:
    files = archive.files.changed_since(run)
    new_files = set(files).difference(archive.files.load(files, run))
    return new_files | {event.url for event in archive.log.events(run + 1, kinds=[EventKind.ADDED])}


def _source_of(archive: Archive, url: str) -> str:
    snapshot = archive.pages.snapshot(url)
    if not (snapshot and snapshot.size) and (file := archive.files.load([url]).get(url)):
        snapshot = file.content.text if file.content else None
    return snapshot.html() if snapshot else ""


def _plan(site: CrawledSite, chosen: Mapping[str, ChosenAnalyzer]) -> dict[str, Sequence[str]]:
    """Return the analyzers of each page, the pages in natural order."""
    every, for_errors = list(chosen), [name for name in chosen if name in _READING_ERROR_PAGES]
    planned: dict[str, Sequence[str]] = {
        url: for_errors if is_error_page(page) else every
        for url, page in site.pages.items()
        if crawled.is_site_html(page) and page.is_reached
    }
    return {url: planned[url] for url in sorted(planned, key=natural_key) if planned[url]}
