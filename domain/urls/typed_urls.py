"""URLs as people type them: without a scheme, or as a path on the site."""

import re

from nitpicker.domain import urls
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import Address

_HOST_FIRST = re.compile(
    r"(?:[^\s/@:]++:[^\s/@]++@)?"
    r"(?P<host>localhost|\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))"
    r"(?::(?P<port>\d+))?(?:[/?#]|$)",
    re.IGNORECASE,
)
_LOCAL_OR_NUMERIC = re.compile(r"(?:.*\.)?localhost|\[.*|[\d.]+", re.IGNORECASE)
_USER_INFO = re.compile(r"^((?:[a-z]+:/*(?=/)/)?)[^/]*@", re.IGNORECASE)
_QUERY_VALUE = re.compile(r"([?&;][^\s=?&;]*=)[^\s&]+")
_HTTPS_PORTS = ("443", "8443")


def with_scheme(text: str, scheme: str | None = None) -> str:
    """Put a scheme before a URL that starts with its host: https, unless it looks local."""
    text = text.strip()
    start = _HOST_FIRST.match(text)
    if start is None:
        return text
    if scheme is None:
        host, port = start["host"], start["port"]
        secure = port in _HTTPS_PORTS if port else not _LOCAL_OR_NUMERIC.fullmatch(host)
        scheme = "https" if secure else "http"
    return f"{scheme}://{text}"


def typed_address(text: str, base_url: str | None = None, drop_query: bool = False) -> Address:
    """Read a full URL, one without a scheme, or, given a base, one that starts with `/`."""
    text = text.strip()
    if base_url and text.startswith("/"):
        address = urls.parse(text, base_url, drop_query)
    else:
        scheme = base_url.partition(":")[0] if base_url else None
        address = urls.parse(with_scheme(text, scheme), None, drop_query)
    if address is None:
        raise UsageError(f"not an http or https URL: {without_password(text)!r}")
    return address


def is_url(text: str, base_url: str | None = None) -> bool:
    try:
        typed_address(text, base_url)
    except UsageError:
        return False
    return True


def without_query_values(text: str) -> str:
    """Hide the values of queries for the log, since they may be tokens."""
    return _QUERY_VALUE.sub(r"\1…", text)


def without_password(text: str) -> str:
    return _USER_INFO.sub(r"\1", text)
