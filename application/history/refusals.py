"""Looks behind a refusal, which says nothing of a URL, for its last real answer."""

from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import Version
from nitpicker.domain.fetching.link_health import Health, diagnose, is_refused
from nitpicker.domain.ports.storage import Archive


def page_before_refusal(archive: Archive, url: str, run: int) -> Version | None:
    """`run` is one after which the URL refused us."""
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
