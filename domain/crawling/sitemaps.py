"""Reading sitemaps (sitemaps.org), and telling from them which pages may have changed."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from nitpicker.domain.archive.indexing import Alternate, in_links
from nitpicker.domain.extraction.parsing import decode

_XHTML_LINK = ("{http://www.w3.org/1999/xhtml}link", "{https://www.w3.org/1999/xhtml}link")
_GZIP_MAGIC = b"\x1f\x8b"
_DECLARATION = re.compile(r"^<\?xml\s[^>]*>")
_BEFORE_THE_TEXT = b"\xef\xbb\xbf \t\r\n"
# A date stands for the whole period that it names. These are lengths of the W3C formats.
_PERIODS = {
    len("2026"): ("-01-01", timedelta(days=366)),
    len("2026-01"): ("-01", timedelta(days=31)),
    len("2026-01-01"): ("", timedelta(days=1)),
}


class Sitemap(NamedTuple):
    """One sitemap file: its URLs with their dates, and the sitemaps that it lists."""

    lastmods: dict[str, str | None]
    children: list[str]
    alternates: Mapping[str, tuple[Alternate, ...]] = {}


class SitemapEntry(NamedTuple):
    """A stored member of the sitemap: the date that it gives, and our last visit."""

    lastmod: str | None
    visited: datetime | None = None


class SiteSitemaps(NamedTuple):
    """All of a site's sitemaps, by page. Unless it is `whole`, absence from it means nothing."""

    lastmods: dict[str, str | None]
    whole: bool
    alternates: Mapping[str, tuple[Alternate, ...]] = {}


def parse_sitemap(body: bytes, max_bytes: int) -> Sitemap:
    """Read a sitemap, a feed or a plain list, gzipped or not. Raise ValueError for the rest."""
    if body.startswith(_GZIP_MAGIC):
        body = _gunzip(body, max_bytes)
    body = body.lstrip(_BEFORE_THE_TEXT)
    if body.startswith(b"http"):
        return Sitemap(dict.fromkeys(body.decode(errors="replace").split()), [])
    # Expat reads no multi-byte encoding but Unicode's.
    body = _DECLARATION.sub("", decode(None, body)[1].lstrip(), 1).encode()
    alternates: dict[str, tuple[Alternate, ...]] = {}
    sitemap = Sitemap({}, [], alternates)
    try:
        for kind, location, lastmod, links in _entries(body):
            if kind == "sitemap":
                sitemap.children.append(location)
            else:
                sitemap.lastmods[location] = lastmod
            if links:
                alternates[location] = in_links(links, location).alternates
    except ParseError as error:
        raise ValueError(f"not XML ({error})") from None
    return sitemap


def stale_urls(now: SiteSitemaps, stored: Mapping[str, SitemapEntry]) -> list[str]:
    """Return the URLs that are new, have left, or are not proven unchanged by `lastmod`."""
    stale = [url for url, lastmod in now.lastmods.items() if _is_stale(lastmod, stored.get(url))]
    return stale + left_urls(now, stored)


def left_urls(now: SiteSitemaps, stored: Iterable[str]) -> list[str]:
    return [url for url in stored if url not in now.lastmods] if now.whole else []


def _is_stale(lastmod: str | None, entry: SitemapEntry | None) -> bool:
    if entry is None or lastmod is None or lastmod != entry.lastmod:
        return True
    try:
        return entry.visited is None or _end_of(lastmod) > entry.visited
    except (ValueError, OverflowError):
        return True


def _end_of(lastmod: str) -> datetime:
    padding, period = _PERIODS.get(len(lastmod), ("", timedelta(seconds=1)))
    start = datetime.fromisoformat(lastmod + padding)
    return (start if start.tzinfo else start.replace(tzinfo=UTC)) + period


def _entries(xml: bytes) -> Iterator[tuple[str, str, str | None, list[dict[str, str]]]]:
    name = ""
    for _, element in iterparse(BytesIO(xml)):
        namespace, brace, name = element.tag.rpartition("}")
        if name in ("url", "sitemap", "item", "entry"):
            location, lastmod = _entry(element, name, namespace + brace)
            links = [dict(link.attrib) for link in element if link.tag in _XHTML_LINK]
            element.clear()
            if location.strip():
                yield name, location.strip(), lastmod.strip() or None, links
    if name not in ("urlset", "sitemapindex", "rss", "RDF", "feed"):
        raise ValueError(f"its root is <{name}>, not that of a sitemap or a feed")


def _entry(element: Element, name: str, namespace: str) -> tuple[str, str]:
    if name == "item":  # RSS dates an item's publication, and not its last edit
        return element.findtext(f"{namespace}link", ""), ""
    if name == "entry":
        links = element.iterfind(f"{namespace}link")
        own = (link.get("href", "") for link in links if link.get("rel") in (None, "alternate"))
        updated = element.findtext(f"{namespace}updated") or element.findtext(
            f"{namespace}modified"
        )
        return next(own, ""), updated or ""
    return element.findtext(f"{namespace}loc", ""), element.findtext(f"{namespace}lastmod", "")


def _gunzip(data: bytes, max_bytes: int) -> bytes:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        text = stream.decompress(data, max_bytes + 1)
    except zlib.error as error:
        raise ValueError(f"damaged gzip data ({error})") from None
    if len(text) > max_bytes:
        raise ValueError("too large (--max-sitemap-size)")
    if not stream.eof:
        raise ValueError("the gzip data is cut off")
    return text
