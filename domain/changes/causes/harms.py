"""Each kind of harm is one cause, however many pages it has touched."""

from collections.abc import Hashable, Iterable

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event, EventKind
from nitpicker.domain.archive.harms import HarmKind
from nitpicker.domain.changes.causes.claims import Claims


def claim_harms(claims: Claims) -> None:
    """Give harmful changes to their kind of harm.

    A URL that only the harm has left unlinked, or has brought in, follows it.
    """
    owners: dict[str, Hashable] = {}
    for unit in claims.units:
        if kind := unit.lead.harm:
            unit.owner = owners[unit.page] = "harm", kind
            old, new = unit.urls
            for url, came_or_went in ((old, EventKind.UNLINKED), (new, EventKind.ADDED)):
                if (event := claims.others.get(url)) and event.kind is came_or_went:
                    claims.follow(url, unit.owner)
    # Pages that were noindex already still take the nofollow that came with it.
    alike = {u.lead[:3]: u.owner for u in claims.units if u.lead.harm and u.lead.is_plain}
    for unit in claims.unclaimed if alike else ():
        if unit.lead.is_plain and (owner := alike.get(unit.lead[:3])):
            unit.owner = "beside", owner
            claims.follow(unit.owner, owner)
    for event in (*claims.edits.values(), *claims.others.values()):
        owner = owners.get(event.url, event.url if event.url in claims.others else None)
        for harm in event.harms:
            if owner and harm.kind == HarmKind.CUT_OFF:
                claims.follow(harm.url, owner)
            elif harm.kind == HarmKind.NO_REDIRECT and harm.proof[0] in claims.others:
                claims.follow(harm.url, harm.proof[0])


def harms_told(events: Iterable[Event], kind: str | None = None) -> list[Change]:
    """One line for each kind of harm, or for one kind and the pages that it has cut off."""
    told: dict[str, Change] = {}
    for harm in (harm for event in events for harm in event.harms):
        is_told = harm.kind == HarmKind.CUT_OFF or not harm.cause
        if is_told and harm.kind != HarmKind.BROKEN and kind in (None, harm.cause or harm.kind):
            change = Change("harm", None, harm.kind, harmful=True, detail=harm.quote)
            told.setdefault(harm.kind, change)
    return list(told.values())


def lacks_redirect(event: Event) -> bool:
    return any(harm.kind == HarmKind.NO_REDIRECT for harm in event.harms)
