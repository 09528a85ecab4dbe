"""Watches a run for a wall or an outage, and keeps what may be one out of the archive.

A doubtful outcome is held back, unwritten. When there are many, a sample of other pages is asked
for. If those are walled too, the run stops. Otherwise the held outcomes are the site's own doing.
"""

import logging
from collections.abc import Callable, Container
from random import Random
from typing import NamedTuple

import anyio

from nitpicker.application.crawling.start_check import refusal
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.archive.page import State
from nitpicker.domain.changes.replacement import Replacement
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.walls import Sighting, Sightings, Symptom, Tally, describe
from nitpicker.domain.fetching.visits import NotFollowed, Outcome, OverLimit, Purpose, Skipped
from nitpicker.domain.ports.storage import Workspace

_log = logging.getLogger(__name__)

_SAMPLE = 20
_SHARE_OF_A_WALL = 2 / 3  # well above half, since a sample can err
_SUSPECTS_FOR_A_FIRST_SAMPLE = 20
_MOST_SUSPECTS = 500
_SUSPECTS_FOR_A_LAST_SAMPLE = 3
# A replaced page waits this long for another that shows the same thing.
_MOST_AWAITING_A_MATCH = 64


class HeldOutcome(NamedTuple):
    """An outcome that is kept unwritten, with what it says of a wall."""

    job: Job
    outcome: Outcome
    sighting: Sighting


