"""The application service: all that Nitpicker can do, for the CLI and for embedders."""

from collections.abc import Callable, Collection, Coroutine, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from nitpicker.application.environment import Environment
from nitpicker.application.history.changes import ChangeReport, find_changes
from nitpicker.application.history.lookup import Since, run_numbers, stored_url
from nitpicker.application.results import ProgressListener, Reporter, RunResult
from nitpicker.domain.archive.events import EventKind, Ignored, Run
from nitpicker.domain.archive.file_names import archive_path, is_site_file
from nitpicker.domain.config.limits import Limits, in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.crawling.targets import Selection
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.ports.storage import Archive

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.application.analysis.results import AnalysisResult, PipelineResult
    from nitpicker.application.analysis.use_case import Analysis
    from nitpicker.application.crawling.starts import Starts
    from nitpicker.application.history.page_diff import PageDiff
    from nitpicker.application.reporting.querying import PageDetails
    from nitpicker.application.visual.use_case import VisualResult
    from nitpicker.application.workflows.site_run import SiteResult
    from nitpicker.domain.analysis.findings.tracked import TrackedFinding
    from nitpicker.domain.analysis.options import AnalysisOptions
    from nitpicker.domain.relaunch.results import RelaunchResult
    from nitpicker.domain.reporting.query import Query, Record
    from nitpicker.domain.reporting.verdict import Verdict
    from nitpicker.domain.sites.site_file import SiteFile, WrongFile
    from nitpicker.domain.sites.status import SiteStatus
    from nitpicker.domain.urls.url_lists import UrlList

StrPath = str | Path
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _blocking(
    method: Callable[Arguments, Coroutine[Any, Any, Result]],
) -> Callable[Arguments, Result]:
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        import anyio
        import sniffio

        with suppress(sniffio.AsyncLibraryNotFoundError):
            sniffio.current_async_library()
            name = method.__name__
            raise UsageError(f"{name}_sync would block the event loop; use `await service.{name}`")
        return anyio.run(partial(method, *args, **kwargs))

    run.__doc__ = f"`{method.__name__}` for code without an event loop."
    return run


def _path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def _listed(urls: Sequence[str]) -> list[str]:
    return [urls] if isinstance(urls, str) else list(urls)


def _language_of(archive: StrPath) -> str:
    if is_site_file(file := Path(archive)):
        from nitpicker.application.workflows.site_parts import language_of

        return language_of(file)
    return "en"


def _with_access(archive: StrPath, options: Options | None) -> Options:
    if is_site_file(file := Path(archive)):
        from nitpicker.application.workflows.site_parts import with_access_of

        return with_access_of(file, options or Options())
    return options or Options()


def _starts(
    start: StrPath | Sequence[str], append: Sequence[str], inventory: Sequence[str] | None
) -> "Starts":
    from nitpicker.application.crawling.starts import Starts

    if isinstance(start, str | Path):
        first = start if isinstance(start, str) else str(start.absolute())
        return Starts([first, *_listed(append)], inventory=inventory)
    return Starts([*start, *_listed(append)], True, inventory)


