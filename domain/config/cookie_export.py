"""Cookies as a browser exports them: a cookies.txt, or JSON such as Playwright's storage state."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import host_of, path_of

_NOT_COOKIES = "--cookie-file takes a browser's cookies.txt or a Playwright storage state"
_COLUMNS = "a domain, TRUE or FALSE, a path, TRUE or FALSE, a time, a name and a value between tabs"
_LINE = re.compile(r"(?:[^\t]*\t(?:TRUE|FALSE)\t){2}(?:-?\d+(?:\.\d+)?)?\t.*", re.IGNORECASE)
_JSON_START = re.compile(r"\s*(?:\[\s*)?[{\]]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class Cookie(NamedTuple):
    """One cookie of an export.

    A `domain` that starts with a dot covers its subdomains. `expires` is 0 for a session's.
    """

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
    read = _from_json if _JSON_START.match(text) else _from_lines
    try:
        cookies = list(read(text))
    except json.JSONDecodeError as error:
        raise UsageError(f"{_NOT_COOKIES}, and line {error.lineno} is not valid JSON") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        cause = "each cookie needs a name, a value and a domain, and its expiry is a number"
        raise UsageError(f"{_NOT_COOKIES}; {cause}") from None
    if not cookies:
        raise UsageError(f"{_NOT_COOKIES}, and this one has no cookie")
    # A browser would not send such a cookie either.
    return [cookie for cookie in cookies if not _CONTROLS.search(cookie.name + cookie.value)]


def _from_lines(text: str) -> Iterator[Cookie]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip(" \x1a").removeprefix("#HttpOnly_")
        if not line.strip() or line.startswith("#"):
            continue
        cells = [cell.strip(" ") for cell in line.split("\t")]
        if not _LINE.fullmatch("\t".join(cells)):
            # The line is left out: it may hold a secret.
            raise UsageError(f"{_NOT_COOKIES}, and line {number} is not {_COLUMNS}")
        domain, has_subdomains, path, secure, expires, name, *value = cells
        domain = "." * (has_subdomains.upper() == "TRUE") + _host(domain.lstrip(".").lower())
        is_secure = secure.upper() == "TRUE"
        yield Cookie(domain, path, is_secure, float(expires or 0), name, "".join(value[:1]))


def _host(written: str) -> str:
    """Return a cookie's host as URLs spell it.

    wget adds the port, curl leaves out an IPv6 address's brackets, and Python adds `.local`.
    """
    if written.count(":") > 1 and "[" not in written:
        return f"[{written}]"
    host = re.sub(r":\d+$", "", written)
    return "localhost" if host == "localhost.local" else host


def _from_json(text: str) -> Iterator[Cookie]:
    state = json.loads(text)
    for cookie in state["cookies"] if isinstance(state, dict) else state:
        expires = float(cookie.get("expires") or cookie.get("expirationDate") or 0)
        place = (cookie["domain"].lower(), str(cookie.get("path") or "/"))
        named = (cookie["name"].strip(), str(cookie["value"]))
        yield Cookie(*place, bool(cookie.get("secure")), max(expires, 0), *named)
