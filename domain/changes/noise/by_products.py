"""Code and data that only repeat what pages show: hydration data, bundles, indexes and feeds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from itertools import islice
from urllib.parse import unquote

from nitpicker.domain.archive.changes import Change, Minor
from nitpicker.domain.archive.events import Event, Subject
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.indexing import is_noindex
from nitpicker.domain.changes.noise.generated import is_chosen, looks_generated
from nitpicker.domain.changes.noise.survey import Candidate, Survey, words_in
from nitpicker.domain.changes.swaps import swaps_of, values_in
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.extraction.lists import is_main
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.code import (
    code_lines,
    is_minified,
    is_random,
    opening_of,
    without_short_names,
)
from nitpicker.domain.urls.patterns import parameters_of

_PAGES_READ = 10
_FEWEST_WORDS = 4
_KEY = re.compile(r"""(?<![\w$-])[\w$-]++(?=\\*["']?\s?:)""")
_INDEX = re.compile(
    r"search|lunr|pagefind|\b(?:feed|rss|atom|sitemap|index\.json|llms)", re.IGNORECASE
)
_FEED = re.compile(r"<(?:rss|feed|rdf:RDF|urlset|sitemapindex)\b|jsonfeed\.org")
_HEAD = 1000  # characters
_QUOTED_CODE = re.compile(r"""(?<=["'])[\da-z]{5,40}(?=["'])""")
_FEWEST_HASHES = 10
_DATA = ("json", "xml", "plain")
_ONE_CALL = re.compile(
    r"""\s*(?:(?:var|let|const) )?[\w$.]+ ?[(=] ?[{\[].*[}\]]\)?;?\s*""", re.DOTALL
)
_MOST_VALUES = 50_000


def repeats_an_edit(survey: Survey, case: Candidate) -> str:
    """The rule for code in which the same words came or went as in what visitors see."""
    _, change, swap = case
    if change.field != "scripts" or any(change.urls):
        return ""
    old, new = swap[:2] if swap else change.texts
    is_echo = bool(swap) and (old, new) in survey.visible_swaps
    return Minor.REPEATS if is_echo or _is_shown(survey, old, new) else ""


def is_hydration(survey: Survey, case: Candidate) -> str:
    """The rule for a script that holds the page's own text, to build the page once more."""
    url, change, swap = case
    if swap or change.field != "scripts" or not change.label or any(change.urls):
        return ""
    if (key := ("hydration", change.label)) not in survey.memo:
        pages = (
            event.url
            for event in survey.events.values()
            if any(other.label == change.label for other in event.items)
        )
        contents = map(survey.evidence.after.content, islice(pages, _PAGES_READ))
        survey.memo[key] = any(_repeats_its_page(change.label, c) for c in contents if c)
    if not survey.memo[key]:
        return ""
    # It also holds settings. But where a list has shifted, its lines pair up at random.
    has_shifted = any(other.edge and "main" in other.region for other in survey.events[url].items)
    chosen = (s for s in swaps_of(change) if s.is_figure and is_chosen(s) and not has_shifted)
    return "" if any(swap[:2] not in survey.visible_swaps for swap in chosen) else Minor.REPEATS


def leads_to_the_same_page(survey: Survey, case: Candidate) -> str:
    """The rule for a link that led to a page's edit form or other view, and now to the page."""
    change, before = case.change, survey.evidence.before
    if case.swap or change.field != "links" or not change.is_replacement:
        return ""
    (old, new), (old_text, text) = change.urls, change.texts
    values = {unquote(value) for _, value in parameters_of(old)} if "?" in old else set()
    if old_text != text or "?" in new or unquote(new.rpartition("/")[2]) not in values:
        return ""
    view, page = before.page(old), before.page(new)
    was_a_view = not (view and view.is_fine_page) or is_noindex(view)
    return Minor.OUT_OF_SEARCH if was_a_view and page and page.is_fine_page else ""


def follows_the_pages(survey: Survey, case: Candidate) -> str:
    """The rule for a file that indexes the pages, or has gained only the words of their edits."""
    event = survey.events[case.url]
    if case.swap or event.subject is not Subject.FILE or not event.change("digest"):
        return ""
    if (key := ("file", event.url)) not in survey.memo:
        old = survey.evidence.before.file(event.old("url") or event.url)
        survey.memo[key] = _follows(survey, event, old, survey.evidence.after.file(event.url))
    is_about_the_bytes = case.change.field in ("text", "digest", "contentLength", "url")
    return Minor.REPEATS if survey.memo[key] and is_about_the_bytes else ""


def _follows(survey: Survey, event: Event, before: File | None, after: File | None) -> bool:
    texts = [f.content.text.html() for f in (before, after) if f and f.content and f.content.text]
    if len(texts) < 2 or after is None:
        return False
    kind = after.answer.content_type or ""
    is_data = kind.endswith(_DATA) or bool(_ONE_CALL.fullmatch(texts[1]))
    is_index = _INDEX.search(f"{event.url} {kind}") or _FEED.search(texts[1][:_HEAD])
    if is_data and is_index and any(survey.visible_words):
        return True
    if not kind.endswith(("script", "json")):
        return False
    known = words_in(texts[0]) & words_in(texts[1])
    hashes = _hashes_in(texts[0]) | _hashes_in(texts[1])
    return all(
        (len(old) == len(new) and hashes.issuperset((*old, *new)))
        or _is_explained(survey, old, new, known)
        for old, new in _differences(*texts)
    )


def _hashes_in(code: str) -> set[str]:
    """The versions in a table of modules: many strings of one length, most of them random."""
    by_length = defaultdict(set)
    for value in _QUOTED_CODE.findall(code):
        by_length[len(value)].add(value)
    tables = (
        values
        for values in by_length.values()
        if sum(not (v.isalpha() or v.isdigit()) for v in values)
        >= max(_FEWEST_HASHES, len(values) / 2)
    )
    return set().union(*tables)


def _differences(old: str, new: str) -> Iterator[tuple[list[str], list[str]]]:
    """The stretches that differ, whatever the order of the statements and their short names."""
    bare = without_short_names if is_minified(new) else str.strip
    before, after = ([bare(line) for line in code_lines(side)] for side in (old, new))
    in_both = Counter(before) & Counter(after)
    went, came = (
        values_in(" ".join((Counter(side) - in_both).elements())) for side in (before, after)
    )
    if max(len(went), len(came)) > _MOST_VALUES:
        yield went, came
    else:
        yield from ((went[gap.old], came[gap.new]) for gap in gaps(went, came))


def _is_explained(survey: Survey, went: list[str], came: list[str], known: Set[str]) -> bool:
    old, new = " ".join(went), " ".join(came)
    if len(went) == len(came) == 1:
        swaps = swaps_of(Change("scripts", ("", old), ("", new)))
        is_hash = all(
            re.fullmatch(r"[\da-f]{16}|[\da-f]{8}|[\da-f]{20}", value) for value in (old, new)
        )
        if (
            is_hash
            or (old, new) in survey.visible_swaps
            or any(looks_generated(s, new) for s in swaps)
        ):
            return True
    return _is_shown(survey, old, new, known)


def _is_shown(survey: Survey, old: str, new: str, known: Set[str] = frozenset()) -> bool:
    """Whether each side has a word of a visible edit, and else only keys and `known` words."""
    for text, shown in zip((old, new), survey.visible_words, strict=True):
        words = words_in(_KEY.sub("", text))
        others = (word for word in words - shown - known if len(word) > 2 and not is_random(word))
        is_named = any(len(word.encode()) > 3 and not word.isdigit() for word in words & shown)
        is_logic = re.search("[(=]", text) and not re.search("[\"'`]", text)
        if text and (is_logic or not is_named or any(others)):
            return False
    return True


def _repeats_its_page(opening: str, content: Content) -> bool:
    scripts = (part.value[1] for part in content.parts.get("scripts", ()))
    code = words_in(" ".join(script for script in scripts if opening_of(script) == opening))
    lines = [line for line in content.lines if is_main(line.block, content)]
    # A tag for analytics has the page's headline, but not its text.
    text = words_in(" ".join(line.text for line in lines if line.block.tag != "h1"))
    return len(text) >= _FEWEST_WORDS and 4 * len(text & code) >= 3 * len(text)
