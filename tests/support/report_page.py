"""Opens the HTML reports in a test module's `reports` folder in a real browser."""

from pathlib import Path

import pytest

from nitpicker.adapters.browser.launch import CHROMIUM_ARGS, find_browser

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

ROWS = ".view:visible .grid tbody tr:not(.details)"


@pytest.fixture(scope="module")
def browser(reports):
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_browser(None), args=list(CHROMIUM_ARGS))


@pytest.fixture
def show(browser, reports):
    """Open a report offline. A request, an error or a dialog fails the test."""
    context, trouble = browser.new_context(offline=True), []
    page = context.new_page()
    page.set_default_timeout(10_000)
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def opened(view="overview", report="updated.html"):
        page.goto(f"{Path(reports, report).as_uri()}#{view}")
        shown = page.locator(f"#{view.partition('?')[0]}")
        expect(shown).to_be_visible()
        if view != "overview":
            expect(shown.locator(".pager, .columns")).to_be_visible()
        return page

    yield opened
    context.close()
    assert trouble == []


def first_column(page):
    return page.locator(f"{ROWS} td.is-url")


def card(page, title):
    return page.locator(".card:visible").filter(has=page.get_by_role("heading", name=title))
