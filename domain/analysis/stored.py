"""The three files under `analysis/`, in the original's shapes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nitpicker.domain.analysis.analyzer import Cell, Finding, Severity

MAIN_CONTENTS_COLUMNS = {
    "wordCount": "Word count",
    "headings": "Heading count",
    "images": "Image count",
    "table": "Table count",
}
# The original's columns keep its keys. Those of any other analyzer are stored as NAME:KEY.
_OWNERS = dict.fromkeys(MAIN_CONTENTS_COLUMNS, "main-contents")
_SEARCH_PREFIXES = ("keyword", "selector")


@dataclass(frozen=True, slots=True, kw_only=True)
class Violation:
    """A finding with its page. `validator` is the analyzer's name."""

    validator: str
    severity: Severity
    rule: str
    code: str
    message: str
    url: str

    @classmethod
    def of(cls, validator: str, url: str, finding: Finding) -> "Violation":
        return cls(
            validator=validator,
            severity=finding.severity,
            rule=finding.rule,
            code=finding.code,
            message=finding.message,
            url=url,
        )

    def as_json(self) -> dict[str, str]:
        return {name: str(getattr(self, name)) for name in self.__slots__}


def is_free_name(name: str) -> bool:
    """Whether an analyzer of this name would own no column but its own."""
    return owner_of(name) == owner_of(f"{name}:key") == name


def owner_of(key: str) -> str:
    prefix, colon, _ = key.partition(":")
    if colon:
        return "search" if prefix in _SEARCH_PREFIXES else prefix
    return _OWNERS.get(key, key)


@dataclass(slots=True)
class StoredAnalysis:
    """The results of all analyzers, as the archive holds them.

    What other analyzers wrote is passed on untouched, whatever its fields.
    """

    headers: dict[str, Any] = field(default_factory=dict)
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    violations: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def read(cls, files: Mapping[str, bytes]) -> "StoredAnalysis | None":
        """Return None if the stored report is damaged."""
        if "report.json" not in files:
            return cls()
        try:
            report = json.loads(files["report.json"])
            table = report.get("pageData") or {}
            return cls(
                {**table.get("headers", {})},
                {url: {**row} for url, row in table.get("data", {}).items()},
                [{**violation} for violation in report.get("violations") or ()],
            )
        except (ValueError, TypeError, AttributeError, RecursionError):
            return None

    def replace(
        self,
        name: str,
        columns: Mapping[str, str],
        cells: Mapping[str, Mapping[str, Cell]],
        violations: Sequence[Violation],
    ) -> None:
        """Put one analyzer's results in the place of its earlier ones."""
        for old_key in [key for key in self.headers if owner_of(key) == name]:
            del self.headers[old_key]
            for row in self.rows.values():
                row.pop(old_key, None)
        keys = {key: key if owner_of(key) == name else f"{name}:{key}" for key in columns}
        self.headers |= {keys[key]: str(heading) for key, heading in columns.items()}
        for url, row_cells in cells.items():
            for key, cell in row_cells.items():
                note = {} if cell.note is None else {"note": cell.note}
                self.rows.setdefault(url, {})[keys[key]] = {"value": cell.value, **note}
        self.violations = [old for old in self.violations if old.get("validator") != name]
        self.violations += [violation.as_json() for violation in violations]

    def files(self) -> dict[str, bytes]:
        rows = {url: row for url, row in self.rows.items() if row}
        table = _indented({"headers": self.headers, "data": rows})
        violations = _indented(self.violations)
        # Indenting is the slow part of `json`, so the report is made of the other two.
        members = b'\n"name": "general",\n"pageData": %b,\n"violations": %b' % (table, violations)
        report = b"{%b\n}" % members.replace(b"\n", b"\n  ")
        return {"report.json": report, "table.json": table, "violations.json": violations}


def _indented(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=2).encode(errors="backslashreplace")
