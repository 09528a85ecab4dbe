"""Amends an unfinished run's events once all the evidence is in."""

from collections.abc import Container, Mapping, Sequence

from nitpicker.application.history.site_state import StoredSite
from nitpicker.domain.archive.changes import Noise
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.changes.fates import UnlinkedAnswer, still_unredirected, with_fates
from nitpicker.domain.changes.minor_events import needs_its_version
from nitpicker.domain.changes.noise.survey import Evidence
from nitpicker.domain.changes.noise.volatility import Volatility
from nitpicker.domain.changes.settling import settle
from nitpicker.domain.crawling.plan import RunState
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.ports.storage import Workspace

# An export must bring back the names of the files that a run's pages loaded.
_KEEPS_A_VERSION = (Noise.SAME_BYTES, Noise.NEW_VERSION, Noise.CACHE_BUSTER)


def settle_run(
    work: Workspace,
    state: RunState,
    reader: ContentReader,
    volatility: Volatility,
    visited: Container[str],
    departures: Mapping[str, UnlinkedAnswer],
) -> list[Event]:
    """Return the events that stand."""
    run, found, saved = state.number, work.log.events(state.number), work.properties.options()
    templates = volatility.templates or (work.pages.templates() if found and run > 1 else {})
    evidence = evidence_of(work, state, reader)._replace(
        pages=sum(url in visited for url in templates),
        is_volatile=volatility.covers,
        streaks=saved.streaks,
        templates=templates,
    )
    events, ignored, streaks = settle(found, evidence)
    events = with_fates(events, departures)
    saved.unredirected = still_unredirected(saved.unredirected, events, departures)
    withdrawn, amended = _differences(found, events)
    work.log.remove(run, [event.url for event in withdrawn])
    work.log.append(amended)
    work.log.ignore(ignored)

    kept = {item.url for item in ignored if item.change.noise in _KEEPS_A_VERSION}
    kept |= {event.url for event in amended if needs_its_version(event)}
    edits = (e for e in withdrawn if e.kind in (EventKind.CHANGED, EventKind.REDIRECTED))
    noise = [event for event in edits if event.url not in kept]
    work.history.forget(run, [event.url for event in noise])
    work.files.forget(run, {event.url for event in noise if event.subject is Subject.FILE})
    saved.volatile = volatility.to_remember()
    # A run of a few pages cannot tell that a streak has ended.
    saved.streaks = dict(streaks) if state.follows_links else saved.streaks | dict(streaks)
    work.properties.save_options(saved)
    return events


def evidence_of(work: Workspace, state: RunState, reader: ContentReader) -> Evidence:
    """The site before a run and as it stands, without what second fetches show."""
    runs = work.log.runs()
    return Evidence(
        before=StoredSite(work, reader, state.number - 1),
        after=StoredSite(work, reader),
        rules=reader.rules,
        pages=0,
        last_run=runs[-1].started if runs else None,
        run=state.number,
        at=state.started,
        has_newer_rules=state.has_newer_rules,
    )


def _differences(
    found: Sequence[Event], settled: Sequence[Event]
) -> tuple[list[Event], list[Event]]:
    """Return the events to take out of the log, and those to put in. It removes by URL."""
    by_url = {event.url: event for event in settled}
    stale = {event.url for event in found if by_url.get(event.url) is not event}
    for event in found:
        if event.url not in stale:
            del by_url[event.url]
    return [event for event in found if event.url in stale], list(by_url.values())
