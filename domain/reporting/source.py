"""What a report reads from an archive. Each format reads only what it shows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol

from nitpicker.domain.archive.events import Event
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import Look
from nitpicker.domain.archive.page import Page
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.archive.uses import Referrer
from nitpicker.domain.reporting.inventory import Inventory


class ReportSource(Protocol):
    """The parts of an archive that a report may ask for."""

    def events(self, first_run: int, last_run: int) -> list[Event]: ...

    def inventory(self) -> Inventory: ...

    def titles(self) -> Sequence[str]:
        """Return the titles of all pages that answer, whatever the inventory is limited to."""

    def whole_pages(self, urls: Sequence[str], children: bool = True) -> Iterator[Page]:
        """Yield these pages, a few at a time. Their `children` are their links and images."""

    def referrers(self, urls: Collection[str]) -> Mapping[str, Sequence[Referrer]]: ...

    def analysis(self) -> bytes | None:
        """Return `report.json`."""

    def reach(self) -> Reach: ...

    def ledger(self) -> Ledger: ...

    def looks(self) -> list[Look]: ...

    def picture(self, digest: str) -> bytes: ...
