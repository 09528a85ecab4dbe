"""Two archives, compared as if the second were an update of the first."""

from nitpicker.application.memory import Remembered
from nitpicker.application.past.changes import ChangeReport, report_on
from nitpicker.application.past.lookup import current_version, run_numbers
from nitpicker.domain.archive_comparison import event_between
from nitpicker.domain.content import ContentReader
from nitpicker.domain.dom import PageReader
from nitpicker.domain.events import Event
from nitpicker.domain.page import Page
from nitpicker.domain.ports import Clock
from nitpicker.domain.storage import Archive


def diff_archives(old: Archive, new: Archive, reader: PageReader, clock: Clock) -> ChangeReport:
    """The events carry the second archive's latest run. What either ignores is left out."""
    ignored = [
        selector for side in (old, new) for selector in Remembered.load(side.notes).ignore_selectors
    ]
    content = ContentReader(reader, ignored)
    before, after = ({page.url: page for page in side.pages.scan(False)} for side in (old, new))
    run, now = run_numbers(new)[-1], clock.now().replace(microsecond=0)
    events = []
    for url in after | before:
        versions = (
            current_version(side, pages.get(url) or Page(url))
            for side, pages in ((old, before), (new, after))
        )
        if found := event_between(next(versions), next(versions), content):
            events.append(Event(run, now, url, *found))
    return report_on(new, events)
