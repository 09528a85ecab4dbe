"""Crawl or update, then analyze, then report."""

from collections.abc import Awaitable, Callable

from nitpicker.application.analysis.results import PipelineResult
from nitpicker.application.analysis.use_case import Analysis
from nitpicker.application.crawling.runner import ANALYSIS_DISCARDED
from nitpicker.application.environment import Environment
from nitpicker.application.reporting.use_case import (
    ReportRequest,
    check_report_request,
    write_report,
)
from nitpicker.application.results import ProgressListener, Reporter, RunResult
from nitpicker.application.threads import in_thread
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import UsageError

Visit = Callable[[Reporter], Awaitable[RunResult]]  # a crawl, an update or a resumed run


async def run_pipeline(
    environment: Environment,
    visit: Visit,
    options: Options,
    analysis: AnalysisOptions | None,
    report: ReportRequest,
    listener: ProgressListener | None,
) -> PipelineResult:
    # What is wrong with the later steps must not come out only after a long crawl.
    if report.table is not None and not (report.output or report.sheet):
        raise UsageError("--table needs --report FILE.csv")
    check_report_request(report, environment)
    prepared = Analysis(environment, analysis, options)
    run = await visit(AboutToAnalyze(listener))
    analyzed = await prepared.run_async(run.path, listener)

    def write() -> None:
        with environment.store.read(run.path, in_bytes(options.limits.max_archive_size)) as archive:
            write_report(archive, report, environment)

    if report.output or report.sheet:
        await in_thread(write)
    return PipelineResult(run=run, analysis=analyzed, report=report.output)


class AboutToAnalyze(Reporter):
    """What a pipeline's first step needs of the analysis that follows it."""

    def warn(self, message: str, topic: str | None = None) -> None:
        """Drop an update's advice to run `analyze` again."""
        if topic != ANALYSIS_DISCARDED:
            super().warn(message, topic)
