"""Values that follow the clock: relative dates, stamps and the year of a copyright."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice, product

from nitpicker.domain.archive.changes import Change, Minor, Noise
from nitpicker.domain.changes.noise.survey import Candidate, Survey
from nitpicker.domain.changes.swaps import Swap
from nitpicker.domain.text.ages import age_of, without_ages
from nitpicker.domain.text.dates import Moment, moments_of

_SLACK = timedelta(minutes=2)
_SUMMER_TIME = timedelta(hours=1)
# If less than this part of a unit has passed, an edit is likelier than a tick of the clock.
_LEAST_PART = 8
_NEAR = 24  # characters
_FEWEST_PAGES = 3
_MOST_PAGES_READ = 5
_COPYRIGHT = re.compile(r"©|\(c\)|copyright", re.IGNORECASE)
_DEADLINE = re.compile(
    r"\bends?\b|end_?(?:date|time|at)|until|till|deadline|due\b|expir|clos|open|start|launch"
    r"|countdown|sale|offer|まで|締|期限|開催|開始|終了|休",
    re.IGNORECASE,
)


def aged(survey: Survey, case: Candidate) -> str:
    """The rule for a relative date that has moved forward by the time between the two runs."""
    url, change, swap = case
    if not (swap and swap.is_figure):
        return ""
    old, new = age_of(swap.old), age_of(swap.new)
    for then, now in survey.clocks(url) if old else ():
        assert old
        if new and old.moves_to(new, now - then):
            is_likely = _LEAST_PART * (now - then) >= min(old.unit, new.unit)
            if is_likely or _is_among_ages(survey, url, change):
                return Noise.RELATIVE_DATE
        # After a while many sites show the date instead.
        since = then - old.amount
        if any(day.lies_in(since - old.unit, since) for day in moments_of(swap.new)):
            return Noise.RELATIVE_DATE
    return ""


def stamped(survey: Survey, case: Candidate) -> str:
    """The rule for a stamp that showed the last run's or build's time, and now this one's."""
    url, change, swap = case
    if not (swap and swap.is_figure):
        return ""
    if _COPYRIGHT.search(change.texts[1]):
        for then, now in survey.clocks(url):
            if swap.old.replace(str(then.year), str(now.year)) == swap.new:
                return Noise.DATE_STAMP
    for old, new, then, now in _readings(survey, url, swap):
        elapsed = now - then
        if _LEAST_PART * elapsed < new.length or _is_a_deadline(change, swap):
            continue
        drift = abs(new.start - old.start - elapsed) - _SUMMER_TIME * (elapsed > 12 * _SUMMER_TIME)
        is_live = old.lies_in(then - _SLACK, then + _SLACK) and drift <= new.length + _SLACK
        is_built = old.lies_in(then - elapsed, then) and _is_sitewide_stamp(survey, case)
        if (is_live and new.lies_in(now - _SLACK, now + _SLACK)) or (
            is_built and new.lies_in(then, now)
        ):
            return Noise.DATE_STAMP
    return ""


def seems_a_stamp(survey: Survey, case: Candidate) -> str:
    """The rule for a date in code, or on most pages, that now lies after the last run."""
    url, change, swap = case
    if not (swap and swap.is_figure):
        return ""
    is_fresh = any(
        new.lies_in(then - _SLACK, now + _SLACK)
        for _, new, then, now in _readings(survey, url, swap)
    )
    is_hidden = change.is_code or any(change.urls)
    if is_fresh and (
        (is_hidden and not _is_a_deadline(change, swap)) or _is_sitewide_stamp(survey, case)
    ):
        return Minor.STAMP
    return ""


def _readings(
    survey: Survey, url: str, swap: Swap
) -> Iterator[tuple[Moment, Moment, datetime, datetime]]:
    """Each way in which it is a date that has moved forward, with each clock."""
    for old, new in product(moments_of(swap.old), moments_of(swap.new)):
        if new.start > old.start:
            yield from ((old, new, then, now) for then, now in survey.clocks(url))


def _is_sitewide_stamp(survey: Survey, case: Candidate) -> bool:
    assert case.swap
    most = max(_FEWEST_PAGES, survey.evidence.pages // 2 + 1)
    return len(survey.spread(case.swap).pages) >= most and not _is_a_deadline(
        case.change, case.swap
    )


def _is_a_deadline(change: Change, swap: Swap) -> bool:
    before, _, after = change.texts[1].partition(swap.new)
    return bool(_DEADLINE.search(f"{swap.name} {before[-_NEAR:]} {after[: _NEAR // 4]}"))


def _is_among_ages(survey: Survey, url: str, change: Change) -> bool:
    """Whether the same words stand around other ages, on its page or on pages of its template."""
    after, templates = survey.evidence.after, survey.evidence.templates
    alike = (u for u, key in templates.items() if u != url and key == templates.get(url))
    text, others = change.texts[1], 0
    for page in (url, *islice(alike, _MOST_PAGES_READ)):
        content = after.content(page)
        for line in content.lines if content else ():
            if line.text != text and (form := without_ages(line.text)) != line.text:
                if form == without_ages(text):
                    return True
                others += line.block.region == change.region
    return others >= _FEWEST_PAGES
