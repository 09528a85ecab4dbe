"""Looks at a URL's earlier answers, where its latest is a refusal or an outage."""

from nitpicker.domain.archive.events import EventKind, RunMode
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import Version
from nitpicker.domain.fetching.link_health import RUNS_OF_AN_OUTAGE, Health, diagnose, is_refused
from nitpicker.domain.ports.storage import Archive

_BEGINNINGS = (EventKind.ADDED, EventKind.FAILED, EventKind.RECOVERED)


def page_before_refusal(archive: Archive, url: str, run: int) -> Version | None:
    """Return a page as it last answered. `run` is one after which the URL refused us."""
    for earlier in _runs_before_events(archive, url, run):
        version = archive.history.version_after(url, earlier)
        if version and version.page.trace.fetched and not is_refused(version.page):
            return version
    return None


def file_before_refusal(archive: Archive, url: str, run: int, is_external: bool) -> File | None:
    for earlier in _runs_before_events(archive, url, run):
        file = archive.files.load([url], earlier).get(url)
        if file and not is_refused_file(file, is_external):
            return file
    return None


def is_refused_file(file: File, is_external: bool) -> bool:
    return diagnose(file.answer, is_external, file.error).health is Health.UNVERIFIED


def _runs_before_events(archive: Archive, url: str, run: int) -> list[int]:
    return [event.run - 1 for event in reversed(archive.log.events(2, run, url))]


def lasting_outages(archive: Archive, ending: int | None = None) -> set[str]:
    """Return the outside URLs whose 5xx has lasted long enough to count as broken.

    `ending` is a run of the whole site that is not in the log yet.
    """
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
