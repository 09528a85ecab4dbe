"""A form's entries as the body of a request, in each of the HTML standard's three encodings."""

import re
from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import quote_plus

from w3lib.encoding import resolve_encoding

from nitpicker.domain.extraction.form_entries import FormEntry
from nitpicker.domain.urls.legacy_queries import encoded

_NEWLINE = re.compile(r"\r\n?|\n")
_CHARSETS = {
    "cp932": "Shift_JIS",
    "cp949": "EUC-KR",
    "cp874": "windows-874",
    "big5hkscs": "Big5",
    "gb18030": "gb18030",
    "iso2022_jp": "ISO-2022-JP",
}


def encoding_for(accept_charset: str, of_document: str) -> str:
    labels = accept_charset.replace(",", " ").split()
    encoding = next(filter(None, map(resolve_encoding, labels)), of_document)
    return "utf-8" if encoding.startswith("utf") else encoding


def charset_of(encoding: str) -> str:
    """Return the name that browsers have for one of Python's codecs."""
    name = encoding.upper().replace("_", "-").replace("ISO8859", "ISO-8859")
    return _CHARSETS.get(encoding) or name.replace("CP125", "windows-125")


def body_of(entries: Iterable[FormEntry], enctype: str, encoding: str) -> tuple[str, bytes]:
    """Return the content type and the body."""

    def written(text: str) -> bytes:
        return encoded(_NEWLINE.sub("\r\n", text), encoding)

    fields = [(written(name), written(value), is_file) for name, value, is_file in entries]
    match enctype.lower():
        case "multipart/form-data":
            parts = [_part(*field) for field in fields]
            boundary = sha256(b"".join(parts)).hexdigest()[:32]
            line = b"--" + boundary.encode()
            body = b"".join(b"%b\r\n%b\r\n" % (line, part) for part in parts) + line + b"--\r\n"
            return f"multipart/form-data; boundary={boundary}", body
        case "text/plain":
            return "text/plain", b"".join(b"%b=%b\r\n" % field[:2] for field in fields)
    query = "&".join(f"{_quoted(name)}={_quoted(value)}" for name, value, _ in fields)
    return "application/x-www-form-urlencoded", query.encode()


def _part(name: bytes, value: bytes, is_file: bool) -> bytes:
    name = name.replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
    file = b'; filename=""\r\nContent-Type: application/octet-stream' if is_file else b""
    return b'Content-Disposition: form-data; name="%b"%b\r\n\r\n%b' % (name, file, value)


def _quoted(data: bytes) -> str:
    return quote_plus(data, safe="*").replace("~", "%7E")
