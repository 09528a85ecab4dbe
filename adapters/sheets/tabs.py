"""The requests that put tables into a spreadsheet. Rows go to hidden drafts first."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

from nitpicker.domain.errors import NitpickerError
from nitpicker.domain.reporting.table import Row, Table

MOST_CELLS = 10_000_000
_BYTES_IN_A_BATCH = 1_500_000  # Google advises at most 2 MB
_MARK = "nitpicker"
_DRAFT = "draft"
_TABLE = "table"  # followed by a colon and the tab's title, except from the first release

Request = dict[str, Any]


class SheetTab(NamedTuple):
    """A tab that the spreadsheet has.

    `mark` is None for a tab that is not ours. One that somebody has renamed is theirs.
    """

    id: int
    title: str
    cells: int
    mark: str | None
    filter: Mapping[str, Any] | None

    @classmethod
    def of(cls, sheet: Mapping[str, Any]) -> "SheetTab":
        properties, notes = sheet["properties"], sheet.get("developerMetadata", ())
        grid = properties.get("gridProperties", {})
        marks = (note.get("metadataValue") for note in notes if note.get("metadataKey") == _MARK)
        cells = grid.get("rowCount", 0) * grid.get("columnCount", 0)
        number, title = properties.get("sheetId", 0), properties["title"]
        ours = {_TABLE, _mark_of(title), *[_DRAFT] * (title == _draft_name(number))}
        mark = next((mark for mark in marks if mark in ours), None)
        return cls(number, title, cells, mark, sheet.get("basicFilter"))


class Draft(NamedTuple):
    """A hidden tab that a table is written to before it takes its place."""

    id: int
    title: str  # of the tab that it is for
    rows: list[Row]

    @property
    def name(self) -> str:
        return _draft_name(self.id)

    @property
    def grid(self) -> dict[str, int]:
        # A frozen header needs a row below it.
        return {"rowCount": max(2, len(self.rows)), "columnCount": len(self.rows[0])}


class TabReplacement:
    """The requests that replace our tabs with drafts.

    Making one refuses what would pass the cell limit, or overwrite somebody's own tab.
    """

    def __init__(self, tables: Sequence[Table], tabs: Sequence[SheetTab]) -> None:
        self._by_title = {tab.title.casefold(): tab for tab in tabs if tab.mark != _DRAFT}
        self._left_over = [tab.id for tab in tabs if tab.mark == _DRAFT]
        self._free_ids = count(1)
        self._taken = {tab.id for tab in tabs}
        self.drafts: list[Draft] = []
        room = MOST_CELLS - sum(tab.cells for tab in self._by_title.values())
        for table in tables:
            old, width = self._by_title.get(table.title.casefold()), len(table.columns)
            if old and old.mark is None:
                raise NitpickerError(
                    f"the spreadsheet has a tab {old.title!r} that Nitpicker did not write; "
                    "rename or delete it"
                )
            rows = [table.header(), *islice(table.rows(), max(0, room) // width)]
            # For a moment, a table's cells are both in its draft and in its tab.
            cells = max(2, len(rows)) * width
            room -= cells + max(0, cells - (old.cells if old else 0))
            if room < 0:
                raise NitpickerError(
                    f"with the table {table.title!r}, the spreadsheet would pass Google's limit of "
                    f"{MOST_CELLS:,} cells; write one table with `nitpicker report --table`, or an "
                    '.xlsx file (in a site file, replace sheet with report = "NAME.xlsx")'
                )
            self.drafts.append(Draft(self._new_id(), table.title, rows))
        # A whole report also replaces what an earlier one wrote in another language.
        written = {draft.title.casefold() for draft in self.drafts}
        self._outdated = [
            tab.id
            for title, tab in self._by_title.items()
            if title not in written and tab.mark == _mark_of(title) and len(tables) > 1
        ]

    def preparing(self) -> list[Request]:
        requests = deleting(self._left_over)
        for draft in self.drafts:
            hidden = {"title": draft.name, "hidden": True, "gridProperties": draft.grid}
            requests += _adding(draft.id, hidden, _DRAFT)
        return requests

    def finishing(self) -> list[Request]:
        """Return the batch that puts the drafts in place.

        One batch is atomic. A tab keeps its id, so formulas that read it go on working.
        """
        requests: list[Request] = []
        for draft in self.drafts:
            old = self._by_title.get(draft.title.casefold())
            tab, grid = old.id if old else self._new_id(), draft.grid | {"frozenRowCount": 1}
            if old:
                fields = "gridProperties(rowCount,columnCount,frozenRowCount)"
                resized = {"properties": {"sheetId": tab, "gridProperties": grid}, "fields": fields}
                # Google refuses to paste over rows that a filter hides.
                requests.append({"clearBasicFilter": {"sheetId": tab}})
                requests.append(
                    {"updateCells": {"range": {"sheetId": tab}, "fields": "userEnteredValue"}}
                )
                requests.append({"updateSheetProperties": resized})
            else:
                properties = {"title": draft.title, "gridProperties": grid}
                requests += _adding(tab, properties, _mark_of(draft.title))
            ranges = {"source": {"sheetId": draft.id}, "destination": {"sheetId": tab}}
            requests.append({"copyPaste": ranges | {"pasteType": "PASTE_VALUES"}})
        return requests + deleting([*(draft.id for draft in self.drafts), *self._outdated])

    def filtering(self) -> list[Request]:
        """Put back the filters that `finishing` clears, over all the new rows."""
        requests: list[Request] = []
        for draft in self.drafts:
            if (old := self._by_title.get(draft.title.casefold())) and old.filter:
                kept = {k: v for k, v in old.filter.items() if k in ("filterSpecs", "sortSpecs")}
                whole = {"range": {"sheetId": old.id}}
                requests.append({"setBasicFilter": {"filter": kept | whole}})
        return requests

    def _new_id(self) -> int:
        return next(number for number in self._free_ids if number not in self._taken)


def deleting(ids: Sequence[int]) -> list[Request]:
    return [{"deleteSheet": {"sheetId": number}} for number in ids]


def batches(draft: Draft) -> Iterator[Request]:
    """Yield the bodies that fill a draft. RAW keeps a text that starts with = a text."""
    start, size = 0, 0
    for end, row in enumerate(draft.rows, 1):
        size += len(json.dumps(row))
        if size >= _BYTES_IN_A_BATCH or end == len(draft.rows):
            values = [["" if cell is None else cell for cell in r] for r in draft.rows[start:end]]
            data = {"range": f"'{draft.name}'!A{start + 1}", "values": values}
            yield {"valueInputOption": "RAW", "data": [data]}
            start, size = end, 0


def _mark_of(title: str) -> str:
    return f"{_TABLE}:{title.casefold()}"


def _draft_name(number: int) -> str:
    return f"nitpicker draft {number}"


def _adding(number: int, properties: Request, mark: str) -> list[Request]:
    note = {"metadataKey": _MARK, "metadataValue": mark, "visibility": "DOCUMENT"}
    placed = {"developerMetadata": note | {"location": {"sheetId": number}}}
    added = {"properties": properties | {"sheetId": number}}
    return [{"addSheet": added}, {"createDeveloperMetadata": placed}]
