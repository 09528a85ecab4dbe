"""The one loop of a crawl, an update and a resumed run.

frontier -> dispatcher (concurrent I/O) -> batch -> rows + events + next URLs -> commit
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

import anyio

from nitpicker.application.crawling.admission import Admission
from nitpicker.application.crawling.batch import Batch
from nitpicker.application.crawling.guard import Guard
from nitpicker.application.crawling.recorder import Recorder, turn_result_of
from nitpicker.application.crawling.soft_404s import Soft404Check
from nitpicker.application.crawling.start_check import check_start
from nitpicker.application.crawling.token_probe import TokenProbe
from nitpicker.application.crawling.traps import Traps
from nitpicker.application.environment import Environment
from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.jobs import Job
from nitpicker.application.fetching.sitemap_reader import SitemapReader
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.page import Relation, State
from nitpicker.domain.config.credentials import HOW_TO_AUTHENTICATE
from nitpicker.domain.crawling.frontier import Reached, RowSummary, TurnResult
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.visits import (
    Fetched,
    NotFollowed,
    Outcome,
    OverLimit,
    Purpose,
    Skipped,
)
from nitpicker.domain.ports.network import Visitor
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import readable

# A kill costs at most this much crawling.
_SECONDS_PER_COMMIT = 0.5
# Writing holds up the senders, so it is done in small steps. Unchanged pages take far less of it.
_OBSERVATIONS_PER_WRITE = 16
_OUTCOMES_PER_WRITE = 256
# When the site is faster than we are, the senders can wait, and larger steps take less CPU.
_OBSERVATIONS_PER_WRITE_IN_A_BACKLOG = 64
# Idle senders get work only from a write, but it pays to let a few outcomes gather for it.
_GATHERING_SECONDS = 0.005
# The others wait their turn in less memory. This is far more than the guard ever holds.
_MOST_PAGES_UNDER_WAY = 10_000


class Engine:
    """Sends the frontier's URLs to the dispatcher, and writes their outcomes in batches."""

    def __init__(
        self,
        work: Workspace,
        plan: Plan,
        visitor: Visitor,
        recorder: Recorder,
        environment: Environment,
        reporter: Reporter,
        is_resumed: bool,
    ) -> None:
        self._work = work
        self._plan = plan
        self._recorder = recorder
        self._reporter = reporter
        self._admission = Admission(plan, work.pages.summaries)
        self._finished: set[str] = set()
        self._batch = self._new_batch()
        self._under_way = 0
        self._pages_under_way: set[str] = set()
        self._framed: set[str] = set()
        self._ready_to_write = anyio.Event()
        addresses = AddressGuard(plan, environment.resolver)
        self.dispatcher = Dispatcher(
            plan, visitor, addresses, environment.clock, reporter, self._finished, recorder.stored
        )
        self._soft_404s = Soft404Check(work, plan, recorder.reader, self.dispatcher, self._arrived)
        self.probe = TokenProbe(plan, recorder, self.dispatcher, self._soft_404s.arrived)
        self.sitemaps = SitemapReader(plan, self.dispatcher, reporter)
        self.traps = Traps(
            work, plan, self._finished, recorder.contents, self.dispatcher, self.sitemaps
        )
        self.guard = Guard(
            work, plan, self.dispatcher, self._finished, recorder.replacement, is_resumed
        )

    async def drain(self) -> None:
        """Visit all that waits in the frontier, and all that it leads to."""
        self._finished.update(self._work.frontier.results())
        self.guard.start()
        await self.traps.start()
        self._reporter.done = self._reporter.total = len(self._finished)
        await self.visit(*self._work.frontier.waiting())

    async def visit(self, pages: Iterable[Reached], resources: Iterable[RowSummary] = ()) -> None:
        self._take_on(pages, resources)
        commit_at = anyio.current_time() + _SECONDS_PER_COMMIT
        while self._under_way or self._batch.size or self._is_holding:
            if self.traps.holding and not (self._is_busy or self._admission.has_ready):
                await self._take_back_from_traps()
            self._start_admitted()
            if self._under_way:
                with anyio.CancelScope(deadline=commit_at):
                    await self._ready_to_write.wait()
            if self._under_way and not (self._batch_is_full or self.guard.is_due):
                await anyio.sleep(_GATHERING_SECONDS)
            self._ready_to_write = anyio.Event()
            if self._batch.size:
                self._write()
            if self.guard.held and (self.guard.is_due or not self._has_work):
                for job, outcome, _ in await self.guard.release(is_idle=not self._has_work):
                    self._accept(job, outcome)
            if anyio.current_time() >= commit_at:
                self._commit()
                commit_at = anyio.current_time() + _SECONDS_PER_COMMIT
        self._recorder.files.copy_answers(self._framed)
        self._commit()

    def end_visits(self) -> None:
        """Free what only serves to admit more URLs."""
        self.sitemaps.forget()
        self.traps.forget_depths()

    def close(self) -> None:
        """What it has kept of each page makes room for the run's events."""
        self._finished.clear()

    def _commit(self) -> None:
        self._recorder.stored.save()
        self._work.properties.save_unfinished_run(self._plan.state)
        self._work.commit()

    @property
    def _is_holding(self) -> bool:
        return self._admission.holding or self.traps.holding or bool(self.guard.held)

    @property
    def _is_busy(self) -> bool:
        """Whether any work is under way. A page counts as under way until its links are written."""
        return bool(self._pages_under_way or self._batch.size)

    @property
    def _has_work(self) -> bool:
        """Whether anything can go on without the outcomes that the guard holds."""
        return bool(self._under_way or self._admission.has_ready)

    @property
    def _batch_is_full(self) -> bool:
        batch = self._batch
        is_behind = self.dispatcher.site_pool.backlogged
        enough = _OBSERVATIONS_PER_WRITE_IN_A_BACKLOG if is_behind else _OBSERVATIONS_PER_WRITE
        return len(batch.observations) >= enough or batch.size >= _OUTCOMES_PER_WRITE

    def _take_on(self, pages: Iterable[Reached], resources: Iterable[RowSummary] = ()) -> None:
        plan, pages = self._plan, list(pages)
        self.traps.note_reached(page.summary.url for page in pages)
        for summary, depth, chosen_for in pages:
            purpose = chosen_for or plan.purpose_of_link(summary)
            if purpose and summary.url not in self._finished:
                self._reporter.total += 1
                if not self.traps.holds(summary, purpose, depth, is_chosen=chosen_for is not None):
                    self._admission.hold(summary, purpose, depth)
        for summary in resources:
            if plan.may_request(summary.url):
                self._reporter.total += 1
                self._under_way += 1
                self.dispatcher.submit(Job(summary, Purpose.RESOURCE, self._soft_404s.arrived))

    async def _take_back_from_traps(self) -> None:
        for (summary, purpose, depth), reason in await self.traps.release(
            is_last=not self._admission.holding
        ):
            if reason is None:
                self._admission.hold(summary, purpose, depth)
            else:
                self._under_way += 1
                self._arrived(Job(summary, purpose, self._arrived, depth), Skipped(reason))

    def _start_admitted(self) -> None:
        is_busy = self._is_busy or self._admission.has_ready
        room = _MOST_PAGES_UNDER_WAY - len(self._pages_under_way)
        for summary, purpose, depth in self._admission.release(is_busy, room):
            is_start = depth == 0 and self._plan.state.follows_links
            summary = self._recorder.stored.to_request(summary)
            job = Job(summary, purpose, self.probe.arrived, depth, is_start)
            self._under_way += 1
            if job.purpose is Purpose.PAGE:
                self._pages_under_way.add(job.source)
            if job.source in self._finished:
                self._arrived(job, NotFollowed())
            elif refusal := self._admission.refusal(job):
                self._plan.state.cut_short = True
                self._arrived(job, refusal)
            else:
                self.dispatcher.submit(job)

    def _arrived(self, job: Job, outcome: Outcome) -> None:
        outcome = self._recorder.compared(job, outcome)
        if not self.guard.holds(job, outcome):
            self._accept(job, outcome)
        self._under_way -= 1
        self._reporter.advance(job.source)
        is_due = self._batch_is_full or self.guard.is_due
        if is_due or not self._under_way or self.dispatcher.site_pool.needs_work:
            self._ready_to_write.set()

    def _accept(self, job: Job, outcome: Outcome) -> None:
        if job.purpose is Purpose.RESOURCE:
            return self._batch.add_resource(job, outcome)
        self._pages_under_way.discard(job.source)
        if isinstance(outcome, OverLimit):
            outcome = self._over_limit(job, outcome)
        elif job.purpose is Purpose.PAGE and not isinstance(outcome, NotFollowed):
            self._plan.state.pages_taken += 1
            if isinstance(outcome, Fetched) and outcome.answer.status == 401:
                url = readable(job.current.url)
                self._reporter.warn(f"{url} answers 401; {HOW_TO_AUTHENTICATE}", topic="401")
        return self._batch.add_page(job, outcome)

    def _over_limit(self, job: Job, outcome: OverLimit) -> Outcome:
        url = readable(job.current.url)[:200]
        self._reporter.warn(
            f"not requested: {url} and any like it: {outcome.reason}", outcome.reason
        )
        if job.current.state in (State.NEW, State.SKIPPED):
            return outcome
        # A limit says nothing of the site, so a stored page stays as it is.
        self._plan.state.cut_short = True
        return NotFollowed()

    def _write(self) -> None:
        """Write a batch whole: its rows, its events and the URLs that it leads to."""
        work, plan = self._work, self._plan
        batch, self._batch = self._batch, self._new_batch()
        self._recorder.files.record(batch.loaded, batch.linked)
        work.frontier.finish_resources(batch.checked_resources)
        work.pages.refresh(batch.confirmations)
        transitions = self._recorder.record(list(batch.observations.values()))
        results = dict.fromkeys(batch.confirmations, TurnResult.SAME)
        results |= {url: turn_result_of(step) for url, step in transitions.items()}
        work.frontier.finish(results, plan.state.started)
        self.traps.note_reached(url for url, job in batch.jobs.items() if job.hops)
        for step in transitions.values():
            self.traps.note_links(step.page.references)
        if plan.state.follows_links and not plan.settings.from_list:
            for root in filter(results.__contains__, plan.roots):
                check_start(work.pages, plan, root, self._reporter)

        read_in_full = {url: job for url, job in batch.jobs.items() if job.purpose is Purpose.PAGE}
        resources = work.frontier.follow_resources(read_in_full)
        resources += self._recorder.files.follow_loads(batch.checked_resources)
        reached: list[Reached] = []
        if plan.state.follows_links:
            by_depth = defaultdict(list)
            for url, job in read_in_full.items():
                by_depth[job.depth].append(url)
            for depth in sorted(by_depth):
                reached += work.frontier.follow_links(by_depth[depth], depth + 1)
            for url, step in transitions.items():
                if step.page.state is State.FAILED and step.page.redirect:
                    reached += self._follow_failed_redirect(
                        batch.jobs[url], step.page.redirect.next_url
                    )
            resources = self._without_frames(resources, read_in_full)
        self._take_on(reached, resources)

    def _without_frames(
        self, resources: list[RowSummary], pages: Collection[str]
    ) -> list[RowSummary]:
        """Keep back those that this run visits as pages."""
        rows = (
            self._work.pages.summaries([summary.url for summary in resources]) if resources else {}
        )
        visited = {url for url, row in rows.items() if self._plan.purpose_of_link(row)}
        if visited:
            named = (r for page in self._work.pages.load(pages).values() for r in page.references)
            self._framed |= visited.intersection(
                r.url for r in named if r.relation is Relation.FRAME
            )
        return [summary for summary in resources if summary.url not in self._framed]

    def _follow_failed_redirect(self, job: Job, next_url: str) -> list[Reached]:
        """Reach the stored target of a redirect that has failed.

        A redirect's last good link is its target, which must not look unlinked.
        """
        summary = self._recorder.stored.summary(next_url)
        purpose = summary and self._plan.purpose_of_hop(summary, job.purpose, job.is_start)
        return self._work.frontier.choose({next_url: purpose}, job.depth) if purpose else []

    def _new_batch(self) -> Batch:
        pages = self._work.pages
        return Batch(self._plan.site, self._finished, lambda url: pages.load([url]).get(url))
