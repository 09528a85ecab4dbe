"""Text made to fit: on one line, or cut so that a difference still shows."""

from nitpicker.domain.text.alignment import common_start
from nitpicker.domain.text.passwords import masked

_LEAD = 40


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def excerpts(old: str, new: str, length: int) -> list[str]:
    """Keep `length` characters of each, from a little before where they first part."""
    old, new = masked(old), masked(new)  # a cut could part a password from its "@"
    start = 0
    if max(len(old), len(new)) > length:
        start = max(0, common_start(old, new) - _LEAD)
    end = start + length
    return [
        ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")
        for text in (old, new)
    ]
