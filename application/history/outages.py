"""Finds the URLs of other hosts that have answered 5xx for long enough to be called broken."""

from nitpicker.domain.archive.events import EventKind, RunMode
from nitpicker.domain.fetching.link_health import RUNS_OF_AN_OUTAGE
from nitpicker.domain.ports.storage import Archive

_BEGINNINGS = (EventKind.ADDED, EventKind.FAILED, EventKind.RECOVERED)


def lasting_outages(archive: Archive, ending: int | None = None) -> set[str]:
    """`ending` is a run of the whole site that is not in the log yet."""
    runs = [run.number for run in archive.log.runs() if run.mode is not RunMode.SELECTED]
    runs += [ending] if ending and ending not in runs else []
    if len(runs) < RUNS_OF_AN_OUTAGE:
        return set()
    pages = archive.pages.load(archive.pages.failing(), children=False).values()
    answers = {page.url: page.answer for page in pages if page.is_external}
    answers |= {row.url: row.answer for row in archive.resources.failing() if row.is_external}
    failing = {url for url, answer in answers.items() if answer and answer.status >= 500}
    if failing:
        since = archive.log.events(runs[-RUNS_OF_AN_OUTAGE] + 1, kinds=_BEGINNINGS)
        failing.difference_update(event.url for event in since)
    return failing
