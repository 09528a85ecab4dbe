"""Fetches changed URLs again, to see what differs by itself."""

from collections.abc import Container, Sequence

import anyio

from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.settling import evidence_of
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.domain.archive.changes import Change, differing, without_implied
from nitpicker.domain.archive.events import EventKind, Subject
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import State, Validators
from nitpicker.domain.changes.comparison import with_answers
from nitpicker.domain.changes.file_comparison import compare_files
from nitpicker.domain.changes.moves import changes_on_the_way
from nitpicker.domain.changes.noise.copies import is_another_page
from nitpicker.domain.changes.noise.second_fetches import SecondFetches
from nitpicker.domain.changes.noise.volatility import Volatility
from nitpicker.domain.changes.settling import moves_in
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import RunState
from nitpicker.domain.fetching.trust import unconditional
from nitpicker.domain.fetching.visits import Fetched, Purpose
from nitpicker.domain.ports.storage import Workspace


async def find_volatility(
    state: RunState,
    work: Workspace,
    dispatcher: Dispatcher,
    recorder: Recorder,
    finished: Container[str],
) -> Volatility:
    edits, files = _edits_of(state, work, recorder)
    templates = work.pages.templates() if edits else {}
    volatility = Volatility(edits, templates, work.properties.options().volatile)
    has_sessions = dispatcher.site_has_set_cookies

    def is_static(url: str) -> bool:
        summary = recorder.stored.summary(url)
        return url in files or bool(
            summary and summary.validators.last_modified and not has_sessions
        )

    fetches = SecondFetches(volatility, is_static, finished, fewest=1 + has_sessions)

    async def fetch_again(url: str) -> None:
        summary = recorder.stored.summary(url) or RowSummary(url, url)
        first_visit = has_sessions and fetches.copies[url] % 2 == 0
        changes: Sequence[Change] = ()
        if summary.is_fine_page:
            other = has_sessions and not first_visit and fetches.page_to_visit_first(url)
            if other and (on_the_way := recorder.stored.summary(other)):
                await dispatcher.check(_in_full(on_the_way, state))
            changes = await _of_page(
                _in_full(summary, state), first_visit, work, dispatcher, recorder
            )
        elif summary.state is State.REDIRECTING:
            job, _ = await dispatcher.check(summary)
            redirect = work.pages.load([url])[url].redirect
            if redirect and job.hops:
                changes = differing(
                    {"redirect": redirect.destination}, {"redirect": job.current.url}
                )
        elif url in files:
            _, outcome = await dispatcher.check(RowSummary(url, summary.request), Purpose.RESOURCE)
            if isinstance(outcome, Fetched):
                again = File(url, outcome.answer, outcome.content)
                changes = without_implied(compare_files(work.files.load([url])[url], again))
        volatility.note(url, (change for change in changes if not change.noise), first_visit)

    while urls := fetches.next_round():
        async with anyio.create_task_group() as tasks:
            for url in urls:
                tasks.start_soon(fetch_again, url)
    edits.clear()  # settling reads the events again, and need not find them here too
    return volatility


def _edits_of(
    state: RunState, work: Workspace, recorder: Recorder
) -> tuple[dict[str, Sequence[Change]], set[str]]:
    """The changes that may be noise, by URL, and which of those URLs are files."""
    events = work.log.events(state.number) if state.number > 1 else []
    edits, files = {}, {event.url for event in events if event.change("digest")}
    for event in events:
        is_edit = event.kind is EventKind.CHANGED and event.subject in (Subject.PAGE, Subject.FILE)
        if is_edit or (event.old("redirect") and event.new("redirect")):
            edits[event.url] = without_implied(event.items) if event.url in files else event.items
    if any(event.kind is EventKind.ADDED for event in events):
        evidence = evidence_of(work, state, recorder.contents)
        evidence = evidence._replace(templates=work.pages.templates())
        moves = moves_in(events, work.frontier.unreached() if state.is_complete else (), evidence)
        for url in moves:
            found = changes_on_the_way(url, moves, evidence.before, evidence.after, evidence.rules)
            edits[url] = [change for change in found if change.field != "url"]
    return edits, files


async def _of_page(
    summary: RowSummary,
    first_visit: bool,
    work: Workspace,
    dispatcher: Dispatcher,
    recorder: Recorder,
) -> Sequence[Change]:
    job, outcome = await dispatcher.check(summary, first_visit=first_visit)
    if not (isinstance(outcome, Fetched) and outcome.answer.is_success) or job.hops:
        return ()
    page = work.pages.load([summary.url], children=False)[summary.url]
    found = outcome.difference or recorder.difference(summary.url, outcome)
    changes = with_answers(page, page._replace(answer=outcome.answer), found)
    return () if found and is_another_page(found, first_visit) else changes


def _in_full(summary: RowSummary, state: RunState) -> RowSummary:
    """Return the summary for a full fetch, which is read as the run has read it.

    The very same bytes need no parsing, unless a browser may make something else of them.
    """
    if state.render == "never":
        return summary._replace(validators=unconditional(summary.validators))
    return summary._replace(validators=Validators(reading_key=summary.validators.reading_key))
