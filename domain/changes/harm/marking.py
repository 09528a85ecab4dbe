"""Asks every rule of harm about a run's events, and marks what they find."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.changes.harm.analytics import Tags
from nitpicker.domain.changes.harm.broken import is_broken, with_breakage
from nitpicker.domain.changes.harm.error_messages import error_message
from nitpicker.domain.changes.harm.forms import OtherForms, harmed_forms
from nitpicker.domain.changes.harm.lost_text import lost_text
from nitpicker.domain.changes.harm.page_edit import Certainty, FoundHarm, PageEdit
from nitpicker.domain.changes.harm.search import hidden_page, newly_blocked
from nitpicker.domain.changes.noise.survey import Evidence
from nitpicker.domain.changes.states import SiteState

_FEWEST_FOR_A_TEMPLATE = 3
_FEWEST_CUT_OFF = 2
_OF_THE_MOVE = ("status", "url")
_IN_THE_TEXT = (HarmKind.LOST_TEXT, HarmKind.LOST_FORM)


def with_harm(events: Sequence[Event], evidence: Evidence) -> list[Event]:
    """Return the events with their harm marked.

    `used_by` must be known. An event without harm is returned as the same object.
    """
    before, after = evidence.before, evidence.after
    tags = Tags(events, evidence.pages)
    forms = OtherForms(events, before, after, evidence.templates)
    found: dict[str, list[FoundHarm]] = {}
    for event in events:
        if event.subject is Subject.SITE:
            skipped = (other.url for other in events if other.kind is EventKind.SKIPPED)
            pages = (*evidence.templates, *skipped)
            found[event.url] = list(newly_blocked(event.url, pages, before, after))
        elif event.items and (event.new("status") or 0) < 400:
            edit = PageEdit(event, before, after)
            found[event.url] = [
                *error_message(edit),
                *lost_text(edit),
                *harmed_forms(edit, forms),
                *tags.lost(edit),
                *hidden_page(edit),
            ]
    found = _without_doubtful(found)
    for url, cut_off in _cut_off(events, found, evidence):
        found.setdefault(url, []).append(cut_off)
    marked = (
        _marked(event, found[event.url]) if found.get(event.url) else event for event in events
    )
    return [e if e.subject is Subject.SITE else with_breakage(e, before, after) for e in marked]


def _without_doubtful(found: dict[str, list[FoundHarm]]) -> dict[str, list[FoundHarm]]:
    """Drop the possible harms that no other page bears out.

    Pages that each lose something else in the same way have a fault in their template.
    """
    likely = [o for ones in found.values() for o in ones if o.certainty is not Certainty.POSSIBLE]
    spread = Counter(key[:2] for key in {(one.kind, one.place, one.quote) for one in likely})
    shared = {key for key, count in spread.items() if count >= _FEWEST_FOR_A_TEMPLATE}
    return {
        url: [o for o in ones if o.certainty is Certainty.SURE or (o.kind, o.place) in shared]
        for url, ones in found.items()
        if ones
    }


def _cut_off(
    events: Sequence[Event], found: dict[str, list[FoundHarm]], evidence: Evidence
) -> Iterator[tuple[str, FoundHarm]]:
    """Yield the harm of a site that has been cut off.

    Most pages are out of reach, since a start page is harmed or leads nowhere.
    """
    after = evidence.after
    moved = {event.old("url") for event in events if event.kind is EventKind.ADDED}
    lost = [
        event.url
        for event in events
        if event.kind is EventKind.UNLINKED and event.subject is Subject.PAGE
        if event.url not in moved and (was := evidence.before.page(event.url)) and was.is_fine_page
    ]
    if len(lost) < max(_FEWEST_CUT_OFF, evidence.pages + 1):
        return
    edited = {event.url for event in events}
    for start in filter(None, map(after.page, after.starts)):
        page = after.page(start.redirect.destination) if start.redirect else start
        if page and page.url in edited:
            is_down = is_broken(page.url, after)
            is_harmed = any(one.is_total for one in found.get(page.url, ()))
            if (
                is_down
                or is_harmed
                or not any(_is_a_way_on(link.url, page.url, after) for link in page.links)
            ):
                yield page.url, FoundHarm(HarmKind.CUT_OFF, _is_a_lost_link, urls=lost)
                return


def _is_a_way_on(url: str, start: str, site: SiteState) -> bool:
    page = site.page(url)
    return url != start and page is not None and not page.is_external and page.state.is_good


def _is_a_lost_link(change: Change) -> bool:
    return change.is_listed and change.new is None


def _marked(event: Event, found: Sequence[FoundHarm]) -> Event:
    """What a crash or a loss of text has taken along is told as part of that."""
    lead = found[0]

    def cause_of(one: FoundHarm) -> str:
        takes_it = lead.is_total or one.kind is HarmKind.CUT_OFF or one.kind in _IN_THE_TEXT
        leads = lead.kind in (HarmKind.ERROR_MESSAGE, HarmKind.LOST_TEXT)
        return lead.kind if leads and takes_it and one is not lead else ""

    def marked(change: Change) -> Change:
        one = next((one for one in found if one.takes(change)), None)
        if one is None or change.field in _OF_THE_MOVE:
            return change
        return change._replace(harmful=True, minor="", harm=cause_of(one) or one.kind)

    harms = (
        Harm(one.kind, url, one.quote, tuple(one.proof), cause_of(one))
        for one in found
        for url in one.urls or (event.url,)
    )
    return replace(event, items=tuple(map(marked, event.items)), harmful=True, harms=tuple(harms))
