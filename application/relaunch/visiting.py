"""How the engine is bent to a relaunch: it wants pages, and nothing that they load."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nitpicker.application.environment import Environment
from nitpicker.domain import urls
from nitpicker.domain.archive.page import Link
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.fetching.visits import (
    Baseline,
    Fetched,
    Purpose,
    Redirected,
    Skipped,
    Unread,
    Visit,
    VisitResult,
)
from nitpicker.domain.ports.network import Visitor
from nitpicker.domain.relaunch.staging import Staging

# One would do, but for the visits that the engine makes on trial and does not store.
_LINKS_TO_A_PAGE = 3
_SENT_TO_THE_LIVE_SITE = "the staging site sends it to the live site"


class RelaunchPlan(Plan):
    """The plan of a relaunch.

    An old URL is followed to wherever it leads, and links only within the new site.
    """

    finds_soft_404s = False  # where a document leads is judged later

    def purpose_of_link(self, summary: RowSummary) -> Purpose | None:
        is_wanted = self.settings.recursive and self.site.in_scope(summary.url)
        return Purpose.PAGE if is_wanted else None

    def purpose_of_hop(
        self, summary: RowSummary, coming_for: Purpose, from_start: bool
    ) -> Purpose | None:
        if (from_start or coming_for is Purpose.TITLE) and self.may_request(summary.url):
            return Purpose.PAGE
        return self.purpose_of_link(summary)


class RelaunchVisitor:
    """Keeps a run on a staging site that names the live one, which still has the old pages."""

    def __init__(self, visitor: Visitor, staging: Staging | None) -> None:
        self._visitor = visitor
        self._staged = staging.staged if staging else str
        self._sightings: dict[str, int] = {}

    async def visit(self, visit: Visit) -> VisitResult | Unread:
        found = await self._visitor.visit(visit)
        if not isinstance(found, Unread):
            return self._adapted(visit, found)

        async def read(baseline: Baseline | None) -> VisitResult:
            return self._adapted(visit, await found.read(baseline))

        return Unread(read)

    def _adapted(self, visit: Visit, result: VisitResult) -> VisitResult:
        staged = self._staged
        if isinstance(result, Redirected):
            location = staged(result.location)
            if location != result.location and _is_same(location, visit.request.url):
                return Skipped(_SENT_TO_THE_LIVE_SITE)
            return result._replace(location=location)
        if not isinstance(result, Fetched):
            return result
        was = result.reading
        reading = was._replace(
            links=tuple(
                Link(staged(link.url), None, link.text)
                for link in was.links
                if self._is_news(link.url)
            ),
            references=tuple(named._replace(url=staged(named.url)) for named in was.references),
            spellings={staged(url): staged(spelled) for url, spelled in was.spellings.items()},
            images=(),
            resources=(),
        )
        return result._replace(reading=reading)

    def _is_news(self, url: str) -> bool:
        """Whether a link is worth storing.

        Storing every link is much of a crawl's cost. Views are judged by what links to them.
        """
        self._sightings[url] = count = self._sightings.get(url, 0) + 1
        return count <= _LINKS_TO_A_PAGE or "?" in url


@asynccontextmanager
async def open_visitor(
    environment: Environment, staging: Staging | None, plan: Plan
) -> AsyncIterator[Visitor]:
    async with environment.open_visitor(plan) as visitor:
        yield RelaunchVisitor(visitor, staging)


def _is_same(url: str, other: str) -> bool:
    return urls.absolute(url) == urls.absolute(other)
