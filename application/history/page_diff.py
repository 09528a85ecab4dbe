"""One page or file, compared between two runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from nitpicker.application.history.lookup import checked_run, run_numbers, stored_url, version_after
from nitpicker.domain.archive.changes import Change, Changes, by_field
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.archive.harms import HarmKind
from nitpicker.domain.archive.page import Version
from nitpicker.domain.changes.comparison import compare
from nitpicker.domain.changes.file_comparison import file_event, lines_of
from nitpicker.domain.changes.minor_events import needs_its_version, without_minor
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.text.diff import DiffLine, diff_lines

_Sides = tuple[list[Change], Sequence[str], Sequence[str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class PageDiff:
    """How a page or file differs between two runs. Its text, or its source, is in `lines`."""

    url: str
    from_run: int
    to_run: int
    items: Sequence[Change]
    lines: Sequence[DiffLine]

    @property
    def changes(self) -> Changes:
        """The old and the new value of each field, as in an event."""
        return by_field(self.items)


def diff_page(
    archive: Archive,
    reader: PageReader,
    url: str,
    from_run: int | None = None,
    to_run: int | None = None,
    html: bool = False,
) -> PageDiff:
    """Compare a page between two runs. By default, show the page's latest change."""
    url, numbers = stored_url(archive, url), run_numbers(archive)
    to_run = numbers[-1] if to_run is None else checked_run(archive, to_run)
    if from_run is None:
        events = list(filter(needs_its_version, archive.log.events(last_run=to_run, url=url)))
        from_run = max(numbers[0], (events[-1].run if events else to_run) - 1)
    from_run = checked_run(archive, from_run)
    events = archive.log.events(min(from_run, to_run) + 1, max(from_run, to_run), url)
    events = list(filter(needs_its_version, events))
    contents = ContentReader(reader, archive.properties.options().ignore_rules)
    old, new = version_after(archive, url, from_run), version_after(archive, url, to_run)
    if move := _move_in(archive, url, events if from_run < to_run else (), new):
        old, new = (
            version_after(archive, move.old, from_run),
            version_after(archive, move.new, to_run),
        )
        changes = [move, *(change for change in compare(old, new, contents) if not change.noise)]
        changes += (c for e in events for c in e.items if c.field in ("redirect", "fate"))
        before, after = (_source(one) if html else _text(one, contents) for one in (old, new))
    elif any(
        page.answer and page.answer.is_html and page.answer.is_success for page, _ in (old, new)
    ) or not archive.files.load([url]):
        changes, before, after = _of_page(old, new, contents, events)
        if html:
            before, after = _source(old), _source(new)
    else:
        changes, before, after = _of_file(archive, url, from_run, to_run, events)
        changes = [
            *(_of_page(old, new, contents, events)[0] if old.page.trace.fetched else ()),
            *changes,
        ]
    items = [change for change in changes if change.field != "text"]
    lines = diff_lines(before, after, context=3 if html else 1)
    return PageDiff(url=url, from_run=from_run, to_run=to_run, items=items, lines=lines)


def _move_in(archive: Archive, url: str, events: Sequence[Event], now: Version) -> Change | None:
    """The old and the new URL, if these events have moved a page from this URL or to it."""
    for event in reversed(events):
        if event.subject is not Subject.PAGE or event.kind is EventKind.CHANGED:
            continue
        if event.kind is EventKind.ADDED:
            return event.change("url")
        if (
            now.page.is_fine_page
            or not version_after(archive, url, event.run - 1).page.is_fine_page
        ):
            continue
        added = archive.log.events(event.run, event.run, kinds=[EventKind.ADDED])
        targets = [one.url for one in added if one.old("url") == url]
        targets += (harm.proof[0] for harm in event.harms if harm.kind == HarmKind.NO_REDIRECT)
        # A page that now redirects to an older one was removed, not moved.
        leads_to = (event.new("redirect"), *(c.detail for c in event.items if c.field == "fate"))
        targets += (one.url for one in added if one.url in leads_to)
        return Change("url", url, targets[0]) if targets else None
    return None


def _of_page(old: Version, new: Version, reader: ContentReader, events: Sequence[Event]) -> _Sides:
    """What the runs in between have set aside is left out here too."""
    changes = compare(old, new, reader)
    if len(events) == 1 and events[0].kind is EventKind.CHANGED:
        event = events[0] if events[0].minor else without_minor(events[0])
        told = {side for change in event.items for side in change[1:3]} - {None}
        # Format 1 has kept only an excerpt of the text.
        is_cut = any(c.field == "text" and not c.region for c in events[0].items)
        is_noise = [
            bool(c.noise) if is_cut and c.field == "text" else told.isdisjoint(c[1:3])
            for c in changes
        ]
    else:
        is_noise = [bool(change.noise) or not events for change in changes]
    noise = [change for change, flag in zip(changes, is_noise, strict=True) if flag]
    changes = [change for change, flag in zip(changes, is_noise, strict=True) if not flag]
    if old.page.state is not new.page.state:
        changes.insert(0, Change("state", old.page.state.value, new.page.state.value))
    unsteady = {side for change in noise if change.field == "text" for side in change[1:3]}
    before, after = (
        [line for line in _text(v, reader) if line not in unsteady] for v in (old, new)
    )
    return changes, before, after


def _of_file(
    archive: Archive, url: str, from_run: int, to_run: int, events: Sequence[Event]
) -> _Sides:
    renamings = [change for event in events for change in event.items if change.field == "url"][:1]
    old_url = renamings[0].old if renamings else url
    old = archive.files.load([old_url], from_run).get(old_url)
    new = archive.files.load([url], to_run).get(url)
    changes = [*renamings, *(file_event(old, new)[1] if old and new else ())]
    return changes, lines_of(old and old.content), lines_of(new and new.content)


def _source(version: Version) -> Sequence[str]:
    return version.snapshot.html().splitlines() if version.snapshot else ()


def _text(version: Version, reader: ContentReader) -> Sequence[str]:
    content = reader.read(version)
    return content.text if content else ()
