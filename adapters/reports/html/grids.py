"""The columns and rows of the report's four searchable tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from nitpicker.adapters.reports.html.packing import Column, as_json, pack
from nitpicker.domain.indexing import is_noindex
from nitpicker.domain.reporting.diffs import EventDiff, event_diffs
from nitpicker.domain.reporting.findings import Findings
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.table import Cell, Row
from nitpicker.domain.reporting.targets import Condition, Target
from nitpicker.domain.reporting.text import plain, shortened, shown_url

_LONGEST_TEXT = 1000


def changes(report: Report, draw: Callable[[EventDiff], str]) -> str:
    columns = (
        Column("URL", "url"),
        Column("Change", "badge", filter=True),
        Column("Harmful", "badge", filter=True),
        Column("Title"),
        Column("What differs"),
        Column("Differences", "markup", detail=True),
    )
    rows = (
        (
            shown_url(diff.event.url),
            diff.event.kind.capitalize(),
            "Harmful" if diff.event.url in report.harmful else "",
            _short(report.inventory.title_of(diff.event.url)),
            ", ".join(field.label for field in diff.fields),
            draw(diff) if diff.fields else "",
        )
        for diff in event_diffs(report)
    )
    return pack(columns, rows)


def pages(report: Report) -> str:
    inventory, findings = report.inventory, report.findings or Findings()
    columns = (
        Column("URL", "url"),
        Column("Title"),
        Column("Status", "badge", filter=True),
        Column("Indexing", filter=True),
        Column("Linked from", "number"),
        Column("Links", "number"),
        Column("Broken", "number"),
        Column("Violations", "number", detail=report.findings is None),
        Column("Broken links and resources", "urls", detail=True),
        Column("Description", detail=True),
        Column("Language", filter=True, detail=True),
        Column("Canonical", "url", detail=True),
        Column("Redirected from", "urls", detail=True),
        *(Column(plain(label), detail=True) for label in findings.columns),
    )

    def rows() -> Iterator[Row]:
        for page in inventory.pages:
            target, broken = inventory.target(page.url), inventory.broken_on(page)
            yield (
                shown_url(page.url),
                _short(target.title),
                _status(target),
                "noindex" if is_noindex(page) else "index",
                len(target.referrers()),
                len(page.links),
                len(broken),
                report.violation_counts[page.url] if report.findings else None,
                "\n".join(shown_url(item.url) for item in broken),
                _short(page.meta.description),
                _short(page.meta.lang),
                shown_url(page.meta.canonical or ""),
                "\n".join(map(shown_url, target.redirected_from)),
                *map(_finding, findings.cells_of(page.url)),
            )

    return pack(columns, rows())


def links(report: Report) -> str:
    inventory = report.inventory
    columns = (
        Column("URL", "url"),
        Column("Condition", "badge", filter=True),
        Column("Status", filter=True),
        Column("Type", filter=True),
        Column("Title or remark"),
        Column("Pages", "number"),
        Column("Content type", detail=True),
        Column("Redirected from", "urls", detail=True),
        Column("Found on", "mentions", detail=True),
    )
    numbers = {page.url: number for number, page in enumerate(inventory.pages)}
    worst_first = list(Condition)
    targets = [*inventory.links, *inventory.resources]
    rows = (
        (
            _url(target),
            target.condition.value,
            _status(target),
            target.kind,
            _short(target.remark or target.title),
            len(target.referrers()),
            _short(target.content_type),
            "\n".join(map(shown_url, target.redirected_from)),
            _mentions(target, numbers),
        )
        for target in sorted(targets, key=lambda target: worst_first.index(target.condition))
    )
    return pack(columns, rows, [shown_url(url) for url in numbers])


def violations(report: Report) -> str:
    columns = (
        Column("Page", "url"),
        Column("Severity", "badge", filter=True),
        Column("Analyzer", filter=True),
        Column("Rule", filter=True),
        Column("Message"),
        Column("Position", detail=True),
        Column("Code", "code", detail=True),
    )
    rows = (
        (
            shown_url(found.page),
            found.severity.capitalize(),
            found.validator,
            found.rule,
            _short(found.message),
            found.url.removeprefix(found.page).strip(" ()"),
            _short(found.code),
        )
        for found in (report.findings or Findings()).violations
    )
    return pack(columns, rows)


def _mentions(target: Target, numbers: Mapping[str, int]) -> str:
    """Return [link text, the redirect it goes through, steps between page numbers], as JSON."""
    groups: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for page, link in target.mentions():
        groups[link.text, link.url].add(numbers[page])
    encoded = [
        [
            _short(text),
            "" if url == target.url else plain(shown_url(url)),
            [after - before for before, after in pairwise([0, *sorted(found)])],
        ]
        for (text, url), found in groups.items()
    ]
    return as_json(encoded) if encoded else ""


def _url(target: Target) -> str:
    """The original stores whole `data:` URLs, which can be megabytes long."""
    return _short(target.url) if target.url.startswith("data:") else shown_url(target.url)


def _status(target: Target) -> str:
    if target.status is None:
        return ""
    return str(target.status) if target.status > 0 else target.status_text


def _finding(cell: Cell) -> str:
    return "" if cell is None else "yes" if cell is True else _short(str(cell))


def _short(text: str | None) -> str:
    return shortened(text or "", _LONGEST_TEXT)
