"""Reading sitemaps (sitemaps.org), and telling from them which pages may have changed."""

import zlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import ParseError, iterparse

from nitpicker.domain.storage import SitemapEntry

_GZIP_MAGIC = b"\x1f\x8b"
_BEFORE_THE_TEXT = b"\xef\xbb\xbf \t\r\n"
# A date stands for the whole period that it names. These are lengths of the W3C formats.
_PERIODS = {
    len("2026"): ("-01-01", timedelta(days=366)),
    len("2026-01"): ("-01", timedelta(days=31)),
    len("2026-01-01"): ("", timedelta(days=1)),
}


class Sitemap(NamedTuple):
    lastmods: dict[str, str | None]
    children: list[str]


class SiteSitemaps(NamedTuple):
    """All of a site's sitemaps, by page. Unless it is `whole`, absence from it means nothing."""

    lastmods: dict[str, str | None]
    whole: bool


def parse_sitemap(body: bytes, max_bytes: int) -> Sitemap:
    """Read XML or a plain list, gzipped or not. Raise ValueError for anything else."""
    if body.startswith(_GZIP_MAGIC):
        body = _gunzip(body, max_bytes)
    body = body.lstrip(_BEFORE_THE_TEXT)
    if body.startswith(b"http"):
        return Sitemap(dict.fromkeys(body.decode(errors="replace").split()), [])
    sitemap = Sitemap({}, [])
    try:
        for kind, location, lastmod in _entries(body):
            if kind == "sitemap":
                sitemap.children.append(location)
            else:
                sitemap.lastmods[location] = lastmod
    except (ParseError, LookupError) as error:
        raise ValueError(f"not XML ({error})") from None
    return sitemap


def stale_urls(now: SiteSitemaps, stored: Mapping[str, SitemapEntry]) -> list[str]:
    """Return the URLs that are new, have left, or are not proven unchanged by `lastmod`."""
    stale = [url for url, lastmod in now.lastmods.items() if _is_stale(lastmod, stored.get(url))]
    return stale + left_urls(now, stored)


def left_urls(now: SiteSitemaps, stored: Mapping[str, SitemapEntry]) -> list[str]:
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


def _entries(xml: bytes) -> Iterator[tuple[str, str, str | None]]:
    name = ""
    for _, element in iterparse(BytesIO(xml)):
        namespace, brace, name = element.tag.rpartition("}")
        if name in ("url", "sitemap"):
            location = element.findtext(f"{namespace}{brace}loc", "").strip()
            lastmod = element.findtext(f"{namespace}{brace}lastmod", "").strip()
            element.clear()
            if location:
                yield name, location, lastmod or None
    if name not in ("urlset", "sitemapindex"):
        raise ValueError(f"its root is <{name}>, not <urlset> or <sitemapindex>")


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
