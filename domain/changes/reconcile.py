"""Every transition of a URL: what its row becomes, and which event that is.

    stored row + what the run learned  ->  next row + event

| From \\ to            | present, redirecting   | gone, failed, skipped, unlinked |
|----------------------|------------------------|---------------------------------|
| never fetched        | added                  | added, if it was requested      |
| present, redirecting | changed or redirected  | that kind                       |
| the other four       | recovered              | that kind, if it is another one |

A page that refuses us, as with a 403, has `changed` its status. Like a failing one it keeps its
content, and has `recovered` when it answers again.
"""

from collections.abc import Callable
from typing import NamedTuple

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import EventKind
from nitpicker.domain.archive.page import (
    UNANSWERED,
    Page,
    Redirect,
    Snapshot,
    State,
    Trace,
    Validators,
    Version,
    is_failure,
)
from nitpicker.domain.changes.comparison import compare_snapshots, compare_status, with_answers
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.fetching.link_health import is_refusal
from nitpicker.domain.fetching.visits import Failed, Fetched, OverLimit, Skipped
from nitpicker.domain.urls.asset_names import without_cache_busters

_EMPTY = Snapshot.of("")


class Unlinked(NamedTuple):
    """A completed full run did not reach the URL."""


class Observation(NamedTuple):
    """What a run learned of one URL."""

    url: str
    outcome: Fetched | Failed | Skipped | OverLimit | Redirect | Unlinked
    is_external: bool
    is_target: bool = False


class Transition(NamedTuple):
    """What one observation does to a row.

    `snapshot` is None when the stored one stays. `supersedes` puts the old row in history.
    `changes` includes noise, which may be there without an event.
    """

    page: Page
    snapshot: Snapshot | None
    kind: EventKind | None
    changes: list[Change]
    supersedes: bool


class EarlierVersions(NamedTuple):
    """Looks up older content, which most transitions never need."""

    snapshot: Callable[[str], Snapshot | None]
    version_before: Callable[[str, int], Version | None]


def reconcile(
    stored: Page,
    observation: Observation,
    run: int,
    earlier: EarlierVersions,
    reader: ContentReader,
) -> Transition:
    page, snapshot = _next_row(stored, observation)
    last_good_until = run if _is_good(stored) else stored.trace.last_good_until
    if not page.state.is_good or _is_withheld(stored, observation):
        page = page._replace(trace=page.trace._replace(last_good_until=last_good_until))
    fetched = observation.outcome if isinstance(observation.outcome, Fetched) else None

    def differences_from(old: Version) -> list[Change]:
        found = compare_snapshots(old, Version(page, snapshot), reader, fetched and fetched.source)
        return with_answers(old.page, page, found)

    def since_stored() -> list[Change]:
        if fetched and fetched.difference:
            return with_answers(stored, page, fetched.difference)
        return differences_from(Version(stored, earlier.snapshot(stored.url)))

    def since_last_good() -> list[Change] | None:
        if _is_good(stored):
            return since_stored()
        good = earlier.version_before(stored.url, last_good_until) if last_good_until else None
        return differences_from(good) if good else since_stored() if stored.is_withheld else None

    kind, changes = event_of(stored, page, since_last_good)
    supersedes = bool(kind) or _differs_beyond_noise(stored, page, changes)
    if not (supersedes or page.state.is_good) and snapshot:  # an error page has been edited
        supersedes = any(not change.noise for change in since_stored())
    return Transition(page, snapshot, kind, changes, supersedes)


def event_of(
    before: Page, after: Page, since_last_good: Callable[[], list[Change] | None]
) -> tuple[EventKind | None, list[Change]]:
    """Decide for an update and for two archives alike. The callable compares the contents."""
    if not before.trace.fetched:
        is_added = after.trace.fetched and after.scraped
        return (
            (EventKind.ADDED, _cause_of_state(Page(after.url), after)) if is_added else (None, [])
        )
    if not after.state.is_good:
        state = State.UNLINKED if after.state is State.NEW else after.state
        is_entered = state is not before.state
        return (EventKind(state), _cause_of_state(before, after)) if is_entered else (None, [])
    if after.is_withheld:
        status = compare_status(before, after)
        return EventKind.CHANGED if status or not before.state.is_good else None, status
    if not _is_good(before):
        changes = since_last_good()
        return EventKind.RECOVERED, compare_status(before, after) if changes is None else changes
    if State.REDIRECTING in (before.state, after.state):
        is_blind = _original_was_blind(before) or _original_was_blind(after)
        changes = [] if is_blind else compare_status(before, after)
        return EventKind.REDIRECTED if changes else None, changes
    changes = since_last_good() or []
    return EventKind.CHANGED if any(not change.noise for change in changes) else None, changes


