"""The outcomes that have arrived since the last commit, sorted by what is to be written."""

from collections.abc import Callable
from dataclasses import dataclass, field

from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import UNANSWERED, Page, Redirect, is_failure
from nitpicker.domain.changes.reconcile import Observation
from nitpicker.domain.fetching import redirects
from nitpicker.domain.fetching.headers import without_validators
from nitpicker.domain.fetching.soft_404s import is_page_for_a_file
from nitpicker.domain.fetching.visits import (
    Failed,
    Fetched,
    NotFollowed,
    NotModified,
    Outcome,
    Purpose,
)
from nitpicker.domain.urls.site import Site


@dataclass(slots=True)
class Batch:
    """What the next commit will write.

    `finished` is shared by all batches of a run, so that each URL is written once.
    """

    site: Site
    finished: set[str]
    load: Callable[[str], Page | None]
    observations: dict[str, Observation] = field(default_factory=dict)
    confirmations: dict[str, NotModified] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)  # the job that ended at each URL
    loaded: list[File] = field(default_factory=list)
    linked: list[File] = field(default_factory=list)
    checked_resources: list[str] = field(default_factory=list)
    size: int = 0

    def add_resource(self, job: Job, outcome: Outcome) -> None:
        """Take a resource's outcome.

        A resource's row takes the answer at the end of its redirects.
        """
        url = job.source
        self.size += 1
        self.checked_resources.append(url)
        if isinstance(outcome, Failed):
            answer = UNANSWERED
            if is_page_for_a_file(outcome.error):  # a resource's row has no other place for a cause
                answer = answer._replace(status_text=outcome.error)
            self.loaded.append(File(url, answer, error=outcome.error))
        elif isinstance(outcome, Fetched) and job.hops:
            answer = outcome.answer._replace(headers=without_validators(outcome.answer.headers))
            moved = (job.current.url, job.hops[0].status) if answer.is_success else (None, None)
            self.loaded.append(File(url, answer, outcome.content, *moved))
        elif isinstance(outcome, Fetched):
            self.loaded.append(File(url, outcome.answer, outcome.content))

    def add_page(self, job: Job, outcome: Outcome) -> None:
        self.size += 1
        end = job.current.url
        hops = redirects.straightened(job.hops, end) if job.hops else ()
        joins = [at for at, hop in enumerate(hops) if hop.url in self.finished]
        if joins:
            hops, end = hops[: joins[0]], hops[joins[0]].url
        if end not in self.finished and not isinstance(outcome, NotFollowed):
            self._take(job, outcome)
        if hops:
            destination = self._destination_of(end)
            for url, redirect in redirects.rows_of_chain(hops, end, destination):
                self.finished.add(url)
                self.observations[url] = Observation(
                    url, redirect, self.site.is_external(destination)
                )

    def _take(self, job: Job, outcome: Outcome) -> None:
        assert not isinstance(outcome, NotFollowed)
        for url in job.loop or (job.current.url,):
            if url in self.finished:
                continue
            self.finished.add(url)
            self.jobs[url] = job
            if isinstance(outcome, Fetched) and outcome.content:
                self.linked.append(File(url, outcome.answer, outcome.content))
            if isinstance(outcome, NotModified):
                self.confirmations[url] = outcome
            else:
                is_target = job.purpose is Purpose.PAGE
                self.observations[url] = Observation(
                    url, outcome, self.site.is_external(url), is_target
                )

    def _destination_of(self, url: str) -> str:
        if url in self.observations:
            outcome = self.observations[url].outcome
            if isinstance(outcome, Redirect):
                return outcome.destination
            # A redirect that fails keeps leading where it led.
            if not isinstance(outcome, Failed | Fetched) or (
                isinstance(outcome, Fetched) and not is_failure(outcome.answer.status)
            ):
                return url
        stored = None if url in self.confirmations else self.load(url)
        return stored.redirect.destination if stored and stored.redirect else url
