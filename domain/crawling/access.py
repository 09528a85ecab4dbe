"""Which origin may see which secret."""

from collections.abc import Iterable, Sequence

from nitpicker.domain.config.cookie_export import parse_cookie_export
from nitpicker.domain.config.credentials import Credentials
from nitpicker.domain.errors import NitpickerError
from nitpicker.domain.urls import host_of, origin_of


class Access:
    """Gives a request the secrets that its origin may see.

    Secrets go to the first root's origin, its https form, and the origins that the scope names.
    Another root gets what was written in its own URL, a login on its own origin, and the exported
    cookies that a browser would send it.
    """

    def __init__(
        self, credentials: Credentials, roots: Sequence[str], scope: Iterable[str], now: float
    ) -> None:
        self._now = now
        self._headers = credentials.as_headers()
        self._trusted = _with_https([roots[0]]) | set(map(origin_of, scope))
        self._own = self._trusted | _with_https(roots)
        self._auth = {
            trusted: Credentials(auth=auth).as_headers()
            for origin, auth in credentials.auth_by_origin.items()
            for trusted in _with_https([origin])
        }
        export = credentials.cookie_export
        self._cookies = parse_cookie_export(export) if export else []
        if export and not any(
            c._replace(path="/").goes_to(o, now) for c in self._cookies for o in self._own
        ):
            raise NitpickerError(
                f"--cookie-file has no unexpired cookie for {host_of(roots[0])}; "
                "log in with a browser and export the cookies again"
            )
        self._session = self._trusted if credentials.hold_a_session else set()
        if credentials.login:
            at = _with_https([credentials.login.url])
            is_another_root = origin_of(credentials.login.url) in self._own - self._trusted
            self._session = at if is_another_root else at | self._trusted

    def headers_for(self, url: str) -> dict[str, str]:
        origin = origin_of(url)
        headers = dict(self._headers if origin in self._trusted else self._auth.get(origin, ()))
        if self._cookies and origin in self._own:
            pairs = [f"{c.name}={c.value}" for c in self._cookies if c.goes_to(url, self._now)]
            if cookie := "; ".join(filter(None, (headers.get("cookie"), *pairs))):
                headers["cookie"] = cookie
        return headers

    def is_in_session(self, url: str) -> bool:
        """Whether it may get the cookies that the session has brought."""
        return origin_of(url) in self._session


def _with_https(urls: Iterable[str]) -> set[str]:
    origins = set(map(origin_of, urls))
    return origins | {origin.replace("http://", "https://", 1) for origin in origins}
