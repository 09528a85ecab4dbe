"""The title that a page had after each run."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from nitpicker.domain.archive.events import ARRIVALS, Event
from nitpicker.domain.text.excerpts import one_line


class Titles:
    """Looks up past titles.

    `events` reach up to the latest run, and `now` gives a URL's title after that.
    """

    def __init__(self, events: Iterable[Event], now: Callable[[str], str]) -> None:
        self._now = now
        self._events: defaultdict[str, list[Event]] = defaultdict(list)
        for event in sorted(events, key=lambda event: event.run):
            if event.title or event.change("title"):
                self._events[event.url].append(event)

    def after(self, run: int, url: str) -> str:
        """Return a page's title after a run.

        For a page that broke or went, that is its last good title.
        """
        for event in self._events.get(url, ()):
            if event.run == run:
                return one_line(event.title or event.new("title"))
            if event.run > run:
                change = event.change("title")
                is_last = event.title and not (change and event.kind in ARRIVALS)
                return one_line(event.title if is_last else change and change.old)
        return self._now(url)
