"""What writes a report's file. A writer replaces `output` in one step, or leaves it as it was."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from nitpicker.domain.reporting.table import Table
from nitpicker.domain.text.words import Words

if TYPE_CHECKING:  # every command imports this module
    from nitpicker.domain.relaunch.results import RelaunchResult
    from nitpicker.domain.reporting.report import Report
    from nitpicker.domain.sites.status import SiteStatus


class ReportWriter(Protocol):
    """Writes a whole Report in a format of its own, such as HTML."""

    def write(self, report: "Report", output: Path) -> None: ...


class IndexWriter(Protocol):
    """Writes the status of several sites as one page."""

    def write(
        self, sites: "Sequence[SiteStatus]", now: datetime, words: Words, output: Path
    ) -> None: ...


class RelaunchWriter(Protocol):
    """Writes the result of a relaunch check as one page."""

    def write(self, result: "RelaunchResult", words: Words, output: Path) -> None: ...


class TableWriter(Protocol):
    """Writes a report's tables to a file of one format."""

    def write(self, tables: Sequence[Table], output: Path) -> None: ...


class Spreadsheets(Protocol):
    """An online spreadsheet by its URL. `credentials` is the file that gives access to it."""

    def check(self, url: str, credentials: Path | None) -> None:
        """Refuse what can be refused without a request."""

    def write(self, tables: Sequence[Table], url: str, credentials: Path | None) -> None:
        """Replace the tabs of these tables all at once, or leave them as they were."""
