"""A page's result as bytes, which is how it leaves a worker and how it is cached."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from hashlib import sha256
from sys import intern
from typing import Any

from nitpicker.domain.analysis.analyzer import Cell, Finding, PageResult, Severity
from nitpicker.domain.analysis.built_in import NotedResult
from nitpicker.domain.errors import NitpickerError

# Raise it when the record, or the document that analyzers get, changes.
_FORMAT = 2
_LONGEST_ERROR = 300


def cache_key(*parts: str | bytes) -> bytes:
    digest = sha256(b"%d" % _FORMAT)
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b":%d:" % len(data))
        digest.update(data)
    return digest.digest()[:16]


def describe_error(error: BaseException, whole: bool = False) -> str:
    """Return one line that says what went wrong."""
    text = str(error).strip().partition("\n")[0][: None if whole else _LONGEST_ERROR]
    return text if isinstance(error, NitpickerError) else f"{type(error).__name__}: {text}"


def encode(result: PageResult, columns: Container[str]) -> bytes:
    """Raise TypeError or ValueError for what an analyzer may not return."""
    if not isinstance(result, PageResult):
        raise TypeError(f"analyze() must return a PageResult, not {type(result).__name__}")
    for key, cell in result.cells.items():
        if key not in columns:
            raise ValueError(f"the cell {key!r} is not among the analyzer's columns")
        if not (isinstance(cell, Cell) and isinstance(cell.value, str | int | float | None)):
            raise TypeError(f"the cell {key!r} must be a Cell of text, a number, a bool or None")
    cells = {key: (cell.value, cell.note and str(cell.note)) for key, cell in result.cells.items()}
    facts, parts = (result.facts, result.parts) if isinstance(result, NotedResult) else (None, ())
    record = [_rows(result.findings), cells, facts, _rows(parts)]
    return json.dumps(record, allow_nan=False, separators=(",", ":")).encode()


def decode(record: bytes) -> NotedResult:
    """Return a result without its facts, which `RecordedFacts` reads."""
    findings, cells, _, parts = json.loads(record)
    return NotedResult(
        findings=_findings(findings),
        cells={key: Cell(*cell) for key, cell in cells.items()},
        parts=_findings(parts),
    )


class RecordedFacts(Mapping[str, Any]):
    """Each page's facts, decoded when asked for. As objects they take ten times the memory."""

    def __init__(self, records: Mapping[str, bytes]) -> None:
        self._records = records

    def __getitem__(self, url: str) -> Any:
        return json.loads(self._records[url])[2]

    def __contains__(self, url: object) -> bool:
        return url in self._records

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)


def _rows(findings: Iterable[Finding]) -> list[tuple[str, ...]]:
    return [
        (str(f.rule), Severity(f.severity), str(f.message), str(f.code), str(f.subject))
        for f in findings
    ]


def _findings(rows: Iterable[list[str]]) -> list[Finding]:
    """Decode findings.

    A template's fault has the same texts on every page, so they are kept once.
    """
    return [
        Finding(rule=rule, severity=Severity(severity), message=message, code=code, subject=subject)
        for rule, severity, message, code, subject in (map(intern, row) for row in rows)
    ]
