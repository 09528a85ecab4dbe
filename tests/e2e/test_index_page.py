"""The index of several sites, in a real browser."""

import pytest

from nitpicker.adapters.browser.launch import CHROMIUM_ARGS, find_browser
from tests.support.agency import Agency, page
from tests.support.browser import needs_browser

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
pytestmark = needs_browser

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    (folder / "out").mkdir()
    agency = Agency(folder, ["ale", "new", "tea"])
    agency.write("tea", 'report = "お茶 #1%.html"')
    agency.run("ale", "tea")
    agency.wait(7)
    agency.edit("tea", {"/a": None})
    agency.edit("ale", {"/b": page(MARKUP.replace("<", "&lt;") + "x" * 200)})
    agency.run("ale", "tea")
    for lang in ("en", "ja"):
        agency.status(output=folder / f"out/{lang}.html", lang=lang)
    return folder.rename(folder.with_name("moved"))


@pytest.fixture(scope="module")
def browser(folder):
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_browser(None), args=list(CHROMIUM_ARGS))


@pytest.fixture
def index(browser, folder):
    """It is open offline. A request or a complaint fails the test."""
    tab, trouble = browser.new_page(offline=True), []
    tab.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.goto((folder / "out/en.html").as_uri())
    yield tab
    tab.close()
    assert trouble == []


def test_the_worst_come_first_and_link_to_their_reports(index):
    states = index.locator(".state .badge").all_inner_texts()
    assert states == ["Needs action", "Incomplete", "OK"]
    assert index.get_by_role("link").all_inner_texts() == ["tea", "ale"]
    assert "<img src=x" in index.inner_text("main") and not index.locator("img").count()
    index.get_by_role("link", name="tea").click()
    playwright.expect(index.locator("h1")).to_contain_text("tea.example")


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (320, "screen"), (700, "print")])
def test_it_fits_and_shows_all_in_japanese(index, folder, width, media):
    index.set_viewport_size({"width": width, "height": 800})
    index.emulate_media(media=media)
    index.goto((folder / "out/ja.html").as_uri())
    assert index.evaluate("document.documentElement.scrollWidth") <= width
    shown = index.inner_text("body")
    assert all(text in shown for text in ("要対応", "確認不足", "/a", "時間以内"))
    assert not any(word in shown for word in ("since", " error", "ago", "changed"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible(browser, folder, scheme):
    tab = browser.new_page(color_scheme=scheme)
    tab.goto((folder / "out/en.html").as_uri())
    found = axe.Axe().run(tab)
    assert found.violations_count == 0, found.generate_report()
