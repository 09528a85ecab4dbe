"""Reads from an archive the news that has not been told."""

from collections.abc import Callable
from datetime import date

from nitpicker.application.history.lookup import run_numbers
from nitpicker.domain.analysis.findings.tracked import current_findings
from nitpicker.domain.archive.events import Event, RunMode
from nitpicker.domain.archive.job_records import DeliveryMark, Reminder
from nitpicker.domain.changes.causes.attribution import causes_of
from nitpicker.domain.changes.causes.cause import Cause, summary_of
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.sites.news import News, all_told, first_run_of_findings, news_since, reminded
from nitpicker.domain.text.words import Words


class OwedNews:
    """An archive's news, from any delivery mark on.

    `days` has the date of each run. `everything` is the state of one who is owed nothing.
    """

    def __init__(self, archive: Archive, today: date) -> None:
        self._archive, self._today = archive, today
        self._ledger, self._run = archive.ledger.load(), run_numbers(archive)[-1]
        self._news: dict[DeliveryMark, News] = {}
        self.days = _days_of_runs(archive)
        self.everything = all_told(self._run, current_findings(self._ledger, self._run, today))

    def since(self, told: DeliveryMark) -> News:
        if told not in self._news:
            first_run = first_run_of_findings(told)
            findings = current_findings(self._ledger, self._run, self._today, first_run=first_run)
            events = self._archive.log.events(told.run + 1)
            self._news[told] = news_since(told, events, _causes(self._archive, events), findings)
        return self._news[told]


def keep_owed_changes(work: Workspace, last: int, words_in: Callable[[str], Words]) -> None:
    """Put into words the untold changes of the runs up to `last`, before those are pruned."""
    deliveries, days = work.properties.deliveries(), _days_of_runs(work)
    if deliveries.site_file is None:
        return

    def kept(told: DeliveryMark) -> DeliveryMark:
        words = words_in(deliveries.lang)
        changes = (
            Reminder(days[cause.run], summary_of(cause, words), cause.kind.value, cause.harmful)
            for cause in _causes(work, work.log.events(told.run + 1, last))
        )
        return reminded(told, changes)

    destinations = {key: kept(told) for key, told in deliveries.destinations.items()}
    work.properties.save_deliveries(
        deliveries._replace(gate=kept(deliveries.gate), destinations=destinations)
    )


def _causes(archive: Archive, events: list[Event]) -> list[Cause]:
    """Return the causes of the events. A first crawl has none."""
    crawls = {run.number for run in archive.log.runs() if run.mode is RunMode.CRAWL}
    return causes_of(event for event in events if event.run not in crawls)


def _days_of_runs(archive: Archive) -> dict[int, str]:
    return {run.number: run.started.astimezone().date().isoformat() for run in archive.log.runs()}
