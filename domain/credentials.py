"""Secrets for a protected site, and the origins that may see them."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from ada_url import URL

from nitpicker.domain.errors import UsageError
from nitpicker.domain.typed_urls import with_scheme
from nitpicker.domain.urls import origin_of

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")

HOW_TO_AUTHENTICATE = "give credentials with --auth USER:PASSWORD or NITPICKER_AUTH"


@dataclass(frozen=True, slots=True, kw_only=True)
class Credentials:
    """`auth` is `USER:PASSWORD` and each cookie is `NAME=VALUE`. None of it is ever stored."""

    auth: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Sequence[str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        # The messages leave the values out: they are secrets.
        if self.auth is not None and ":" not in self.auth:
            raise UsageError("--auth and NITPICKER_AUTH take USER:PASSWORD")
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isprintable()):
                raise UsageError("--header takes 'Name: value' on one line")
        if not all("=" in cookie and cookie.isprintable() for cookie in self.cookies):
            raise UsageError("--cookie takes NAME=VALUE on one line")

    def __bool__(self) -> bool:
        return bool(self.auth or self.headers or self.cookies)

    def as_headers(self) -> dict[str, str]:
        headers = {name.lower(): value.strip() for name, value in self.headers.items()}
        if self.auth:
            headers["authorization"] = "Basic " + b64encode(self.auth.encode()).decode()
        if self.cookies:
            headers["cookie"] = "; ".join(filter(None, (headers.get("cookie"), *self.cookies)))
        return headers


def auth_in(typed_url: str) -> str | None:
    """Return the `USER:PASSWORD` written in a URL."""
    url = URL(with_scheme(typed_url))
    return unquote(f"{url.username}:{url.password}") if url.username or url.password else None


def trusted_origins(start_url: str, scope: Iterable[str]) -> frozenset[str]:
    """The start URL's origin, its https twin, and the origins that the scope names."""
    start = origin_of(start_url)
    return frozenset({start, start.replace("http://", "https://", 1), *map(origin_of, scope)})
