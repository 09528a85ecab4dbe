"""The one loop of a crawl, an update and a resumed run.

frontier -> courier (concurrent I/O) -> batch -> rows + events + next URLs -> commit
"""

from collections import defaultdict
from collections.abc import Iterable

import anyio

from nitpicker.application.address_guard import AddressGuard
from nitpicker.application.crawling.admission import Admission
from nitpicker.application.crawling.batch import Batch
from nitpicker.application.crawling.courier import Courier
from nitpicker.application.crawling.jobs import Job
from nitpicker.application.crawling.planning import save_state
from nitpicker.application.crawling.recorder import Recorder, verdict_of
from nitpicker.application.crawling.start_check import check_start
from nitpicker.application.environment import Environment
from nitpicker.application.results import Reporter
from nitpicker.domain.credentials import HOW_TO_AUTHENTICATE
from nitpicker.domain.frontier import Known, Reached, Verdict
from nitpicker.domain.page import State
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Visitor
from nitpicker.domain.storage import Workspace
from nitpicker.domain.urls import readable
from nitpicker.domain.visits import Fetched, Outcome, OverLimit, Purpose, Untouched

# A kill costs at most this much crawling.
_SECONDS_PER_COMMIT = 0.5
# Writing holds up the lanes, so it is done in small steps. Unchanged pages take far less of it.
_FINDINGS_PER_WRITE = 16
_OUTCOMES_PER_WRITE = 256
# When the site is faster than we are, the lanes can wait, and larger steps take less CPU.
_FINDINGS_PER_WRITE_IN_A_BACKLOG = 64
# Idle lanes get work only from a write, but it pays to let a few outcomes gather for it.
_GATHERING_SECONDS = 0.005


