"""The words for a site's status, which the terminal and the index share."""

from collections.abc import Sequence
from datetime import timedelta

from nitpicker.domain.changes.wording import with_the_rest
from nitpicker.domain.reporting.text import shortened, shown_day, shown_url
from nitpicker.domain.reporting.verdict import VerdictLevel
from nitpicker.domain.sites.status import OpenError, SiteStatus
from nitpicker.domain.text.words import Words

_LONGEST = 200


def level_name(level: VerdictLevel, _: Words) -> str:
    return {
        VerdictLevel.ACTION: _("Needs action"),
        VerdictLevel.INCOMPLETE: _("Incomplete"),
        VerdictLevel.OK: _("OK"),
    }[level]


def tally_of(sites: Sequence[SiteStatus], _: Words) -> str:
    action, incomplete, ok = (sum(s.verdict.level is one for s in sites) for one in VerdictLevel)
    parts = [
        action and _.plural("{n} needs action", "{n} need action", action),
        incomplete and _.plural("{n} is incomplete", "{n} are incomplete", incomplete),
        ok and _.plural("{n} is OK", "{n} are OK", ok),
    ]
    what = _(", ").join(str(part) for part in parts if part)
    return _.plural("{n} site: {what}.", "{n} sites: {what}.", len(sites), what=what)


def age_of(site: SiteStatus, _: Words) -> str:
    if site.age is None:
        return _("No good run")
    if site.age >= timedelta(days=2):
        return _.plural("{n} day ago", "{n} days ago", site.age.days)
    if hours := site.age // timedelta(hours=1):
        return _.plural("{n} hour ago", "{n} hours ago", hours)
    return _("Within the hour")


def where_and_since(error: OpenError, _: Words) -> str:
    count, day = len(error.urls), error.since and shown_day(error.since)
    where = shown_url(error.urls[0]) if count == 1 else _.plural("{n} page", "{n} pages", count)
    since = _("since {day}", day=day) if day else _("since a day that is not on record")
    return _("{since}, on {where}", since=since, where=where) if count else since


def no_changes(site: SiteStatus, _: Words) -> str:
    return _("No changes") if site.is_updated else _("No update yet") if site.url else "–"


def lines_of(site: SiteStatus, most: int, _: Words) -> list[str]:
    """What there is to say below a site's verdict, with `most` errors and as many changes."""
    errors = [
        f"{mark} {shortened(error.message, _LONGEST)} ({where_and_since(error, _)})"
        for mark, some in (("!", site.harm), ("-", site.errors))
        for error in some
    ]
    changes = [f"~ {shortened(change.summary, _LONGEST)}" for change in site.changes]
    return [
        *(f"? {gap}" for gap in site.verdict.gaps),
        *with_the_rest(errors[:most], len(errors), _),
        *with_the_rest(changes[:most], len(changes), _),
    ]


def row_of(site: SiteStatus, _: Words) -> tuple[str, ...]:
    count = len(site.changes)
    return (
        site.name,
        level_name(site.verdict.level, _),
        _(", ").join(site.verdict.faults) or "–",
        _.plural("{n} change", "{n} changes", count) if count else no_changes(site, _),
        age_of(site, _),
    )


def headings(_: Words) -> tuple[str, ...]:
    return _("Site"), _("State"), _("To fix"), _("Latest changes"), _("Last good run")
