"""Cookies as a browser exports them: a cookies.txt, or JSON such as Playwright's storage state."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import host_of, path_of

_NOT_COOKIES = "--cookie-file takes a browser's cookies.txt or a Playwright storage state"


class Cookie(NamedTuple):
    """A `domain` that starts with a dot covers its subdomains. `expires` is 0 for a session's."""

    domain: str
    path: str
    is_secure: bool
    expires: float
    name: str
    value: str

    def goes_to(self, url: str, now: float) -> bool:
        host, path, folder = host_of(url), path_of(url), self.path.rstrip("/") + "/"
        is_ours = (
            f".{host}".endswith(self.domain) if self.domain[:1] == "." else host == self.domain
        )
        is_safe = url.startswith("https:") or host in ("localhost", "127.0.0.1", "[::1]")
        return (
            is_ours
            and (path == self.path or path.startswith(folder))
            and (is_safe or not self.is_secure)
            and not 0 < self.expires <= now
        )


def parse_cookie_export(text: str) -> list[Cookie]:
    try:
        read = _from_json if text.lstrip().startswith(("{", "[")) else _from_lines
        cookies = list(read(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UsageError(_NOT_COOKIES) from None
    if not cookies:
        raise UsageError(f"{_NOT_COOKIES}, and this one has no cookie")
    return [cookie for cookie in cookies if (cookie.name + cookie.value).isprintable()]


def _from_lines(text: str) -> Iterator[Cookie]:
    for line in text.splitlines():
        line = line.strip(" \x1a").removeprefix("#HttpOnly_")
        if line.strip() and not line.startswith("#"):
            domain, has_subdomains, path, secure, expires, name, *value = line.split("\t")
            domain = "." * (has_subdomains.upper() == "TRUE") + domain.lstrip(".").lower()
            is_secure = secure.upper() == "TRUE"
            yield Cookie(domain, path, is_secure, float(expires or 0), name, "".join(value[:1]))


def _from_json(text: str) -> Iterator[Cookie]:
    state = json.loads(text)
    for cookie in state["cookies"] if isinstance(state, dict) else state:
        expires = float(cookie.get("expires") or cookie.get("expirationDate") or 0)
        place = (cookie["domain"].lower(), str(cookie.get("path") or "/"))
        named = (str(cookie["name"]), str(cookie["value"]))
        yield Cookie(*place, bool(cookie.get("secure")), max(expires, 0), *named)
