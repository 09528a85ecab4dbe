"""Lists of URLs as people save them: text, CSV or TSV, with headings and other columns."""

import csv
import re
from collections import Counter
from io import StringIO
from typing import NamedTuple

from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls.typed_urls import is_url, without_password

_SEPARATORS = "\t,;|"
_PADDING = " \t\u3000\u00a0\u200b\ufeff\x1a'<>"
_TRAILING_COMMENT = re.compile(r"(?<!\s)\s++#.*")
_NUMBER = re.compile(r"[\d.,:/-]+")
_ANY_BASE = "https://base.invalid"


class UrlList(NamedTuple):
    """The URLs that a file gave, and what was wrong with its other lines."""

    urls: list[str]
    warnings: list[str]


class _Row(NamedTuple):
    """The cells of one line of a list, with its number."""

    line: int
    cells: list[str]


def parse_url_list(text: str, name: str, paths: bool = False) -> UrlList:
    """Take the column that holds the URLs. With `paths`, `/about/` counts as a URL."""
    if text.startswith("PK\x03\x04") or "\0" in text:
        raise UsageError(f"{name} is not text; save it as CSV or name its --encoding")
    try:
        separator, is_sure = _separator(text, name, paths)
        rows = _rows(text, separator if is_sure else None)
    except csv.Error as error:
        raise UsageError(f"{name} is not a list of URLs: {error}") from None
    column = _url_column(rows, paths)
    result = UrlList([], [])
    if separator and not is_sure:
        result.warnings.append(
            f"{name}: {separator!r} is read as part of the URLs; "
            "if it divides columns, add a heading line or name the file .csv"
        )
    for line, cells in rows:
        cell = cells[column] if column < len(cells) else ""
        if _is_url(cell, paths):
            result.urls.append(cell)
        elif result.urls or "://" in cell:  # what comes before the first URL is a heading
            shown = without_password(cell or next(filter(None, cells)))
            result.warnings.append(f"{name}, line {line}: not a URL, so left out: {shown[:80]!r}")
    return result


def _rows(text: str, separator: str | None) -> list[_Row]:
    lines = StringIO(text, newline=None)
    if separator is None:
        raw = [_Row(number, [line.strip().strip('"')]) for number, line in enumerate(lines, 1)]
    else:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        raw = [_Row(reader.line_num, cells) for cells in reader]
    rows = (_Row(line, [_cleaned(cell) for cell in cells]) for line, cells in raw)
    return [row for row in rows if any(row.cells) and not _is_comment(row.cells)]


def _cleaned(cell: str) -> str:
    cell = _TRAILING_COMMENT.sub("", cell.strip()).strip(_PADDING)
    return cell[1:] if cell.startswith("./") else cell  # as `find` prints a path


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "//"))


def _separator(text: str, name: str, paths: bool) -> tuple[str | None, bool]:
    """Return the separator that divides most lines, and whether it surely is one.

    A URL may hold a comma, so it takes some other sign of a table to be sure.
    """
    best, best_score, is_sure = None, 0, False
    for separator in filter(text.__contains__, _SEPARATORS):
        rows = _rows(text, separator)
        with_url = [row for row in rows if any(_is_url(cell, paths) for cell in row.cells)]
        divided = sum(len(row.cells) > 1 for row in with_url)
        if divided * 2 > len(with_url) and divided > best_score:
            best, best_score = separator, divided
            is_sure = (
                separator == "\t"
                or name.lower().endswith((".csv", ".tsv"))
                or f'"{separator}' in text
                or any(len(cells) > 1 and not _is_url(cells[0], paths) for _, cells in rows)
                or any(" " in cell for row in with_url for cell in row.cells[1:])
            )
    return best, is_sure


def _url_column(rows: list[_Row], paths: bool) -> int:
    # A full URL outweighs a cell that merely could be a host name or a path.
    scores: Counter[int] = Counter()
    for _, cells in rows:
        for column, cell in enumerate(cells):
            if _is_url(cell, paths):
                scores[column] += 3 if "://" in cell else 1
    return max(sorted(scores), key=scores.__getitem__, default=0)


def _is_url(cell: str, paths: bool) -> bool:
    if (
        not cell
        or "\n" in cell
        or (_NUMBER.fullmatch(cell) and cell.count(".") != 3 and cell[0] != "/")
    ):
        return False
    return is_url(cell, _ANY_BASE if paths else None)