def _next_row(stored: Page, observation: Observation) -> tuple[Page, Snapshot | None]:
    outcome = observation.outcome
    fresh = Page(observation.url, observation.is_external, scraped=True, trace=Trace(fetched=True))
    error = None
    match outcome:
        case Redirect():
            return fresh._replace(redirect=outcome), None
        case Unlinked():
            return _cleared(stored)._replace(scraped=False), None
        case Skipped() | OverLimit():
            fetched = stored.trace.fetched or (isinstance(outcome, Skipped) and outcome.fetched)
            trace = stored.trace._replace(fetched=fetched)
            skipped = _cleared(stored)._replace(scraped=True, skip_reason=outcome.reason)
            return skipped._replace(redirect=None, trace=trace), None
        case Failed():
            answer, error = UNANSWERED, outcome.error
            outcome = Fetched(answer)
        case Fetched():
            answer = outcome.answer
    has_failed = is_failure(answer.status) and _has_good_content(stored)
    if has_failed or _is_withheld(stored, observation):
        held = stored.answer or answer
        if stored.state is State.GONE:  # its error page must not pass for its last good content
            held = held._replace(content_type=None)
        return stored._replace(
            scraped=True,
            skip_reason=None,
            answer=held._replace(status=answer.status, status_text=answer.status_text),
            validators=Validators(),
            trace=stored.trace._replace(error=error),
        ), None
    reading = outcome.reading
    return fresh._replace(
        is_target=observation.is_target,
        answer=answer,
        meta=reading.meta,
        has_snapshot=observation.is_target,
        links=reading.links,
        images=reading.images,
        resources=reading.resources,
        references=reading.references,
        validators=Validators() if is_failure(answer.status) else outcome.validators,
        trace=Trace(
            fetched=True,
            rendered=outcome.source is not None,
            encoding=outcome.encoding,
            error=error,
            template=reading.template,
            noindex=reading.noindex,
            exceptions=reading.exceptions,
        ),
    ), (outcome.snapshot or _EMPTY) if observation.is_target else None


def _cleared(page: Page) -> Page:
    """Keep the metadata and the snapshot; drop what only a reached page has."""
    return page._replace(links=(), images=(), resources=(), references=(), validators=Validators())


def _is_good(page: Page) -> bool:
    return page.state.is_good and not page.is_withheld


def _is_withheld(stored: Page, observation: Observation) -> bool:
    outcome = observation.outcome
    if not (isinstance(outcome, Fetched) and is_refusal(outcome.answer.status)):
        return False
    was_served = bool(stored.answer and stored.answer.is_success)
    is_page = observation.is_target and stored.is_target and stored.redirect is None
    return is_page and (was_served or stored.trace.last_good_until is not None)


def _has_good_content(page: Page) -> bool:
    return page.state.is_good or page.trace.last_good_until is not None


def _cause_of_state(stored: Page, page: Page) -> list[Change]:
    """The cause of a new state, without the content that came or stayed with it."""
    if not page.scraped:
        return []
    if page.skip_reason is not None:
        return [Change("skipReason", None, page.skip_reason)]
    error = [Change("error", None, page.trace.error)] if page.trace.error else []
    return compare_status(stored, page) + error


def _original_was_blind(stored: Page) -> bool:
    """The original records a redirect only for a page that its browser loaded."""
    loaded = stored.is_target and stored.answer is not None and stored.answer.is_html
    return stored.trace.by_original and stored.redirect is None and not loaded


def _differs_beyond_noise(stored: Page, page: Page, noise: list[Change]) -> bool:
    """Whether the replaced row must be kept.

    History must bring back some differences that are no event, such as a new setting's.
    """
    read_differently = stored.validators.reading_key != page.validators.reading_key
    if read_differently and (stored.links, stored.images) != (page.links, page.images):
        return True
    # Noise in the metadata would otherwise leave a version in every run.
    meta = stored.meta._replace(
        **{c.field: getattr(page.meta, c.field) for c in noise if c.field in page.meta._fields}
    )
    return _essence(stored._replace(meta=meta)) != _essence(page)


def _essence(page: Page) -> tuple[object, ...]:
    meta = page.meta._replace(og_image=without_cache_busters(page.meta.og_image or ""))
    flags = (page.scraped, page.is_target, page.is_external, page.trace.rendered)
    return flags, page.skip_reason, page.status, page.redirect, meta
