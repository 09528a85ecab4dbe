"""Pairs the pages that went with those that came, so that a moved page is compared with itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from nitpicker.domain.archive.changes import PAIR_NAMES, Change, Difference
from nitpicker.domain.archive.page import Page
from nitpicker.domain.changes.comparison import with_answers
from nitpicker.domain.changes.content_comparison import compare_content
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.extraction.lists import is_main
from nitpicker.domain.extraction.templates import sample_by_template
from nitpicker.domain.text.alignment import common_start
from nitpicker.domain.text.excerpts import one_line

_MOST_PAGES_READ = 40
_LEAST_SHARED = 80  # characters

Moves = Mapping[str, str]  # each new URL's old one


def find_moves(
    went: Iterable[str],
    came: Iterable[str],
    before: SiteState,
    after: SiteState,
    templates: Mapping[str, str | None],
) -> dict[str, str]:
    """Pair pages by a redirect, a title that only they have, their section's move or their text."""
    old_titles = _titles(went, before)
    new_titles = _titles(came, after) if old_titles else {}
    sources = defaultdict(list)
    for url in old_titles:
        if (page := after.page(url)) and page.redirect and page.redirect.destination in new_titles:
            sources[page.redirect.destination].append(url)
    moves = {new: olds[0] for new, olds in sources.items() if len(olds) == 1}
    counts = Counter(old_titles.values()), Counter(new_titles.values())
    unique = {t: u for u, t in old_titles.items() if t and counts[0][t] == 1 == counts[1][t]}
    taken = set(moves.values())
    for url, title in new_titles.items():
        if url not in moves and title in unique and unique[title] not in taken:
            moves[url] = unique[title]
    sections = Counter(section_of(old, new) for new, old in moves.items())
    left = old_titles.keys() - moves.values()
    for old_start, new_start in (section for section, count in sections.items() if count > 1):
        for url in new_titles.keys() - moves.keys():
            if url.startswith(new_start) and (old := old_start + url[len(new_start) :]) in left:
                moves[url] = old
    went, came = sorted(old_titles.keys() - moves.values()), sorted(new_titles.keys() - moves)
    if went and came and len(went) + len(came) <= _MOST_PAGES_READ:
        keys, moving = {templates.get(url) for url in came}, {*old_titles, *new_titles}
        alike = {url: key for url, key in templates.items() if key in keys and url not in moving}
        stayed = map(after.content, sample_by_template(alike, _MOST_PAGES_READ // 4))
        moves |= _by_their_text(went, came, before, after, set().union(*map(_prose, stayed)))
    return dict(sorted(moves.items()))


def _by_their_text(
    went: Sequence[str], came: Sequence[str], before: SiteState, after: SiteState, common: set[str]
) -> dict[str, str]:
    """Pair the pages that share most of their prose, apart from what is `common` to others."""
    old, new = (
        {url: _prose(site.content(url)) - common for url in urls}
        for site, urls in ((before, went), (after, came))
    )
    spread = Counter(line for lines in (*old.values(), *new.values()) for line in lines)
    return {
        url: source
        for url, lines in new.items()
        for source, old_lines in old.items()
        if (shared := sum(len(line) for line in lines & old_lines if spread[line] == 2))
        >= _LEAST_SHARED
        and 2 * shared > max(sum(map(len, side)) for side in (lines, old_lines))
    }


def _prose(content: Content | None) -> set[str]:
    lines = (line for line in content.lines if is_main(line.block, content)) if content else ()
    return {
        line.text for line in lines if line.unlinked.strip() and "form" not in line.block.region
    }


def section_of(old: str, new: str) -> tuple[str, str]:
    """The starts of two URLs, up to the path segments that they have in common."""
    same = new[len(new) - common_start(old[::-1], new[::-1]) :]
    at = min((same.index(sign) for sign in "/?" if sign in same), default=len(same))
    if same[at:].startswith("//"):  # only the scheme differs
        return old.partition("//")[0], new.partition("//")[0]
    rest = len(same) - at
    return old[: len(old) - rest], new[: len(new) - rest]


def changes_on_the_way(
    url: str, moves: Moves, before: SiteState, after: SiteState, rules: IgnoreRules
) -> Iterator[Change]:
    """A moved page's new URL, and all else that differs from the page at its old one."""
    source = moves[url]
    yield Change("url", source, url)
    pages: tuple[Page | None, Page | None] = before.page(source), after.page(url)
    old, new = before.content(source), after.content(url)
    if pages[0] and pages[1] and old and new:
        found = Difference(tuple(compare_content(old, new, rules)))
        for change in with_answers(pages[0], pages[1], found):
            if not (change.noise or moved_with(change, moves)):
                yield change


def moved_with(change: Change, moves: Moves) -> str | None:
    """The new URL of the moved page whose address is all that has changed in it."""
    if not change.is_replacement:
        return None
    old: Any = change.old if change.field in PAIR_NAMES else (change.old,)
    new: Any = change.new if change.field in PAIR_NAMES else (change.new,)
    for url in (str(value).partition("#")[0] for value in new):
        if url in moves and tuple(str(v).replace(moves[url], url) for v in old) == tuple(new):
            return url
    return None


def _titles(urls: Iterable[str], site: SiteState) -> dict[str, str]:
    pages = (page for page in map(site.page, urls) if page and page.is_fine_page)
    return {page.url: one_line(page.meta.title) for page in pages}
