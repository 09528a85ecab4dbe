"""Takes over what the original Nitpicker left: a finished archive, or an interrupted crawl."""

from nitpicker.domain.events import Counts, Event, EventKind, Run, RunMode
from nitpicker.domain.frontier import Verdict
from nitpicker.domain.page import State
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Clock
from nitpicker.domain.storage import Workspace

_VERDICTS = {State.FAILED: Verdict.FAILED, State.SKIPPED: Verdict.NOT_REQUESTED}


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
            Event(
                state.number,
                state.started,
                page.url,
                EventKind.ADDED,
                {"status": [None, page.status]},
            )
            for page in done
            if page.trace.fetched
        ]
    )
    verdicts = {page.url: _VERDICTS.get(page.state, Verdict.DIFFERENT) for page in done}
    work.frontier.finish(verdicts, state.started)
    work.frontier.follow_links([page.url for page in done if page.is_target], depth=1)
