"""The methods of the service that visit a site."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nitpicker.application.results import ProgressListener, Reporter, RunResult
from nitpicker.application.service.base import (
    ServiceBase,
    StrPath,
    blocking,
    listed,
    optional_path,
    with_access,
)
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.crawling.targets import Selection
from nitpicker.domain.errors import UsageError

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.application.analysis.results import PipelineResult
    from nitpicker.application.crawling.starts import Starts
    from nitpicker.domain.analysis.options import AnalysisOptions
    from nitpicker.domain.relaunch.results import RelaunchResult
    from nitpicker.domain.urls.url_lists import UrlList


def _starts(
    start: StrPath | Sequence[str], append: Sequence[str], inventory: Sequence[str] | None
) -> "Starts":
    from nitpicker.application.crawling.starts import Starts

    if isinstance(start, str | Path):
        first = start if isinstance(start, str) else str(start.absolute())
        return Starts([first, *listed(append)], inventory=inventory)
    return Starts([*start, *listed(append)], True, inventory)


class CrawlMethods(ServiceBase):
    """Crawls, updates and resumes, alone or in a pipeline, and checks a relaunch."""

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
            self._environment, starts, optional_path(output), self._options(options), reporter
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

        options, reporter = self._options(with_access(archive, options)), Reporter(on_progress)
        starts = Starts(listed(append), inventory=inventory)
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
        options = with_access(archive_or_folder, options)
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
            visit = partial(use_cases.crawl, environment, starts, optional_path(output), options)
        elif start is None and output is None and update is not None:
            starts = Starts(listed(append), inventory=inventory)
            options, analysis = with_access(update, options), analysis or self.analysis_of(update)
            arguments = (environment, self.archive_of(update), selection, options, False)
            visit = partial(use_cases.update, *arguments, start=starts)
        else:
            raise UsageError("a pipeline takes `start` and `output`, or `update` and `selection`")
        request = ReportRequest(
            optional_path(report), table, lang, None, sheet, optional_path(credentials)
        )
        return await run_pipeline(environment, visit, options, analysis, request, on_progress)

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

        options = options if to else with_access(archive, options)  # it is the old host's login
        request = RelaunchRequest(
            self.archive_of(archive), run, to, optional_path(map), optional_path(output), lang
        )
        return await check_relaunch(self._environment, request, self._options(options), on_progress)

    @staticmethod
    def read_url_list(
        data: bytes, name: str = "the list", *, encoding: str | None = None, paths: bool = False
    ) -> "UrlList":
        """Read the URLs of a text, CSV or TSV file. With `paths`, `/about/` counts as one."""
        from nitpicker.application.inputs import read_url_list

        return read_url_list(data, name, encoding, paths)

    crawl_sync = blocking(crawl)
    update_sync = blocking(update)
    resume_sync = blocking(resume)
    pipeline_sync = blocking(pipeline)
    relaunch_sync = blocking(relaunch)
