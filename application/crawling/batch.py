"""The outcomes that have arrived since the last commit, sorted by what is to be written."""

from collections.abc import Callable
from dataclasses import dataclass, field

from nitpicker.application.crawling.jobs import Job
from nitpicker.domain import redirects
from nitpicker.domain.headers import without_validators
from nitpicker.domain.page import UNANSWERED, Page, Redirect, Resource, is_failure
from nitpicker.domain.reconcile import Finding
from nitpicker.domain.site import Site
from nitpicker.domain.visits import Failed, Fetched, NotModified, Outcome, Purpose, Untouched


@dataclass(slots=True)
class Batch:
    """`settled` is shared by all batches of a run, so that each URL is written once."""

    site: Site
    settled: set[str]
    load: Callable[[str], Page | None]
    findings: dict[str, Finding] = field(default_factory=dict)
    confirmations: dict[str, NotModified] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)  # the job that ended at each URL
    resources: list[Resource] = field(default_factory=list)
    checked_resources: list[str] = field(default_factory=list)
    size: int = 0

    def add_resource(self, job: Job, outcome: Outcome) -> None:
        """A resource's row takes the answer at the end of its redirects."""
        url = job.source
        self.size += 1
        self.checked_resources.append(url)
        if isinstance(outcome, Fetched | Failed):
            answer = outcome.answer if isinstance(outcome, Fetched) else UNANSWERED
            if job.hops:
                answer = answer._replace(headers=without_validators(answer.headers))
            self.resources.append(Resource(url, self.site.is_external(url), answer))

    def add_page(self, job: Job, outcome: Outcome) -> None:
        self.size += 1
        end = job.known.url
        hops = redirects.straightened(job.hops, end) if job.hops else ()
        joins = [at for at, hop in enumerate(hops) if hop.url in self.settled]
        if joins:
            hops, end = hops[: joins[0]], hops[joins[0]].url
        if end not in self.settled and not isinstance(outcome, Untouched):
            self._settle(job, outcome)
        if hops:
            destination = self._destination_of(end)
            for url, redirect in redirects.rows_of_chain(hops, end, destination):
                self.settled.add(url)
                self.findings[url] = Finding(url, redirect, self.site.is_external(destination))

    def _settle(self, job: Job, outcome: Outcome) -> None:
        assert not isinstance(outcome, Untouched)
        for url in job.loop or (job.known.url,):
            if url in self.settled:
                continue
            self.settled.add(url)
            self.jobs[url] = job
            if isinstance(outcome, NotModified):
                self.confirmations[url] = outcome
            else:
                is_target = job.purpose is Purpose.PAGE
                self.findings[url] = Finding(url, outcome, self.site.is_external(url), is_target)

    def _destination_of(self, url: str) -> str:
        if url in self.findings:
            news = self.findings[url].news
            if isinstance(news, Redirect):
                return news.destination
            # A redirect that fails keeps leading where it led.
            if not isinstance(news, Failed | Fetched) or (
                isinstance(news, Fetched) and not is_failure(news.answer.status)
            ):
                return url
        stored = None if url in self.confirmations else self.load(url)
        return stored.redirect.destination if stored and stored.redirect else url
