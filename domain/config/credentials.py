"""Secrets for a protected site."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from ada_url import URL

from nitpicker.domain.config.cookie_export import parse_cookie_export
from nitpicker.domain.config.url_secrets import UrlSecret
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls.typed_urls import typed_address, with_scheme

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")

HOW_TO_AUTHENTICATE = "give credentials with --auth USER:PASSWORD or NITPICKER_AUTH"


@dataclass(frozen=True, slots=True, kw_only=True)
class Login:
    """The page with the form, and the values to fill in by their fields' names.

    `success` is a text that the answer to a good login holds, for a site where a failed one does
    not bring the form back.
    """

    url: str
    fields: Mapping[str, str] = field(repr=False)
    success: str | None = None

    def __post_init__(self) -> None:
        if not self.fields:
            raise UsageError("a login needs the `fields` to fill in")
        object.__setattr__(self, "url", typed_address(self.url).request)


@dataclass(frozen=True, slots=True, kw_only=True)
class Credentials:
    """The secrets of one run.

    `auth` is `USER:PASSWORD` and each cookie is `NAME=VALUE`. None of it is ever stored.
    `cookie_export` is the text of a cookies.txt or of a Playwright storage state. `auth_by_origin`
    is for the start URLs after the first. `url_secrets` are masked in them.
    """

    auth: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Sequence[str] = field(default=(), repr=False)
    cookie_export: str | None = field(default=None, repr=False)
    login: Login | None = None
    auth_by_origin: Mapping[str, str] = field(default_factory=dict, repr=False)
    url_secrets: Sequence[UrlSecret] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        # The messages leave the values out: they are secrets.
        if self.auth is not None and ":" not in self.auth:
            raise UsageError("--auth and NITPICKER_AUTH take USER:PASSWORD")
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isprintable()):
                raise UsageError("--header takes 'Name: value' on one line")
        if not all("=" in cookie and cookie.isprintable() for cookie in self.cookies):
            raise UsageError("--cookie takes NAME=VALUE on one line")
        if self.cookie_export is not None:
            parse_cookie_export(self.cookie_export)

    def __bool__(self) -> bool:
        return bool(self.auth or self.auth_by_origin or self.url_secrets or self.hold_a_session)

    @property
    def hold_a_session(self) -> bool:
        return bool(self.headers or self.cookies or self.cookie_export or self.login)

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
