"""A table, packed small for the report's scripts."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from nitpicker.domain.reporting.table import Cell, Row
from nitpicker.domain.reporting.text import plain

# cells.js draws each kind. A badge sorts in the order in which its values first appear.
Kind = Literal["text", "number", "url", "urls", "badge", "code", "mentions", "markup"]


class Column(NamedTuple):
    """A `detail` shows when its row is opened. A `filter` offers its values in a menu."""

    label: str
    kind: Kind = "text"
    filter: bool = False
    detail: bool = False


def pack(columns: Sequence[Column], rows: Iterable[Row], pages: Sequence[str] = ()) -> str:
    """Return gzipped JSON in Base64, which no crawled text can break out of.

    A column holds each value once and a code for each row, so that a search or a sort
    looks at each value once. `pages` are the URLs that mentions refer to by number.
    """
    values: list[dict[Cell, int]] = [{} for _ in columns]
    codes: list[list[int]] = [[] for _ in columns]
    for row in rows:
        for cell, known, coded in zip(row, values, codes, strict=True):
            coded.append(known.setdefault(cell, len(known)))
    packed = [
        column._asdict() | {"values": list(map(_shown, known)), "codes": coded}
        for column, known, coded in zip(columns, values, codes, strict=True)
    ]
    data = as_json({"columns": packed, "pages": list(map(plain, pages))})
    return b64encode(gzip.compress(data.encode(), compresslevel=5, mtime=0)).decode()


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _shown(cell: Cell) -> Cell:
    return plain(cell) if isinstance(cell, str) else cell
