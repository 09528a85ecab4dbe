"""Looks at what became of the start URL, as soon as it is known."""

from nitpicker.application.results import Reporter
from nitpicker.domain.errors import RunRefusedError
from nitpicker.domain.events import RunMode
from nitpicker.domain.guards import why_not_a_page
from nitpicker.domain.page import Page
from nitpicker.domain.plan import Plan
from nitpicker.domain.storage import PageRepository
from nitpicker.domain.urls import readable


def start_and_end(pages: PageRepository, url: str) -> tuple[Page, Page]:
    """Return a start URL's row and the row that its redirects end at."""
    start = pages.load([url]).get(url) or Page(url)
    end = start.redirect.destination if start.redirect else url
    return start, pages.load([end]).get(end, start)


def check_start(pages: PageRepository, plan: Plan, reporter: Reporter) -> None:
    start, end = start_and_end(pages, plan.state.starts[0])
    problem = why_not_a_page(start, end)
    if problem is None:
        if plan.settings.recursive and end.url != start.url and not plan.site.in_scope(end.url):
            reporter.warn(f"the start URL redirects out of its scope, to {readable(end.url)}")
        return
    nothing_to_keep = plan.state.mode is RunMode.CRAWL and end.trace.error is not None
    if (plan.state.start_was_fine or nothing_to_keep) and not plan.options.force:
        raise refusal(problem)
    reporter.warn(problem)


def refusal(cause: str) -> RunRefusedError:
    return RunRefusedError(f"{cause}. Nothing was saved; --force saves all the same")
