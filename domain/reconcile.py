"""Every transition of a URL: what its row becomes, and which event that is.

    stored row + what the run learned  ->  next row + event

| From \\ to            | present, redirecting   | gone, failed, skipped, unlinked |
|----------------------|------------------------|---------------------------------|
| never fetched        | added                  | added, if it was requested      |
| present, redirecting | changed or redirected  | that kind                       |
| the other four       | recovered              | that kind, if it is another one |
"""

from collections.abc import Callable
from typing import NamedTuple

from nitpicker.domain.comparison import compare, compare_status
from nitpicker.domain.content import ContentReader
from nitpicker.domain.events import Changes, EventKind
from nitpicker.domain.noise import stable_url
from nitpicker.domain.page import (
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
from nitpicker.domain.visits import Failed, Fetched, OverLimit, Skipped

_EMPTY = Snapshot.of("")


class Unlinked(NamedTuple):
    """A completed full run did not reach the URL."""


class Finding(NamedTuple):
    """What a run learned of one URL."""

    url: str
    news: Fetched | Failed | Skipped | OverLimit | Redirect | Unlinked
    is_external: bool
    is_target: bool = False


class Transition(NamedTuple):
    """`snapshot` is None when the stored one stays. `supersedes` puts the old row in history."""

    page: Page
    snapshot: Snapshot | None
    kind: EventKind | None
    changes: Changes
    supersedes: bool


class Past(NamedTuple):
    """Looks up older content, which most transitions never need."""

    snapshot: Callable[[str], Snapshot | None]
    version_before: Callable[[str, int], Version | None]


def reconcile(
    stored: Page, finding: Finding, run: int, past: Past, reader: ContentReader
) -> Transition:
    page, snapshot = _next_row(stored, finding)
    before, after = stored.state, page.state
    last_good_until = run if before.is_good else stored.trace.last_good_until
    if not after.is_good:
        page = page._replace(trace=page.trace._replace(last_good_until=last_good_until))

    def differences_from(old: Version | None) -> Changes:
        source = finding.news.source if isinstance(finding.news, Fetched) else None
        return compare(old, Version(page, snapshot), reader, source) if old else {}

    kind: EventKind | None = None
    changes: Changes = {}
    if not stored.trace.fetched:
        if page.trace.fetched:
            kind, changes = EventKind.ADDED, cause_of_state(Page(page.url), page)
    elif not after.is_good:
        if after is not before:
            kind = EventKind(State.UNLINKED if after is State.NEW else after)
            changes = cause_of_state(stored, page)
        elif snapshot:
            changes = differences_from(Version(stored, past.snapshot(stored.url)))
    elif not before.is_good:
        kind = EventKind.RECOVERED
        good = past.version_before(stored.url, last_good_until) if last_good_until else None
        changes = differences_from(good) if good else compare_status(stored, page)
    elif State.REDIRECTING in (before, after):
        changes = compare_status(stored, page)
        if "redirect" in changes and not original_was_blind(stored):
            kind = EventKind.REDIRECTED
    elif changes := differences_from(Version(stored, past.snapshot(stored.url))):
        kind = EventKind.CHANGED

    supersedes = bool(kind or changes) or _differs_beyond_noise(stored, page)
    return Transition(page, snapshot, kind, changes if kind else {}, supersedes)


def _next_row(stored: Page, finding: Finding) -> tuple[Page, Snapshot | None]:
    news = finding.news
    fresh = Page(finding.url, finding.is_external, scraped=True, trace=Trace(fetched=True))
    error = None
    match news:
        case Redirect():
            return fresh._replace(redirect=news), None
        case Unlinked():
            return _cleared(stored)._replace(scraped=False), None
        case Skipped() | OverLimit():
            fetched = stored.trace.fetched or (isinstance(news, Skipped) and news.fetched)
            trace = stored.trace._replace(fetched=fetched)
            skipped = _cleared(stored)._replace(scraped=True, skip_reason=news.reason)
            return skipped._replace(redirect=None, trace=trace), None
        case Failed():
            answer, error = UNANSWERED, news.error
            news = Fetched(answer)
        case Fetched():
            answer = news.answer
    if is_failure(answer.status) and _has_good_content(stored):
        held = stored.answer or answer
        return stored._replace(
            scraped=True,
            skip_reason=None,
            answer=held._replace(status=answer.status, status_text=answer.status_text),
            validators=Validators(),
            trace=stored.trace._replace(error=error),
        ), None
    reading = news.reading
    return fresh._replace(
        is_target=finding.is_target,
        answer=answer,
        meta=reading.meta,
        has_snapshot=finding.is_target,
        links=reading.links,
        images=reading.images,
        resources=reading.resources,
        validators=Validators() if is_failure(answer.status) else news.validators,
        trace=Trace(True, news.source is not None, False, news.encoding, error),
    ), (news.snapshot or _EMPTY) if finding.is_target else None


def _cleared(page: Page) -> Page:
    """Keep the metadata and the snapshot; drop what only a reached page has."""
    return page._replace(links=(), images=(), resources=(), validators=Validators())


def _has_good_content(page: Page) -> bool:
    return page.state.is_good or page.trace.last_good_until is not None


def cause_of_state(stored: Page, page: Page) -> Changes:
    """The cause of a new state, without the content that came or stayed with it."""
    if not page.scraped:
        return {}
    if page.skip_reason is not None:
        return {"skipReason": [None, page.skip_reason]}
    changes = compare_status(stored, page)
    if page.trace.error:
        changes["error"] = [None, page.trace.error]
    return changes


def original_was_blind(stored: Page) -> bool:
    """The original records a redirect only for a page that its browser loaded."""
    loaded = stored.is_target and stored.answer is not None and stored.answer.is_html
    return stored.trace.by_original and stored.redirect is None and not loaded


def _differs_beyond_noise(stored: Page, page: Page) -> bool:
    """History must bring back some differences that are no event, such as a new setting's."""
    read_differently = stored.validators.reading_key != page.validators.reading_key
    if read_differently and (stored.links, stored.images) != (page.links, page.images):
        return True
    return _essence(stored) != _essence(page)


def _essence(page: Page) -> tuple[object, ...]:
    meta = page.meta._replace(og_image=stable_url(page.meta.og_image or "", asset=True))
    flags = (page.scraped, page.is_target, page.is_external, page.trace.rendered)
    return flags, page.skip_reason, page.status, page.redirect, meta
