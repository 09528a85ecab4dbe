"""Finds what a mistyped name was meant to be."""

from collections.abc import Iterable


def nearest(text: str, candidates: Iterable[str], least_percent: int = 60) -> str | None:
    from rapidfuzz import fuzz, process  # only a mistake pays for the import

    found = process.extractOne(
        text, list(candidates), scorer=fuzz.ratio, score_cutoff=least_percent
    )
    return found[0] if found else None
