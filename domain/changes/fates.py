"""What has become of the pages that no link leads to any more, when a run has asked them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nitpicker.domain.archive.changes import Change, Fate
from nitpicker.domain.archive.events import Event, EventKind
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.urls import readable


class UnlinkedAnswer(NamedTuple):
    """What has become of an unlinked page.

    `detail` is the status of a deleted page, or where a moved one leads. `lives_at` is the page
    that has its content, if no redirect leads there.
    """

    fate: Fate
    detail: str = ""
    lives_at: str | None = None
    kept_its_name: bool = False


def with_fates(events: Sequence[Event], departures: Mapping[str, UnlinkedAnswer]) -> list[Event]:
    return [
        _with_fate(event, departures[event.url])
        if event.kind is EventKind.UNLINKED and event.url in departures
        else event
        for event in events
    ]


def still_unredirected(
    earlier: Mapping[str, str], events: Sequence[Event], departures: Mapping[str, UnlinkedAnswer]
) -> dict[str, str]:
    """Return each moved page's new URL by its old one. One that was not asked stays as it was."""
    lasting = {**earlier, **{old: departures[old].lives_at for old in earlier if old in departures}}
    harms = (harm for event in events for harm in event.harms if harm.kind == HarmKind.NO_REDIRECT)
    return {old: new for old, new in lasting.items() if new} | {h.url: h.proof[0] for h in harms}


def _with_fate(event: Event, departure: UnlinkedAnswer) -> Event:
    fate, detail, new, kept_its_name = departure
    event = event.with_items((*event.items, Change("fate", None, fate.value, detail=detail)))
    # A listing's entries pass to other listings all the time.
    if new is None or (event.lists and not kept_its_name):
        return event
    quote = f"{readable(event.url)} -> {readable(new)}"
    harm = Harm(HarmKind.NO_REDIRECT, event.url, quote, (new,))
    return replace(event, harmful=True, minor=False, harms=(*event.harms, harm))
