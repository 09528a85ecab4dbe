"""Lets pages start in waves, and no more of them than the limits allow."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping
from math import inf

from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.archive.page import State
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.visits import OverLimit, Purpose

# Most of a large site waits at once. Past this many, a URL's row is read again in its turn.
_MOST_ROWS_HELD = 10_000


class Admission:
    """Holds pages until their wave may start.

    Usually all URLs are one wave. Three cases need order:

    - Under `--max-depth`, each depth is a wave, so that a page's depth is its shortest path.
    - Under `--max-pages`, an update takes the stored pages first, so that it sees the same ones.
    - Without recursion, titles come last, so that none precedes a full visit of the same URL.
    """

    def __init__(
        self, plan: Plan, load: Callable[[Collection[str]], Mapping[str, RowSummary]]
    ) -> None:
        self._plan = plan
        self._load = load
        self._held: dict[float, deque[tuple[RowSummary | str, Purpose, int]]] = defaultdict(deque)
        self._wave = 0.0
        self._pages_taken = plan.state.pages_taken
        self._stored_first = plan.state.mode is RunMode.FULL and "max_pages" in plan.limits.given()

    def hold(self, summary: RowSummary, purpose: Purpose, depth: int) -> None:
        plan = self._plan
        wave = 0.0
        if purpose is Purpose.TITLE:
            wave = 0 if plan.settings.recursive else inf
        elif plan.limits.max_depth is not None:
            wave = depth
        if self._stored_first and summary.state in (State.NEW, State.SKIPPED):
            wave += 0.5
        held = self._held[wave]
        held.append((summary if len(held) < _MOST_ROWS_HELD else summary.url, purpose, depth))

    def release(self, pages_under_way: bool, most: int) -> list[tuple[RowSummary, Purpose, int]]:
        if self._held and not pages_under_way:
            self._wave = max(self._wave, min(self._held))
        taken: list[tuple[RowSummary | str, Purpose, int]] = []
        for wave in sorted(wave for wave in self._held if wave <= self._wave):
            held = self._held[wave]
            taken += [held.popleft() for _ in range(min(len(held), most - len(taken)))]
            if not held:
                del self._held[wave]
        urls = [row for row, _, _ in taken if isinstance(row, str)]
        rows = self._load(urls) if urls else {}
        return [
            (rows[row] if isinstance(row, str) else row, purpose, depth)
            for row, purpose, depth in taken
        ]

    @property
    def holding(self) -> bool:
        return bool(self._held)

    @property
    def has_ready(self) -> bool:
        return any(wave <= self._wave for wave in self._held)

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