class NitpickerService:
    """Get one from `create_service`. `limits` holds wherever a call does not set its own."""

    def __init__(self, environment: Environment, limits: Limits | None = None) -> None:
        self._environment = environment
        self._store = environment.store
        self._limits = limits or Limits()
        self._max_size = in_bytes(self._limits.max_archive_size)

    async def crawl(
        self,
        start: StrPath | Sequence[str],
        output: StrPath | None = None,
        *,
        append: Sequence[str] = (),
        inventory: Sequence[str] | None = None,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> RunResult:
        """Crawl a site from a URL or a folder, or just the pages of a list, into a new archive.

        `append` are more start URLs. `inventory` lists what the server holds, to find orphans.
        """
        from nitpicker.application.crawling import use_cases

        starts, reporter = _starts(start, append, inventory), Reporter(on_progress)
        return await use_cases.crawl(
            self._environment, starts, _path(output), self._options(options), reporter
        )

    async def update(
        self,
        archive: StrPath,
        selection: Selection | None = None,
        *,
        options: Options | None = None,
        dry_run: bool = False,
        append: Sequence[str] = (),
        inventory: Sequence[str] | None = None,
        on_progress: ProgressListener | None = None,
    ) -> RunResult:
        """Visit the whole site again, or the selected pages, and save over the archive."""
        from nitpicker.application.crawling import use_cases
        from nitpicker.application.crawling.starts import Starts

        options, reporter = self._options(_with_access(archive, options)), Reporter(on_progress)
        starts = Starts(_listed(append), inventory=inventory)
        return await use_cases.update(
            self._environment,
            self.archive_of(archive),
            selection,
            options,
            dry_run,
            reporter,
            starts,
        )

    async def resume(
        self,
        archive_or_folder: StrPath,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> RunResult:
        """Finish an interrupted run. It keeps its own options, but needs its credentials again."""
        from nitpicker.application.crawling import use_cases

        path, reporter = self.archive_of(archive_or_folder), Reporter(on_progress)
        options = _with_access(archive_or_folder, options)
        max_size = in_bytes(self._options(options).limits.max_archive_size)
        return await use_cases.resume(self._environment, path, options, max_size, reporter)

    async def pipeline(
        self,
        start: StrPath | Sequence[str] | None = None,
        output: StrPath | None = None,
        *,
        update: StrPath | None = None,
        selection: Selection | None = None,
        options: Options | None = None,
        analysis: "AnalysisOptions | None" = None,
        report: StrPath | None = None,
        table: str | None = None,
        lang: str = "en",
        sheet: str | None = None,
        credentials: StrPath | None = None,
        append: Sequence[str] = (),
        inventory: Sequence[str] | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "PipelineResult":
        """Crawl from `start`, or update the archive `update`; then analyze; then write `report`."""
        from nitpicker.application.crawling import use_cases
        from nitpicker.application.crawling.starts import Starts
        from nitpicker.application.reporting.use_case import ReportRequest
        from nitpicker.application.workflows.pipeline import Visit, run_pipeline

        environment, options = self._environment, self._options(options)
        visit: Visit
        if start is not None and update is None and selection is None:
            starts = _starts(start, append, inventory)
            visit = partial(use_cases.crawl, environment, starts, _path(output), options)
        elif start is None and output is None and update is not None:
            starts = Starts(_listed(append), inventory=inventory)
            options, analysis = _with_access(update, options), analysis or self.analysis_of(update)
            arguments = (environment, self.archive_of(update), selection, options, False)
            visit = partial(use_cases.update, *arguments, start=starts)
        else:
            raise UsageError("a pipeline takes `start` and `output`, or `update` and `selection`")
        request = ReportRequest(_path(report), table, lang, None, sheet, _path(credentials))
        return await run_pipeline(environment, visit, options, analysis, request, on_progress)

    async def run(
        self, site: "StrPath | SiteFile | WrongFile", *, on_progress: ProgressListener | None = None
    ) -> "SiteResult":
        """Do a site file's whole job. Only a wrong file's path raises; trouble is in the result.

        The job of a `WrongFile` is to tell its destinations what is wrong.
        """
        site = self.read_site_file(site) if isinstance(site, str | Path) else site
        return (await self.run_all([site], on_progress=on_progress))[0]

    async def run_all(
        self,
        sites: "Sequence[StrPath | SiteFile | WrongFile]",
        *,
        digest: bool = False,
        index: StrPath | None = None,
        lang: str | None = None,
        on_progress: ProgressListener | None = None,
        on_start: Callable[[Path], None] | None = None,
        on_result: "Callable[[SiteResult], None] | None" = None,
    ) -> "list[SiteResult]":
        """Do several jobs in turn, and then write the `index` in `lang`, as `status` does.

        With `digest`, sites that share a destination send it one message, after the last job.
        `on_result` is called as each job is over, so after that message for a site that is in it.
        """
        from nitpicker.application.threads import in_thread
        from nitpicker.application.workflows.batch import run_sites
        from nitpicker.domain.sites.site_file import SiteFile

        paths = [site for site in sites if isinstance(site, str | Path)]
        files = [site for site in sites if not isinstance(site, str | Path)]
        files = [
            replace(file, options=self._options(file.options))
            if isinstance(file, SiteFile)
            else file
            for file in (*files, *self.read_site_files(paths))
        ]
        environment, output = self._environment, _path(index)
        reports = {file.path: file.report for file in files if isinstance(file, SiteFile)}
        if output:
            from nitpicker.application.workflows.status import check_index, read_status

            check_index(output, list(reports.values()), environment)
        results = await run_sites(environment, files, digest, on_progress, on_start, on_result)
        if output:
            asked = ([file.path for file in files], self._max_size, output, lang, reports)
            await in_thread(partial(read_status, environment, *asked))
        return results

    def status(
        self,
        sites: StrPath | Sequence[StrPath],
        *,
        output: StrPath | None = None,
        lang: str | None = None,
    ) -> "list[SiteStatus]":
        """Say how each site stands, the worst first, with no request and none of its secrets.

        A wrong file or a damaged archive makes its site `incomplete`. `output` is an HTML index to
        write. Without `lang`, the list is in English and the index in that of most site files.
        """
        from nitpicker.application.workflows.status import read_status

        paths = [Path(sites)] if isinstance(sites, str | Path) else list(map(Path, sites))
        return read_status(self._environment, paths, self._max_size, _path(output), lang, {})

    async def relaunch(
        self,
        archive: StrPath,
        *,
        run: int | None = None,
        to: str | None = None,
        map: StrPath | None = None,
        output: StrPath | None = None,
        lang: str = "en",
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "RelaunchResult":
        """Ask for each URL that the archive had after `run`, on its own host or under `to`.

        `map` is a CSV or XLSX file of old and new URLs. `output` is an HTML, XLSX or CSV report.
        """
        from nitpicker.application.relaunch.use_case import RelaunchRequest, check_relaunch

        options = options if to else _with_access(archive, options)  # it is the old host's login
        request = RelaunchRequest(
            self.archive_of(archive), run, to, _path(map), _path(output), lang
        )
        return await check_relaunch(self._environment, request, self._options(options), on_progress)

    def read_site_file(self, path: StrPath, flags: Mapping[str, Any] | None = None) -> "SiteFile":
        """Read and check a site file. `flags` win over it, as in `{"max-pages": 9}`."""
        from nitpicker.application.workflows.site_files import read_site_file

        return read_site_file(Path(path), flags or {}, self._environment)

    def read_site_files(
        self, paths: Sequence[StrPath], flags: Mapping[str, Any] | None = None
    ) -> "list[SiteFile | WrongFile]":
        """Read and check the files of several jobs. A wrong one does not raise."""
        from nitpicker.application.workflows.site_files import read_site_files

        return read_site_files(map(Path, paths), flags or {}, self._environment)

    def archive_of(self, path: StrPath) -> Path:
        """Return the archive of a site file, which ends in `.toml`. Any other path is its own.

        Every method that takes an archive does this first.
        """
        if is_site_file(file := Path(path)):
            from nitpicker.application.workflows.site_parts import archive_of

            return archive_of(file)
        return Path(path)

    def analysis_of(
        self, path: StrPath, flags: Mapping[str, Any] | None = None
    ) -> "AnalysisOptions | None":
        """Return a site file's analysis, with `flags` over it. An archive has none."""
        if is_site_file(file := Path(path)):
            from nitpicker.application.workflows.site_parts import analysis_of

            return analysis_of(file, flags or {}, self._environment)
        return None

    def init(self, url: str, output: StrPath | None = None) -> Path:
        """Write a short site file. An existing one is never replaced."""
        from nitpicker.application.workflows.site_files import write_site_file

        return write_site_file(url, _path(output))

    crawl_sync = _blocking(crawl)
    update_sync = _blocking(update)
    resume_sync = _blocking(resume)
    pipeline_sync = _blocking(pipeline)
    run_sync = _blocking(run)
    run_all_sync = _blocking(run_all)
    relaunch_sync = _blocking(relaunch)

    def analyze(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None" = None,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "AnalysisResult":
        """Run analyzers and save their results. axe takes its browser and access from `options`."""
        prepared = self._analysis(archive, analysis, options, on_progress)
        return prepared.run(self.archive_of(archive), on_progress)

    async def analyze_async(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None" = None,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "AnalysisResult":
        """`analyze` for async code: it leaves the event loop free, and can be cancelled."""
        prepared = self._analysis(archive, analysis, options, on_progress)
        return await prepared.run_async(self.archive_of(archive), on_progress)

    async def visual(
        self,
        archive: StrPath,
        pages: Sequence[str] = (),
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "VisualResult":
        """Open a sample of the live pages, and `pages`, and compare them with their last check."""
        from nitpicker.application.visual.use_case import VisualCheck
        from nitpicker.domain.visual.sample import VisualOptions

        pages, options = _listed(pages), self._options(_with_access(archive, options))
        if analysis := self.analysis_of(archive):
            from nitpicker.application.workflows.site_parts import visual_pages_of

            pages = [*pages, *visual_pages_of(Path(archive))]
        visual, rules = VisualOptions(True, pages), analysis.rules if analysis else {}
        check = VisualCheck(self._environment, visual, options, rules, on_progress)
        return await check.run(self.archive_of(archive))

    visual_sync = _blocking(visual)

    def save_pictures(
        self, archive: StrPath, folder: StrPath, run: int | None = None
    ) -> list[Path]:
        """Write the pictures of a run's visual check to a folder. The default is the latest."""
        from nitpicker.application.visual.saving import save_pictures

        with self._read(archive) as opened:
            return save_pictures(opened, run, Path(folder))

    def findings(
        self, archive: StrPath, *, rule: str | None = None, url: str | None = None
    ) -> "list[TrackedFinding] | None":
        """List the findings in every state. Return None if the latest run is not analyzed."""
        from nitpicker.application.analysis.findings import list_findings

        with self._read(archive) as opened:
            return list_findings(opened, self._today(), rule, url)

    def verdict(
        self,
        archive: StrPath,
        *,
        error: str | None = None,
        checks: Collection[str] = (),
        lang: str = "en",
    ) -> "Verdict":
        """Say from the archive alone whether all is well, and why not.

        `error` says why a job could not finish. `checks` are the analyzers that must have run.
        """
        from nitpicker.application.reporting.judging import judge

        words, now = self._environment.words_in(lang), self._environment.clock.now()
        with self._read(archive) as opened:
            return judge(opened, now, words, error, checks)

    def accept(
        self, archive: StrPath, ids: Sequence[str], reason: str, *, until: date | None = None
    ) -> None:
        """Let findings pass the gate, for good or until the end of a day."""
        from nitpicker.application.analysis.findings import accept

        with self._store.edit(self.archive_of(archive), self._max_size) as work:
            accept(work, ids, reason, until, self._today())

    def reopen(self, archive: StrPath, ids: Sequence[str]) -> None:
        """Undo `accept`."""
        from nitpicker.application.analysis.findings import reopen

        with self._store.edit(self.archive_of(archive), self._max_size) as work:
            reopen(work, ids, self._today())

    def history(self, archive: StrPath) -> list[Run]:
        """List the runs. An archive that only the original has written has none."""
        with self._read(archive) as opened:
            return opened.log.runs()

    def changes(
        self,
        archive: StrPath,
        *,
        run: int | None = None,
        since: Since | None = None,
        url: str | None = None,
        kinds: Collection[EventKind] = (),
    ) -> ChangeReport:
        """Return the events of one run (the latest), of the runs after one, or of one page."""
        with self._read(archive) as opened:
            return find_changes(opened, run, since, url, kinds)

    def ignored(self, archive: StrPath, *, url: str | None = None) -> list[Ignored]:
        """Return the differences that the latest run set aside as noise, each with its reason."""
        with self._read(archive) as opened:
            wanted = stored_url(opened, url) if url else None
            return [found for found in opened.log.ignored() if wanted in (None, found.url)]

    def diff(
        self,
        archive: StrPath,
        url: str,
        *,
        from_run: int | None = None,
        to_run: int | None = None,
        html: bool = False,
    ) -> "PageDiff":
        """Compare a page between two runs: by default, across its latest change."""
        from nitpicker.application.history import page_diff

        reader = self._environment.reader_for("lexbor")
        with self._read(archive) as opened:
            return page_diff.diff_page(opened, reader, url, from_run, to_run, html)

    def diff_archives(self, old: StrPath, new: StrPath, *, same_site: bool = False) -> ChangeReport:
        """Return the events that lead from one archive to another.

        With `same_site` they are copies of one site, and URLs count by their place under the start.
        """
        from nitpicker.application.history import archive_diff

        reader = self._environment.reader_for("lexbor")
        with self._read(old) as before, self._read(new) as after:
            clock = self._environment.clock
            return archive_diff.diff_archives(before, after, reader, clock, same_site)

    def export(self, archive: StrPath, run: int, output: StrPath, *, force: bool = False) -> Path:
        """Write a full archive as it stood after a run."""
        from nitpicker.application.history import rewinding

        path = archive_path(Path(output))
        with self._store.copy(self.archive_of(archive), path, self._max_size, force) as work:
            rewinding.rewind(work, run)
        return path

    def prune(self, archive: StrPath, keep: int) -> int:
        """Drop the history of all but the last `keep` runs. Return how many runs went."""
        from nitpicker.application.history import rewinding

        with self._store.edit(self.archive_of(archive), self._max_size) as work:
            return rewinding.prune(work, keep, self._environment.words_in)

    def verify(self, archive: StrPath) -> list[str]:
        """Describe each piece of damage. An archive too damaged to open raises ArchiveError."""
        with self._read(archive) as opened:
            return opened.problems() or list(opened.ledger.load().problems(run_numbers(opened)))

    def report(
        self,
        archive: StrPath,
        output: StrPath,
        *,
        table: str | None = None,
        lang: str | None = None,
        since: Since | None = None,
    ) -> Path:
        """Write a report on the latest full update and what followed, or on runs after `since`.

        The extension chooses HTML, XLSX, JUnit or CSV. A CSV file holds one `table`.
        """
        lang = lang or _language_of(archive)
        self._write_report(archive, Path(output), table, lang, since, None, None)
        return Path(output)

    def report_to_sheet(
        self,
        archive: StrPath,
        url: str,
        credentials: StrPath | None = None,
        *,
        table: str | None = None,
        lang: str | None = None,
        since: Since | None = None,
    ) -> None:
        """Write the workbook's tables, or one of them, to the tabs of a Google spreadsheet."""
        lang = lang or _language_of(archive)
        self._write_report(archive, None, table, lang, since, url, _path(credentials))

    def query(
        self, archive: StrPath, table: str, query: "Query | None" = None
    ) -> "Iterator[Record]":
        """Yield the rows of one of the report's tables. The archive is open until they end."""
        from nitpicker.application.reporting.querying import query_table
        from nitpicker.domain.reporting.query import Query

        reader, now = self._environment.reader_for("lexbor"), self._environment.clock.now()
        with self._read(archive) as opened:
            yield from query_table(opened, table, query or Query(), reader, now)

    def page(self, archive: StrPath, url: str) -> "PageDetails":
        """Return one page or file in full, with the pages that link to it or load it."""
        from nitpicker.application.reporting.querying import page_details

        with self._read(archive) as opened:
            return page_details(opened, url)

    def html(self, archive: StrPath, url: str, *, run: int | None = None) -> str:
        """Return a page's snapshot, as it stands or as it stood after a run."""
        from nitpicker.application.reporting.querying import page_html

        with self._read(archive) as opened:
            return page_html(opened, url, run)

    @staticmethod
    def read_url_list(
        data: bytes, name: str = "the list", *, encoding: str | None = None, paths: bool = False
    ) -> "UrlList":
        """Read the URLs of a text, CSV or TSV file. With `paths`, `/about/` counts as one."""
        from nitpicker.application.inputs import read_url_list

        return read_url_list(data, name, encoding, paths)

    def _options(self, options: Options | None) -> Options:
        return (options or Options()).with_default_limits(self._limits.given())

    def _analysis(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None",
        options: Options | None,
        on_progress: ProgressListener | None,
    ) -> "Analysis":
        from nitpicker.application.analysis.use_case import Analysis

        analysis = analysis or self.analysis_of(archive)
        try:
            options = _with_access(archive, options)
        except NitpickerError as error:  # only axe sends requests, and only for stylesheets
            Reporter(on_progress).warn(f"the analysis has no login to the site: {error}")
        return Analysis(self._environment, analysis, self._options(options))

    def _write_report(self, archive: StrPath, *asked: Any) -> None:
        from nitpicker.application.reporting import use_case

        use_case.check_report_request(request := use_case.ReportRequest(*asked), self._environment)
        with self._read(archive) as opened:
            use_case.write_report(opened, request, self._environment)

    def _today(self) -> date:
        return self._environment.clock.now().astimezone().date()

    def _read(self, archive: StrPath) -> AbstractContextManager[Archive]:
        return self._store.read(self.archive_of(archive), self._max_size)
