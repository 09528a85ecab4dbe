"""Crawl or update, then analyze, then report."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import anyio
import anyio.from_thread
import anyio.to_thread

from nitpicker.application.analysis.results import PipelineResult
from nitpicker.application.analysis.use_case import Analysis
from nitpicker.application.crawling import use_cases
from nitpicker.application.crawling.runner import ANALYSIS_DISCARDED
from nitpicker.application.environment import Environment
from nitpicker.application.reporting.use_case import check_report_request, write_report
from nitpicker.application.results import Progress, ProgressListener, Reporter, RunResult
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.errors import UsageError
from nitpicker.domain.limits import in_bytes
from nitpicker.domain.settings import Options
from nitpicker.domain.targets import Selection

Result = TypeVar("Result")


class Source(NamedTuple):
    """A crawl's start and output, or an update's archive and selection."""

    start: str | Sequence[str] | None
    output: Path | None
    update: Path | None
    selection: Selection | None


async def run_pipeline(
    environment: Environment,
    source: Source,
    options: Options,
    analysis: AnalysisOptions | None,
    report: Path | None,
    table: str | None,
    listener: ProgressListener | None,
) -> PipelineResult:
    # What is wrong with the later steps must not come out only after a long crawl.
    if report:
        check_report_request(report, table)
    elif table is not None:
        raise UsageError("--table needs --report FILE.csv")
    prepared = Analysis(environment, analysis, options)
    run = await _crawl(environment, source, options, _AboutToAnalyze(listener))
    max_size = in_bytes(options.limits.max_archive_size)

    def analyze_and_report(tell: ProgressListener) -> PipelineResult:
        analyzed = prepared.run(run.path, max_size, Reporter(tell))
        if report:
            with environment.store.read(run.path, max_size) as archive:
                write_report(archive, report, table, environment)
        return PipelineResult(run=run, analysis=analyzed, report=report)

    return await _in_thread(analyze_and_report, listener)


async def _crawl(
    environment: Environment, source: Source, options: Options, reporter: Reporter
) -> RunResult:
    match source:
        case Source(start, output, None, None) if start is not None:
            return await use_cases.crawl(environment, start, output, options, reporter)
        case Source(None, None, Path() as archive, selection):
            return await use_cases.update(environment, archive, selection, options, False, reporter)
    raise UsageError("a pipeline takes either `start` and `output`, or `update` and `selection`")


class _AboutToAnalyze(Reporter):
    def warn(self, message: str, topic: str | None = None) -> None:
        """Drop an update's advice to run `analyze` again."""
        if topic != ANALYSIS_DISCARDED:
            super().warn(message, topic)


class _Cancelled(BaseException):
    pass


async def _in_thread(
    work: Callable[[ProgressListener], Result], listener: ProgressListener | None
) -> Result:
    """Keep the event loop free. Once cancelled, the work stops at its next progress report."""
    cancelled, running = threading.Event(), threading.Lock()

    def tell(progress: Progress) -> None:
        if cancelled.is_set():
            raise _Cancelled
        if listener:
            anyio.from_thread.run_sync(listener, progress)

    def run() -> Result:
        with running:
            if cancelled.is_set():
                raise _Cancelled
            return work(tell)

    try:
        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
    finally:
        cancelled.set()
        # The archive's lock and the workers must be gone before the caller goes on.
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(running.acquire)
        running.release()
