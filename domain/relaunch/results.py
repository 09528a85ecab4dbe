"""What became of each old URL, and of them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from nitpicker.domain.fetching.redirects import Hop
from nitpicker.domain.relaunch.rules import RedirectRule, printed_rules


class Problem(StrEnum):
    """What can be wrong with an old URL. The errors come first."""

    GONE = "gone"
    SOFT_404 = "soft-404"
    LOOP = "loop"
    ERROR = "error"
    CATCH_ALL = "catch-all"
    WRONG_PAGE = "wrong-page"
    NOT_AS_MAPPED = "not-as-mapped"
    NOT_CHECKED = "not-checked"
    WEAK_MATCH = "weak-match"
    DOUBTFUL_MAP = "doubtful-map"
    TEMPORARY = "temporary-redirect"
    CHAIN = "redirect-chain"
    LOST_TITLE = "lost-title"
    LOST_DESCRIPTION = "lost-description"
    LOST_TEXT = "lost-text"
    NOINDEX = "noindex"
    OTHER_CANONICAL = "other-canonical"


ERRORS = frozenset(list(Problem)[: list(Problem).index(Problem.WEAK_MATCH)])
CONDITIONS = ("error", "warning")


class Arrival(StrEnum):
    """How an old URL has come through the relaunch."""

    NEEDS_WORK = "needs-work"
    NOT_CHECKED = "not-checked"
    REMOVED = "removed"
    SAFE = "safe"


class CheckedUrl(NamedTuple):
    """One old URL. `target` is where its `redirects` end, and `status` what answers there.

    `expected` is the map's target, unless the map says that it `is_removed`. `suggestion` is where
    it should lead in one permanent step. `detail` is an error's cause or a canonical URL.
    """

    url: str
    title: str
    status: int | None
    redirects: Sequence[Hop]
    target: str
    expected: str | None
    is_removed: bool
    suggestion: str | None
    problems: Sequence[Problem]
    detail: str

    @property
    def hops(self) -> int:
        return len(self.redirects)

    @property
    def has_error(self) -> bool:
        return not ERRORS.isdisjoint(self.problems)

    @property
    def arrival(self) -> Arrival:
        if self.problems:
            is_unread = self.problems[0] is Problem.NOT_CHECKED
            return Arrival.NOT_CHECKED if is_unread else Arrival.NEEDS_WORK
        return Arrival.REMOVED if self.is_removed else Arrival.SAFE

    def as_json(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "title": self.title,
            "arrival": self.arrival.value,
            "status": self.status,
            "hops": self.hops,
            "redirects": [{"url": hop.url, "status": hop.status} for hop in self.redirects],
            "target": self.target,
            "expected": self.expected,
            "suggestion": self.suggestion,
            "problems": [problem.value for problem in self.problems],
            "severity": ("error" if self.has_error else "warning") if self.problems else None,
            "detail": self.detail or None,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class RelaunchResult:
    """What a relaunch check found.

    `urls` are those of the site `start` after `run`, the worst first, as asked for under `to`.
    `is_hidden` says that the staging site is noindex as a whole, which no row then repeats.
    """

    start: str
    run: int
    to: str | None
    checked_at: datetime
    urls: Sequence[CheckedUrl] = field(repr=False)
    rules: Sequence[RedirectRule] = field(repr=False)
    is_hidden: bool = False
    warnings: Sequence[str] = ()

    @property
    def counts(self) -> Counter[Arrival]:
        return Counter(row.arrival for row in self.urls)

    def meets(self, condition: str) -> bool:
        """Whether any URL has an "error", or with "warning" any problem."""
        return any(row.has_error if condition == "error" else row.problems for row in self.urls)

    def redirects(self, server: str) -> str:
        """The missing and wrong redirects, as rules for "nginx", "apache" or "netlify"."""
        return printed_rules(self.rules, server)
