"""A date on most pages that moves with the build, or with the day of the fetch, is a stamp."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import lru_cache

from nitpicker.domain.archive.changes import SHARED_CHANGES, Change
from nitpicker.domain.archive.events import Event
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.fetching.headers import http_date
from nitpicker.domain.text.dates import DATE, DATE_OR_TIME, days_meant, has_date

_FEWEST_PAGES = 3
_TIME_ZONES = timedelta(days=1)


def date_stamps(
    events: Iterable[Event], after: SiteState, last_run: date, pages: int
) -> Iterator[tuple[str, Change]]:
    """`pages` is the number of the site's pages that the run has read."""
    found = defaultdict(list)
    days_in = lru_cache(maxsize=SHARED_CHANGES)(_new_days)
    for event in events:
        for change in event.items:
            if any(_is_in_step(day, event, after, last_run) for day in days_in(change)):
                name = change.new[0].rpartition(".")[2] if change.field == "structuredData" else ""
                found[change.field, change.region.rpartition(">")[2], name].append(
                    (event.url, change)
                )
    for stamps in found.values():
        if len({url for url, _ in stamps}) >= max(_FEWEST_PAGES, pages // 2 + 1):
            yield from stamps


def _new_days(change: Change) -> list[date]:
    """The days that it names, if nothing else has changed."""
    old, new = change.texts
    if not change.is_replacement or change.urls[0] != change.urls[1] or not has_date(new):
        return []
    if DATE_OR_TIME.sub("", old) != DATE_OR_TIME.sub("", new):
        return []
    return [day for found in DATE.finditer(new) if found[0] not in old for day in days_meant(found)]


def _is_in_step(day: date, event: Event, after: SiteState, last_run: date) -> bool:
    if last_run - _TIME_ZONES <= day <= event.at.date() + _TIME_ZONES:
        return True
    page = after.page(event.url)
    headers = page.answer.headers if page and page.answer else {}
    times = (http_date(headers.get(name, "")) for name in ("last-modified", "date"))
    return any(time and abs(time.date() - day) <= _TIME_ZONES for time in times)
