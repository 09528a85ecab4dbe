"""What writes a report's file."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # every command imports this module
    from nitpicker.domain.reporting.report import Report
    from nitpicker.domain.reporting.table import Table


class ReportWriter(Protocol):
    def write(self, report: "Report", tables: Sequence["Table"], output: Path) -> None:
        """Replace `output` in one step, or leave it as it was. A spreadsheet holds `tables`."""
