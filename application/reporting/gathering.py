"""Reads from an archive what a report is written from."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from nitpicker.application.memory import Remembered
from nitpicker.application.past.lookup import version_after
from nitpicker.domain.content import ContentReader
from nitpicker.domain.dom import PageReader
from nitpicker.domain.events import Event
from nitpicker.domain.page import Image, Page, Version
from nitpicker.domain.reporting.findings import read_findings
from nitpicker.domain.reporting.inventory import Inventory
from nitpicker.domain.reporting.report import Report, is_update
from nitpicker.domain.reporting.text import plain
from nitpicker.domain.storage import Archive
from nitpicker.domain.text_diff import DiffLine, diff_lines
from nitpicker.domain.typed_urls import typed_address

_PAGES_AT_A_TIME = 256


def gather(archive: Archive, reader: PageReader, now: datetime) -> Report:
    runs = archive.log.runs()
    inventory = Inventory(archive.pages.scan(), archive.resources.resources())
    analysis = archive.analysis().get("report.json")
    content = ContentReader(reader, Remembered.load(archive.notes).ignore_selectors)
    return Report(
        site=typed_address(archive.settings.base_url).url,
        written=now,
        runs=runs,
        events=archive.log.events(runs[-1].number) if is_update(runs) else [],
        inventory=inventory,
        findings=None if analysis is None else read_findings(analysis, inventory.unlinked),
        images=partial(_images, archive, inventory.pages),
        text_diff=partial(_text_diff, archive, content),
    )


def _images(archive: Archive, pages: Sequence[Page]) -> Iterator[tuple[str, Sequence[Image]]]:
    for start in range(0, len(pages), _PAGES_AT_A_TIME):
        urls = [page.url for page in pages[start : start + _PAGES_AT_A_TIME]]
        loaded = archive.pages.load(urls)
        yield from ((url, loaded[url].images) for url in urls)


def _text_diff(archive: Archive, reader: ContentReader, event: Event) -> list[DiffLine]:
    """Compare as the event did, with the last good version. Empty if that has been pruned."""

    def text(version: Version) -> list[str]:
        content = reader.read(version)
        return [plain(line) for line in content.text] if content else []

    old = archive.history.version_after(event.url, event.run - 1)
    if old and not old.page.state.is_good:
        ended = old.page.trace.last_good_until
        old = archive.history.version_after(event.url, ended - 1) if ended else None
    if old is None:
        return []
    return diff_lines(text(old), text(version_after(archive, event.url, event.run)))
