"""What one visit tells the guard about a page that was fine."""

from nitpicker.domain import urls
from nitpicker.domain.changes.replacement import Replacement
from nitpicker.domain.crawling.walls import Sighting, Symptom, sighting_of_error
from nitpicker.domain.fetching.visits import Failed, Fetched, NotFollowed, NotModified, Outcome


class Sightings:
    """It remembers what each redirect's end showed, since an end is read only once in a run."""

    def __init__(self) -> None:
        self._shown_at: dict[str, str] = {}

    def of(
        self, url: str, end: str, outcome: Outcome, replacement: Replacement | None
    ) -> Sighting | None:
        """`end` is where the page's redirects, if any, have led. None means that it is fine."""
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
        """A login page is one place, though its URL names the page that was asked for."""
        if replacement:
            return self._shown_at.setdefault(end, replacement.now)
        if isinstance(outcome, NotModified) or (
            isinstance(outcome, NotFollowed) and outcome.is_known
        ):
            return self._shown_at.setdefault(end, end)
        return end.partition("?")[0]
