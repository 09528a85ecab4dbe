"""A page that search engines are newly told to leave out, or to take another page for."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.archive.indexing import (
    SEARCH_ENGINES,
    header_says_noindex,
    is_noindex,
    served_with,
)
from nitpicker.domain.archive.page import Answer, Page
from nitpicker.domain.changes.harm.lost_text import prose_of
from nitpicker.domain.changes.harm.page_edit import FoundHarm, PageEdit
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.fetching.robots import Robots
from nitpicker.domain.fetching.visits import Fetched
from nitpicker.domain.urls import host_of, origin_of, readable

_DIRECTIVES = ("noindex", "nofollow", "noarchive", "xRobotsTag")
_SPELLING = re.compile(r"^https?://(?:www\.)?|/?(?:(?<=/)index\.\w+)?(?=$|\?)")


def hurts_by_itself(change: Change, url: str) -> bool:
    """Whether a change is harm, whatever else is known of its page."""
    field, old, new, *_ = change
    if field == "canonical" and (new or "").startswith("http"):
        return host_of(new) not in (host_of(url), host_of(old or url))
    if field == "xRobotsTag":
        return header_says_noindex(new) and not header_says_noindex(old)
    return bool((field == "noindex" and new) or (field == "title" and old and not new))


def hidden_page(edit: PageEdit) -> Iterator[FoundHarm]:
    plain = edit.changes("title", *_DIRECTIVES)
    hurting = {change.field for change in plain if hurts_by_itself(change, edit.url)}
    if hurting.intersection(_DIRECTIVES) and not _was_noindex(edit):
        yield FoundHarm(HarmKind.NOINDEX, lambda change: change.field in _DIRECTIVES)
    if "title" in hurting:
        yield FoundHarm(HarmKind.LOST_TITLE, lambda change: change.field == "title")
    for change in edit.changes("canonical"):
        if hurts_by_itself(change, edit.url) or _has_turned(edit, change.old, change.new):
            takes = partial(_names_as_canonical, change.new)
            proof = [change.new, change.old or ""]
            yield FoundHarm(HarmKind.CANONICAL_TURNED, takes, readable(change.new), proof)
            return


def canonical_is_still_turned(harm: Harm, page: Page, content: Content, site: SiteState) -> bool:
    """Whether a page still names the wrong canonical URL.

    The proof has the URL that it turned to, and the one that it named before.
    """
    return any(
        url == harm.proof[0] or (url != harm.proof[1] and names_another_page(page.url, url, site))
        for url in (*content.canonicals, *served_with(page).canonicals)
    )


def names_another_page(url: str, canonical: str | None, site: SiteState) -> bool:
    """Whether a canonical URL is that of another page.

    Another spelling of a URL, or the same URL with less of its query, is the same page.
    """
    if not (canonical and canonical.startswith("http")):
        return False
    target = site.page(canonical)
    if target and target.redirect:
        canonical = target.redirect.destination
    (path, _, query), (to_path, _, to_query) = (
        _SPELLING.sub("", readable(one).partition("#")[0]).lower().partition("?")
        for one in (url, canonical)
    )
    return path != to_path or not set(to_query.split("&")) <= {"", *query.split("&")}


class SearchEngines:
    """What a robots.txt lets search engines read.

    They take a failing one for a ban on everything.
    """

    def __init__(self, robots: File | None) -> None:
        self._is_failing = robots is not None and robots.answer.status >= 500
        text = robots.content.text if robots and robots.state.is_good and robots.content else None
        served = Fetched(Answer(200), body=text.data() if text else b"")
        self._rules = {engine: Robots(served, engine) for engine in SEARCH_ENGINES}

    def shut_out_of(self, url: str) -> set[str]:
        rules = self._rules
        return {engine for engine in rules if self._is_failing or rules[engine].refusal(url)}


def newly_blocked(
    robots: str, pages: Iterable[str], before: SiteState, after: SiteState
) -> Iterator[FoundHarm]:
    was, now = SearchEngines(before.file(robots)), SearchEngines(after.file(robots))
    blocked, engines = [], set[str]()
    for url in dict.fromkeys((*after.starts, *pages)):
        if origin_of(url) == origin_of(robots):
            shut_out = now.shut_out_of(url) - was.shut_out_of(url)
            if shut_out and (url in after.starts or _was_for_search(url, before)):
                blocked.append(url)
                engines |= shut_out
    if blocked:
        names = sorted(engines)
        yield FoundHarm(HarmKind.BLOCKED, lambda _: False, ", ".join(names), names, urls=blocked)


def _was_noindex(edit: PageEdit) -> bool:
    """Whether the page was already kept out of search.

    The directive may only have moved between the header and the page.
    """
    page = edit.before.page(edit.old_url)
    return page is not None and page.is_fine_page and is_noindex(page)


def _names_as_canonical(url: str, change: Change) -> bool:
    return change.field in ("canonical", "og_url") and change.new == url


def _has_turned(edit: PageEdit, old: str | None, target: str) -> bool:
    """Whether a page has begun to name another as canonical.

    A page of prose without a canonical URL stands for itself. A copy may name its original.
    """
    url = edit.url
    if old and target and host_of(old) == host_of(target) != host_of(url):  # as on a staging site
        url = origin_of(old) + url.removeprefix(origin_of(url))
        was_itself = not names_another_page(url, old, edit.before)
    else:
        was_itself = not names_another_page(edit.old_url, old, edit.before)
    if not (was_itself and names_another_page(url, target, edit.after)):
        return False
    page, other = edit.after.page(edit.url), edit.after.page(target)
    if page and is_noindex(page):
        return False
    has_its_title = page and other and page.meta.title == other.meta.title
    if old and not has_its_title:
        return True
    own = [line.text for line in prose_of(edit.sides[1])] if edit.sides else []
    original = edit.after.content(target) if has_its_title else None
    is_a_copy = original and own == [line.text for line in prose_of(original)]
    return not is_a_copy if own else bool(old)


def _was_for_search(url: str, site: SiteState) -> bool:
    """Whether search engines were meant to read a URL.

    Keeping them from a hidden page, or from a page's variant with a query, loses nothing.
    """
    page = site.page(url)
    if not (page and page.is_fine_page) or is_noindex(page):
        return False
    plain = site.page(url.partition("?")[0].removesuffix("/")) or site.page(url.partition("?")[0])
    is_variant = "?" in url and plain is not None and plain.meta.title == page.meta.title
    named = site.page(page.meta.canonical or url)
    return not (is_variant or (named and named.url != url and named.is_fine_page))
