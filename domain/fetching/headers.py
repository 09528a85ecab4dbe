"""What response headers say (RFC 9110 and 9111)."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from zlib import crc32

from nitpicker.domain.archive.indexing import header_links
from nitpicker.domain.archive.page import Answer
from nitpicker.domain.text.passwords import MASK, masked

# No header has such a name. Our fetcher adds it to the answer for a robots.txt.
CERTIFICATE_EXPIRES = ":certificate-expires"

_NEVER_STORED = ("set-cookie", "set-cookie2", "authentication-info")
_SECRET_NAME = re.compile(
    r"token|secret|passw|api-?key|access-key|session|sessid|cookie|jwt|bearer|[cx]srf"
    r"|authorization|(?:^|-)auth(?:-key|-code)?$|^x-.*(?:credential|signature)"
)
_ABOUT_THE_BODY = ("content-length", "content-encoding", "content-type", "transfer-encoding")
_CDN_BY_HEADER = {
    "x-akamai-transformed": "Akamai",
    "x-amz-cf-pop": "Amazon CloudFront",
    "x-iij-cache": "IIJ",
}
_CDN_BY_SERVER = {"cloudflare": "Cloudflare", "amazons3": "Amazon S3"}
_CODING_SUFFIX = re.compile(r'[-;](?:gzip|br|zstd|deflate)"$')
_NUMBER = re.compile(r"[0-9]{1,18}")
_NAMES = frozenset(
    (
        "content-security-policy",
        "cross-origin-embedder-policy",
        "cross-origin-opener-policy",
        "cross-origin-resource-policy",
        "permissions-policy",
        "referrer-policy",
        "strict-transport-security",
        "x-content-type-options",
        "x-frame-options",
    )
)
# Nonces and the addresses for reports differ from one response to the next.
_PER_RESPONSE = re.compile(r"(?<='nonce)-[^']*|(?<=report-uri) [^;]*")


def media_type(headers: Mapping[str, str]) -> str | None:
    return re.split("[;,]", headers.get("content-type", ""))[0].strip().lower() or None


def answer_of(status: int, reason: str, headers: Mapping[str, str]) -> Answer:
    length = headers.get("content-length", "")
    return Answer(
        status,
        reason,
        media_type(headers),
        int(length) if _NUMBER.fullmatch(length) else None,
        storable(headers),
    )


def storable(headers: Mapping[str, str]) -> dict[str, str]:
    """Leave cookies out, and mask the value of a header whose name says that it is a secret."""
    return {
        name: MASK
        if _is_secret(name)
        else masked(value)
        if isinstance(value, str) and "@" in value
        else value
        for name, value in headers.items()
        if name not in _NEVER_STORED
    }


@lru_cache(maxsize=1024)
def _is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name.lower().replace("_", "-")))


def refreshing(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers of a 304 that replace stored ones: all but those about the absent body."""
    return {name: value for name, value in storable(headers).items() if name not in _ABOUT_THE_BODY}


def without_validators(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in ("etag", "last-modified")}


def etag_of(headers: Mapping[str, str]) -> str | None:
    etag = headers.get("etag")
    return etag if etag and etag.isascii() and etag.isprintable() else None


def if_none_match(etag: str) -> str:
    """Return the value of If-None-Match for an ETag.

    Apache adds the coding to an ETag when it compresses, and then knows only the bare one.
    """
    bare = _CODING_SUFFIX.sub('"', etag)
    return etag if bare == etag else f"{bare}, {etag}"


def last_modified_of(headers: Mapping[str, str]) -> str | None:
    # A page served in the second of its last edit can change again under the same date.
    date = headers.get("last-modified")
    usable = date and date != headers.get("date") and date.isascii() and date.isprintable()
    return date if usable else None


def retry_after(headers: Mapping[str, str], now: datetime) -> float | None:
    """Return the seconds that the server asks us to wait."""
    value = headers.get("retry-after", "").strip()
    if _NUMBER.fullmatch(value):
        return float(value)
    until = http_date(value)
    if until is None:
        return None
    # The server's own clock is the one that its date was written by.
    return max(0.0, (until - (http_date(headers.get("date", "")) or now)).total_seconds())


def compression_of(headers: Mapping[str, str]) -> str | None:
    coding = headers.get("content-encoding", "").strip().lower()
    return None if coding in ("", "identity") else coding


def cdn_of(headers: Mapping[str, str]) -> str | None:
    by_header = (cdn for name, cdn in _CDN_BY_HEADER.items() if name in headers)
    return next(by_header, None) or _CDN_BY_SERVER.get(headers.get("server", "").lower())


def http_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def security_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: _steady(headers[name]) for name in sorted(_NAMES.intersection(headers))}


def security_digests(headers: Mapping[str, str]) -> str | None:
    """Return a word for each header by which a page protects its visitors.

    It changes with the value. The links for search engines come last. They too can change while a
    page and its ETag stay.
    """
    found = list(security_headers(headers).items())
    if links := sorted(repr(sorted(link.items())) for link in header_links(headers)):
        found.append(("link", "".join(links)))
    return (
        " ".join(f"{name}={crc32(value.encode(errors='replace')):x}" for name, value in found)
        or None
    )


def _steady(value: str) -> str:
    # The original joins the lines of one name with a line break.
    return " ".join(_PER_RESPONSE.sub("", ", ".join(dict.fromkeys(value.split("\n")))).split())
