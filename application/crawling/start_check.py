"""Looks at what became of the start URL, as soon as it is known."""

from nitpicker.application.history.lookup import version_after
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.events import ARRIVALS, RunMode
from nitpicker.domain.archive.page import Page, State, Version
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.start_page import cut_off_pages, why_not_a_page
from nitpicker.domain.crawling.walls import Sighting, Symptom, Tally
from nitpicker.domain.errors import RunRefusedError
from nitpicker.domain.ports.site_content import PageRepository
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls import readable


def start_and_end(pages: PageRepository, url: str) -> tuple[Page, Page]:
    """Return a start URL's row and the row that its redirects end at."""
    start = pages.load([url]).get(url) or Page(url)
    end = start.redirect.destination if start.redirect else url
    return start, pages.load([end]).get(end, start)


def check_start(pages: PageRepository, plan: Plan, root: str, reporter: Reporter) -> None:
    """Stop the run, or warn, if a start URL is no page.

    One root's outage costs it no page, so the others go on.
    """
    state, (start, end) = plan.state, start_and_end(pages, root)
    problem = why_not_a_page(start, end)
    if problem is None:
        if plan.settings.recursive and end.url != start.url and not plan.site.in_scope(end.url):
            reporter.warn(f"the start URL redirects out of its scope, to {readable(end.url)}")
        return
    if State.FAILED in (start.state, end.state) and len(state.down_roots) + 1 < len(plan.roots):
        state.down_roots.append(root)
        reporter.warn(f"{problem}; its pages keep their last good state")
        return
    nothing_to_keep = state.mode is RunMode.CRAWL and end.trace.error is not None
    was_fine = state.start_was_fine if root == plan.roots[0] else root in state.fine_roots
    if (was_fine or nothing_to_keep) and not plan.options.force:
        raise refusal(problem)
    reporter.warn(problem)


def count_unreached(work: Workspace, plan: Plan, root: str, tally: Tally) -> None:
    """Add to a root's tally the fine pages that the run should have reached and has not."""
    state, run, unreached = plan.state, plan.state.number, work.frontier.unreached()
    fine = set(work.pages.fine_pages() if unreached else ())
    lost = [url for url in unreached if url in fine and plan.root_of(url) == root]
    is_narrowed = state.narrowed or state.was_narrowed
    if is_narrowed:
        lost = [url for url in lost if plan.settings.recursive and plan.site.in_scope(url)]
    if not lost:
        return
    arrivals = work.log.events(run, kinds=ARRIVALS)
    new = work.pages.load([event.url for event in arrivals if event.url in fine]).values()
    before, now = (_start_page_after(work, root, number) for number in (run - 1, run))
    distinct = {(p.url.partition("?")[0], p.meta.title) for p in new if p.url != now.page.url}
    tally.pages += len(lost)
    start = f"{readable(now.page.url)} shows {one_line(now.page.meta.title)[:80]!r}"
    words = f"cannot be reached ({start})"
    size = 0 if is_narrowed else tally.pages  # an exclusion may rightly cut off most pages
    for url in cut_off_pages(before, now, lost, len(distinct), size):
        tally.revise(Sighting(url, Symptom.CUT_OFF, words))


def _start_page_after(work: Workspace, root: str, run: int) -> Version:
    start = version_after(work, root, run)
    redirect = start.page.redirect
    return version_after(work, redirect.destination, run) if redirect else start


def refusal(cause: str) -> RunRefusedError:
    return RunRefusedError(f"{cause}. Nothing was saved; --force saves all the same")
