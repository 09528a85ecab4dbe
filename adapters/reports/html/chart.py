"""The shapes of the chart of runs. x is in percent, so that it fits any width; y is in pixels."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from nitpicker.domain.events import Run, RunMode
from nitpicker.domain.reporting.report import is_update

# From the bottom of a bar up, each with the class that colours it.
SERIES = {"gone": "Gone or failed", "changed": "Changed", "added": "Added", "other": "Other"}
_MOST_RUNS = 20
_MOST_LABELS = 5
_MARGIN = 3
_LINE_TOP, _LINE_BOTTOM = 44, 70
_BAR_HEIGHT, _BASELINE = 80, 204
_WIDEST_BAR = 9


class Segment(NamedTuple):
    series: str
    events: int
    y: float
    height: float


class Slot(NamedTuple):
    """One run. `visited_y` is None when it visited selected pages only."""

    run: Run
    x: float
    visited_y: float | None
    segments: Sequence[Segment]
    labelled: bool


class Chart(NamedTuple):
    slots: Sequence[Slot]
    bar_width: float
    baseline: int = _BASELINE


def series_counts(run: Run) -> dict[str, int]:
    """A first crawl adds every page, which is no change and would dwarf the other bars."""
    if not is_update([run]):
        return {}
    counts = run.counts
    others = counts.redirected + counts.unlinked + counts.skipped + counts.recovered
    numbers = (counts.gone + counts.newly_failed, counts.changed, counts.added, others)
    return dict(zip(SERIES, numbers, strict=True))


def chart_of(runs: Sequence[Run]) -> Chart:
    runs = runs[-_MOST_RUNS:]
    step = (100 - 2 * _MARGIN) / len(runs)
    visited = {run.number: run.counts.pages for run in runs if run.mode is not RunMode.SELECTED}
    per_page = (_LINE_BOTTOM - _LINE_TOP) / max([1, *visited.values()])
    per_event = _BAR_HEIGHT / max(1, *(sum(series_counts(run).values()) for run in runs))
    slots = [
        Slot(
            run,
            round(_MARGIN + step * (place + 0.5), 2),
            round(_LINE_BOTTOM - run.counts.pages * per_page, 1) if run.number in visited else None,
            _stacked(series_counts(run), per_event),
            (len(runs) - 1 - place) % ceil(len(runs) / _MOST_LABELS) == 0,
        )
        for place, run in enumerate(runs)
    ]
    return Chart(slots, round(min(_WIDEST_BAR, step * 0.6), 2))


def _stacked(counts: dict[str, int], per_event: float) -> list[Segment]:
    segments, top = [], float(_BASELINE)
    for series, count in counts.items():
        if count:
            height = round(max(2, count * per_event), 1)  # one lost page must still show
            top = round(top - height, 1)
            segments.append(Segment(series, count, top, height))
    return segments
