"""The cookies that servers set during a run. They are sent back byte for byte."""

from collections.abc import Collection, Sequence
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, cast
from urllib.request import Request as UrlRequest

from nitpicker.domain.fetching.visits import Request


class Cookies:
    """A cookie jar that is fed from responses and makes the Cookie header."""

    def __init__(self) -> None:
        # As in a browser, a cookie without a Domain is for its host alone.
        host_only = DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = CookieJar(DefaultCookiePolicy(strict_domain=True, strict_ns_domain=host_only))
        self._is_empty = True

    def take(self, url: str, set_cookie_lines: Sequence[bytes]) -> None:
        self._is_empty = False
        self._jar.extract_cookies(cast(Any, _UrllibResponse(set_cookie_lines)), UrlRequest(url))

    def header_for(self, url: str) -> bytes:
        if self._is_empty:
            return b""
        self._jar.add_cookie_header(request := UrlRequest(url))
        return request.get_header("Cookie", "").encode("ascii", "surrogateescape")


class RunCookies:
    """A fetcher's cookies. Those of a session are kept apart from all others."""

    def __init__(self) -> None:
        self._jars = {in_session: Cookies() for in_session in (False, True)}
        self._of_login: set[bytes] = set()

    def take(self, request: Request, set_cookie_lines: Sequence[bytes]) -> None:
        if request.logs_in:
            self._of_login.update(map(_name_of, set_cookie_lines))
        if request.first_visit:  # a server that renews a credential may forget the old one
            kept = self._credentials(request)
            set_cookie_lines = [line for line in set_cookie_lines if _name_of(line) in kept]
        self._jars[request.in_session].take(request.url, set_cookie_lines)

    def header_for(self, request: Request) -> bytes:
        """The user's cookies with the server's, or nothing if the server has set none."""
        from_server = self._from_server(request)
        if from_server and request.first_visit:
            from_server = without(from_server, self.withheld(request))
        return from_server and merged(_given(request), from_server)

    def withheld(self, request: Request) -> set[bytes]:
        """The names of the cookies that a first-time visitor would not have."""
        from_server = self._from_server(request)
        return names_in(from_server) - self._credentials(request) if from_server else set()

    def _from_server(self, request: Request) -> bytes:
        return self._jars[request.in_session].header_for(request.url)

    def _credentials(self, request: Request) -> set[bytes]:
        return names_in(_given(request)) | (self._of_login if request.in_session else set())


def merged(earlier: bytes, later: bytes) -> bytes:
    """Join two Cookie headers. A name in the later one replaces that name in the earlier one."""
    return b"; ".join(_pairs(without(earlier, names_in(later))) + _pairs(later))


def without(header: bytes, names: Collection[bytes]) -> bytes:
    return b"; ".join(pair for pair in _pairs(header) if _name_of(pair) not in names)


def names_in(header: bytes) -> set[bytes]:
    return set(map(_name_of, _pairs(header)))


def _pairs(header: bytes) -> list[bytes]:
    return [pair for part in header.split(b";") if (pair := part.strip())]


def _name_of(pair: bytes) -> bytes:
    return pair.partition(b"=")[0].strip()


def _given(request: Request) -> bytes:
    return request.headers.get("cookie", "").encode(errors="surrogateescape")


class _UrllibResponse:
    """As much of urllib's response as a CookieJar reads."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        # In Latin-1, the jar would strip a last byte such as 0xA0 as white space.
        self._lines = [line.decode("ascii", "surrogateescape") for line in lines]

    def info(self) -> "_UrllibResponse":
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self._lines if name == "Set-Cookie" else default
