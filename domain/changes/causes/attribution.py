"""Gives each change of a run to exactly one cause.

When the evidence is weak, a change stands by itself. One line too many is a small fault, and a
swallowed edit is a large one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from operator import attrgetter

from nitpicker.domain.archive.changes import Change, without_implied
from nitpicker.domain.archive.events import Event, EventKind, Subject
from nitpicker.domain.changes.causes import harms, listings, references, shared_edits
from nitpicker.domain.changes.causes.cause import Cause, Part
from nitpicker.domain.changes.causes.claims import Claims
from nitpicker.domain.changes.causes.passages import ReadInFull, abridged, in_full
from nitpicker.domain.changes.causes.units import Unit, grouped
from nitpicker.domain.changes.minor_events import reason_of
from nitpicker.domain.urls.asset_names import without_size

# From the narrowest evidence to the widest. Each takes only what those before it have left.
RULES: tuple[Callable[[Claims], None], ...] = (
    references.claim_references,
    harms.claim_harms,
    references.claim_mentions,
    references.follow_sections,
    listings.claim_shifts,
    listings.follow_listed_pages,
    listings.claim_counts,
    listings.claim_reorders,
    shared_edits.claim_shared,
    shared_edits.claim_new_menu_items,
    shared_edits.claim_repeats,
    shared_edits.claim_same_places,
    shared_edits.claim_own_edits,
    references.follow_mentioned,
    references.follow_moves,
    references.follow_links,
)
_KIND_ORDER = (
    *("gone", "failed", "changed", "added"),
    *("redirected", "unlinked", "skipped", "recovered"),
)
_FEWEST_TO_FOLD = 4


def causes_of(events: Iterable[Event], minor: bool = False) -> list[Cause]:
    """Return each run's causes: the harmful, pages' own edits, shared ones, code, the `minor`."""
    causes: list[Cause] = []
    for _, of_run in groupby(events, attrgetter("run")):
        run = list(of_run)
        claims = Claims(event for event in run if not event.minor)
        for rule in RULES:
            rule(claims)
        causes += sorted(_gathered(claims), key=_rank)
        causes += _minor_causes(run) if minor else ()
    return causes


def _gathered(claims: Claims) -> Iterator[Cause]:
    leads = [e for e in claims.others.values() if e.url not in claims.follows]
    leads = [event for event in leads if event.url not in claims.moves]
    alike = Counter(map(_likeness, leads))
    folded: dict[Hashable, Hashable] = {
        event.url: _likeness(event)
        if alike[_likeness(event)] >= _FEWEST_TO_FOLD
        else (event.kind, event.harmful, without_size(event.url))
        for event in leads
        if event.subject is Subject.FILE or alike[_likeness(event)] >= _FEWEST_TO_FOLD
    }
    events: defaultdict[Hashable, list[Event]] = defaultdict(list)
    units: defaultdict[Hashable, list[Unit]] = defaultdict(list)
    for event in claims.others.values():
        root = claims.root(event.url)
        events[folded.get(root, root)].append(event)
    for unit in claims.units:
        root = claims.root(unit.owner)
        units[folded.get(root, root)].append(unit)
    return (_cause(claims, owner, events[owner], units[owner]) for owner in events | units)


def _cause(claims: Claims, owner: Hashable, events: list[Event], units: list[Unit]) -> Cause:
    own = [u for u in units if not u.is_shift and (u.owner == owner or u.is_shared)]
    moved = [event.url for event in events if event.url in claims.moves]
    if leads := [event for event in events if event.url not in claims.follows]:
        changes = harms.harms_told([*leads, *filter(harms.lacks_redirect, events)])
        changes += _changes_of_leads(leads, has_moved=bool(moved))
    elif own and own[0].lead.harm:
        example = claims.edits[own[0].page]
        changes = _changes_of_harm(example, own)
        leads = [example] if all(unit.page == example.url for unit in own) else []
    else:
        changes = _example_changes(own)
        leads = [claims.edits[own[0].page]] if own and owner == ("own", own[0].page) else []
    first = leads[0] if leads else claims.edits[units[0].page]
    edited, (pages, parts) = _edited_pages(own), _parts(events, units)
    shifted = (unit.page for unit in units if unit.is_shift and "main" in unit.lead.region)
    return Cause(
        run=first.run,
        kind=EventKind.CHANGED if len(moved) > 1 else first.kind,
        subject=first.subject,
        harmful=any(event.harmful for event in events) or any(u.is_harmful for u in units),
        urls=list(dict.fromkeys(chain((e.url for e in leads), edited, pages))),
        events=leads,
        edited=edited,
        changes=ReadInFull(changes + _unexplained(units, changes), in_full),
        followers=[event for event in events if event.url in claims.follows],
        shifted=list(dict.fromkeys(shifted)),
        moved=moved,
        parts=ReadInFull(range(len(parts)), partial(_part_in_full, pages, parts)),
    )


def _changes_of_leads(leads: Sequence[Event], has_moved: bool) -> list[Change]:
    """What tells that URLs came, went or broke, or that files changed."""
    first = leads[0]
    changes = [] if has_moved else [c for c in without_implied(first.items) if not c.minor]
    if (first.new("status") or 0) >= 400:  # the rest is the error page
        changes = [change for change in changes if change.field == "status"]
    if first.subject is Subject.FILE:  # one edit to a source may show in several bundles
        quotes = (c for event in leads for c in event.items if c.field == "text" and not c.minor)
        return list(dict.fromkeys((*changes, *quotes)))
    return changes


def _changes_of_harm(example: Event, units: Sequence[Unit]) -> list[Change]:
    """One kind of harm is told by one page: its name, then what came, and then what went."""
    shown = [change for unit in units if unit.page == example.url for change in _shown(unit)]
    shown.sort(key=lambda change: (change.new is None, change.field != "text"))
    return harms.harms_told([example], units[0].lead.harm) + shown


def _edited_pages(units: Sequence[Unit]) -> list[str]:
    """A page that was edited comes before those that quote it, and only it has an edited head."""
    in_head = (unit.page for unit in units if unit.lead.is_plain)
    return list(dict.fromkeys(chain(in_head, (unit.page for unit in units))))


def _parts(events: Sequence[Event], units: Sequence[Unit]) -> tuple[list[str], list[Change | None]]:
    """Return the page and the change of each part, in two lists, which take less than pairs."""
    of_events = (
        (event.url, change)
        for event in events
        for change in (None, *abridged(event.items))
        if not (change and change.minor)
    )
    pages, changes = [], []
    for page, change in chain(of_events, ((u.page, one) for u in units for one in u.changes)):
        pages.append(page)
        changes.append(change)
    return pages, changes


def _part_in_full(pages: Sequence[str], changes: Sequence[Change | None], at: int) -> Part:
    return pages[at], (change := changes[at]) and in_full(change)


def _unexplained(units: Sequence[Unit], told: Sequence[Change]) -> list[Change]:
    """Yield the changes that a cause's summary leaves out.

    Text that came with a cause, but that the cause does not account for, is quoted under it.
    """
    quoted = {change[:3]: change for unit in units for change in unit.changes if change.says_more}
    counts = {unit.figure_key: unit.lead for unit in reversed(units) if unit.is_quoted}
    found = [*map(in_full, quoted.values()), *map(in_full, counts.values())]
    known = set(found).intersection(map(in_full, told)) if found else ()
    return [change for change in found if change not in known]


def _minor_causes(events: Sequence[Event]) -> Iterator[Cause]:
    """Yield one cause for each reason why changes are minor."""
    found: defaultdict[str, list[tuple[Event, Change | None]]] = defaultdict(list)
    for event in events:
        if event.minor and event.kind is not EventKind.CHANGED:
            found[reason_of(event)].append((event, None))
        for change in event.items:
            if change.minor or event.minor:
                found[change.minor or reason_of(event)].append((event, change))
    for reason, parts in found.items():
        urls = list(dict.fromkeys(event.url for event, _ in parts))
        first = parts[0][0]
        yield Cause(
            run=first.run,
            kind=first.kind if first.minor else EventKind.CHANGED,
            subject=first.subject,
            harmful=False,
            minor=reason,
            urls=urls,
            edited=urls,
            changes=[change for event, change in parts if change and event is first],
            parts=[(event.url, change) for event, change in parts],
        )


def _likeness(event: Event) -> Hashable:
    status = event.new("status")
    is_edit = event.kind is EventKind.CHANGED and not event.change("url") and status is None
    kind = without_size(event.url) if is_edit else event.kind
    answer = status or event.new("fate")
    return kind, event.subject, event.harmful, answer, *(harm.kind for harm in event.harms[:1])


def _example_changes(units: Sequence[Unit]) -> list[Change]:
    """One example of each edit: the shortest, since the others only have more around it."""
    is_shared = len({unit.page for unit in units}) > 1
    changes: list[Change] = []
    for group in grouped(
        units, lambda u: (is_shared and u.word_key) or (u.lead.field, u.exact_key)
    ):
        example = min(group, key=_length) if len(group) > 1 else group[0]
        changes += _as_title(example, group) or _shown(example)
    return sorted(changes, key=lambda change: 2 * (not change.harmful) + change.is_code)


def _as_title(example: Unit, alike: Sequence[Unit]) -> list[Change]:
    """Return an edit as a change of the title, if it is that too.

    A site's name also stands in its header, but people know it as the title.
    """
    titles = sum(unit.lead.field == "title" for unit in alike)
    is_title = titles > 1 and 2 * titles > len({unit.page for unit in alike})
    is_words = example.lead.field != "title" and example.lead.is_replacement
    return [Change("title", *example.lead.texts)] if is_title and is_words else []


def _length(unit: Unit) -> tuple[int, bool]:
    return len(unit.lead.texts[1]), unit.lead.field != "title"


def _shown(unit: Unit) -> list[Change]:
    """Return the changes by which a unit is shown.

    An item is told by its text, or by its link if that is all of it.
    """
    lead = unit.lead
    if not unit.is_item:
        is_reworded = lead.field == "links" and lead.is_replacement and lead.old[0] == lead.new[0]
        if is_reworded:
            return [Change("text", *lead.texts)]
        # The line of a link that came or went is shown if it has words beside the link.
        lines = (c for c in unit.changes[1:] if not c.is_replacement and c.texts != lead.texts)
        return [lead, *(line for line in lines if len(max(line.texts)) > len(max(lead.texts)))]
    text = " / ".join(max(change.texts) for change in unit.changes if change.field == "text")
    links = (
        c for c in unit.changes if c.field == "links" and max(c.texts) == (text or max(c.texts))
    )
    whole = Change("text", None, text) if unit.came else Change("text", text, None)
    return [next(links, whole)]


def _is_code(cause: Cause) -> bool:
    if cause.subject is Subject.FILE:
        return any(change.region.endswith(("script", "css", "json")) for change in cause.changes)
    return all(change.is_code for change in cause.changes)


def _rank(cause: Cause) -> tuple[object, ...]:
    order = _KIND_ORDER.index(cause.kind)
    return (
        not cause.harmful,
        bool(cause.changes) and _is_code(cause),
        not cause.events,
        cause.subject is Subject.EXTERNAL,
        order,
        cause.urls[0],
    )
