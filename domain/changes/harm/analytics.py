"""An analytics or tag manager id that has left most pages, with none in its place."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Event
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.changes.harm.page_edit import FoundHarm, PageEdit
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.extraction.content import Content

# A service that keeps its id in an attribute goes by its host.
_ID = re.compile(
    r"\b(?:(?:G|GT|GTM|AW)-[A-Z\d]{4,12}|UA-\d{4,10}-\d{1,4})\b(?!-)"
    r"|\bfbq\(\W{1,3}init\W{3,6}(?P<Meta>\d+)"
    r"|\bsetSiteId\W{2,6}(?P<Matomo>\d+)"
    r"|\bhjid\W{1,3}(?P<Hotjar>\d+)"
    r"|\bclarity\W{3,6}script\W{3,6}(?P<Clarity>\w+)"
    r"|\b(?:plausible\.io|cdn\.usefathom\.com|cloud\.umami\.is|static\.cloudflareinsights\.com"
    r"|scripts\.simpleanalyticscdn\.com|assets\.adobedtm\.com|cdn\.segment\.com"
    r"|mc\.yandex\.ru|hm\.baidu\.com)\b"
)
_LOADER = re.compile(r"googletagmanager|google-analytics|gtag\(|dataLayer|_paq\b|fbq\(")


class Tags:
    """Finds the ids that most pages have lost.

    `pages` is the number of pages that the run has read.
    """

    def __init__(self, events: Sequence[Event], pages: int) -> None:
        went = Counter(name for event in events for name in _went(event.items))
        self._left_most = {name for name, count in went.items() if 2 * count > pages}

    def lost(self, edit: PageEdit) -> Iterator[FoundHarm]:
        went = self._left_most and self._left_most & _went(edit.event.items)
        if not (went and edit.sides):
            return
        was, now = _ids_on(edit.sides[0], edit.before), _ids_on(edit.sides[1], edit.after)
        if (lost := went - now) and now <= was:
            quote = ", ".join(sorted(self._left_most - now))
            yield FoundHarm(
                HarmKind.LOST_ANALYTICS, _is_of_a_tag, quote, (*sorted(lost), "", *sorted(now))
            )


def tag_is_still_lost(harm: Harm, content: Content, site: SiteState) -> bool:
    """Whether a lost id is still missing.

    The proof has the ids that went, an empty string, and those that stayed.
    """
    now, lost = _ids_on(content, site), harm.proof[: harm.proof.index("")]
    return not now.issuperset(lost) and now.issubset(harm.proof)


def _went(changes: Iterable[Change]) -> set[str]:
    went, came = set[str](), set[str]()
    for change in changes:
        if change.field == "scripts":
            went |= _ids_in(" ".join(change.old or ()))
            came |= _ids_in(" ".join(change.new or ()))
    return set() if came - went else went - came


def _ids_on(content: Content, site: SiteState) -> set[str]:
    """Return the analytics ids that a page has.

    An id may have moved into one of the site's script files.
    """
    ids = set[str]()
    for (url, code), *_ in content.parts.get("scripts", ()):
        file = site.file(url) if url else None
        ids |= _ids_in(f"{url} {code}")
        if file and file.content and file.content.text:
            ids |= _ids_in_file(file.content.text)
    return ids


@lru_cache(maxsize=64)
def _ids_in_file(text: Snapshot) -> frozenset[str]:
    return _ids_in(text.html())


@lru_cache(maxsize=64)
def _ids_in(code: str) -> frozenset[str]:
    found = _ID.finditer(code)
    return frozenset(f"{m.lastgroup} {m[m.lastgroup]}" if m.lastgroup else m[0] for m in found)


def _is_of_a_tag(change: Change) -> bool:
    old = " ".join(change.old or ()) if change.field in ("scripts", "frames") else ""
    return bool(_ids_in(old) or _LOADER.search(old))
