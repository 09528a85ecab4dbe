"""A site file's job: the pipeline on whichever run is due, then the message and the gate."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.application.crawling import use_cases
from nitpicker.application.crawling.starts import Starts
from nitpicker.application.environment import Environment
from nitpicker.application.results import ProgressListener, Reporter, RunResult
from nitpicker.application.threads import in_thread
from nitpicker.application.workflows.pipeline import run_pipeline
from nitpicker.application.workflows.site_files import report_request
from nitpicker.domain.analysis.records import describe_error
from nitpicker.domain.changes.gate import events_meet
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import (
    ArchiveError,
    ArchiveLockedError,
    NitpickerError,
    NotFoundError,
    UsageError,
)
from nitpicker.domain.sites.message import message_of
from nitpicker.domain.sites.site_file import SiteFile

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteResult:
    """`error` says why the job could not finish. The steps before it have their results."""

    file: Path
    run: RunResult | None = None
    analysis: AnalysisResult | None = None
    report: Path | None = None
    error: str | None = None
    gate_is_met: bool = False
    warnings: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "site": str(self.file),
            "crawl": self.run and self.run.as_json(),
            "analysis": self.analysis and self.analysis.as_json(),
            "report": self.report and str(self.report),
            "error": self.error,
            "gate_is_met": self.gate_is_met,
            "warnings": list(self.warnings),
        }


async def run_site(
    environment: Environment, site: SiteFile, listener: ProgressListener | None
) -> SiteResult:
    result, reporter = SiteResult(file=site.path), Reporter(listener)
    for warning in site.warnings:
        reporter.warn(warning)

    async def visit(visit_reporter: Reporter) -> RunResult:
        nonlocal result
        result = replace(result, run=(run := await _visit(environment, site, visit_reporter)))
        return run

    def take(analysis: AnalysisResult) -> None:
        nonlocal result
        failures = (f"{name} gave no results: {why}" for name, why in analysis.failed.items())
        result = replace(result, analysis=analysis, error=next(failures, None))

    try:
        steps = (visit, site.options, site.analysis, report_request(site))
        await run_pipeline(environment, *steps, listener, on_analysis=take)
        result = replace(result, report=site.report)
    except Exception as error:  # whatever it is, the next site must have its turn
        _log.debug("%s could not finish", site.path, exc_info=not isinstance(error, NitpickerError))
        result = replace(result, error=describe_error(error, whole=True))
    await _notify(environment, site, result, reporter)
    is_met = bool(result.run and events_meet(result.run.events, site.fail_on)) or bool(
        result.analysis and result.analysis.reaches(*site.fail_on)
    )
    return replace(result, gate_is_met=is_met, warnings=tuple(reporter.warnings))


async def _visit(environment: Environment, site: SiteFile, reporter: Reporter) -> RunResult:
    options, archive = site.options, site.archive
    try:
        again = Options(credentials=options.credentials, force=options.force)
        max_size = in_bytes(options.limits.max_archive_size)
        return await use_cases.resume(environment, archive, again, max_size, reporter)
    except NotFoundError:
        pass
    except ArchiveLockedError:
        raise
    except (ArchiveError, UsageError) as error:
        reporter.warn(f"the unfinished run is given up: {error}")
    starts = Starts(site.starts, site.is_list, site.inventory, site.standing)
    with suppress(NotFoundError):
        selection = site.selection
        return await use_cases.update(
            environment, archive, selection, options, False, reporter, starts
        )
    return await use_cases.crawl(environment, starts, archive, options, reporter)


async def _notify(
    environment: Environment, site: SiteFile, result: SiteResult, reporter: Reporter
) -> None:
    if not site.notify:
        return
    causes = result.run.causes if result.run else ()
    findings = result.analysis.findings if result.analysis else ()
    message = message_of(site.name, causes, findings, result.error, environment.words_in(site.lang))
    for number, url in enumerate(site.notify if message else (), 1):
        is_sent = False
        with suppress(Exception):  # its text may hold the URL, which is a secret
            is_sent = await in_thread(partial(environment.notifier().send, url, *(message or ())))
        if not is_sent:
            reporter.warn(f"the message was not delivered to value {number} of notify")
