"""What pages link to and load, and how it fares."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from nitpicker.domain.analysis.link_health import Health, diagnose
from nitpicker.domain.page import NO_ANSWER, Answer, Link, Page, State


class Condition(StrEnum):
    """Worst first."""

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
    """A URL at the end of its redirects, with each mention of it or of a redirect to it."""

    url: str
    is_external: bool
    answer: Answer | None = None
    title: str = ""
    remark: str = ""
    is_resource: bool = False
    redirected_from: list[str] = field(default_factory=list)
    condition: Condition = field(init=False)
    # Side by side rather than in pairs: a large site has millions of mentions.
    _pages: list[str] = field(default_factory=list)
    _links: list[Link] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.condition = _CONDITIONS[diagnose(self.answer, self.is_external, self.remark).health]

    @classmethod
    def of(cls, page: Page, title: str) -> "Target":
        """A row that was not requested keeps its old answer, which is no longer news."""
        if page.state is State.SKIPPED:
            return cls(page.url, page.is_external, remark=skip_cause(page.skip_reason or ""))
        if not page.scraped:
            return cls(page.url, page.is_external, remark="not requested")
        return cls(page.url, page.is_external, page.answer, title, page.trace.error or "")

    @property
    def kind(self) -> str:
        side = "External" if self.is_external else "Internal"
        return f"{side} {'resource' if self.is_resource else 'link'}"

    @property
    def status(self) -> int | None:
        return self.answer.status if self.answer else None

    @property
    def status_text(self) -> str:
        if self.status == NO_ANSWER:
            return "No answer"
        return self.answer.status_text if self.answer else ""

    @property
    def content_type(self) -> str | None:
        return self.answer.content_type if self.answer else None

    @property
    def content_length(self) -> int | None:
        return self.answer.content_length if self.answer else None

    def mention(self, page: str, link: Link) -> None:
        if page != self.url:
            self._pages.append(page)
            self._links.append(link)

    def mentions(self) -> Iterator[tuple[str, Link]]:
        return zip(self._pages, self._links, strict=True)

    def first_link_on(self, page: str) -> Link:
        return self._links[self._pages.index(page)]

    def referrers(self) -> list[str]:
        """The other pages that mention it, each once."""
        return list(dict.fromkeys(self._pages))


def skip_cause(reason: str) -> str:
    """For a keyword the original stores a JSON object, with the URL's password in it."""
    if not reason.startswith("{"):
        return reason
    try:
        return f"excluded by the keyword {json.loads(reason)['matchedText']}"
    except (ValueError, KeyError):
        return "excluded by a keyword"
