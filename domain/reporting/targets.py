"""What pages link to and load, and how it fares."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from nitpicker.domain.archive.failure_wording import skip_cause
from nitpicker.domain.archive.page import NO_ANSWER, Answer, Page, State
from nitpicker.domain.fetching.link_health import Health, diagnose
from nitpicker.domain.fetching.soft_404s import is_page_for_a_file


class Condition(StrEnum):
    """How a linked or loaded URL fares, the worst first."""

    BROKEN = "Broken"
    UNVERIFIED = "Unverified"
    OK = "OK"
    UNCHECKED = "Not checked"


# The links analyzer does the judging, so that a report agrees with its own violations.
_CONDITIONS = {
    Health.BROKEN: Condition.BROKEN,
    Health.LOOPING: Condition.BROKEN,
    Health.UNVERIFIED: Condition.UNVERIFIED,
    Health.FINE: Condition.OK,
    Health.NOT_REQUESTED: Condition.UNCHECKED,
}


@dataclass(slots=True, eq=False)
class Target:
    """A URL at the end of its redirects, with the pages that name it or a redirect to it."""

    url: str
    is_external: bool
    answer: Answer | None = None
    title: str = ""
    remark: str = ""
    is_resource: bool = False
    has_lasted: bool = False  # another host has answered 5xx for several runs
    redirected_from: list[str] = field(default_factory=list)
    condition: Condition = field(init=False)
    referrers: list[str] = field(default_factory=list)  # the other pages that name it, each once

    def __post_init__(self) -> None:
        found = diagnose(self.answer, self.is_external, self.remark, self.has_lasted)
        self.condition = _CONDITIONS[found.health]

    @classmethod
    def of(cls, page: Page, title: str, has_lasted: bool = False) -> "Target":
        """Make a target of a row.

        A row that was not requested keeps its old answer, which is no longer news.
        """
        if page.state is State.SKIPPED:
            return cls(page.url, page.is_external, remark=skip_cause(page.skip_reason or ""))
        if not page.scraped:
            return cls(page.url, page.is_external, remark="not requested")
        return cls(
            page.url,
            page.is_external,
            page.answer,
            title,
            page.trace.error or "",
            has_lasted=has_lasted,
        )

    @property
    def status(self) -> int | None:
        return self.answer.status if self.answer else None

    @property
    def status_text(self) -> str:
        if self.answer and self.status == NO_ANSWER:
            causes = (self.remark, self.answer.status_text)
            return next(filter(is_page_for_a_file, causes), "No answer")
        return self.answer.status_text if self.answer else ""

    @property
    def content_type(self) -> str | None:
        return self.answer.content_type if self.answer else None

    @property
    def content_length(self) -> int | None:
        return self.answer.content_length if self.answer else None

    def joined_by(self, other: "Target") -> "Target":
        return replace(self, referrers=list(dict.fromkeys((*self.referrers, *other.referrers))))
