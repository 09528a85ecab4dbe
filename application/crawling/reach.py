"""Measures how much of its site an archive has read."""

from nitpicker.application.crawling.start_check import start_and_end
from nitpicker.application.history.lookup import starts_of
from nitpicker.domain.archive.page import State
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.crawling.left_out import reach_of
from nitpicker.domain.ports.storage import Archive


def measure_reach(archive: Archive, unvisited: frozenset[str] = frozenset()) -> Reach:
    """Count the pages that were read and missed.

    The rows of `unvisited` are an earlier run's, since a limit kept this one from them.
    """
    pages, starts = archive.pages, starts_of(archive)
    fine = pages.fine_pages()
    stale = len(unvisited.intersection(fine))
    if archive.settings.from_list:  # no page of a list leads to the others
        starts = [] if fine else starts[:1]
    rows = {url: start_and_end(pages, url) for url in starts}
    ends = {
        url: start if start.state is State.FAILED else end for url, (start, end) in rows.items()
    }
    failing = pages.load(pages.failing(), children=False).values()
    return reach_of(len(fine) - stale, failing, pages.skipped(), ends, stale)


def latest_reach(archive: Archive) -> Reach:
    """Return the latest run's reach. It is measured if an older version has not recorded it."""
    runs = archive.log.runs()
    return (runs[-1].reach if runs else None) or measure_reach(archive)