class Engine:
    def __init__(
        self,
        work: Workspace,
        plan: Plan,
        visitor: Visitor,
        recorder: Recorder,
        environment: Environment,
        reporter: Reporter,
    ) -> None:
        self._work = work
        self._plan = plan
        self._recorder = recorder
        self._reporter = reporter
        self._admission = Admission(plan)
        self._settled: set[str] = set()
        self._batch = self._new_batch()
        self._under_way = 0
        self._pages_under_way: set[str] = set()
        self._ripe = anyio.Event()
        guard = AddressGuard(plan, environment.resolver)
        self.courier = Courier(
            plan, visitor, guard, environment.clock, reporter, self._settled, self._known
        )

    async def drain(self) -> None:
        """Visit all that waits in the frontier, and all that it leads to."""
        self._settled.update(self._work.frontier.verdicts())
        self._reporter.done = self._reporter.total = len(self._settled)
        self._take_on(*self._work.frontier.waiting())
        commit_at = anyio.current_time() + _SECONDS_PER_COMMIT
        while self._under_way or self._batch.size or self._admission.holding:
            self._start_admitted()
            if self._under_way:
                with anyio.CancelScope(deadline=commit_at):
                    await self._ripe.wait()
            if self._under_way and not self._batch_is_full:
                await anyio.sleep(_GATHERING_SECONDS)
            self._ripe = anyio.Event()
            if self._batch.size:
                self._write()
            if anyio.current_time() >= commit_at:
                self._commit()
                commit_at = anyio.current_time() + _SECONDS_PER_COMMIT
        self._commit()

    def _commit(self) -> None:
        save_state(self._work.notes, self._plan.state)
        self._work.commit()

    @property
    def _batch_is_full(self) -> bool:
        batch = self._batch
        is_behind = self.courier.site_lanes.backlogged
        enough = _FINDINGS_PER_WRITE_IN_A_BACKLOG if is_behind else _FINDINGS_PER_WRITE
        return len(batch.findings) >= enough or batch.size >= _OUTCOMES_PER_WRITE

    def _take_on(self, pages: Iterable[Reached], resources: Iterable[Known] = ()) -> None:
        plan = self._plan
        for known, depth, chosen_for in pages:
            purpose = chosen_for or plan.purpose_of_link(known)
            if purpose and known.url not in self._settled:
                self._reporter.total += 1
                is_start = depth == 0 and plan.state.follows_links
                self._admission.hold(Job(known, purpose, self._page_arrived, depth, is_start))
        for known in resources:
            if plan.may_request(known.url):
                self._reporter.total += 1
                self._under_way += 1
                self.courier.submit(Job(known, Purpose.RESOURCE, self._resource_arrived))

    def _start_admitted(self) -> None:
        # A page counts as under way until its links are written.
        for job in self._admission.release(bool(self._pages_under_way or self._batch.size)):
            self._under_way += 1
            if job.purpose is Purpose.PAGE:
                self._pages_under_way.add(job.source)
            if job.source in self._settled:
                self._page_arrived(job, Untouched())
            elif refusal := self._admission.refusal(job):
                self._plan.state.cut_short = True
                self._page_arrived(job, refusal)
            else:
                self.courier.submit(job)

    def _page_arrived(self, job: Job, outcome: Outcome) -> None:
        self._pages_under_way.discard(job.source)
        if isinstance(outcome, OverLimit):
            outcome = self._over_limit(job, outcome)
        elif job.purpose is Purpose.PAGE and not isinstance(outcome, Untouched):
            self._plan.state.pages_taken += 1
            if isinstance(outcome, Fetched) and outcome.answer.status == 401:
                url = readable(job.known.url)
                self._reporter.warn(f"{url} answers 401; {HOW_TO_AUTHENTICATE}", topic="401")
        self._batch.add_page(job, outcome)
        self._arrived(job)

    def _over_limit(self, job: Job, outcome: OverLimit) -> Outcome:
        url = readable(job.known.url)[:200]
        self._reporter.warn(
            f"not requested: {url} and any like it: {outcome.reason}", outcome.reason
        )
        if job.known.state in (State.NEW, State.SKIPPED):
            return outcome
        # A limit says nothing of the site, so a stored page stays as it is.
        self._plan.state.cut_short = True
        return Untouched()

    def _resource_arrived(self, job: Job, outcome: Outcome) -> None:
        self._batch.add_resource(job, outcome)
        self._arrived(job)

    def _arrived(self, job: Job) -> None:
        self._under_way -= 1
        self._reporter.advance(job.source)
        if self._batch_is_full or not self._under_way or self.courier.site_lanes.hungry:
            self._ripe.set()

    def _write(self) -> None:
        """Write a batch whole: its rows, its events and the URLs that it leads to."""
        work, plan = self._work, self._plan
        batch, self._batch = self._batch, self._new_batch()
        work.resources.save(batch.resources)
        work.frontier.finish_resources(batch.checked_resources)
        work.pages.refresh(batch.confirmations)
        transitions = self._recorder.record(list(batch.findings.values()))
        verdicts = dict.fromkeys(batch.confirmations, Verdict.SAME)
        verdicts |= {url: verdict_of(step) for url, step in transitions.items()}
        work.frontier.finish(verdicts, plan.state.started)
        has_one_start = plan.state.follows_links and not plan.settings.from_list
        if has_one_start and plan.state.starts[0] in verdicts:
            check_start(work.pages, plan, self._reporter)

        read_in_full = {url: job for url, job in batch.jobs.items() if job.purpose is Purpose.PAGE}
        resources = work.frontier.follow_resources(read_in_full)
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
        self._take_on(reached, resources)

    def _follow_failed_redirect(self, job: Job, next_url: str) -> list[Reached]:
        """A redirect's last good link is its target, which must not look unlinked."""
        known = self._known(next_url)
        purpose = known and self._plan.purpose_of_hop(known, job.purpose, job.is_start)
        return self._work.frontier.choose({next_url: purpose}, job.depth) if purpose else []

    def _known(self, url: str) -> Known | None:
        return self._work.pages.known([url]).get(url)

    def _new_batch(self) -> Batch:
        pages = self._work.pages
        return Batch(self._plan.site, self._settled, lambda url: pages.load([url]).get(url))
