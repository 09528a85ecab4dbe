"""Lets page jobs start in waves, and no more of them than the limits allow."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

from nitpicker.application.crawling.jobs import Job
from nitpicker.domain.plan import Plan
from nitpicker.domain.visits import OverLimit, Purpose


class Admission:
    """Usually all jobs are one wave. Two cases need order:

    - Under `--max-depth`, each depth is a wave, so that a page's depth is its shortest path.
    - Without recursion, titles come last, so that none precedes a full visit of the same URL.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._held: defaultdict[float, list[Job]] = defaultdict(list)
        self._wave = 0.0
        self._pages_taken = plan.state.pages_taken

    def hold(self, job: Job) -> None:
        plan = self._plan
        wave = 0.0
        if job.purpose is Purpose.TITLE:
            wave = 0 if plan.settings.recursive else inf
        elif plan.limits.max_depth is not None:
            wave = job.depth
        self._held[wave].append(job)

    def release(self, pages_under_way: bool) -> Iterator[Job]:
        if self._held and not pages_under_way:
            self._wave = max(self._wave, min(self._held))
        for wave in sorted(wave for wave in self._held if wave <= self._wave):
            yield from self._held.pop(wave)

    @property
    def holding(self) -> bool:
        return bool(self._held)

    def refusal(self, job: Job) -> OverLimit | None:
        """Count a job against the limits."""
        limits = self._plan.limits
        if job.purpose is not Purpose.PAGE:
            return None
        if limits.max_depth is not None and job.depth > limits.max_depth:
            return OverLimit(f"deeper than --max-depth {limits.max_depth}")
        if self._pages_taken >= limits.max_pages:
            return OverLimit(f"past --max-pages {limits.max_pages}")
        self._pages_taken += 1
        return None
