"""The headers by which a page protects its visitors."""

import re
from collections.abc import Mapping
from zlib import crc32

from nitpicker.domain.archive.indexing import header_links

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


def security_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: _steady(headers[name]) for name in sorted(_NAMES.intersection(headers))}


def security_digests(headers: Mapping[str, str]) -> str | None:
    """One word for each header, which changes with its value.

    The links for search engines come last. They too can change while a page and its ETag stay.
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