class Guard:
    """Holds back doubtful outcomes until a sample decides.

    `finished` holds the pages that the run has an outcome for.
    """

    def __init__(
        self,
        work: Workspace,
        plan: Plan,
        dispatcher: Dispatcher,
        finished: Container[str],
        replacement: Callable[[Job, Outcome], Replacement | None],
        is_resumed: bool,
    ) -> None:
        self._work = work
        self._plan = plan
        self._dispatcher = dispatcher
        self._finished = finished
        self._replacement = replacement
        self._is_resumed = is_resumed
        is_first_try = plan.state.mode is RunMode.CRAWL and not is_resumed
        self._is_on = not (plan.options.force or is_first_try)
        self._sightings = Sightings()
        self._chosen: set[str] | None = None
        # Each root may have a wall of its own.
        self.tallies = {root: Tally() for root in plan.roots}
        self.held: list[HeldOutcome] = []
        self._suspects = 0
        self._next_sample_at = _SUSPECTS_FOR_A_FIRST_SAMPLE
        self._unexplained = 0  # suspects since the last sample, apart from missing pages

    def start(self) -> None:
        """Begin to watch. Call this once the frontier is filled."""
        frontier = self._work.frontier
        finished = frontier.results()
        for url in finished:
            self._tally_of(url).pages += 1
        if not self._plan.state.follows_links:
            self._chosen = {*finished, *(page.summary.url for page in frontier.waiting()[0])}

    def holds(self, job: Job, outcome: Outcome) -> bool:
        """Take note of an outcome, and say whether it is held back."""
        if not self._is_on or self._plan.site.is_external(job.source):
            return False
        sighting, root = (
            self._sighting(job, outcome),
            self._plan.root_of(job.was_fine or job.source),
        )
        if sighting and sighting.symptom is Symptom.FAILS and root in self._plan.state.down_roots:
            return False
        if job.was_fine and (
            sighting or not isinstance(outcome, Skipped | OverLimit | NotFollowed)
        ):
            self.tallies[root].add(sighting)
        elif sighting and not self._may_show_a_wall(job, sighting):
            return False
        if sighting:
            self.held.append(HeldOutcome(job, outcome, sighting))
            self._suspects += self._is_walled(sighting)
        return sighting is not None

    @property
    def is_due(self) -> bool:
        awaiting_a_match = len(self.held) - self._suspects
        return (
            self._suspects >= self._next_sample_at or awaiting_a_match > 2 * _MOST_AWAITING_A_MATCH
        )

    async def release(self, is_idle: bool) -> list[HeldOutcome]:
        """Return the held outcomes that can be believed, or raise RunRefusedError."""
        suspects = [held for held in self.held if self._is_walled(held.sighting)]
        if len(suspects) >= self._next_sample_at:
            self._next_sample_at = min(2 * self._next_sample_at, _MOST_SUSPECTS)
            await self._sample(unvisited_too=True)
        elif not is_idle:
            alone = [held for held in self.held if not self._is_walled(held.sighting)]
            self.held, self._suspects = [*suspects, *alone[-_MOST_AWAITING_A_MATCH:]], len(suspects)
            return alone[:-_MOST_AWAITING_A_MATCH]
        else:
            self._unexplained += sum(s.sighting.symptom is not Symptom.MISSING for s in suspects)
            # A resumed run may have only one page left.
            if self._unexplained >= (1 if self._is_resumed else _SUSPECTS_FOR_A_LAST_SAMPLE):
                await self._sample(unvisited_too=self._is_resumed)
        released, self.held, self._suspects = self.held, [], 0
        return released

    def _tally_of(self, url: str) -> Tally:
        return self.tallies[self._plan.root_of(url)]

    def _is_walled(self, sighting: Sighting) -> bool:
        return self._tally_of(sighting.url).is_walled(sighting)

    def _sighting(self, job: Job, outcome: Outcome) -> Sighting | None:
        url = job.was_fine or job.source
        replacement = self._replacement(job, outcome) if job.was_fine else None
        return self._sightings.of(url, job.current.url, outcome, replacement)

    def _may_show_a_wall(self, job: Job, sighting: Sighting) -> bool:
        """Whether a file or a new page may be showing a wall, though it has no vote."""
        if sighting.symptom is Symptom.FAILS and self._is_resumed:
            return job.current.state is not State.FAILED
        was_served = job.purpose is Purpose.RESOURCE and job.current.state is State.PRESENT
        return was_served and sighting.symptom is not Symptom.REPLACED

    async def _sample(self, unvisited_too: bool) -> None:
        self._unexplained = 0
        sample = self._draw(unvisited_too)
        tally = Tally()
        for held in self.held:
            tally.add(held.sighting)
        sightings = await self._ask_again(sample)
        for sighting in sightings:
            tally.add(sighting)
        walled = [sighting for sighting in sightings if tally.is_walled(sighting)]
        if self._chosen is not None:
            walled = [sighting for sighting in walled if sighting.symptom is not Symptom.MISSING]
        _log.info("%d of a sample of %d pages are walled", len(walled), len(sample))
        if walled and len(walled) >= _SHARE_OF_A_WALL * len(sample):
            seen = describe(len(walled), len(sample), walled[0])
            raise refusal(f"a wall or an outage has come up: in a sample, {seen}")

    def _draw(self, unvisited_too: bool) -> list[RowSummary]:
        held = {held.sighting.url for held in self.held}
        urls = [
            url
            for url in self._work.pages.fine_pages()
            if url not in held
            and self._plan.root_of(url) not in self._plan.state.down_roots
            and (unvisited_too or url in self._finished)
            and (self._chosen is None or url in self._chosen)
        ]
        # A cache in front of a site is likeliest to hold its start page.
        urls = [url for url in urls if url not in self._plan.roots] or urls
        drawn = Random(self._next_sample_at).sample(urls, min(len(urls), _SAMPLE))
        return list(self._work.pages.summaries(drawn).values())

    async def _ask_again(self, pages: list[RowSummary]) -> list[Sighting]:
        sightings: list[Sighting | None] = []

        async def ask(summary: RowSummary) -> None:
            sightings.append(self._sighting(*await self._dispatcher.check(summary)))

        with self._dispatcher.site_paused():
            async with anyio.create_task_group() as tasks:
                for summary in pages:
                    tasks.start_soon(ask, summary)
        return [sighting for sighting in sightings if sighting]
