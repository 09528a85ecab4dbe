"""Lists a fault once where both `seo` and axe have a rule for it."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rules.axe import subject_of
from nitpicker.domain.archive.ledger import LedgerEntry

_AXE_RULES = {
    "missing-alt": "image-alt",
    "missing-title": "document-title",
    "missing-lang": "html-has-lang",
    "missing-h1": "page-has-heading-one",
    "empty-heading": "empty-heading",
    "skipped-heading-level": "heading-order",
}
_FAULTS = {
    rule: ours for ours, theirs in _AXE_RULES.items() for rule in (("seo", ours), ("axe", theirs))
}


def repeats_among(
    entries: Iterable[LedgerEntry], on_pages: Callable[[Iterable[bool]], bool] = all
) -> set[str]:
    """Return the ids of the findings that others tell already, on `all` or `any` of their pages."""
    # A fault that names no element is the whole page's, which axe calls `<html>`.
    faults = [
        ((rule, subject_of(entry.code or "<html>")), entry)
        for entry in entries
        if (rule := _FAULTS.get((entry.analyzer, entry.rule)))
    ]
    found = defaultdict(list)
    for fault, entry in faults:
        for url in entry.urls:
            found[fault, url].append(entry)
    return {
        entry.id
        for fault, entry in faults
        if on_pages(
            any(_stands_for(other, entry) for other in found[fault, url]) for url in entry.urls
        )
    }


def _stands_for(one: LedgerEntry, other: LedgerEntry) -> bool:
    """Whether one finding can be listed in place of the other.

    A gate that `other` meets must be met by `one`, so it is neither milder nor older.
    """
    is_other_analyzer = one.analyzer != other.analyzer
    return is_other_analyzer and _weight(one) > _weight(other) and _arose(one) >= _arose(other)


def _weight(entry: LedgerEntry) -> tuple[int, bool]:
    """Rank two findings of one fault.

    Ours wins a tie, since it says why the fault matters and how to fix it.
    """
    return Severity(entry.severity).rank, entry.analyzer == "seo"


def _arose(entry: LedgerEntry) -> int:
    return 0 if entry.is_baseline else entry.first_run
