"""The tables of a workbook, in order, under the names that `--table` takes."""

from collections.abc import Callable, Iterator

from nitpicker.domain.events import EventKind
from nitpicker.domain.reporting import link_tables
from nitpicker.domain.reporting.edits import Edit, edits_of
from nitpicker.domain.reporting.findings import Findings
from nitpicker.domain.reporting.page_list import page_list
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.table import Row, Table
from nitpicker.domain.reporting.targets import Condition
from nitpicker.domain.reporting.text import shown_time, shown_url


def summary(report: Report) -> Table:
    return Table("Summary", ("Section", "Item", "Value"), _summary_rows(report))


def changes(report: Report) -> Table:
    rows = (
        (
            event.run,
            shown_time(event.at),
            event.kind.value,
            event.url in report.harmful,
            shown_url(event.url),
            *edit,
        )
        for event in report.ranked_events
        for edit in edits_of(event.changes) or [Edit("", "", "")]
    )
    columns = ("Run", "Time", "Kind", "Harmful", "URL", "Field", "Before", "After")
    return Table("Changes", columns, rows)


def violations(report: Report) -> Table:
    found = (report.findings or Findings()).violations
    rows = (violation._replace(url=shown_url(violation.url)) for violation in found)
    return Table("Violations", ("Validator", "Severity", "Rule", "Code", "Message", "URL"), rows)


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
}


def _summary_rows(report: Report) -> Iterator[Row]:
    yield "Report", "Site", shown_url(report.site)
    yield "Report", "Written", shown_time(report.written)
    yield "Now", "Pages", len(report.inventory.pages)
    for condition in Condition:
        yield "Now", f"Links and resources: {condition}", report.conditions[condition]
    yield "Now", "Violations", report.severities.total() if report.findings else "not analyzed"
    for severity, count in report.severities.items():
        yield "Now", f"Violations: {severity}", count
    for kind in EventKind if report.is_update else ():
        yield f"Changes in run {report.runs[-1].number}", kind.capitalize(), report.kinds[kind]
    for run in reversed(report.runs):
        name = f"Run {run.number} ({run.mode}), {shown_time(run.started)}"
        yield "URLs visited", name, run.counts.pages
