"""Takes each job to its outcome: past the rules, through retries, along redirects."""

import logging
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.fetching.jobs import Job
from nitpicker.application.fetching.request_pool import RequestPool
from nitpicker.application.fetching.robots_gate import RobotsGate
from nitpicker.application.results import Reporter
from nitpicker.domain import urls
from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.page import State, is_failure
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching import headers, redirects
from nitpicker.domain.fetching.robots import PRIVATE_ADDRESS
from nitpicker.domain.fetching.schedule import EXTERNAL_CONNECTIONS, external_retries, retry_wait
from nitpicker.domain.fetching.visits import (
    Baseline,
    Failed,
    Fetched,
    NotFollowed,
    NotModified,
    Outcome,
    OverLimit,
    Purpose,
    Redirected,
    Skipped,
    Unread,
    VisitResult,
)
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.network import Visitor
from nitpicker.domain.urls.typed_urls import without_query_values

_log = logging.getLogger(__name__)

_FEWEST_EXTERNAL_SENDERS = 16
# An external host that leaves this many requests in a row unanswered is not asked again.
_SILENCES_OF_A_DEAD_HOST = 10


class PageLookup(Protocol):
    """What the dispatcher needs to know of the stored pages."""

    def row_of(self, url: str) -> str:
        """Return the URL under which a page is stored, whatever tokens it carries."""

    def summary(self, url: str) -> RowSummary | None: ...

    def baseline(self, summary: RowSummary) -> Baseline | None: ...


