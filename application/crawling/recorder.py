"""Writes what a run learned: rows, the versions they replace, and events."""

from collections.abc import Collection, Mapping, Sequence

from nitpicker.application.crawling.file_recorder import FileRecorder
from nitpicker.application.crawling.stored_pages import StoredPages
from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.archive.changes import Difference
from nitpicker.domain.archive.events import Ignored, new_event, subject_of
from nitpicker.domain.archive.page import Page, Redirect, State, Trace, Version
from nitpicker.domain.changes.comparison import compare_snapshots
from nitpicker.domain.changes.reconcile import EarlierVersions, Observation, Transition, reconcile
from nitpicker.domain.changes.replacement import Replacement, bare_title, replacement_of
from nitpicker.domain.crawling.frontier import TurnResult
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.fetching.visits import Fetched, Outcome
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.storage import Workspace

_TITLES_ALWAYS_READ = 10


class Recorder:
    """Reconciles each observation with its stored row, and saves the transition."""

    def __init__(self, work: Workspace, plan: Plan, reader: PageReader, clock: Clock) -> None:
        self._work = work
        self._plan = plan
        self.reader = reader
        self._clock = clock
        self._run = plan.state.number
        self._earlier = EarlierVersions(
            work.pages.snapshot, lambda url, run: work.history.version_after(url, run - 1)
        )
        self._replaced_titles: set[str] = set()
        self.stored = StoredPages(work, plan)
        self.files = FileRecorder(work, plan, clock)

    @property
    def contents(self) -> ContentReader:
        return ContentReader(self.reader, self.stored.rules)

    def record(self, observations: Sequence[Observation]) -> dict[str, Transition]:
        """Apply at most one observation for each URL. The caller commits."""
        work, now = self._work, self._clock.now().replace(microsecond=0)
        stored = work.pages.load([observation.url for observation in observations])
        transitions, replaced, events, ignored = {}, [], [], []
        spellings: dict[str, str] = {}
        for observation in observations:
            url, outcome = observation.url, observation.outcome
            before = stored.get(url) or Page(url, observation.is_external)
            if isinstance(outcome, Fetched):
                reading = self.stored.with_stored_urls(url, outcome.reading)
                observation = observation._replace(outcome=outcome._replace(reading=reading))
                spellings.update(reading.spellings)
            self._plan.state.has_newer_rules |= self._plan.was_read_by_older_rules(before)
            step = reconcile(before, observation, self._run, self._earlier, self.contents)
            transitions[url] = step
            if step.supersedes and url in stored and self._run > 1:
                replaced.append(before)
            ignored += [Ignored(url, change) for change in step.changes if change.noise]
            if step.kind:
                subject = subject_of(before, step.page, self._plan.site.is_external(url))
                events.append(new_event(self._run, now, url, step.kind, subject, step.changes))
        snapshots = work.pages.snapshots([page.url for page in replaced])
        work.history.keep(self._run, [Version(p, snapshots.get(p.url)) for p in replaced])
        versions = [Version(step.page, step.snapshot) for step in transitions.values()]
        work.pages.save(versions, self._plan.site.is_external, spellings, stored)
        work.log.append(events)
        work.log.ignore(ignored)
        return transitions

    def repoint(self, redirects: Mapping[str, Redirect]) -> None:
        """Give redirects a new destination. A URL that has had its event gets no second one."""
        work, is_external = self._work, self._plan.site.is_external
        observations, silent = [], []
        for url, page in work.pages.load(redirects).items():
            if page.state is State.REDIRECTING and not work.log.events(self._run, url=url):
                observations.append(
                    Observation(url, redirects[url], is_external(redirects[url].destination))
                )
            else:
                work.history.keep(self._run, [self._version_of(page)])
                silent.append(Version(page._replace(redirect=redirects[url])))
        work.pages.save(silent, is_external)
        self.record(observations)

    def forget(self, urls: Collection[str]) -> None:
        """Make rows as if they had never been requested, without an event."""
        pages = self._work.pages.load(urls).values()
        self._work.history.keep(self._run, [self._version_of(page) for page in pages])
        self._work.pages.save([Version(Page(url)) for url in urls], self._plan.site.is_external)

    def compared(self, job: Job, outcome: Outcome) -> Outcome:
        """Compare a page with its stored snapshot, unless that was done as it was read."""
        if isinstance(outcome, Fetched) and not outcome.difference and job.current.is_fine_page:
            found = self.difference(job.current.url, outcome)
            if found and found.seems_replaced and self.stored.may_hold_another(job.current.url):
                found = Difference()  # the snapshot is of another page
            return outcome._replace(difference=found)
        return outcome

    def replacement(self, job: Job, outcome: Outcome) -> Replacement | None:
        """Compare what a job found with the fine page that it set out for."""
        if not (job.was_fine and isinstance(outcome, Fetched) and outcome.snapshot):
            return None
        if job.was_fine == job.current.url and outcome.difference:
            if not outcome.difference.seems_replaced:
                return None
            # Reading both pages whole is slow, and a wall shows the same title again and again.
            title, seen = bare_title(outcome.reading.meta.title), self._replaced_titles
            is_first = title not in seen
            seen.add(title)
            if is_first and len(seen) > _TITLES_ALWAYS_READ:
                return None
        stored = self._stored_version(job.was_fine)
        now = Version(Page(job.current.url, answer=outcome.answer), outcome.snapshot)
        old, new = self.contents.read(stored), self.contents.read(now)
        return replacement_of(old, new, job.was_fine) if old and new else None

    def difference(self, url: str, outcome: Fetched) -> Difference | None:
        if not outcome.snapshot:
            return None
        stored = self._stored_version(url)
        trace = Trace(True, outcome.source is not None, encoding=outcome.encoding)
        page = Page(url, answer=outcome.answer, validators=outcome.validators, trace=trace)
        return compare_snapshots(
            stored, Version(page, outcome.snapshot), self.contents, outcome.source
        )

    def _stored_version(self, url: str) -> Version:
        """Enough of a page to read its snapshot."""
        return self._version_of(self._work.pages.load([url], children=False)[url])

    def _version_of(self, page: Page) -> Version:
        return Version(page, self._work.pages.snapshot(page.url) if page.has_snapshot else None)


def turn_result_of(step: Transition) -> TurnResult:
    page = step.page
    if page.state is State.FAILED:
        return TurnResult.FAILED
    if step.kind:
        return TurnResult.DIFFERENT
    return TurnResult.NOT_REQUESTED if page.state is State.SKIPPED else TurnResult.SAME
