"""One page, compared between two runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from nitpicker.application.memory import Remembered
from nitpicker.application.past.lookup import checked_run, run_numbers, stored_url, version_after
from nitpicker.domain.comparison import compare
from nitpicker.domain.content import ContentReader
from nitpicker.domain.dom import PageReader
from nitpicker.domain.events import Changes
from nitpicker.domain.page import Version
from nitpicker.domain.storage import Archive
from nitpicker.domain.text_diff import DiffLine, diff_lines


@dataclass(frozen=True, slots=True, kw_only=True)
class PageDiff:
    """`changes` is as an event's, but the text, or the HTML source, is in `lines`."""

    url: str
    from_run: int
    to_run: int
    changes: Changes
    lines: Sequence[DiffLine]


def diff_page(
    archive: Archive,
    reader: PageReader,
    url: str,
    from_run: int | None = None,
    to_run: int | None = None,
    html: bool = False,
) -> PageDiff:
    """By default, show the page's latest change."""
    url, numbers = stored_url(archive, url), run_numbers(archive)
    to_run = numbers[-1] if to_run is None else checked_run(archive, to_run)
    if from_run is None:
        events = archive.log.events(last_run=to_run, url=url)
        from_run = max(numbers[0], (events[-1].run if events else to_run) - 1)
    old = version_after(archive, url, checked_run(archive, from_run))
    new = version_after(archive, url, to_run)
    content = ContentReader(reader, Remembered.load(archive.notes).ignore_selectors)
    changes = compare(old, new, content)
    changes.pop("text", None)
    if old.page.state is not new.page.state:
        changes = {"state": [old.page.state.value, new.page.state.value], **changes}
    before, after = (_source(side) if html else _text(side, content) for side in (old, new))
    lines = diff_lines(before, after, context=3 if html else 1)
    return PageDiff(url=url, from_run=from_run, to_run=to_run, changes=changes, lines=lines)


def _source(version: Version) -> Sequence[str]:
    return version.snapshot.html().splitlines() if version.snapshot else ()


def _text(version: Version, reader: ContentReader) -> Sequence[str]:
    content = reader.read(version)
    return content.text if content else ()
