"""A site file's job: the runs that are due, the analysis and the report, then the news."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.application.analysis.use_case import Analysis
from nitpicker.application.crawling import use_cases
from nitpicker.application.crawling.starts import Starts
from nitpicker.application.environment import Environment
from nitpicker.application.history.lookup import run_numbers
from nitpicker.application.history.owed_news import OwedNews
from nitpicker.application.reporting.judging import situation_of
from nitpicker.application.reporting.use_case import check_report_request, write_report
from nitpicker.application.results import ProgressListener, Reporter, RunResult
from nitpicker.application.threads import entered_in_thread, in_thread
from nitpicker.application.visual.use_case import VisualCheck, VisualResult
from nitpicker.application.workflows.delivery import Outbox
from nitpicker.application.workflows.ownership import claim, is_claimed_by
from nitpicker.application.workflows.pipeline import AboutToAnalyze
from nitpicker.application.workflows.site_files import report_request
from nitpicker.domain.analysis.records import describe_error
from nitpicker.domain.archive.job_records import Reminder
from nitpicker.domain.archive.looks import VISUAL
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import (
    ArchiveError,
    ArchiveLockedError,
    NitpickerError,
    NotFoundError,
    RunRefusedError,
    UsageError,
)
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.reporting.verdict import Situation, Verdict, verdict_of
from nitpicker.domain.sites.message import Message, message_of, still_open
from nitpicker.domain.sites.news import News, after_sending, told_to
from nitpicker.domain.sites.site_file import INCOMPLETE, Destination, SiteFile, WrongFile
from nitpicker.domain.sites.status import latest_changes
from nitpicker.domain.text.words import ENGLISH

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteResult:
    """What a site file's job did.

    `error` says why the job could not finish. The steps before it have their results. `news` is all
    that had not met the gate yet, whichever run found it, and `met` are the conditions of `fail-on`
    that it meets. `still_open` is a line on the older errors.
    """

    file: Path
    verdict: Verdict
    run: RunResult | None = None
    analysis: AnalysisResult | None = None
    visual: VisualResult | None = None
    report: Path | None = None
    error: str | None = None
    news: News = field(default_factory=News, repr=False)
    still_open: str | None = None
    met: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @property
    def gate_is_met(self) -> bool:
        return bool(self.met)

    def as_json(self) -> dict[str, Any]:
        return {
            "site": str(self.file),
            **self.verdict.as_json(),
            "crawl": self.run and self.run.as_json(),
            "analysis": self.analysis and self.analysis.as_json(),
            "visual": self.visual and self.visual.as_json(),
            "report": self.report and str(self.report),
            "error": self.error,
            "news": [cause.as_json() for cause in self.news.causes],
            "gate_is_met": self.gate_is_met,
            "conditions_met": list(self.met),
            "warnings": list(self.warnings),
        }


async def tell_of_wrong_file(
    environment: Environment, wrong: WrongFile, outbox: Outbox
) -> SiteResult:
    situation, words = Situation(error=wrong.error), environment.words_in(wrong.lang)
    message = message_of(wrong.path.stem, News(), situation, {}, words)
    return SiteResult(
        file=wrong.path,
        verdict=verdict_of(situation, ENGLISH),
        error=wrong.error,
        warnings=[error for one in wrong.notify for error in await outbox.post(one, message)],
    )


class SiteJob:
    """One site file's job.

    The analysis and the deliveries are saved together, so the news costs no extra writing. News
    that was sent just before a kill is therefore sent again.
    """

    def __init__(
        self,
        environment: Environment,
        site: SiteFile,
        outbox: Outbox,
        listener: ProgressListener | None,
    ) -> None:
        self._outbox = outbox
        self._environment, self._site, self._listener = environment, site, listener
        self._reporter, self._words = Reporter(listener), environment.words_in(site.lang)
        self._max_size = in_bytes(site.options.limits.max_archive_size)
        self._situation = Situation()
        self._result = SiteResult(file=site.path, verdict=verdict_of(self._situation, ENGLISH))
        self._has_claimed = self._was_refused = False
        self._errors: list[str] = []
        self._told_errors: int | None = None  # how many of them the messages have dealt with

    async def do(self) -> SiteResult:
        site, environment, analysis = self._site, self._environment, None
        for warning in site.warnings:
            self._reporter.warn(warning)
        with self._noting_trouble():
            # What is wrong with the later steps must not come out only after a long crawl.
            check_report_request(report_request(site), environment)
            analysis = Analysis(environment, site.analysis, site.options)
            try:
                await self._visit()
            except RunRefusedError:
                self._was_refused = True
                raise
        with self._noting_trouble():
            async with AsyncExitStack() as stack:
                if work := await self._open(stack):
                    await self._conclude(work, analysis)
        if self._told_errors != len(self._errors):  # there is no archive to tell from or save to
            await self._tell_errors_alone()
        return self._outcome()

    async def record_digests(self, undelivered: Sequence[str]) -> SiteResult:
        """Finish the job once the digests have gone."""
        self._errors += undelivered
        with self._noting_trouble():
            await in_thread(
                partial(self._outbox.record_digests, self._site.archive, self._max_size)
            )
        return self._outcome()

    def _outcome(self) -> SiteResult:
        verdict = verdict_of(self._situation._replace(error=self._error), ENGLISH)
        return replace(
            self._result,
            verdict=verdict,
            error=self._error or verdict.nothing_read,
            warnings=tuple(self._reporter.warnings),
        )

    @property
    def _error(self) -> str | None:
        return "; ".join(dict.fromkeys(self._errors)) or None

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever it is, the news and the next site have their turn
            is_unexpected = not isinstance(error, NitpickerError)
            _log.debug("%s could not finish", self._site.path, exc_info=is_unexpected)
            self._errors.append(describe_error(error, whole=True))

    async def _visit(self) -> None:
        """Finish an interrupted run, and then look at the site as it is now."""
        site, environment, options = self._site, self._environment, self._site.options
        try:
            again = Options(credentials=options.credentials, force=options.force)
            reporter = AboutToAnalyze(self._listener)
            run = await use_cases.resume(environment, site.archive, again, self._max_size, reporter)
            self._result = replace(self._result, run=run)
        except NotFoundError:
            pass
        except ArchiveLockedError:
            raise
        except (ArchiveError, RunRefusedError, UsageError) as error:
            self._reporter.warn(f"the unfinished run is given up: {error}")
        starts = Starts(site.starts, site.is_list, site.inventory, site.file_options, self._claim)
        reporter = AboutToAnalyze(self._listener)
        try:
            run = await use_cases.update(
                environment, site.archive, site.selection, options, False, reporter, starts
            )
        except NotFoundError:
            run = await use_cases.crawl(environment, starts, site.archive, options, reporter)
        self._result = replace(self._result, run=run)

    def _claim(self, work: Workspace) -> None:
        claim(work, self._site)
        self._has_claimed = True

    async def _open(self, stack: AsyncExitStack) -> Workspace | None:
        """Open the archive for writing, if that can be done.

        Even a job that has failed tells what its archive owes, if that is at hand.
        """
        opening = partial(self._environment.store.edit, self._site.archive, self._max_size)
        try:
            work = await stack.enter_async_context(entered_in_thread(opening()))
        except ArchiveError:
            if not self._errors:
                raise
            return None
        return work if self._has_claimed or is_claimed_by(work, self._site) else None

    async def _conclude(self, work: Workspace, analysis: Analysis | None) -> None:
        stored = work.properties.deliveries()
        claim(work, self._site)
        is_analyzed = bool({*work.ledger.load().analyzers_of(run_numbers(work)[-1])} - {VISUAL})
        if analysis and (self._result.run or not is_analyzed):
            with self._noting_trouble():
                done = await analysis.run_in(work, self._listener)
                self._result = replace(self._result, analysis=done)
                self._errors += (f"{n} gave no results: {why}" for n, why in done.failed.items())
        if self._result.run or self._was_refused:  # a script's crash can look like a wall
            with self._noting_trouble():
                await self._look(work)
        # After an error too, or last week's report would go on saying that all is well.
        with self._noting_trouble():
            await in_thread(partial(self._report, work))
            self._result = replace(self._result, report=self._site.report)
        await self._tell(work)
        if self._result.analysis or self._result.visual or work.properties.deliveries() != stored:
            await in_thread(work.publish)

    async def _look(self, work: Workspace) -> None:
        site, rules = self._site, self._site.analysis.rules
        check = VisualCheck(self._environment, site.visual, site.options, rules, self._listener)
        seen = await check.run_in(work, is_doubted=self._was_refused)
        self._reporter.warnings += check.warnings
        if run := self._result.run:  # the check may have found harm in its events
            run = (
                replace(run, events=work.log.events(run.run))
                if run.run and seen and seen.arisen
                else run
            )
        self._result = replace(self._result, run=run, visual=seen)

    def _report(self, work: Workspace) -> None:
        check_report_request(request := report_request(self._site), self._environment)
        report = write_report(work, request, self._environment, self._error)
        work.properties.save_latest_changes(latest_changes(report, (ENGLISH, self._words)))

    async def _tell(self, work: Workspace) -> None:
        site, now = self._site, self._environment.clock.now()
        today, name = now.astimezone().date(), work.settings.base_url
        situation = await in_thread(partial(situation_of, work, now, ENGLISH))
        self._situation = situation = situation._replace(error=self._error)
        owed, deliveries = OwedNews(work, today), work.properties.deliveries()
        news = await in_thread(partial(owed.since, deliveries.gate))
        met = news.meets(site.fail_on)
        if INCOMPLETE in site.fail_on and verdict_of(situation, ENGLISH).gaps:
            met.append(INCOMPLETE)
        older = still_open(news, owed.days, ENGLISH)
        self._result = replace(self._result, news=news, met=met, still_open=older)

        def message_to(destination: Destination) -> Message | None:
            news = owed.since(told_to(deliveries, destination.written, name))
            return message_of(site.name, news, situation, owed.days, self._words)

        for one in site.notify:
            self._errors += await self._outbox.post(one, await in_thread(partial(message_to, one)))
        error = situation.error or verdict_of(situation, self._words).nothing_read
        reminder = Reminder(today.isoformat(), error) if error else None
        after = partial(after_sending, deliveries, name, everything=owed.everything, error=reminder)
        work.properties.save_deliveries(self._outbox.account(after))
        self._told_errors = len(self._errors)

    async def _tell_errors_alone(self) -> None:
        site, situation = self._site, self._situation._replace(error=self._error)
        message = message_of(site.name, News(), situation, {}, self._words)
        for one in site.notify:
            self._errors += await self._outbox.post(one, message)
