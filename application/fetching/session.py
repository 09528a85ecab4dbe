"""A fetcher that logs in through a form first, and once more if the session ends."""

import re
from typing import NamedTuple

import anyio

from nitpicker.domain import urls
from nitpicker.domain.config.credentials import Login
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError, NitpickerError, RunRefusedError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.login_form import Submission, login_submission
from nitpicker.domain.extraction.parsing import decode
from nitpicker.domain.fetching.visits import Purpose, Request, Response
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.urls.typed_urls import without_query_values

# Until a page is known to need the session, only logging in again tells whether it has ended.
_MOST_NEEDLESS_LOGINS = 2
_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)  # no encoding or escape spells it otherwise
_USE_COOKIES = "log in with a browser, and give its cookies with cookie-file"


class _Landing(NamedTuple):
    """The response at the end of a request's redirects, and its URL."""

    url: str
    response: Response


class Session:
    """A Fetcher that stays logged in. The inner fetcher keeps the cookies."""

    def __init__(self, fetcher: Fetcher, plan: Plan, login: Login, reader: PageReader) -> None:
        self._fetcher = fetcher
        self._plan = plan
        self._login = login
        self._reader = reader
        self._lock = anyio.Lock()
        self._logins = 0
        self._has_renewed = False
        self._protected: str | None = None  # a URL that answers only in the session

    async def start(self) -> None:
        root = next(filter(self._plan.access.is_in_session, self._plan.roots), self._login.url)
        try:
            is_protected = not self._plan.is_login_page(root) and await self._is_shut(root)
            await self._log_in()
            if is_protected and await self._is_shut(root):
                raise self._failure(f"{urls.readable(root)} still asks for it; check the fields")
        except FetchError as error:
            raise self._failure(str(error)) from None
        self._protected = root if is_protected else None

    async def fetch(self, request: Request) -> Response:
        logins = self._logins
        response = await self._fetcher.fetch(request)
        if not (request.in_session and self._turns_us_away(request.url, response)):
            return response
        async with self._lock:
            if logins == self._logins and not await self._renewed(request.url):
                return response
        return await self._fetcher.fetch(request)

    async def _renewed(self, url: str) -> bool:
        """Log in again if the session has ended, and say whether it had."""
        if self._protected and not await self._is_shut(self._protected):
            return False
        if self._has_renewed:
            raise RunRefusedError("the session has ended a second time. Nothing was saved")
        if not self._protected and self._logins > _MOST_NEEDLESS_LOGINS:
            return False
        await self._log_in()
        if self._protected or not await self._is_shut(url):
            self._protected, self._has_renewed = self._protected or url, True
        return self._has_renewed

    async def _log_in(self) -> None:
        login = self._login
        page = await self._follow(self._request(login.url, logs_in=True))
        if not self._plan.access.is_in_session(page.url):
            raise self._failure(f"it leads to {urls.host_of(page.url)}; {_USE_COOKIES}")
        form = self._form_on(page)
        if form is None:
            status = page.response.status
            cause = (
                f"it has no login form; {_USE_COOKIES}" if status == 200 else f"it answers {status}"
            )
            raise self._failure(cause)
        if unknown := [name for name in login.fields if name not in form.names]:
            raise self._failure(
                f"its form has no field {unknown[0]!r}, but {', '.join(form.names)}"
            )
        if not (form.is_posted and form.action and self._plan.access.is_in_session(form.action)):
            raise self._failure(f"its form is not posted to the site itself; {_USE_COOKIES}")
        request = self._request(form.action, logs_in=True)
        sent = {"content-type": form.content_type, "referer": page.url}
        answer = await self._follow(
            request._replace(
                method="POST",
                headers={**request.headers, **sent, "origin": urls.origin_of(page.url)},
                body=form.body,
            )
        )
        self._logins += 1
        status = answer.response.status
        is_refused = status >= 400 and (answer.url == form.action or status in (401, 403))
        lacks_words = login.success and login.success not in _decoded(answer.response)[1]
        if is_refused or lacks_words or self._shows_the_form(answer):
            answered = f" (HTTP {status})" if is_refused else ""
            raise self._failure(f"the site refused it{answered}; check the user name and password")

    async def _is_shut(self, url: str) -> bool:
        landing = await self._follow(self._request(url), to_login=False)
        return self._turns_us_away(*landing)

    async def _follow(self, request: Request, to_login: bool = True) -> _Landing:
        """Follow redirects within the session's origins. One that leaves them is the landing."""
        for _ in range(self._plan.limits.max_redirects + 1):
            response = await self._fetcher.fetch(request)
            target = _target_of(request.url, response)
            if target is None or (not to_login and self._plan.is_login_page(target)):
                break
            if not self._plan.access.is_in_session(target):
                return _Landing(target, response)
            is_repeated = response.status in (307, 308)
            request = (
                request._replace(url=target)
                if is_repeated
                else self._request(target, request.logs_in)
            )
        return _Landing(request.url, response)

    def _turns_us_away(self, url: str, response: Response) -> bool:
        target = _target_of(url, response)
        if target:
            return self._plan.is_login_page(target)
        return response.status in (401, 403) or self._shows_the_form(_Landing(url, response))

    def _shows_the_form(self, landing: _Landing) -> bool:
        body, names = landing.response.body, self._login.fields
        has_names = all(name.encode() in body for name in names if _PLAIN_NAME.fullmatch(name))
        if not (has_names and b"password" in body.lower()):
            return False
        form = self._form_on(landing)
        return form is not None and set(names) <= set(form.names)

    def _form_on(self, landing: _Landing) -> Submission | None:
        encoding, html = _decoded(landing.response)
        return login_submission(html, encoding, landing.url, self._login.fields, self._reader)

    def _request(self, url: str, logs_in: bool = False) -> Request:
        return self._plan.request(url, Purpose.PAGE)._replace(logs_in=logs_in)

    def _failure(self, cause: str) -> NitpickerError:
        url = without_query_values(urls.readable(self._login.url))
        return NitpickerError(f"the login at {url} failed: {cause}")


def _decoded(response: Response) -> tuple[str, str]:
    return decode(response.headers.get("content-type"), response.body)


def _target_of(url: str, response: Response) -> str | None:
    location = response.headers.get("location") if 300 <= response.status < 400 else None
    target = urls.parse(location, url) if location else None
    return target.request if target else None
