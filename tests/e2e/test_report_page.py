"""The HTML report, in a real browser."""

import json
from pathlib import Path

import pytest

from nitpicker.adapters.browser.launch import CHROMIUM_ARGS, find_browser
from nitpicker.domain.reporting import diffs
from tests.support.archives import fixture_copy
from tests.support.browser import needs_browser
from tests.support.memory import SITE, World
from tests.support.server import html

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
expect = playwright.expect
pytestmark = needs_browser

VIEWS = ("overview", "changes", "pages", "links", "violations")
MARKUP = '</script><img src=x onerror="alert(1)"><!--'
ROWS = ".view:visible tbody tr:not(.details)"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Written before the browser starts, whose event loop would be in the way of a crawl."""
    folder = tmp_path_factory.mktemp("reports")
    escaped = MARKUP.replace("<", "&lt;")
    paths = [f"/p{number}" for number in range(1, 121)]
    links = f'<a href="/お茶">緑茶</a><a href="/lost">{escaped}</a>'
    world = World(
        {path: html(f"Page {path[2:]}", "<p>Intro<p>Tea is 500 yen", "/") for path in paths}
        | {"/": html("Home", links, *paths), "/%E3%81%8A%E8%8C%B6": html("ＴＥＡ")}
    ).crawl()
    world.service.report(world.archive, folder / "first.html")
    head = '<link rel="canonical" href="javascript:alert(1)">'
    world.update(
        {
            "/p1": None,
            "/p2": html("Page 2", "<p>Intro<p>Tea is 600 yen", "/"),
            "/p3": html(f"{escaped}\x1b", escaped, "/", head=head),
        }
    )
    violations = [
        {"validator": "seo", "severity": severity, "rule": rule, "message": MARKUP, "url": url}
        | {"code": MARKUP}
        for severity, rule, url in [
            ("warning", MARKUP, "javascript:alert(1)"),
            ("error", "title", f"{SITE}/p2"),
            ("critical", "alt", f"{SITE}/p2"),
        ]
    ]
    page_data = {"headers": {"k": MARKUP}, "data": {f"{SITE}/p3": {"k": {"value": MARKUP}}}}
    analysis = json.dumps({"violations": violations, "pageData": page_data})
    world.store.archives[world.archive].analysis = {"report.json": analysis.encode()}
    world.service.report(world.archive, folder / "updated.html")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diffs, "MOST_FULL_DIFFS", 1)
        world.service.report(world.archive, folder / "bounded.html")
    return folder


@pytest.fixture(scope="module")
def browser(reports):
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_browser(None), args=list(CHROMIUM_ARGS))


@pytest.fixture
def show(browser, reports):
    """Open a report offline. A request, an error or a dialog fails the test."""
    context, trouble = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def opened(view="overview", report="updated.html"):
        page.goto(f"{Path(reports, report).as_uri()}#{view}")
        expect(page.locator(f"#{view}")).to_be_visible()
        expect(page.locator(f"#{view}").get_by_text("Loading…")).to_have_count(0)
        return page

    yield opened
    context.close()
    assert trouble == []


def first_column(page):
    return page.locator(f"{ROWS} td.url")


def test_the_sample_site_s_report_opens_on_its_changes(cli, sample_edition, show, tmp_path):
    archive = fixture_copy("sample-full.nitpicker", tmp_path)
    cli("report", archive, "-o", "original.html")
    with sample_edition(2):
        cli("crawl", "--update", archive, "--retry", 0)
    cli("report", archive, "-o", "r.html")

    broken = ["/img/absent.png", "/error.html", "/missing.html"]
    page = show(report=tmp_path / "original.html")
    listed = page.get_by_role("region", name="What is broken now").locator(".items p > a")
    expect(listed).to_have_text(broken)
    expect(page.get_by_text("This is the first crawl")).to_be_visible()

    page = show(report=tmp_path / "r.html")
    expect(listed).to_have_text([*broken, "/news/closing.html"])
    changed = page.get_by_role("region", name="What changed").locator(".items > li")
    expect(changed.first).to_contain_text("/news/closing.html")
    expect(changed.first.locator(".badge")).to_have_text(["Gone", "Harmful"])
    expect(changed.first).to_contain_text("200 → 404")
    expect(changed.filter(has_text="Title").locator("ins").first).to_have_text("About us (renewed)")
    expect(page.locator("svg rect.gone title")).to_have_text("Run 2, gone or failed: 1")
    page = show("pages", tmp_path / "r.html")
    expect(page.get_by_role("link", name="/お茶/緑茶.html")).to_be_visible()
    expect(page.get_by_role("link", name="/orphan.html")).to_have_count(0)


def test_a_diff_marks_the_words_that_changed(show):
    details = show("changes").locator("tr:has-text('/p2') + .details")
    expect(details.locator("dd > *")).to_have_text(
        ["Intro", "Tea is 500 yen", "Tea is 600 yen", "to /"]
    )
    expect(details.locator("b")).to_have_text(["500", "600"])


def test_a_report_says_when_its_diffs_are_bounded(show):
    expect(show("changes").locator("#changes")).not_to_contain_text("excerpt")
    view = show("changes", "bounded.html").locator("#changes")
    expect(view.locator(".lead")).to_contain_text("excerpts for the rest")
    expect(view.get_by_text("The text is an excerpt.")).to_have_count(1)


def test_a_table_is_searched_sorted_filtered_and_paged(show):
    page = show("pages")
    status, search = page.get_by_role("status"), page.get_by_role("searchbox")
    expect(page.locator(ROWS)).to_have_count(50)
    for _ in range(3):
        page.get_by_role("button", name="Next").click(force=True)
    expect(status).to_have_text("101–123 of 123")

    for words in ("お茶", "%E3%81%8A%E8%8C%B6", "tea"):
        search.fill(words)
        expect(first_column(page)).to_have_text(["/お茶"])
    search.fill("nothing like it")
    expect(status).to_have_text("No rows match.")
    search.fill("page /p12")
    for _ in range(2):
        page.get_by_role("button", name="Title").click()
    expect(first_column(page)).to_have_text(["/p120", "/p12"])
    search.fill("")
    page.get_by_role("button", name="Violations").click()
    expect(first_column(page).first).to_have_text("/p2")
    page.get_by_role("combobox", name="Status").select_option(label="404 (2)")
    expect(first_column(page)).to_have_text(["/lost", "/p1"])


def test_a_link_s_row_lists_every_page_that_uses_it(show):
    page = show("links")
    page.get_by_role("button", name="Details of / (home)").click()
    users, more = page.locator(".details li"), page.get_by_role("button", name="Show more")
    expect(users).to_have_count(20)
    while more.is_visible():
        more.click()
    expect(users).to_have_text([f"/p{number} as “to /”" for number in range(2, 121)])


def test_the_keyboard_leads_from_a_figure_to_the_page_to_fix(show):
    page = show()

    def press_on(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {target}")

    press_on(page.get_by_role("link", name="Broken now"))
    expect(first_column(page)).to_have_text(["/lost", "/p1"])
    expect(page.get_by_role("heading", name="Links and resources")).to_be_focused()
    press_on(page.get_by_role("button", name="Details of /p1"))
    expect(page.locator(".details li")).to_have_text(["/ (home) as “to /p1”"])
    page.go_back()
    press_on(page.get_by_role("link", name="seo: title"))
    expect(page.locator(ROWS)).to_have_count(1)


@pytest.mark.parametrize("view", VIEWS)
def test_crawled_markup_stays_text(show, view):
    page = show(view)
    if view not in ("overview", "changes"):
        page.get_by_role("button", name="Open all").click()
    expect(page.locator(f"#{view}")).to_contain_text(MARKUP)
    assert "\x1b" not in page.content()
    expect(page.locator("img, a:not([href^='#'], [href^='https://'])")).to_have_count(0)


@pytest.mark.parametrize(
    ("report", "width", "views"),
    [("updated.html", 1280, VIEWS), ("updated.html", 320, VIEWS), ("first.html", 1280, VIEWS[:2])],
)
def test_every_view_passes_axe_and_fits_the_window(show, report, width, views):
    for view in views:
        page = show(view, report)
        page.set_viewport_size({"width": width, "height": 800})
        if view in ("pages", "links"):
            page.get_by_role("searchbox").fill("/p11")
        for opener in page.locator("summary:visible, button:text('Open all'):visible").all():
            opener.click()
        found = axe.Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
