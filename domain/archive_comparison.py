"""The event that would lead from a page in one archive to the same page in another."""

from nitpicker.domain.comparison import compare, compare_status
from nitpicker.domain.content import ContentReader
from nitpicker.domain.events import Changes, EventKind
from nitpicker.domain.page import Page, State, Version
from nitpicker.domain.reconcile import cause_of_state, original_was_blind


def event_between(
    old: Version, new: Version, reader: ContentReader
) -> tuple[EventKind, Changes] | None:
    """A page that an archive lacks is passed as a placeholder."""
    before, after = old.page, new.page
    if not before.trace.fetched:
        is_added = after.trace.fetched and after.scraped
        return (EventKind.ADDED, cause_of_state(Page(after.url), after)) if is_added else None
    if not after.scraped:
        return (EventKind.UNLINKED, {}) if before.scraped else None
    if not after.state.is_good:
        entered = after.state is not before.state
        return (EventKind(after.state), cause_of_state(before, after)) if entered else None
    if not before.state.is_good:
        return EventKind.RECOVERED, compare_status(before, after)
    if State.REDIRECTING in (before.state, after.state):
        changes = compare_status(before, after)
        blind = original_was_blind(before) or original_was_blind(after)
        return (EventKind.REDIRECTED, changes) if "redirect" in changes and not blind else None
    changes = compare(old, new, reader)
    return (EventKind.CHANGED, changes) if changes else None
