"""Finds what only seems to have come, because today's rules read more of a page than older ones."""

from collections.abc import Sequence

from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind
from nitpicker.domain.archive.page import State
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.urls.tokens import stem_of


def newly_read(events: Sequence[Event], before: SiteState, after: SiteState) -> set[str]:
    edits = (event for event in events if event.kind is not EventKind.ADDED)
    named = {url for event in edits for change in event.items for url in change.urls}

    def seems_new(event: Event) -> bool:
        old = event.kind is EventKind.RECOVERED and before.page(event.url)
        is_back = bool(old and old.state is State.UNLINKED)
        return (event.kind is EventKind.ADDED or is_back) and event.url not in named

    doubtful = {event.url for event in events if seems_new(event)}
    users = {url: list(pages) for url, pages in after.users(doubtful).items()}
    for url in doubtful:  # the middle of a chain of redirects has no link of its own
        page = after.page(url)
        if page and page.redirect and page.redirect.next_url in doubtful:
            users.setdefault(page.redirect.next_url, []).append(url)
    may_name_anew = {e.url for e in events if e.kind in ARRIVALS or e.change("digest")}

    def explains(user: str, url: str) -> bool:
        page = after.page(user)
        has_only_links = after.page(url) is not None and not (
            page and (page.references or page.trace.rendered)
        )
        return user in may_name_anew or (has_only_links and not _was_merged(url, user, before))

    unseen = doubtful.intersection(users).difference(after.starts)
    while real := {
        url
        for url in unseen
        if any(u not in unseen and explains(u, url) for u in (*users[url], *after.loaders_of(url)))
    }:
        unseen -= real
    parted = {stem_of(url) for url in unseen if stem_of(url) != url}
    left = (e.url for e in events if e.kind is EventKind.UNLINKED and e.url not in named)
    return unseen.union(url for url in left if stem_of(url) in parted)


def _was_merged(url: str, user: str, before: SiteState) -> bool:
    """Whether older rules pointed the link at another row, taking a parameter for a token."""
    page = before.page(user) if stem_of(url) != url else None
    return any(stem_of(link.url) == stem_of(url) for link in (page.links if page else ()))
