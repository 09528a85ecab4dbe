"""Takes up the harms of new runs, and checks all that are open against the site as it stands."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from nitpicker.domain.archive.events import Event
from nitpicker.domain.archive.harms import FollowedHarm, Harm, HarmKind
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import FlawKind
from nitpicker.domain.changes.harm.harm_state import HarmCheck, HarmChecker, HarmState
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.crawling.left_out import limit_in
from nitpicker.domain.fetching.robots import BLOCKED

HARM = "harm"  # the analyzer of its findings


class CheckedHarm(NamedTuple):
    """A harm, with how it stands now.

    `since` is the run that did it. It `is_news` to the first analysis that meets it.
    """

    harm: Harm
    since: int
    is_news: bool
    checked: HarmCheck

    @property
    def lasts(self) -> bool:
        return self.checked.state is HarmState.LASTS

    @property
    def is_open(self) -> bool:
        return self.checked.state in (HarmState.LASTS, HarmState.UNKNOWN)


def first_run_to_take_up(ledger: Ledger, run: int) -> int:
    """Return the first run whose harm is not in the ledger.

    A second analysis after one run replaces the first.
    """
    earlier = (done.run for done in ledger.analyses if done.analyzer == HARM and done.run < run)
    return max(earlier, default=1) + 1


def follow(
    ledger: Ledger, run: int, events: Iterable[Event], site: SiteState, unredirected: Container[str]
) -> list[CheckedHarm]:
    """Check the open harms and the new ones. `events` are those from `first_run_to_take_up` on."""
    earlier = [one for one in ledger.harms if one.entered_in < run]
    harms = {_key(one.harm): one for one in earlier if one.mended_in in (None, run)}
    for event in events:
        for harm in filter(_is_in_the_html, event.harms):
            harms.setdefault(_key(harm), FollowedHarm(harm, event.run, run))
    ordered = sorted(harms.values(), key=lambda one: one.harm.url)  # each page is read once
    checker = HarmChecker([one.harm for one in ordered], site, _is_excluded, unredirected)
    ledger.harms = [one for one in earlier if one.mended_in not in (None, run)]
    followed = []
    for one in ordered:
        checked = checker.check(one.harm)
        is_mended = checked.state is HarmState.MENDED
        ledger.harms.append(one._replace(mended_in=run if is_mended else None))
        followed.append(CheckedHarm(one.harm, one.run, one.entered_in == run, checked))
    return followed


def keep_harms(ledger: Ledger, events: Iterable[Event], run: int) -> None:
    """Take up the harms of events that are about to be pruned. `run` is the latest."""
    first = first_run_to_take_up(ledger, run)
    ledger.harms += (
        FollowedHarm(harm, event.run, event.run)
        for event in events
        if event.run >= first
        for harm in filter(_is_in_the_html, event.harms)
    )


def _is_in_the_html(harm: Harm) -> bool:
    """Whether a stored page can show that a harm lasts. The visual check follows its own."""
    return harm.kind not in tuple(FlawKind)


def _key(harm: Harm) -> tuple[object, ...]:
    """Return what makes two harms the same.

    More pages that lead to a broken URL are no new harm.
    """
    return harm[:2] if harm.kind == HarmKind.BROKEN else (harm.kind, harm.url, *harm.proof)


def _is_excluded(skip_reason: str) -> bool:
    return skip_reason != BLOCKED and not limit_in(skip_reason)
