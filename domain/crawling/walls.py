"""The guard's one rule. A run has met a wall or an outage when pages that were distinct and fine
now mostly fail, refuse us, lead to one place, or show one and the same page.
"""

from collections import defaultdict
from enum import Enum, auto
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.archive.page import Answer, is_failure
from nitpicker.domain.changes.replacement import Replacement
from nitpicker.domain.config.credentials import HOW_TO_AUTHENTICATE
from nitpicker.domain.fetching.visits import Failed, Fetched, NotFollowed, NotModified, Outcome
from nitpicker.domain.urls import readable

# Fewer pages than this with one symptom are the site's own doing, unless they are all it has.
_FEWEST_ALIKE = 4


class Symptom(Enum):
    """The way in which a page that was fine is not any more."""

    FAILS = auto()
    REFUSES = auto()
    MISSING = auto()
    REPLACED = auto()  # by a redirect or by other content, which tells only if others share it
    CUT_OFF = auto()


class Sighting(NamedTuple):
    """What became of a page that was fine. `words` completes "pages now ...".

    For a replaced page, `before` stands for what it showed and `now` for what took its place.
    """

    url: str
    symptom: Symptom
    words: str
    before: str = ""
    now: str = ""


def sighting_of_error(url: str, answer: Answer) -> Sighting:
    words = f"answer {answer.status} {answer.status_text}".strip()
    if is_failure(answer.status):
        return Sighting(url, Symptom.FAILS, words)
    if answer.status in (404, 410):
        return Sighting(url, Symptom.MISSING, words)
    advice = f" ({HOW_TO_AUTHENTICATE})" if answer.status == 401 else ""
    return Sighting(url, Symptom.REFUSES, words + advice)


class Tally:
    """Counts the pages that were fine before a run, by what became of them."""

    def __init__(self, pages: int = 0) -> None:
        self.pages = pages
        self._groups: defaultdict[tuple[Symptom, str], dict[str, Sighting]] = defaultdict(dict)

    def add(self, sighting: Sighting | None) -> None:
        """Count one page. None is a page that is still fine."""
        self.pages += 1
        if sighting:
            self.revise(sighting)

    def revise(self, sighting: Sighting) -> None:
        """Note a page that is counted already. Pages that were copies of each other are one."""
        group = self._groups[sighting.symptom, sighting.now]
        group.setdefault(sighting.before or sighting.url, sighting)

    def is_walled(self, sighting: Sighting) -> bool:
        alike = self._groups.get((sighting.symptom, sighting.now), {})
        return sighting.symptom is not Symptom.REPLACED or len(alike) > 1

    def wall(self, is_whole_site: bool) -> str | None:
        """Describe the wall, if most pages are behind one."""
        # People choose pages for the very reason that they have been deleted.
        passed_over = (Symptom.REPLACED,) if is_whole_site else (Symptom.REPLACED, Symptom.MISSING)
        groups = [group for key, group in self._groups.items() if key[0] not in passed_over]
        # Several destinations are a move. Only the commonest can be a wall.
        replaced = (group for key, group in self._groups.items() if key[0] is Symptom.REPLACED)
        if len(commonest := max(replaced, key=len, default={})) > 1:
            groups.append(commonest)
        walled, largest = sum(map(len, groups)), max(groups, key=len, default={})
        if walled * 2 <= self.pages:
            return None
        example = next(iter(largest.values()))
        is_all = is_whole_site and 1 < self.pages == len(largest)
        if len(largest) < _FEWEST_ALIKE and not (is_all and example.symptom is not Symptom.MISSING):
            return None
        return describe(
            min(walled, self.pages), self.pages, example, is_mixed=walled > len(largest)
        )


def describe(walled: int, pages: int, example: Sighting, is_mixed: bool = False) -> str:
    seen = f"are lost, most often as they {example.words}" if is_mixed else f"now {example.words}"
    return f"{walled:,} of {pages:,} pages that were fine {seen}, such as {readable(example.url)}"


class Sightings:
    """Turns visits into sightings.

    It remembers what each redirect's end showed, since an end is read only once in a run.
    """

    def __init__(self) -> None:
        self._shown_at: dict[str, str] = {}

    def of(
        self, url: str, end: str, outcome: Outcome, replacement: Replacement | None
    ) -> Sighting | None:
        """Return what a visit shows.

        `end` is where the page's redirects, if any, have led. None means that it is fine.
        """
        if isinstance(outcome, Failed):
            return Sighting(url, Symptom.FAILS, f"fail ({outcome.error})")
        if isinstance(outcome, Fetched) and outcome.answer.status >= 400:
            return sighting_of_error(url, outcome.answer)
        has_moved_whole = isinstance(outcome, Fetched) and outcome.snapshot and not replacement
        if end != url and not has_moved_whole:
            words = f"lead to one place ({urls.readable(end.partition('?')[0])})"
            return Sighting(
                url, Symptom.REPLACED, words, url, self._place(end, outcome, replacement)
            )
        if replacement:
            words = f"show one and the same page ({replacement.title[:80]!r})"
            return Sighting(url, Symptom.REPLACED, words, replacement.before, replacement.now)
        return None

    def _place(self, end: str, outcome: Outcome, replacement: Replacement | None) -> str:
        """Return what redirects to one place have in common.

        A login page is one place, though its URL names the page that was asked for.
        """
        if replacement:
            return self._shown_at.setdefault(end, replacement.now)
        if isinstance(outcome, NotModified) or (
            isinstance(outcome, NotFollowed) and outcome.is_known
        ):
            return self._shown_at.setdefault(end, end)
        return end.partition("?")[0]
