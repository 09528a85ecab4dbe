"""The tables of a workbook, in order, under the names that `--table` and `query` take."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import FindingState
from nitpicker.domain.archive.changes import PAIR_NAMES, Changes
from nitpicker.domain.archive.events import EventKind
from nitpicker.domain.changes import wording
from nitpicker.domain.changes.causes.cause import summary_of
from nitpicker.domain.errors import NitpickerError
from nitpicker.domain.reporting import link_tables
from nitpicker.domain.reporting.diffs import side_of
from nitpicker.domain.reporting.headline import remarks_of
from nitpicker.domain.reporting.page_list import page_list
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.results import Results
from nitpicker.domain.reporting.table import Row, Table
from nitpicker.domain.reporting.targets import Condition
from nitpicker.domain.reporting.text import shown_time, shown_url
from nitpicker.domain.text.words import Words

NOT_ANALYZED = "the latest run has not been analyzed; run `nitpicker analyze`"


def summary(report: Report) -> Table:
    return Table("Summary", ("Section", "Item", "Value"), _summary_rows(report))


def changes(report: Report) -> Table:
    """Return the table of events.

    The harmful come first, and a page with an edit of its own before those that share one.
    """
    _, events = report.words, {(event.run, event.url): event for event in report.events}
    ranked = dict.fromkeys((cause.run, url) for cause in report.causes for url in cause.urls)
    rows = (
        (
            event.run,
            shown_time(event.at),
            wording.kind_name(event.kind, _),
            event.harmful,
            shown_url(event.url),
            *edit,
        )
        for event in map(events.__getitem__, ranked | dict.fromkeys(events))
        # An edit that a page has twice, as in a header and a footer, is listed once.
        for edit in dict.fromkeys(_edits(event.changes, _)) or [("", "", "")]
    )
    columns = ("Run", "Time", "Kind", "Harmful", "URL", "Field", "Before", "After")
    return Table("Changes", columns, rows, "URL")


def causes(report: Report) -> Table:
    _ = report.words
    rows = (
        (
            cause.run,
            wording.kind_name(cause.kind, _),
            cause.harmful,
            shown_url(cause.urls[0]),
            summary_of(cause, _),
            len(cause.urls),
            "\n".join(map(shown_url, cause.urls)),
            report.is_mended(cause),
        )
        for cause in report.causes
    )
    columns = ("Run", "Kind", "Harmful", "URL", "Summary", "URL Count", "URLs", "Mended")
    return Table("Causes", columns, rows, "URL")


def findings(report: Report) -> Table:
    _ = report.words
    rows = (
        (
            *(found.id, _.term(found.state.value), _.term(found.severity.value)),
            *(found.analyzer, found.rule, found.message, found.code, shown_url(found.urls[0])),
            *(len(found.urls), found.first_run, found.why, found.fix, found.reason),
            "\n".join(map(shown_url, found.urls)),
            found.checked,
            "\n".join(fault.message for fault in found.alike),
        )
        for found in report.findings
    )
    columns = (
        *("ID", "State", "Severity", "Analyzer", "Rule", "Message", "Code", "URL", "URL Count"),
        *("First Run", "Why It Matters", "How to Fix It", "Accepted Because", "URLs", "Checked"),
        "Same Fix",
    )
    return Table("Findings", columns, rows, "URL")


def violations(report: Report) -> Table:
    _ = report.words
    rows = (
        found._replace(
            severity=_.term(found.severity),
            message=message_in(_, found.validator, found.rule, found.message),
            url=shown_url(found.url),
        )
        for found in (report.results or Results()).violations
    )
    columns = ("Validator", "Severity", "Rule", "Code", "Message", "URL")
    return Table("Violations", columns, rows, "URL")


TABLES: dict[str, Callable[[Report], Table]] = {
    "summary": summary,
    "changes": changes,
    "pages": page_list,
    "links": link_tables.links,
    "resources": link_tables.resources,
    "images": link_tables.images,
    "violations": violations,
    "discrepancies": link_tables.discrepancies,
    "referrers": link_tables.referrers,
    "resource-referrers": link_tables.resource_referrers,
    "causes": causes,
    "findings": findings,
}


def check_analyzed(name: str, report: Report) -> None:
    """Refuse a table that needs an analysis which is not there.

    A table that is empty for want of an analysis must not pass for a clean one.
    """
    if name in ("findings", "violations") and not (report.analyzers or report.results):
        raise NitpickerError(NOT_ANALYZED)


def translated_table(name: str, report: Report) -> Table:
    table, term = TABLES[name](report), report.words.term
    return replace(table, title=term(table.title), columns=list(map(term, table.columns)))


def _edits(changes: Changes, _: Words) -> Iterator[tuple[str, str, str]]:
    for name, (old, new) in changes.items():
        heading = wording.field_heading(name, _)
        if name in PAIR_NAMES:
            yield from ((heading, side_of(name, item.values(), _), "") for item in old)
            yield from ((heading, "", side_of(name, item.values(), _)) for item in new)
        elif (name, old, new) != ("status", None, 200):  # a new page that answers is no news
            yield heading, side_of(name, old, _), side_of(name, new, _)


def _summary_rows(report: Report) -> Iterator[Row]:
    _, now = report.words, report.words("Now")
    yield from ((_("Report"), _("Site"), shown_url(url)) for url in report.starts)
    yield _("Report"), _("Written"), shown_time(report.written)
    yield _("Report"), _("Verdict"), " ".join((report.verdict.headline, *remarks_of(report)))
    yield now, _("Pages"), len(report.pages)
    for condition in Condition:
        name = _("Links and resources: {condition}", condition=_.term(condition.value))
        yield now, name, report.conditions[condition]
    severities = Counter(found.severity for found in (report.results or Results()).violations)
    yield now, _("Violations"), severities.total() if report.results else _("not analyzed")
    for severity, count in severities.items():
        yield now, _("Violations: {severity}", severity=_.term(severity)), count
    for state in FindingState if report.analyzers else ():
        yield now, _("Findings: {state}", state=_.term(state.value)), len(report.findings_in(state))
    if unchecked := sum(not found.checked for found in report.to_fix):
        yield now, _("Findings: {state}", state=_("not checked again")), unchecked
    if report.period:
        first, last = report.period[0].number, report.period[-1].number
        section = _("Changes in run {run}", run=last if first == last else f"{first}–{last}")
        yield section, _("Causes"), len(report.causes)
        yield section, _("Harmful causes"), len(report.harmful)
        if report.mended:
            yield section, _("Broken and mended"), len(report.mended)
        kinds = Counter(event.kind for event in report.events)
        yield from ((section, wording.kind_name(k, _).capitalize(), kinds[k]) for k in EventKind)
    for run in reversed(report.runs):
        values = {
            "run": run.number,
            "mode": _.term(run.mode.value),
            "time": shown_time(run.started),
        }
        yield _("URLs visited"), _("Run {run} ({mode}), {time}", **values), run.counts.pages