class Dispatcher:
    """Sends the jobs of a run. `finished` holds the pages that the run has an outcome for."""

    def __init__(
        self,
        plan: Plan,
        visitor: Visitor,
        guard: AddressGuard,
        clock: Clock,
        reporter: Reporter,
        finished: Container[str],
        stored: PageLookup,
    ) -> None:
        self._plan = plan
        self._visitor = visitor
        self._guard = guard
        self._clock = clock
        self._reporter = reporter
        self._finished = finished
        self._stored = stored
        self._silences: Counter[str] = Counter()
        self._given_up: dict[str, Failed] = {}  # the hosts that are not asked again
        senders, interval = plan.settings.senders, plan.settings.interval / 1000
        self.site_pool = RequestPool(senders, senders, interval)
        # Other hosts have a pool of their own, so that a slow one never holds up the site.
        self._external_pool = RequestPool(
            max(senders, _FEWEST_EXTERNAL_SENDERS), min(senders, EXTERNAL_CONNECTIONS), interval
        )
        self.robots = RobotsGate(plan, self.submit, self._obey_crawl_delay)

    def start(self, tasks: TaskGroup) -> None:
        self.site_pool.start(tasks, self._send)
        self._external_pool.start(tasks, self._send)

    def submit(self, job: Job) -> None:
        """Queue a job. Its `on_arrival` is called exactly once."""
        plan, url = self._plan, job.current.url
        is_file = job.purpose is Purpose.DOWNLOAD
        if job.was_fine is None and job.current.is_fine_page and job.purpose is Purpose.PAGE:
            job.was_fine = url
        if not is_file and (reason := plan.skip_reason(url)):
            job.on_arrival(job, Skipped(reason))
        elif reason := plan.limits.refusal(url):
            job.on_arrival(job, OverLimit(reason))
        elif is_file or self.robots.admits(job):
            pool = self._pool_for(url)
            is_urgent = is_file or job.is_check or bool(job.hops)
            pool.schedule.add(urls.host_of(url), job, first=is_urgent)
            pool.wake()

    async def fetch_file(self, url: str) -> Outcome:
        return (await self.check(RowSummary(url, url), Purpose.DOWNLOAD))[1]

    async def check(
        self,
        summary: RowSummary,
        purpose: Purpose = Purpose.PAGE,
        first_visit: bool = False,
        with_validators: bool = False,
    ) -> tuple[Job, Outcome]:
        """Request a URL, whether or not the run has it already.

        A `first_visit` has the user's credentials, but no other cookie that the site has set.
        """
        outcomes: list[Outcome] = []
        arrived = anyio.Event()

        def receive(_: Job, outcome: Outcome) -> None:
            outcomes.append(outcome)
            arrived.set()

        job = Job(summary, purpose, receive, is_check=True)
        job.first_visit, job.with_validators = first_visit, with_validators
        self.submit(job)
        await arrived.wait()
        return job, outcomes[0]

    @property
    def site_has_set_cookies(self) -> bool:
        """Whether the site has set any cookie. If not, a first visit is like any other."""
        return self._plan.state.has_cookies

    @contextmanager
    def site_paused(self) -> Iterator[None]:
        """Send the site only checks, and what finishes a job that has begun."""
        self.site_pool.schedule.only_urgent = True
        try:
            yield
        finally:
            self.site_pool.schedule.only_urgent = False
            self.site_pool.wake()

    async def _send(self, job: Job, pool: RequestPool) -> None:
        host = urls.host_of(job.current.url)
        result = await self._request(job, host, pool is self._external_pool)
        status = result.answer.status if isinstance(result, Fetched) else None
        pool.schedule.release(host, overloaded=status in (429, 503))
        if isinstance(result, Unread):
            await pool.hand_off(partial(self._read, job, result, pool))
        else:
            self._deliver(job, result, pool)

    async def _read(self, job: Job, page: Unread, pool: RequestPool) -> None:
        self._deliver(job, await page.read(self._stored.baseline(job.current)), pool)

    def _deliver(self, job: Job, result: VisitResult | NotFollowed, pool: RequestPool) -> None:
        if _log.isEnabledFor(logging.DEBUG):
            _log.debug("%s", without_query_values(f"{job.current.url} {_summary(result)}"))
        if isinstance(result, Fetched | NotModified) and result.has_cookies:
            self._plan.state.has_cookies |= pool is self.site_pool
        if isinstance(result, Redirected):
            self._follow(job, result)
        elif not self._retry(job, result, pool):
            job.on_arrival(job, result)

    async def _request(
        self, job: Job, host: str, external: bool
    ) -> VisitResult | Unread | NotFollowed:
        summary = job.current
        is_page = job.purpose in (Purpose.PAGE, Purpose.TITLE)
        if is_page and summary.url in self._finished and not job.is_check:
            return NotFollowed(is_known=True)
        if host in self._given_up:
            return self._given_up[host]
        if external and self._silences[host] >= _SILENCES_OF_A_DEAD_HOST:
            return Failed(f"{host} {failure_codes.HOST_IS_SILENT}")
        if external and not await self._guard.allows(summary.url):
            return Skipped(PRIVATE_ADDRESS)
        visit = self._plan.visit(summary, job.purpose)
        if job.with_validators:
            visit = visit._replace(validators=summary.validators)
        if job.first_visit:
            visit = visit._replace(request=visit.request._replace(first_visit=True))
        result = await self._visitor.visit(visit)
        if external and not (isinstance(result, Failed) and result.retry):
            self._silences[host] = 0
        elif external and job.attempt == 0:
            self._silences[host] += 1
        if isinstance(result, NotModified) and summary.state not in (State.PRESENT, State.GONE):
            return Failed("304 Not Modified, though we hold no copy")
        return result

    def _retry(self, job: Job, result: Outcome, pool: RequestPool) -> bool:
        host, wait = urls.host_of(job.current.url), retry_wait(job.attempt)
        if isinstance(result, Fetched) and is_failure(result.answer.status):
            asked = headers.retry_after(result.answer.headers, self._clock.now())
            if asked is not None:
                if asked > self._plan.limits.max_wait:
                    if result.answer.status == 429:  # a 503 may speak for its own page alone
                        self._give_up_on(job.current.url, asked)
                    return False
                wait = max(wait, asked)
                pool.schedule.pause(host, anyio.current_time() + asked)
        elif not (isinstance(result, Failed) and result.retry):
            return False
        retries = self._plan.settings.retry
        if pool is self._external_pool and isinstance(result, Failed):
            retries = external_retries(retries, result.error, job.current.state is State.PRESENT)
        if job.attempt >= retries:
            return False
        job.attempt += 1
        pool.schedule.add_later(host, job, anyio.current_time() + wait)
        return True

    def _give_up_on(self, url: str, wait: float) -> None:
        host = urls.host_of(url)
        cause = f"{host} {failure_codes.ASKED_TO_WAIT} {wait:,.0f} s, which is past --max-wait"
        self._given_up[host] = Failed(cause)
        if not self._plan.site.is_external(url):
            self._reporter.warn(f"{cause}, so it gets no more requests", topic=host)

    def _follow(self, job: Job, redirect: Redirected) -> None:
        plan = self._plan
        is_page = job.purpose in (Purpose.PAGE, Purpose.TITLE)
        target = urls.parse(redirect.location, None, is_page and plan.rules.drop_query)
        assert target, "a visitor returns only HTTP locations"
        target = target._replace(url=self._stored.row_of(target.url))
        hops = (*job.hops, redirects.Hop(job.current.url, redirect.status, redirect.fragment))
        if redirects.is_loop(hops, target.url):
            job.hops, job.loop = redirects.split_loop(hops, target.url)
            job.current = RowSummary(target.url, target.request)
            chain = " -> ".join(map(urls.readable, (*job.loop, target.url)))
            return job.on_arrival(job, Failed(f"{failure_codes.REDIRECT_LOOP}: {chain}"))
        if len(hops) > plan.limits.max_redirects:
            job.current, job.hops = RowSummary(job.source, job.source), ()
            chain = redirects.describe(hops, target.url)
            cause = f"{failure_codes.TOO_MANY_REDIRECTS} --max-redirects: {chain}"
            return job.on_arrival(job, Failed(cause))

        if job.is_start:
            plan.adopt_twin(target.url)
        stored = self._stored.summary(target.url) if is_page else None
        # The server asked for this very spelling, query and all.
        job.current = (stored or RowSummary(target.url, ""))._replace(request=redirect.location)
        job.hops, job.attempt = hops, 0
        if is_page:
            purpose = plan.purpose_of_hop(job.current, job.purpose, job.is_start)
        else:
            is_own_file = job.purpose is Purpose.DOWNLOAD and plan.site.is_twin(target.url)
            purpose = job.purpose if is_own_file or plan.may_request(target.url) else None
        if purpose is None:
            return job.on_arrival(job, NotFollowed())
        job.purpose = purpose
        return self.submit(job)

    def _obey_crawl_delay(self, origin: str, delay: float) -> None:
        host, delay = urls.host_of(origin), min(delay, self._plan.limits.max_wait)
        self._pool_for(origin).schedule.space_out(host, delay, anyio.current_time())
        if not self._plan.site.is_external(origin):
            self._reporter.warn(f"robots.txt of {host} asks for {delay:g} s between requests")

    def _pool_for(self, url: str) -> RequestPool:
        return self._external_pool if self._plan.site.is_external(url) else self.site_pool


def _summary(result: VisitResult | NotFollowed) -> str:
    """Describe a result for the log. Headers are left out: they may hold secrets."""
    match result:
        case Fetched(answer) | NotModified(answer):
            return str(answer.status)
        case Redirected(status, location):
            return f"{status} to {location}"
        case Failed(reason) | Skipped(reason):
            return reason
    return "visited already"
