"""A browser writes a link's query, and a form's values, in the encoding of its document."""

import re
from functools import cache
from itertools import product
from urllib.parse import quote

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Shift_JIS has these characters twice, and the Encoding Standard writes the later form.
_NEC_COPIES_OF_IBM = range(0xED, 0xF0)


def encode_query(reference: str, encoding: str) -> str:
    def encode(found: re.Match[str]) -> str:
        return quote(encoded(found[0], encoding), safe="")

    before_fragment, hash_sign, fragment = reference.partition("#")
    path, question_mark, query = before_fragment.partition("?")
    return path + question_mark + _NON_ASCII.sub(encode, query) + hash_sign + fragment


def encoded(text: str, encoding: str) -> bytes:
    """Encode a text as a browser does.

    A character that the encoding lacks is written as in `&#127861;`.
    """
    table = {} if encoding == "utf-8" or text.isascii() else _bytes_by_character(encoding)
    if not table:  # ISO-2022-JP has none: it switches once for a whole run
        return text.encode(encoding, "xmlcharrefreplace")
    # Python would write the three-byte characters of EUC-JP, which browsers only read.
    rest = "ascii" if encoding == "euc_jp" else encoding
    return b"".join(table.get(one) or one.encode(rest, "xmlcharrefreplace") for one in text)


@cache
def _bytes_by_character(encoding: str) -> dict[str, bytes]:
    """The browsers' decoder, turned round. Python's encoders lack characters such as ①."""
    from w3lib.encoding import to_unicode  # slow to import, and most pages are UTF-8

    leads = [b for b in range(0x80, 0x100) if encoding != "cp932" or b not in _NEC_COPIES_OF_IBM]
    table: dict[str, bytes] = {}
    for sequence in map(bytes, (*product(leads), *product(leads, range(0x40, 0xFF)))):
        character = to_unicode(sequence, encoding)
        if len(character) == 1 and character != "\ufffd":
            table.setdefault(character, sequence)
    return table
