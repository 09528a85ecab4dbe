"""Holds an origin's requests until its robots.txt is known, then applies it."""

from collections.abc import Callable

import anyio

from nitpicker.application.fetching.jobs import Job
from nitpicker.domain import urls
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.robots import Robots
from nitpicker.domain.fetching.visits import Outcome, Purpose


class RobotsGate:
    """Fetches each origin's robots.txt once, and keeps jobs waiting for it."""

    def __init__(
        self,
        plan: Plan,
        submit: Callable[[Job], None],
        on_crawl_delay: Callable[[str, float], None],
    ) -> None:
        self._plan = plan
        self._submit = submit
        self._on_crawl_delay = on_crawl_delay
        self._robots: dict[str, Robots] = {}
        self.outcomes: dict[str, Outcome] = {}  # of the site's own origins
        self._waiting: dict[str, list[Callable[[], None]]] = {}

    def admits(self, job: Job) -> bool:
        """Whether a job may be sent now.

        If not, the job has had its outcome, or will be submitted again.
        """
        if self._plan.settings.ignore_robots:
            return True
        origin = urls.origin_of(job.current.url)
        robots = self._robots.get(origin)
        if robots is None:
            self._when_read(origin, lambda: self._submit(job))
            return False
        refusal = robots.refusal(job.current.request)
        if refusal:
            job.on_arrival(job, refusal)
        return refusal is None

    async def of(self, origin: str) -> Robots:
        if origin not in self._robots:
            read = anyio.Event()
            self._when_read(origin, read.set)
            await read.wait()
        return self._robots[origin]

    def _when_read(self, origin: str, then: Callable[[], None]) -> None:
        if origin in self._waiting:
            self._waiting[origin].append(then)
            return
        self._waiting[origin] = [then]
        url = f"{origin}/robots.txt"
        self._submit(
            Job(RowSummary(url, url), Purpose.DOWNLOAD, lambda _, got: self._read(origin, got))
        )

    def _read(self, origin: str, outcome: Outcome) -> None:
        settings = self._plan.settings
        if not self._plan.site.is_external(origin):
            self.outcomes[origin] = outcome
        self._robots[origin] = robots = Robots(outcome, settings.user_agent)
        if robots.crawl_delay > 0 and not settings.ignore_robots:
            self._on_crawl_delay(origin, robots.crawl_delay)
        for then in self._waiting.pop(origin):
            then()
