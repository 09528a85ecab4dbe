"""The application service: all that Nitpicker can do, for the CLI and for embedders."""

from collections.abc import Callable, Collection, Coroutine, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import anyio
from w3lib.encoding import html_to_unicode, resolve_encoding

from nitpicker.application.crawling import use_cases
from nitpicker.application.environment import Environment
from nitpicker.application.past import archive_diff, page_diff, rewinding
from nitpicker.application.past.changes import ChangeReport, find_changes
from nitpicker.application.results import ProgressListener, Reporter, RunResult
from nitpicker.domain.errors import UsageError
from nitpicker.domain.events import EventKind, Run
from nitpicker.domain.limits import Limits, in_bytes
from nitpicker.domain.naming import archive_path
from nitpicker.domain.settings import Options
from nitpicker.domain.storage import Archive
from nitpicker.domain.targets import Selection
from nitpicker.domain.url_lists import UrlList, parse_url_list

if TYPE_CHECKING:  # a plain crawl starts without these
    from nitpicker.application.analysis.results import AnalysisResult, PipelineResult
    from nitpicker.domain.analysis.options import AnalysisOptions

StrPath = str | Path
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _blocking(
    method: Callable[Arguments, Coroutine[Any, Any, Result]],
) -> Callable[Arguments, Result]:
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return anyio.run(partial(method, *args, **kwargs))

    run.__doc__ = f"`{method.__name__}` for code without an event loop."
    return run


def _path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


class NitpickerService:
    """Get one from `create_service`. `limits` applies to the methods without Options."""

    def __init__(self, environment: Environment, limits: Limits | None = None) -> None:
        self._environment = environment
        self._store = environment.store
        self._max_size = in_bytes((limits or Limits()).max_archive_size)

    async def crawl(
        self,
        start: str | Sequence[str],
        output: StrPath | None = None,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> RunResult:
        """Crawl a site from one URL, or just the pages of a list, into a new archive."""
        path = None if output is None else Path(output)
        reporter = Reporter(on_progress)
        return await use_cases.crawl(self._environment, start, path, options or Options(), reporter)

    async def update(
        self,
        archive: StrPath,
        selection: Selection | None = None,
        *,
        options: Options | None = None,
        dry_run: bool = False,
        on_progress: ProgressListener | None = None,
    ) -> RunResult:
        """Visit the whole site again, or the selected pages, and save over the archive."""
        options, reporter = options or Options(), Reporter(on_progress)
        return await use_cases.update(
            self._environment, Path(archive), selection, options, dry_run, reporter
        )

    async def resume(
        self,
        archive_or_folder: StrPath,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> RunResult:
        """Finish an interrupted run. It keeps its own options, but needs its credentials again."""
        path, reporter = Path(archive_or_folder), Reporter(on_progress)
        return await use_cases.resume(self._environment, path, options or Options(), reporter)

    async def pipeline(
        self,
        start: str | Sequence[str] | None = None,
        output: StrPath | None = None,
        *,
        update: StrPath | None = None,
        selection: Selection | None = None,
        options: Options | None = None,
        analysis: "AnalysisOptions | None" = None,
        report: StrPath | None = None,
        table: str | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "PipelineResult":
        """Crawl from `start`, or update the archive `update`; then analyze; then write `report`."""
        from nitpicker.application.pipeline import Source, run_pipeline

        source = Source(start, _path(output), _path(update), selection)
        return await run_pipeline(
            self._environment,
            source,
            options or Options(),
            analysis,
            _path(report),
            table,
            on_progress,
        )

    crawl_sync = _blocking(crawl)
    update_sync = _blocking(update)
    resume_sync = _blocking(resume)
    pipeline_sync = _blocking(pipeline)

    def analyze(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None" = None,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "AnalysisResult":
        """Run analyzers and save their results. axe takes its browser and access from `options`."""
        from nitpicker.application.analysis.use_case import Analysis

        prepared = Analysis(self._environment, analysis, options or Options())
        return prepared.run(Path(archive), self._max_size, Reporter(on_progress))

    def history(self, archive: StrPath) -> list[Run]:
        """List the runs. An archive that only the original has written has none."""
        with self._read(archive) as opened:
            return opened.log.runs()

    def changes(
        self,
        archive: StrPath,
        *,
        run: int | None = None,
        since: int | None = None,
        url: str | None = None,
        kinds: Collection[EventKind] = (),
    ) -> ChangeReport:
        """Return the events of one run (the latest), of the runs after one, or of one page."""
        with self._read(archive) as opened:
            return find_changes(opened, run, since, url, kinds)

    def diff(
        self,
        archive: StrPath,
        url: str,
        *,
        from_run: int | None = None,
        to_run: int | None = None,
        html: bool = False,
    ) -> page_diff.PageDiff:
        """Compare a page between two runs: by default, across its latest change."""
        reader = self._environment.reader_for("lexbor")
        with self._read(archive) as opened:
            return page_diff.diff_page(opened, reader, url, from_run, to_run, html)

    def diff_archives(self, old: StrPath, new: StrPath) -> ChangeReport:
        """Return the events that lead from one archive to another."""
        reader = self._environment.reader_for("lexbor")
        with self._read(old) as before, self._read(new) as after:
            return archive_diff.diff_archives(before, after, reader, self._environment.clock)

    def export(self, archive: StrPath, run: int, output: StrPath, *, force: bool = False) -> Path:
        """Write a full archive as it stood after a run."""
        path = archive_path(Path(output))
        with self._store.copy(Path(archive), path, self._max_size, force) as work:
            rewinding.rewind(work, run)
        return path

    def prune(self, archive: StrPath, keep: int) -> int:
        """Drop the history of all but the last `keep` runs. Return how many runs went."""
        with self._store.edit(Path(archive), self._max_size) as work:
            return rewinding.prune(work, keep)

    def verify(self, archive: StrPath) -> list[str]:
        """Describe each piece of damage. An archive too damaged to open raises ArchiveError."""
        with self._read(archive) as opened:
            return opened.problems()

    def report(self, archive: StrPath, output: StrPath, *, table: str | None = None) -> Path:
        """Write a report. The extension chooses HTML, XLSX or CSV; a CSV file holds one `table`."""
        from nitpicker.application.reporting.use_case import check_report_request, write_report

        check_report_request(Path(output), table)
        with self._read(archive) as opened:
            return write_report(opened, Path(output), table, self._environment)

    @staticmethod
    def read_url_list(
        data: bytes, name: str = "the list", *, encoding: str | None = None, paths: bool = False
    ) -> UrlList:
        """Read the URLs of a text, CSV or TSV file. With `paths`, `/about/` counts as one."""
        if encoding and not resolve_encoding(encoding):
            raise UsageError(f"--encoding {encoding!r} is unknown; try utf-8, shift_jis or euc-jp")
        _, text = html_to_unicode(encoding and f"text/plain; charset={encoding}", data)
        return parse_url_list(text, name, paths)

    def _read(self, archive: StrPath) -> AbstractContextManager[Archive]:
        return self._store.read(Path(archive), self._max_size)
