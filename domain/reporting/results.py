"""The stored results of `analyze`, whether ours or the original's."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from nitpicker.domain.errors import ArchiveError
from nitpicker.domain.reporting.table import Cell
from nitpicker.domain.text.words import ENGLISH, Words, reworded

# axe's impacts and the linters' levels, in one order.
_SEVERITIES = ("critical", "error", "serious", "warning", "moderate", "minor", "info")
# What the built-in analyzers note beside their figures.
NOTES = (
    "no main content found",
    "Ran against the stored HTML with its stylesheets, without scripts",
    "Ran against the stored HTML without scripts or {urls}; colours are not judged",
)
_POSITION = re.compile(r" \(\d+:\d+\)$")


class StoredViolation(NamedTuple):
    """A violation as it was read back.

    The original's linters end `url` with a position, as in ` (23:1)`.
    """

    validator: str
    severity: str
    rule: str
    code: str
    message: str
    url: str

    @property
    def page(self) -> str:
        return _POSITION.sub("", self.url)


@dataclass(frozen=True, slots=True)
class Results:
    """The analyzers' `columns`, each page's `cells` under them, and violations, worst first."""

    columns: Sequence[str] = ()
    cells: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    violations: Sequence[StoredViolation] = ()
    keys: Sequence[tuple[str, str]] = ()  # of each column, with "value" or "note"

    def cells_of(self, url: str, _: Words = ENGLISH) -> Sequence[Cell]:
        cells = self.cells.get(url) or [None] * len(self.columns)
        return [_worded(cell, _) if isinstance(cell, str) else cell for cell in cells]


@lru_cache(maxsize=256)
def _worded(cell: str, _: Words) -> str:
    return reworded(cell, NOTES, (), _)


def read_results(report_json: bytes, unlinked: Collection[str]) -> Results:
    try:
        report = json.loads(report_json)
        violations = [
            StoredViolation._make(str(found.get(name) or "") for name in StoredViolation._fields)
            for found in report.get("violations") or ()
        ]
        columns, keys, cells = _page_columns(report.get("pageData") or {})
    except (ValueError, TypeError, AttributeError):
        raise ArchiveError(
            "the archive's analysis/report.json is damaged; run `nitpicker analyze` again"
        ) from None
    current = [violation for violation in violations if violation.page not in unlinked]
    return Results(columns, cells, sorted(current, key=lambda v: severity_rank(v.severity)), keys)


def severity_rank(severity: str) -> int:
    return _SEVERITIES.index(severity) if severity in _SEVERITIES else len(_SEVERITIES)


def _page_columns(
    page_data: Mapping[str, Any],
) -> tuple[list[str], list[tuple[str, str]], dict[str, Sequence[Cell]]]:
    """Return the analyzers' columns.

    Notes get columns of their own, after the values, where a filter can reach them.
    """
    headers, pages = page_data.get("headers") or {}, page_data.get("data") or {}

    def part(page: Mapping[str, Any], key: str, name: str) -> Cell:
        return _cell((page.get(key) or {}).get(name))

    noted = [key for key in headers if any(part(page, key, "note") for page in pages.values())]
    columns = [*map(str, headers.values()), *(f"{headers[key]} (note)" for key in noted)]
    parts = [*((key, "value") for key in headers), *((key, "note") for key in noted)]
    return (
        columns,
        parts,
        {url: [part(page, *which) for which in parts] for url, page in pages.items()},
    )


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return json.dumps(value, ensure_ascii=False)
