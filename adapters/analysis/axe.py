"""axe-core in a Chromium that has no network: each request is answered here, or refused."""

import json
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nitpicker.adapters.browser.launch import CHROMIUM_ARGS
from nitpicker.domain import urls
from nitpicker.domain.analysis import axe
from nitpicker.domain.analysis.built_in import BrowserAnalyzer, NotedResult
from nitpicker.domain.errors import NitpickerError, UsageError

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext, Page, Route

_PAGES_PER_TAB = 50  # a new tab is slow to open, but an old one's memory only grows
_POLICY = "default-src 'none'; style-src * data: 'unsafe-inline'; img-src data:"
_PAGE_HEADERS = {"content-type": "text/html; charset=utf-8", "content-security-policy": _POLICY}
_RUN = """async ({locale, without}) => {
    if (locale) axe.configure({locale});
    const rules = Object.fromEntries(without.map(id => [id, {enabled: false}]));
    const {violations} = await axe.run(document, {
        rules, resultTypes: ["violations"], iframes: false, preload: false, selectors: false,
    });
    return JSON.stringify(violations.map(({id, impact, help, helpUrl, nodes}) => (
        {id, impact, help, helpUrl, elements: nodes.map(node => node.html)}
    )));
}"""


class Axe(BrowserAnalyzer):
    """The browser starts with the first page."""

    columns = axe.COLUMNS

    def __init__(self, browser: str, script: Path, options: Mapping[str, Any]) -> None:
        self._browser = browser
        self._script = script.read_text(encoding="utf-8")
        self._language = str(options.get("lang") or "en")
        self._locale = _read_locale(self._language)
        self._release = axe.release_of(self._script)
        self.version = sha256(json.dumps([self._script, self._locale]).encode()).hexdigest()
        self._open = ExitStack()
        self._context: BrowserContext | None = None
        self._launch_error: str | None = None
        self._audits = 0

    def audit(self, url: str, html: str, stylesheets: Mapping[str, bytes]) -> NotedResult:
        answers = _Answers(html, stylesheets)
        page = self._tab()
        try:
            page.route("**/*", answers.answer)
            page.goto(url, timeout=0)
            page.evaluate(f"() => {{ {self._script}\n}}")
            missing = sorted(filter(axe.shapes_the_page, answers.missing))
            without = axe.RULES_ON_STYLE if missing else ()
            found = page.evaluate(_RUN, {"locale": self._locale, "without": without})
            page.goto("about:blank")  # or a meta refresh could fire into the next audit
            page.unroute("**/*")
        except Exception:
            self.close()  # it may have crashed, so the next page gets a new one
            raise
        return axe.page_result(json.loads(found), missing)

    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        lacks_language = self._locale is None and self._language.partition("-")[0] != "en"
        return axe.remarks(self._release, facts, self._language if lacks_language else None)

    def close(self) -> None:
        self._context = None
        with suppress(Exception):
            self._open.close()

    def _tab(self) -> "Page":
        context = self._started()
        if self._audits % _PAGES_PER_TAB == 0:
            for page in context.pages:
                page.close()
        self._audits += 1
        return context.pages[0] if context.pages else context.new_page()

    def _started(self) -> "BrowserContext":
        from playwright.sync_api import Error, sync_playwright

        if self._context is None and self._launch_error is None:
            try:
                browser = self._open.enter_context(sync_playwright()).chromium.launch(
                    executable_path=self._browser,
                    args=CHROMIUM_ARGS,
                    handle_sigint=False,
                )
                self._open.callback(browser.close)
                self._context = browser.new_context(service_workers="block", accept_downloads=False)
            except Error as error:
                self._launch_error = error.message.partition("\n")[0]
                self.close()
        if self._context is None:
            raise NitpickerError(f"{self._browser} did not start: {self._launch_error}")
        return self._context


class _Answers:
    def __init__(self, html: str, stylesheets: Mapping[str, bytes]) -> None:
        self._html: str | None = html
        self._stylesheets = stylesheets
        self.missing: set[str] = set()

    def answer(self, route: "Route") -> None:
        request = route.request
        if request.is_navigation_request() and self._html is not None:
            html, self._html = self._html, None
            return route.fulfill(body=html, headers=_PAGE_HEADERS)
        if request.resource_type == "stylesheet" and (address := urls.parse(request.url)):
            if (css := self._stylesheets.get(address.url)) is not None:
                headers = {"content-type": "text/css", "access-control-allow-origin": "*"}
                return route.fulfill(body=css, headers=headers)
            self.missing.add(address.url)
        # After a 204 the browser stays where it is, whatever a meta refresh wants.
        return route.fulfill(status=204)


def _read_locale(language: str) -> Any:
    if not language.lower().endswith(".json"):
        return None
    try:
        locale = json.loads(Path(language).read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"--axe-lang cannot read {language}: {error}") from None
    if not (isinstance(locale, dict) and "rules" in locale):
        raise UsageError(f"--axe-lang {language} is not a locale file of axe-core")
    return locale
