"""URL identity: which spellings name the same row. It follows the original Nitpicker."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote, unquote_to_bytes

from ada_url import idna_to_unicode, join_url, normalize_url

from nitpicker.domain.urls.legacy_queries import encode_query

_HTTP_URL = re.compile(r"(https?://)(?:[^/@]*@)?([^/]+)([^?#]*)(?:\?([^#]*))?(#.*)?", re.DOTALL)
_SLASH_RUNS = re.compile(r"//+")
_ENCODED_TEXT = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")
_ABSOLUTE = ("https://", "http://")


class Address(NamedTuple):
    """A parsed URL. `url` names the row; `request` is the spelling that goes to the server."""

    url: str
    request: str
    fragment: str | None = None


def parse(text: str, base: str | None = None, drop_query: bool = False) -> Address | None:
    """Return the address of an HTTP(S) URL, without credentials, or None for anything else."""
    parts = _HTTP_URL.fullmatch(absolute(text, base) or "")
    if parts is None:
        return None
    scheme, authority, path, query, fragment = parts.groups()
    origin = scheme + authority
    if drop_query:
        query = None
    request = f"{origin}{path}" if query is None else f"{origin}{path}?{query}"
    if "//" in path:
        path = _SLASH_RUNS.sub("/", path)
    if query and (query := _sorted_query(query)):
        url = f"{origin}{path}?{query}"
    else:
        url = origin if path == "/" else origin + path
    return Address(url, url if url == request else request, None if fragment == "#" else fragment)


def absolute(text: str, base: str | None = None) -> str | None:
    """Resolve a reference as a browser does, whatever its scheme."""
    try:
        return join_url(base, text) if base else normalize_url(text)
    except ValueError:
        return None


class LinkResolver:
    """Resolves the references of one document, sharing answers with its neighbours."""

    def __init__(self, base: str, encoding: str = "utf-8", drop_query: bool = False) -> None:
        self._base = base
        self._root = origin_of(base) + "/"
        self._folder = base.partition("?")[0].rpartition("/")[0] + "/"
        self._legacy_encoding = None if encoding.lower().startswith("utf") else encoding
        self._drop_query = drop_query

    def link(self, reference: str) -> Address | None:
        if reference[:1] == "/" and not self._legacy_encoding:  # most links, so it pays
            return _cached_parse(reference, self._root, self._drop_query)
        return _cached_parse(*self._in_context(reference), self._drop_query)

    def asset(self, reference: str) -> Address | None:
        """Resolve the URL of something that a page loads.

        An asset keeps its query, which often chooses the file.
        """
        return _cached_parse(*self._in_context(reference), False)

    def _in_context(self, reference: str) -> tuple[str, str]:
        """Pair a reference with the shortest base that gives the same result."""
        if self._legacy_encoding and "?" in reference and not reference.isascii():
            reference = encode_query(reference, self._legacy_encoding)
        first = reference[:1]
        if first == "/" or reference.startswith(_ABSOLUTE):
            return reference, self._root
        if reference.startswith("../") and self._folder != self._root:
            return reference[1:], self._folder[:-1].rpartition("/")[0] + "/"
        if first == "." or (first.isalnum() and ":" not in reference):
            return reference, self._folder
        return reference, self._base


_cached_parse = lru_cache(maxsize=32_768)(parse)


def origin_of(url: str) -> str:
    """Return scheme, host and port of a normalised URL."""
    end = url.find("/", len("https://"))
    return url if end < 0 else url[:end]


def host_of(url: str) -> str:
    return _host_of_origin(origin_of(url))


@lru_cache(maxsize=4096)
def _host_of_origin(origin: str) -> str:
    authority = origin.partition("://")[2].rpartition("@")[2]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def path_of(url: str) -> str:
    return url[len(origin_of(url)) :].partition("?")[0] or "/"


def readable(url: str) -> str:
    """Decode the non-ASCII text of a URL, so that people can read a Japanese host or path."""

    def decode(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        if "\ufffd" in text:
            return escapes[0]
        # A full-width space is legible between words, but would be lost at the end.
        last = len(text.rstrip()) if escapes.end() == len(url) else len(text)
        return "".join(
            sign if sign.isprintable() or (sign == "\u3000" and place < last) else quote(sign)
            for place, sign in enumerate(text)
        )

    if "xn--" in url and url.startswith(_ABSOLUTE):
        name = idna_to_unicode(host := host_of(url))
        url = url.replace(host, name, 1) if name.isprintable() else url
    return _ENCODED_TEXT.sub(decode, url)


def _sorted_query(query: str) -> str:
    # Works on bytes, so that a Shift_JIS query survives.
    # The original's two parsing steps each swallow one leading "?".
    fields = [field.partition("=") for field in query.removeprefix("?").split("&") if field]
    pairs = [(_form_bytes(key), _form_bytes(value)) for key, _, value in fields]
    pairs.sort(key=lambda pair: pair[0].decode(errors="replace").encode("utf-16-be"))
    return "&".join(
        f"{_form_text(key)}={_form_text(value)}" for key, value in pairs if key != b"PHPSESSID"
    )


def _form_bytes(text: str) -> bytes:
    return unquote_to_bytes(text.replace("+", " "))


def _form_text(data: bytes) -> str:
    return quote_plus(data, safe="*").replace("~", "%7E")
