"""A table, packed small for the report's scripts."""

import json
from array import array
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from isal import isal_zlib

from nitpicker.domain.reporting.table import Cell, Row
from nitpicker.domain.reporting.text import plain, shown_pieces
from nitpicker.domain.text.sentences import Sentence

# cells.js draws each kind. A badge sorts in the order of its tones, or else as its values appear.
# `pages` are the steps from one page's number to the next, and then a line of text for each page.
# `markup` is drawn by the templates, a `guide` is an outside address, and a `key` is never shown.
Kind = Literal["text", "number", "url", "urls", "badge", "code", "pages", "markup", "guide", "key"]
_LONGEST_TEXT = 1000
_VALUES_AT_A_TIME = 20
_GZIP = 16 + isal_zlib.MAX_WBITS

_Held = Cell | bytes


class Column(NamedTuple):
    """How the report's scripts show one column.

    `key` names it in the address. A `detail` shows when its row is opened. A `filter` offers its
    values in a menu. `tones` colour a badge's values.
    """

    key: str
    label: str
    kind: Kind = "text"
    filter: bool = False
    detail: bool = False
    tones: Mapping[str, str] = {}
    searched: bool = True


def pack(columns: Sequence[Column], rows: Iterable[Row], pages: Iterable[str] = ()) -> str:
    """Return gzipped JSON in Base64, which no crawled text can break out of.

    A column holds each value once and a code for each row, so that a search or a sort
    looks at each value once. `pages` are the URLs that a column of that kind refers to by number.
    """
    return b64encode(_gzipped(_json(columns, *_coded(columns, rows), pages))).decode()


def _coded(
    columns: Sequence[Column], rows: Iterable[Row]
) -> tuple[Sequence[Iterable[_Held]], Sequence[Iterable[int]]]:
    values: list[dict[_Held, int]] = [{} for _ in columns]
    codes = [array("I") for _ in columns]
    held = lru_cache(maxsize=16)(_held)  # many pages take the same edit
    for row in rows:
        for cell, column, known, coded in zip(row, columns, values, codes, strict=True):
            value = held(cell) if column.kind == "markup" else cell
            coded.append(known.setdefault(value, len(known)))
    return values, codes


def _gzipped(pieces: Iterable[str]) -> bytes:
    """Piece by piece, since the whole would be in memory three times over."""
    stream = isal_zlib.compressobj(3, wbits=_GZIP)
    return b"".join([*(stream.compress(piece.encode()) for piece in pieces), stream.flush()])


def _json(
    columns: Sequence[Column],
    values: Sequence[Iterable[_Held]],
    codes: Sequence[Iterable[int]],
    pages: Iterable[str],
) -> Iterator[str]:
    yield f'{{"pages":{as_json(list(map(plain, pages)))},"columns":['
    for place, column in enumerate(columns):
        fields = as_json(column._asdict() | {"codes": list(codes[place])}).removesuffix("}")
        yield f'{"," * (place > 0)}{fields},"values":['
        cells, comma = map(_shown, values[place]), ""
        while some := list(islice(cells, _VALUES_AT_A_TIME)):
            yield comma + as_json(some)[1:-1]
            comma = ","
        yield "]}"
    yield "]}"


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _held(markup: Cell) -> _Held:
    """The differences of a rewritten page are long, so they wait compressed."""
    is_text = isinstance(markup, str)
    return isal_zlib.compress(str(markup).encode(errors="surrogatepass")) if is_text else markup


def _shown(cell: _Held) -> Cell | list[str]:
    if isinstance(cell, bytes):
        return plain(isal_zlib.decompress(cell).decode(errors="surrogatepass"))
    if isinstance(cell, Sentence):
        return shown_pieces(cell, _LONGEST_TEXT)
    return plain(cell) if isinstance(cell, str) else cell
