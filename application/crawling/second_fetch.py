"""Fetches a sample of the changed URLs again, to see what differs by itself."""

from collections.abc import Container, Sequence

import anyio

from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.domain.archive.changes import Change, without_implied
from nitpicker.domain.archive.events import EventKind, Subject
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import Validators
from nitpicker.domain.changes.comparison import with_answers
from nitpicker.domain.changes.file_comparison import compare_files
from nitpicker.domain.changes.noise.volatility import Volatility
from nitpicker.domain.crawling.frontier import Known
from nitpicker.domain.fetching.visits import Fetched, Purpose
from nitpicker.domain.ports.storage import Workspace


async def find_volatility(
    run: int,
    work: Workspace,
    dispatcher: Dispatcher,
    recorder: Recorder,
    finished: Container[str],
) -> Volatility:
    events = work.log.events(run, kinds=[EventKind.CHANGED])
    edits = (
        (event.url, without_implied(event.items))
        for event in events
        if event.subject in (Subject.PAGE, Subject.FILE)
    )
    files = {event.url for event in events if event.change("digest")}

    def is_static(url: str) -> bool:
        known = recorder.stored.known(url)
        return url in files or bool(known and known.validators.last_modified)

    volatility = Volatility(edits, work.properties.options().volatile, is_static, finished)

    async def fetch_again(url: str) -> None:
        known = recorder.stored.known(url) or Known(url, url)
        changes: Sequence[Change] = ()
        if known.is_fine_page:
            # Without validators, but read as the run has read it.
            known = known._replace(validators=Validators(reading_key=known.validators.reading_key))
            job, outcome = await dispatcher.check(known)
            if isinstance(outcome, Fetched) and outcome.answer.is_success and not job.hops:
                page = work.pages.load([url])[url]
                found = outcome.difference or recorder.difference(url, outcome)
                changes = with_answers(page, page._replace(answer=outcome.answer), found)
        elif url in files:
            _, outcome = await dispatcher.check(Known(url, known.request), Purpose.RESOURCE)
            if isinstance(outcome, Fetched):
                again = File(url, outcome.answer, outcome.content)
                changes = without_implied(compare_files(work.files.load([url])[url], again))
        volatility.note(url, (change for change in changes if not change.noise))

    while urls := volatility.next_round():
        async with anyio.create_task_group() as tasks:
            for url in urls:
                tasks.start_soon(fetch_again, url)
    return volatility
