"""The rules that set a change aside or make it minor, in the order in which they are tried.

A proof gives a `Noise`, and a guess gives a `Minor`. Each looks at a whole change or at one swap.
"""

from collections.abc import Callable

from nitpicker.domain.archive.changes import Change, Minor, Noise
from nitpicker.domain.changes.noise import by_products, clock, generated
from nitpicker.domain.changes.noise.patterns import noise_in, without_ignored
from nitpicker.domain.changes.noise.renamed_files import renamed
from nitpicker.domain.changes.noise.survey import Candidate, Survey
from nitpicker.domain.changes.swaps import swaps_of


def volatile(survey: Survey, case: Candidate) -> str:
    """The rule for what also differs between two fetches a moment apart."""
    return Noise.VOLATILE if survey.evidence.is_volatile(*case) else ""


def named(survey: Survey, case: Candidate) -> str:
    """The rule for what the user has named, and for parameters that are proved session ids."""
    return "" if case.swap else noise_in(case.change, survey.evidence.rules)


RULES: tuple[Callable[[Survey, Candidate], str], ...] = (
    volatile,
    named,
    renamed,
    clock.aged,
    clock.stamped,
    generated.changes_by_itself,
    clock.seems_a_stamp,
    generated.seems_generated,
    generated.seems_a_counter,
    by_products.is_hydration,
    by_products.repeats_an_edit,
    by_products.leads_to_the_same_page,
    by_products.follows_the_pages,
)


def judged(survey: Survey, url: str, change: Change) -> Change:
    """Give it its `noise` or its `minor`, if that holds for all of it or for each of its swaps."""
    if _is_plainly_an_edit(survey, url, change):
        return change
    reason = _reason(survey, url, change)
    if not isinstance(reason, Noise) and survey.evidence.rules.patterns:
        rest = without_ignored(change, survey.evidence.rules)
        reason = _reason(survey, url, rest) or reason if rest != change else reason
    if isinstance(reason, Minor):
        return change._replace(minor=reason)
    return change._replace(noise=reason) if reason else change


def _is_plainly_an_edit(survey: Survey, url: str, change: Change) -> bool:
    """Whether a change can skip the rules.

    A rewritten page has hundreds of these, which no rule could take.
    """
    is_prose = change.field == "text" and not change.is_code and not swaps_of(change)
    evidence = survey.evidence
    return is_prose and not (evidence.rules.patterns or evidence.is_volatile(url, change, None))


def _reason(survey: Survey, url: str, change: Change) -> str:
    of_whole = _first(survey, Candidate(url, change, None))
    if isinstance(of_whole, Noise):
        return of_whole
    of_swaps = [_first(survey, Candidate(url, change, swap)) for swap in swaps_of(change)]
    if of_swaps and all(of_swaps):
        return next((reason for reason in of_swaps if isinstance(reason, Minor)), of_swaps[0])
    return of_whole


def _first(survey: Survey, case: Candidate) -> str:
    for rule in RULES:
        if reason := rule(survey, case):
            return reason
    return ""
