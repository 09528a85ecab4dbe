"""axe-core in a Chromium that has no network: each request is answered here, or refused."""

import json
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nitpicker.adapters.browser.launch import CHROMIUM_ARGS
from nitpicker.adapters.languages import axe_locale
from nitpicker.domain import urls
from nitpicker.domain.analysis.built_in import BrowserAnalyzer
from nitpicker.domain.analysis.rules import axe
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.errors import NitpickerError, UsageError

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext, Route

_PAGES_PER_TAB = 50  # a new tab is slow to open, but an old one's memory only grows
_POLICY = "default-src 'none'; style-src * data: 'unsafe-inline'; img-src data:"
_PAGE_HEADERS = {"content-type": "text/html; charset=utf-8", "content-security-policy": _POLICY}
_STYLESHEET_HEADERS = {
    "content-type": "text/css",
    "access-control-allow-origin": "*",
    "cache-control": "no-store",
}
# What these do to a window outlasts their document, or happens only once in it.
_LASTING = re.compile(r"""http-equiv\s*=\W*(?:refresh|content-security)|autofocus""", re.IGNORECASE)


class Axe(BrowserAnalyzer):
    """The analyzer `axe`, which audits stored pages. The browser starts with the first page."""

    columns = axe.COLUMNS

    def __init__(self, browser: str, script: Path, options: Mapping[str, Any]) -> None:
        # `config` is the original's, and has no effect here.
        refuse_unknown_keys(options, ("lang", "config"), "the analyzer axe")
        self._browser = browser
        self._script = script.read_text(encoding="utf-8")
        self._language = str(options.get("lang") or "en")
        self._locale = _read_locale(self._language)
        self._release = axe.release_of(self._script)
        self.version = sha256(
            json.dumps([self._script, _page_script(), self._locale]).encode()
        ).hexdigest()
        self._open = ExitStack()
        self._context: BrowserContext | None = None
        self._launch_error: str | None = None
        self._tab: _AxeTab | None = None

    def audit(self, url: str, html: str, stylesheets: Mapping[str, bytes]) -> axe.Audit:
        try:
            return self._open_tab().audit(url, html, stylesheets)
        except Exception:
            self.close()  # it may have crashed, so the next page gets a new one
            raise

    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        lacks_language = self._locale is None and self._language.partition("-")[0] != "en"
        return axe.remarks(self._release, facts, self._language if lacks_language else None)

    def close(self) -> None:
        self._context = self._tab = None
        with suppress(Exception):
            self._open.close()

    def _open_tab(self) -> "_AxeTab":
        if self._tab is None or self._tab.audits >= _PAGES_PER_TAB:
            context = self._started()
            for page in context.pages:
                page.close()
            self._tab = _AxeTab(context, self._script, self._locale)
        return self._tab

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


class _AxeTab:
    """The browser tab that axe runs in.

    It keeps one window for the pages of an origin, and writes each page into it.
    """

    def __init__(self, context: "BrowserContext", script: str, locale: Any) -> None:
        self._script, self._locale = script, locale
        self._page = context.new_page()
        self._page.route("**/*", self._answer)
        self._origin: str | None = None
        self._is_navigating = False
        self._stylesheets: Mapping[str, bytes] = {}
        self._missing: set[str] = set()
        self.audits = 0

    def audit(self, url: str, html: str, stylesheets: Mapping[str, bytes]) -> axe.Audit:
        is_lasting = _LASTING.search(html)
        if is_lasting or urls.origin_of(url) != self._origin:
            self._open_window(url)
        self.audits += 1
        self._stylesheets, self._missing = stylesheets, set()
        self._auditor.evaluate("(auditor, page) => auditor.show(...page)", [url, html])
        missing = sorted(filter(axe.shapes_the_page, self._missing))
        without = axe.RULES_ON_STYLE if missing else ()
        found = self._auditor.evaluate("(auditor, without) => auditor.audit(without)", without)
        if is_lasting:
            self._page.goto("about:blank")  # or a meta refresh could fire into the next audit
            self._origin = None
        faults, layout_bound, size = json.loads(found)
        return axe.Audit([axe.AxeFault(*fault) for fault in faults], missing, layout_bound, size)

    def _open_window(self, url: str) -> None:
        self._is_navigating, self._origin = True, urls.origin_of(url)
        self._page.goto(url, timeout=0)
        self._page.evaluate(f"() => {{ {self._script}\n}}")
        self._auditor = self._page.evaluate_handle(_page_script(), self._locale)

    def _answer(self, route: "Route") -> None:
        request = route.request
        if request.is_navigation_request() and self._is_navigating:
            self._is_navigating = False
            return route.fulfill(body="<!doctype html>", headers=_PAGE_HEADERS)
        if request.resource_type == "stylesheet" and (address := urls.parse(request.url)):
            if (css := self._stylesheets.get(address.url)) is not None:
                return route.fulfill(body=css, headers=_STYLESHEET_HEADERS)
            self._missing.add(address.url)
            return route.abort()
        # After a 204 the browser stays where it is, whatever a meta refresh wants.
        return route.fulfill(status=204)


def _page_script() -> str:
    return (files(__package__) / "axe_page.js").read_text("utf-8")


def _read_locale(language: str) -> Any:
    if not language.lower().endswith(".json"):
        return axe_locale(language.lower().partition("-")[0])
    try:
        locale = json.loads(Path(language).read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"--axe-lang cannot read {language}: {error}") from None
    if not (isinstance(locale, dict) and "rules" in locale):
        raise UsageError(f"--axe-lang {language} is not a locale file of axe-core")
    return locale
