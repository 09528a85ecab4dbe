"""Marks as harmful the events of the files whose change came with a visual fault."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nitpicker.domain.analysis.findings.tracked import TrackedFinding
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.archive.harms import FollowedHarm, Harm
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import VISUAL, FlawKind
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.urls import parse
from nitpicker.domain.visual.findings import SeenFlaw, files_of, names_of

_EDITS = (EventKind.CHANGED, EventKind.ADDED)


def blamed_events(events: Sequence[Event], findings: Iterable[Sequence[SeenFlaw]]) -> list[Event]:
    """Return all events of each URL that is to blame, with the harm in them."""
    edits = {e.url: e for e in events if e.kind in _EDITS and e.subject is Subject.FILE}
    blamed: dict[str, Event] = {}
    for spots in findings:
        rows = (address.url for file in files_of(spots) if (address := parse(file)))
        if url := next((url for url in rows if url in edits), None):
            event, flaw = blamed.get(url, edits[url]), spots[0].flaw
            quote = names_of(spots) if flaw.kind == FlawKind.HIDDEN else flaw.quote
            harms = (*event.harms, Harm(flaw.kind, url, quote))
            items = [change._replace(minor="") for change in event.items]
            blamed[url] = replace(event, items=items, harmful=True, minor=False, harms=harms)
    return [blamed[e.url] if e is edits[e.url] else e for e in events if e.url in blamed]


def followed(events: Iterable[Event], ledger: Ledger) -> Iterator[FollowedHarm]:
    """Yield the visual harm of these events, which is mended when its findings have closed."""
    for event in events:
        for harm in (harm for harm in event.harms if harm.kind in tuple(FlawKind)):
            key = (VISUAL, harm.kind, event.run)
            ends = [
                e.closed_in for e in ledger.entries if (e.analyzer, e.rule, e.harm_since) == key
            ]
            mended_in = max(filter(None, ends)) if ends and all(ends) else None
            yield FollowedHarm(harm, event.run, event.run, mended_in)


def is_told_by(found: TrackedFinding, causes: Iterable[Cause]) -> bool:
    """Whether one of these causes says what a visual finding says."""
    told = (c[:3] for cause in causes if cause.run == found.harm_since for c in cause.changes)
    return found.analyzer == VISUAL and ("harm", None, found.rule) in told
