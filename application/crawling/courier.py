"""Takes each job to its outcome: past the rules, through retries, along redirects."""

from collections import Counter
from collections.abc import Callable, Container
from functools import partial

import anyio
from anyio.abc import TaskGroup

from nitpicker.application.address_guard import AddressGuard
from nitpicker.application.crawling.jobs import Job
from nitpicker.application.crawling.lanes import Lanes
from nitpicker.application.crawling.robots_gate import RobotsGate
from nitpicker.application.results import Reporter
from nitpicker.domain import causes, headers, redirects, urls
from nitpicker.domain.frontier import Known
from nitpicker.domain.page import State, is_failure
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Clock, Visitor
from nitpicker.domain.robots import PRIVATE_ADDRESS
from nitpicker.domain.schedule import EXTERNAL_CONNECTIONS, retry_wait
from nitpicker.domain.visits import (
    Failed,
    Fetched,
    NotModified,
    Outcome,
    OverLimit,
    Purpose,
    Redirected,
    Skipped,
    Unread,
    Untouched,
    VisitResult,
)

_FEWEST_EXTERNAL_LANES = 16
# An external host that leaves this many requests in a row unanswered is not asked again.
_SILENCES_OF_A_DEAD_HOST = 10


class Courier:
    """`settled` holds the pages that the run has an outcome for; `look_up` reads a stored row."""

    def __init__(
        self,
        plan: Plan,
        visitor: Visitor,
        guard: AddressGuard,
        clock: Clock,
        reporter: Reporter,
        settled: Container[str],
        look_up: Callable[[str], Known | None],
    ) -> None:
        self._plan = plan
        self._visitor = visitor
        self._guard = guard
        self._clock = clock
        self._reporter = reporter
        self._settled = settled
        self._look_up = look_up
        self._silences: Counter[str] = Counter()
        lanes, interval = plan.settings.lanes, plan.settings.interval / 1000
        self.site_lanes = Lanes(lanes, lanes, interval)
        # Other hosts have lanes of their own, so that a slow one never holds up the site.
        self._external_lanes = Lanes(
            max(lanes, _FEWEST_EXTERNAL_LANES), min(lanes, EXTERNAL_CONNECTIONS), interval
        )
        self.robots = RobotsGate(plan, self.submit, self._obey_crawl_delay)

    def start(self, tasks: TaskGroup) -> None:
        self.site_lanes.start(tasks, self._send)
        self._external_lanes.start(tasks, self._send)

    def submit(self, job: Job) -> None:
        """Queue a job. Its `on_arrival` is called exactly once."""
        plan, url = self._plan, job.known.url
        is_file = job.purpose is Purpose.FILE
        if not is_file and plan.exclusions.cover(url):
            job.on_arrival(job, Skipped("excluded"))
        elif reason := plan.limits.refusal(url):
            job.on_arrival(job, OverLimit(reason))
        elif is_file or self.robots.admits(job):
            lanes = self._lanes_for(url)
            lanes.schedule.add(urls.host_of(url), job, first=is_file or bool(job.hops))
            lanes.wake()

    async def fetch_file(self, url: str) -> Outcome:
        outcomes: list[Outcome] = []
        arrived = anyio.Event()

        def receive(_: Job, outcome: Outcome) -> None:
            outcomes.append(outcome)
            arrived.set()

        self.submit(Job(Known(url, url), Purpose.FILE, receive))
        await arrived.wait()
        return outcomes[0]

    async def _send(self, job: Job, lanes: Lanes) -> None:
        host = urls.host_of(job.known.url)
        result = await self._request(job, host, lanes is self._external_lanes)
        status = result.answer.status if isinstance(result, Fetched) else None
        lanes.schedule.release(host, overloaded=status in (429, 503))
        if isinstance(result, Unread):
            await lanes.hand_off(partial(self._read, job, result, lanes))
        else:
            self._deliver(job, result, lanes)

    async def _read(self, job: Job, page: Unread, lanes: Lanes) -> None:
        self._deliver(job, await page.read(), lanes)

    def _deliver(self, job: Job, result: VisitResult | Untouched, lanes: Lanes) -> None:
        if isinstance(result, Redirected):
            self._follow(job, result)
        elif not self._retry(job, result, lanes):
            job.on_arrival(job, result)

    async def _request(
        self, job: Job, host: str, external: bool
    ) -> VisitResult | Unread | Untouched:
        known = job.known
        if job.purpose in (Purpose.PAGE, Purpose.TITLE) and known.url in self._settled:
            return Untouched()
        if external and self._silences[host] >= _SILENCES_OF_A_DEAD_HOST:
            return Failed(f"{host} {causes.HOST_IS_SILENT}")
        if external and not await self._guard.allows(known.url):
            return Skipped(PRIVATE_ADDRESS)
        result = await self._visitor.visit(self._plan.visit(known, job.purpose))
        if external and not (isinstance(result, Failed) and result.retry):
            self._silences[host] = 0
        elif external and job.attempt == 0:
            self._silences[host] += 1
        if isinstance(result, NotModified) and known.state not in (State.PRESENT, State.GONE):
            return Failed("304 Not Modified, though we hold no copy")
        return result

    def _retry(self, job: Job, result: Outcome, lanes: Lanes) -> bool:
        host, wait = urls.host_of(job.known.url), retry_wait(job.attempt)
        if isinstance(result, Fetched) and is_failure(result.answer.status):
            asked = headers.retry_after(result.answer.headers, self._clock.now())
            if asked is not None:
                if asked > self._plan.limits.max_wait:
                    return False
                wait = max(wait, asked)
                lanes.schedule.pause(host, anyio.current_time() + asked)
        elif not (isinstance(result, Failed) and result.retry):
            return False
        if job.attempt >= self._plan.settings.retry:
            return False
        job.attempt += 1
        lanes.schedule.add_later(host, job, anyio.current_time() + wait)
        return True

    def _follow(self, job: Job, redirect: Redirected) -> None:
        plan = self._plan
        is_page = job.purpose in (Purpose.PAGE, Purpose.TITLE)
        target = urls.parse(redirect.location, None, is_page and plan.rules.drop_query)
        assert target, "a visitor returns only HTTP locations"
        hops = (*job.hops, redirects.Hop(job.known.url, redirect.status))
        if redirects.is_loop(hops, target.url):
            job.hops, job.loop = redirects.split_loop(hops, target.url)
            job.known = Known(target.url, target.request)
            chain = " -> ".join(map(urls.readable, (*job.loop, target.url)))
            return job.on_arrival(job, Failed(f"{causes.REDIRECT_LOOP}: {chain}"))
        if len(hops) > plan.limits.max_redirects:
            job.known, job.hops = Known(job.source, job.source), ()
            chain = redirects.describe(hops, target.url)
            cause = f"{causes.TOO_MANY_REDIRECTS} --max-redirects: {chain}"
            return job.on_arrival(job, Failed(cause))

        if job.is_start:
            plan.adopt_twin(target.url)
        stored = self._look_up(target.url) if is_page else None
        # The server asked for this very spelling, query and all.
        job.known = (stored or Known(target.url, ""))._replace(request=redirect.location)
        job.hops, job.attempt = hops, 0
        if is_page:
            purpose = plan.purpose_of_hop(job.known, job.purpose, job.is_start)
        else:
            is_own_file = job.purpose is Purpose.FILE and plan.site.is_twin(target.url)
            purpose = job.purpose if is_own_file or plan.may_request(target.url) else None
        if purpose is None:
            return job.on_arrival(job, Untouched())
        job.purpose = purpose
        return self.submit(job)

    def _obey_crawl_delay(self, origin: str, delay: float) -> None:
        host, delay = urls.host_of(origin), min(delay, self._plan.limits.max_wait)
        self._lanes_for(origin).schedule.space_out(host, delay, anyio.current_time())
        if not self._plan.site.is_external(origin):
            self._reporter.warn(f"robots.txt of {host} asks for {delay:g} s between requests")

    def _lanes_for(self, url: str) -> Lanes:
        return self._external_lanes if self._plan.site.is_external(url) else self.site_lanes
