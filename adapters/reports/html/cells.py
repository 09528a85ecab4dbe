"""The cells that several tables have in common."""

from collections.abc import Iterable, Mapping
from operator import sub

from nitpicker.domain.reporting.text import shortened
from nitpicker.domain.text.sentences import Sentence
from nitpicker.domain.text.words import Words

_LONGEST_TEXT = 1000


def page_cell(
    urls: Iterable[str], numbers: Mapping[str, int], texts: Mapping[str, str] | None = None
) -> str:
    """Return the cell that lists pages. `texts` has the line that stands beside a page."""
    pages = sorted(urls, key=numbers.__getitem__)
    ordered = [numbers[url] for url in pages]
    steps = ",".join(map(str, map(sub, ordered, [0, *ordered])))
    return "\n".join((steps, *(texts.get(url, "") for url in pages))) if texts else steps


def tones_in(_: Words, tones: Mapping[str, str]) -> dict[str, str]:
    return {_.term(value): tone for value, tone in tones.items()}


def short(text: str | None) -> str:
    """Cut a text to fit a cell. A sentence is cut when it is packed, between its URLs."""
    return text if isinstance(text, Sentence) else shortened(text or "", _LONGEST_TEXT)
