"""Whether a harm lasts, by the site as it stands."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.archive.indexing import is_noindex
from nitpicker.domain.archive.page import Page, State
from nitpicker.domain.changes.harm.analytics import tag_is_still_lost
from nitpicker.domain.changes.harm.broken import diagnosis_of
from nitpicker.domain.changes.harm.error_messages import error_is_still_shown
from nitpicker.domain.changes.harm.forms import form_is_still_harmed
from nitpicker.domain.changes.harm.lost_text import text_is_still_lost
from nitpicker.domain.changes.harm.search import SearchEngines, canonical_is_still_turned
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.fetching.link_health import Health
from nitpicker.domain.urls import origin_of

_IN_CONTENT: Mapping[str, Callable[[Harm, Content], bool]] = {
    HarmKind.ERROR_MESSAGE: error_is_still_shown,
    HarmKind.LOST_TEXT: text_is_still_lost,
    HarmKind.LOST_FORM: form_is_still_harmed,
    HarmKind.LOST_SUBMIT: form_is_still_harmed,
    HarmKind.FORM_TURNED: form_is_still_harmed,
}


class HarmState(Enum):
    """Whether a harm is still there, cannot be checked, has left with its page, or is mended."""

    LASTS = auto()
    UNKNOWN = auto()  # its page cannot be read
    AWAY = auto()  # its page has left the site, and may come back with it
    MENDED = auto()


class HarmCheck(NamedTuple):
    """How a harm stands now.

    `pages` are those that have the fault. `quote` is what its message shows now.
    """

    state: HarmState
    pages: Sequence[str]
    quote: str


class HarmChecker:
    """Checks harms against the site as it stands.

    `is_excluded` says whether a reason for skipping a page is the user's wish. `unredirected` are
    the old URLs of moved pages that had no redirect when they were last asked.
    """

    def __init__(
        self,
        harms: Collection[Harm],
        site: SiteState,
        is_excluded: Callable[[str], bool],
        unredirected: Container[str],
    ) -> None:
        self._site = site
        self._unredirected = unredirected
        self._is_excluded = is_excluded
        self._users = site.users({harm.url for harm in harms if harm.kind == HarmKind.BROKEN})
        self._cut_off = {harm.url for harm in harms if harm.kind == HarmKind.CUT_OFF}
        self._content = lru_cache(maxsize=1)(site.content)
        self._engines = cache(lambda origin: SearchEngines(site.file(f"{origin}/robots.txt")))

    def check(self, harm: Harm) -> HarmCheck:
        if harm.kind == HarmKind.BROKEN:
            return self._of_broken(harm.url)
        if harm.kind == HarmKind.NO_REDIRECT:
            return HarmCheck(self._of_moved(harm), [harm.url], harm.quote)
        return HarmCheck(self._state_of(harm), [harm.url], harm.quote)

    def _of_broken(self, url: str) -> HarmCheck:
        users = [user for user in self._users.get(url, ()) if user != url]
        found = diagnosis_of(url, self._site)
        if found.health is Health.FINE or not (users or url in self._site.starts):
            return HarmCheck(HarmState.MENDED, [url], "")
        page = self._site.page(url)
        if page and page.skip_reason is not None and self._is_excluded(page.skip_reason):
            return HarmCheck(HarmState.AWAY, [url], "")
        state = HarmState.LASTS if found.hurts else HarmState.UNKNOWN
        return HarmCheck(state, users or [url], found.cause)

    def _of_moved(self, harm: Harm) -> HarmState:
        if harm.url not in self._unredirected:
            return HarmState.MENDED
        new = self._site.page(harm.proof[0])
        has_left = new is None or new.state in (State.GONE, State.UNLINKED)
        return HarmState.AWAY if has_left else HarmState.LASTS

    def _state_of(self, harm: Harm) -> HarmState:
        page = self._site.page(harm.url)
        if page is None or page.state in (State.GONE, State.REDIRECTING):
            return HarmState.AWAY
        if page.state is State.UNLINKED:
            if harm.kind == HarmKind.CUT_OFF:
                return HarmState.LASTS
            return HarmState.UNKNOWN if harm.url in self._cut_off else HarmState.AWAY
        if page.skip_reason is not None and self._is_excluded(page.skip_reason):
            return HarmState.AWAY
        if harm.kind == HarmKind.BLOCKED:
            return HarmState.LASTS if self._is_blocked(harm) else HarmState.MENDED
        if harm.kind == HarmKind.CUT_OFF:
            return HarmState.MENDED
        if not (page.state is State.PRESENT and page.answer and page.answer.is_success):
            return HarmState.UNKNOWN
        return HarmState.LASTS if self._lasts(harm, page) else HarmState.MENDED

    def _is_blocked(self, harm: Harm) -> bool:
        return not self._engines(origin_of(harm.url)).shut_out_of(harm.url).isdisjoint(harm.proof)

    def _lasts(self, harm: Harm, page: Page) -> bool:
        if harm.kind == HarmKind.NOINDEX:
            return is_noindex(page)
        if harm.kind == HarmKind.LOST_TITLE:
            return not (page.meta.title or "").strip()
        if (content := self._content(harm.url)) is None:
            return False
        if harm.kind == HarmKind.CANONICAL_TURNED:
            return canonical_is_still_turned(harm, page, content, self._site)
        if harm.kind == HarmKind.LOST_ANALYTICS:
            return tag_is_still_lost(harm, content, self._site)
        return _IN_CONTENT[harm.kind](harm, content)
