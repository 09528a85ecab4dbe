"""A relaunch in words and as tables."""

from collections.abc import Iterator

from nitpicker.domain.relaunch.results import Arrival, CheckedUrl, Problem, RelaunchResult
from nitpicker.domain.reporting.table import Row, Table
from nitpicker.domain.reporting.text import shown_time
from nitpicker.domain.text.words import Words
from nitpicker.domain.urls import readable


def total_of(result: RelaunchResult, _: Words) -> str:
    counts = result.counts
    parts = [
        _.plural("{n} arrives safely", "{n} arrive safely", counts[Arrival.SAFE]),
        _.plural("{n} needs work", "{n} need work", counts[Arrival.NEEDS_WORK]),
    ]
    if count := counts[Arrival.NOT_CHECKED]:
        parts.append(_.plural("{n} could not be checked", "{n} could not be checked", count))
    if count := counts[Arrival.REMOVED]:
        parts.append(_.plural("{n} was removed on purpose", "{n} were removed on purpose", count))
    told = _(", ").join(parts)
    return _.plural("{n} old URL: {told}", "{n} old URLs: {told}", len(result.urls), told=told)


def remarks_on(result: RelaunchResult, _: Words) -> Iterator[str]:
    if result.is_hidden:
        yield _("The staging site is noindex as a whole. Check again when it is live.")


def arrival_name(arrival: Arrival, _: Words) -> str:
    names = {
        Arrival.NEEDS_WORK: _("Needs work"),
        Arrival.NOT_CHECKED: _("Could not be checked"),
        Arrival.REMOVED: _("Removed on purpose"),
        Arrival.SAFE: _("Arrives safely"),
    }
    return names[arrival]


def problem_in(row: CheckedUrl, problem: Problem, _: Words) -> str:
    match problem:
        case Problem.GONE if row.redirects:
            return _("It redirects to a page that is gone ({status})", status=row.status)
        case Problem.GONE:
            return _("It is gone ({status}), with no redirect", status=row.status)
        case Problem.ERROR:
            return _("It ends in an error: {cause}", cause=row.detail or row.status)
        case Problem.NOT_CHECKED:
            return _("It could not be read: {cause}", cause=row.detail)
        case Problem.NOT_AS_MAPPED if row.is_removed:
            return _("The map says that it was removed, but it does not answer 404 or 410")
        case Problem.CHAIN:
            return _("It takes a chain of {n} redirects", n=row.hops)
        case Problem.OTHER_CANONICAL:
            return _("The new page names {url} as its canonical URL", url=readable(row.detail))
    plain = {
        Problem.SOFT_404: _("It leads to an error page that answers 200"),
        Problem.LOOP: _("Its redirects loop"),
        Problem.CATCH_ALL: _("It leads to the home page or another catch-all"),
        Problem.WRONG_PAGE: _("It leads to the wrong page"),
        Problem.NOT_AS_MAPPED: _("It leads elsewhere than the map says"),
        Problem.WEAK_MATCH: _("The match is weak, so check by hand that this is the same page"),
        Problem.DOUBTFUL_MAP: _("It follows the map, but another page has its content"),
        Problem.TEMPORARY: _("Its redirect is not a permanent one (301 or 308)"),
        Problem.LOST_TITLE: _("The new page has lost its own title"),
        Problem.LOST_DESCRIPTION: _("The new page has lost its own description"),
        Problem.LOST_TEXT: _("The new page has lost most of its text"),
        Problem.NOINDEX: _("The new page is noindex"),
    }
    return plain[problem]


def facts_of(result: RelaunchResult, _: Words) -> list[tuple[str, str]]:
    return [
        (_("Old site"), _("{url}, after run {n}", url=readable(result.start), n=result.run)),
        (_("New site"), readable(result.to or result.start)),
        (_("Checked at"), shown_time(result.checked_at)),
    ]


def tables_of(result: RelaunchResult, _: Words) -> tuple[Table, Table]:
    """The total, and a row for each old URL."""
    summary: list[Row] = [*facts_of(result, _), *(("", text) for text in remarks_on(result, _))]
    columns = (
        *(_("Old URL"), _("Title"), _("Result"), _("Problems"), _("Status")),
        *(_("Redirects"), _("Leads to"), _("The map says"), _("Should lead to")),
    )
    rows = (
        (
            *(readable(row.url), row.title, arrival_name(row.arrival, _)),
            "\n".join(problem_in(row, problem, _) for problem in row.problems),
            *(row.status, row.hops, readable(row.target)),
            "410" if row.is_removed else readable(row.expected or ""),
            readable(row.suggestion or ""),
        )
        for row in result.urls
    )
    return (
        Table(_("Summary"), (_("Relaunch"), total_of(result, _)), summary),
        Table(_("Old URLs"), columns, rows),
    )
