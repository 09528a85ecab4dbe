"""Describes the pages that came or went, so that what followed from them can be told apart."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind
from nitpicker.domain.changes.harm.broken import is_broken
from nitpicker.domain.changes.noise.generated import is_money
from nitpicker.domain.changes.noise.survey import Evidence, words_in
from nitpicker.domain.extraction.lists import is_main, pages_listed
from nitpicker.domain.text.ages import without_ages
from nitpicker.domain.text.dates import DATE_OR_TIME
from nitpicker.domain.text.excerpts import one_line

_FEWEST_NEW_WORDS = 2
_MOST_LINES_CHECKED = 500


def described(event: Event, evidence: Evidence, reads: bool) -> Event:
    """Add its title, and if it `reads` the page, what it lists and its broken links."""
    site = evidence.after if event.kind in ARRIVALS else evidence.before
    page = site.page(event.url)
    if not (page and page.is_fine_page):
        return event
    plain = site.page(event.url.partition("?")[0]) if "?" in event.url else None
    is_variant = plain and plain.meta.title == page.meta.title
    event = event if is_variant else replace(event, title=one_line(page.meta.title))
    content = site.content(event.url) if reads else None
    if content is None:
        return event
    event = replace(event, lists=pages_listed(content))
    if event.kind is not EventKind.ADDED or event.lists or is_variant or event.change("url"):
        return event
    # The faults of its template, and those that a listing quotes, are not the new page's.
    broken = [
        Change(field, None, part.value)
        for field in ("links", "images")
        for part in content.parts.get(field, ())
        if is_main(part.block, content)
        and is_broken(part.value[0].partition("#")[0], evidence.before)
        and is_broken(part.value[0].partition("#")[0], evidence.after)
    ]
    return event.with_items((*event.items, *broken)) if broken else event


def with_own_words(events: Sequence[Event], evidence: Evidence) -> list[Event]:
    """Mark the lines that came with a link to a new page, but say what that page does not."""
    added = {e.url for e in events if e.kind is EventKind.ADDED and e.title and not e.lists}

    @lru_cache(maxsize=64)
    def words_of(url: str) -> set[str]:
        content = evidence.after.content(url)
        meta = (value for value in (content.meta if content else ()) if isinstance(value, str))
        return words_in(" ".join((*meta, *(content.text if content else ()))))

    @lru_cache(maxsize=8)
    def words_before(url: str) -> set[str]:
        content = evidence.before.content(url)
        return words_in(" ".join(content.text)) if content else set()

    verdicts: dict[tuple[str, str], bool] = {}

    def says_more(url: str, change: Change) -> bool:
        about = change.about.partition("#")[0]
        if change.field != "text" or about not in added or change.new in (None, change.old):
            return False
        if (key := (about, change.new)) not in verdicts and len(verdicts) < _MOST_LINES_CHECKED:
            known, text = words_of(about), without_ages(DATE_OR_TIME.sub("", change.new))
            # An excerpt may end within a word, and Japanese has no spaces between its words.
            new = [w for w in words_in(text) - known if not any(w in other for other in known)]
            new = [word for word in new if word not in words_before(url)]
            weight = sum(
                1 if word.isascii() else len(word) / 2 for word in new if not word.isdigit()
            )
            is_priced = is_money(change) and any(map(str.isdigit, new))
            verdicts[key] = weight >= _FEWEST_NEW_WORDS or is_priced
        return verdicts.get(key, False)

    def marked(event: Event) -> Event:
        if not (added and event.kind is EventKind.CHANGED):
            return event
        found = {change for change in event.items if change.about and says_more(event.url, change)}
        items = (c._replace(says_more=True) if c in found else c for c in event.items)
        return event.with_items(items) if found else event

    return list(map(marked, events))
