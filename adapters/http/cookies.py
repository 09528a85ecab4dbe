"""The cookies that servers set during a run. They are sent back byte for byte."""

from collections.abc import Sequence
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, cast
from urllib.request import Request


class Cookies:
    def __init__(self) -> None:
        # As in a browser, a cookie without a Domain is for its host alone.
        host_only = DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = CookieJar(DefaultCookiePolicy(strict_domain=True, strict_ns_domain=host_only))
        self._is_empty = True

    def take(self, url: str, set_cookie_lines: Sequence[bytes]) -> None:
        self._is_empty = False
        self._jar.extract_cookies(cast(Any, _Response(set_cookie_lines)), Request(url))

    def header_for(self, url: str) -> bytes:
        if self._is_empty:
            return b""
        self._jar.add_cookie_header(request := Request(url))
        return request.get_header("Cookie", "").encode("ascii", "surrogateescape")


def merged(earlier: bytes, later: bytes) -> bytes:
    """Join two Cookie headers. A name in the later one replaces that name in the earlier one."""
    first, second = ([pair.strip() for pair in side.split(b";")] for side in (earlier, later))
    replaced = {pair.partition(b"=")[0] for pair in second}
    kept = [pair for pair in first if pair.partition(b"=")[0] not in replaced]
    return b"; ".join(filter(None, (*kept, *second)))


class _Response:
    """As much of urllib's response as a CookieJar reads."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        # In Latin-1, the jar would strip a last byte such as 0xA0 as white space.
        self._lines = [line.decode("ascii", "surrogateescape") for line in lines]

    def info(self) -> "_Response":
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self._lines if name == "Set-Cookie" else default
