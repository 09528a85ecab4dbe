"""The bars of a trend. x is in percent, so that it fits any width; y is in pixels."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

from nitpicker.domain.archive.events import Run

BASELINE = 84
_BAR_HEIGHT = 64
_MOST_LABELS = 7
_WIDEST_BAR = 10


class Segment(NamedTuple):
    """One series' part of a stacked bar."""

    series: str
    y: float
    height: float


class Bar(NamedTuple):
    """One run's column in a chart. `total` is None for a run without a figure."""

    run: Run
    x: float
    width: float
    total: int | None
    segments: Sequence[Segment]
    is_labelled: bool


def bars_of(figures: Sequence[tuple[Run, Mapping[str, int] | None]]) -> list[Bar]:
    """Lay out a bar for each run.

    Each run's series are stacked from the bottom up, in their order.
    """
    step = 100 / len(figures)
    scale = _BAR_HEIGHT / max(1, *(sum((counts or {}).values()) for _, counts in figures))
    return [
        Bar(
            run,
            round(step * (place + 0.5), 2),
            round(min(_WIDEST_BAR, step * 0.6), 2),
            None if counts is None else sum(counts.values()),
            _stacked(counts or {}, scale),
            (len(figures) - 1 - place) % ceil(len(figures) / _MOST_LABELS) == 0,
        )
        for place, (run, counts) in enumerate(figures)
    ]


def _stacked(counts: Mapping[str, int], scale: float) -> list[Segment]:
    segments, top = [], float(BASELINE)
    for series, count in counts.items():
        if count:
            height = round(max(2, count * scale), 1)  # one error among thousands must still show
            top = round(top - height, 1)
            segments.append(Segment(series, top, height))
    return segments
