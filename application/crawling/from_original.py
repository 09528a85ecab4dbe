"""Takes over what the original Nitpicker left: a finished archive, or an interrupted crawl."""

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Counts, EventKind, Run, RunMode, new_event, subject_of
from nitpicker.domain.archive.page import State
from nitpicker.domain.crawling.frontier import TurnResult
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.storage import Workspace

_RESULTS = {State.FAILED: TurnResult.FAILED, State.SKIPPED: TurnResult.NOT_REQUESTED}


def ensure_baseline(work: Workspace, clock: Clock) -> None:
    """Make the stored state run 1. The original keeps no time, so it is dated now."""
    if work.log.runs():
        return
    now = clock.now().replace(microsecond=0)
    counts = Counts(pages=sum(page.trace.fetched for page in work.pages.scan(children=False)))
    work.log.add_run(
        Run(
            number=1, mode=RunMode.BASELINE, started=now, finished=now, complete=True, counts=counts
        )
    )


def adopt_interrupted(work: Workspace, plan: Plan) -> None:
    """Count the pages that the original finished as this run's own, and go on from their links."""
    state = plan.state
    done = [page for page in work.pages.scan(children=False) if page.scraped]
    work.log.append(
        [
            new_event(
                state.number,
                state.started,
                page.url,
                EventKind.ADDED,
                subject_of(page, page, page.is_external),
                [Change("status", None, page.status)],
            )
            for page in done
            if page.trace.fetched
        ]
    )
    results = {page.url: _RESULTS.get(page.state, TurnResult.DIFFERENT) for page in done}
    work.frontier.finish(results, state.started)
    work.frontier.follow_links([page.url for page in done if page.is_target], depth=1)
