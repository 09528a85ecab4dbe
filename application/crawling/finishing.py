"""Closes a run: what only its end can tell, and its entry in the log."""

from collections import Counter

from nitpicker.application.crawling.planning import save_state
from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.start_check import refusal
from nitpicker.application.memory import Remembered
from nitpicker.application.results import Reporter
from nitpicker.domain.events import Counts, EventKind, Run, RunMode
from nitpicker.domain.frontier import Verdict
from nitpicker.domain.guards import mass_loss
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Clock
from nitpicker.domain.reconcile import Finding, Unlinked
from nitpicker.domain.redirects import repointed
from nitpicker.domain.sitemaps import SiteSitemaps, left_urls
from nitpicker.domain.storage import Workspace

_PAGES_AT_A_TIME = 256


def finish_run(
    work: Workspace,
    plan: Plan,
    recorder: Recorder,
    sitemaps: SiteSitemaps | None,
    clock: Clock,
    reporter: Reporter,
) -> None:
    """All of it commits together, so a kill in here repeats it."""
    state = plan.state
    if state.is_complete:
        unreached = [Finding(url, Unlinked(), False) for url in work.frontier.unreached()]
        for start in range(0, len(unreached), _PAGES_AT_A_TIME):
            recorder.record(unreached[start : start + _PAGES_AT_A_TIME])
    recorder.repoint(repointed(work.pages.redirects()))
    if state.mode is RunMode.FULL and not plan.options.force:
        _refuse_mass_loss(work, plan)
    if sitemaps:
        work.sitemap.update(sitemaps.lastmods, left_urls(sitemaps, work.sitemap.entries()))
    if state.cut_short and state.mode is RunMode.FULL:
        reporter.warn("a limit cut the run short, so nothing is marked unlinked")
    work.pages.number_in_order()

    remembered = Remembered.load(work.notes)
    remembered.twins = state.twins
    remembered.save(work.notes)
    run = Run(
        number=state.number,
        mode=state.mode,
        started=state.started,
        finished=clock.now().replace(microsecond=0),
        complete=state.is_complete,
        overrides=state.overrides,
        counts=_counts(work, state.number),
    )
    work.log.add_run(run)
    work.frontier.close()
    save_state(work.notes, None)
    work.commit()


def _refuse_mass_loss(work: Workspace, plan: Plan) -> None:
    losses = work.log.events(plan.state.number, kinds=(EventKind.FAILED, EventKind.UNLINKED))
    lost = sum(not plan.site.is_external(event.url) for event in losses)
    if cause := mass_loss(plan.state.live_pages, min(lost, plan.state.live_pages)):
        raise refusal(cause)


def _counts(work: Workspace, run: int) -> Counts:
    verdicts = Counter(work.frontier.verdicts().values())
    events = {kind.value: count for kind, count in work.log.count(run).items()}
    return Counts(
        pages=verdicts.total() - verdicts[Verdict.NOT_REQUESTED],
        unchanged=verdicts[Verdict.SAME],
        failed=verdicts[Verdict.FAILED],
        newly_failed=events.pop(EventKind.FAILED, 0),
        **events,
    )
