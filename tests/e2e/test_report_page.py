"""The HTML report, in a real browser."""

import json
import subprocess
from urllib.parse import urlencode

import pytest

from nitpicker import AnalysisOptions
from tests.support.archives import fixture_copy
from tests.support.browser import eventually, needs_browser
from tests.support.memory import SITE, World, response
from tests.support.report_page import ROWS, browser, card, first_column, show
from tests.support.server import html

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
expect = playwright.expect
pytestmark = needs_browser
__all__ = ["browser", "show"]

PAGE = "page?" + urlencode({"url": f"{SITE}/p3"})
VIEWS = ("overview", "changes", "events", "findings", "violations", "pages", "links", "history")
MARKUP = '</script><img src=x onerror="alert(1)"><!--'
CHECKS = AnalysisOptions(plugins=["links", "seo"], workers=0)


def shop():
    escaped = MARKUP.replace("<", "&lt;")
    paths = [f"/p{number}" for number in range(1, 121)]
    links = f'<a href="/お茶">緑茶</a><a href="/lost">{escaped}</a>'
    return World(
        {path: html(f"Page {path[2:]}", "<p>Intro<p>Tea is 500 yen", "/") for path in paths}
        | {"/": html("Home", links, *paths), "/%E3%81%8A%E8%8C%B6": html("ＴＥＡ")}
    ).crawl()


def write_weeks(folder):
    """Run 2 is a week of edits, and run 3 visits one page."""
    world, escaped = shop(), MARKUP.replace("<", "&lt;")
    service, archive = world.service, world.archive
    service.report(archive, folder / "first.html")
    service.analyze(archive, CHECKS)
    head = '<link rel="canonical" href="javascript:alert(1)">'
    world.update(
        {
            "/p1": None,
            "/p2": html("Page 2", "<p>Intro<p>Tea is 600 yen", "/"),
            "/p3": html(f"{escaped}\x1b", escaped, "/", "/absent", head=head),
            "/p4": response(status=403),
        }
    )
    world.update(selection=["/p5"])
    service.analyze(archive, CHECKS)
    service.report(archive, folder / "updated.html")
    service.report(archive, folder / "ja.html", lang="ja")
    world.update({"/p1": html("Page 1", "<p>Intro<p>Tea is 500 yen", "/")})
    service.analyze(archive, CHECKS)
    service.report(archive, folder / "mended.html")
    service.report(archive, folder / "month.html", since=1)
    violation = {"validator": "own", "severity": "warning", "rule": MARKUP, "message": MARKUP}
    page_data = {"headers": {"k": MARKUP}, "data": {f"{SITE}/p3": {"k": {"value": MARKUP}}}}
    violations = [violation | {"code": MARKUP, "url": url} for url in ("javascript:a()", SITE)]
    analysis = json.dumps({"violations": violations, "pageData": page_data})
    world.store.archives[archive].analysis = {"report.json": analysis.encode()}
    service.report(archive, folder / "markup.html", since=1)


def write_small(folder):
    host = "https://xn--r8jz45g.test"
    world = World({f"{host}/": html("Home", "", "/a"), f"{host}/a": html("Last title")}).crawl(host)
    world.update({f"{host}/": html("Home")})
    world.service.analyze(world.archive, AnalysisOptions(plugins=["main-contents"], workers=0))
    world.service.report(world.archive, folder / "small.html")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Written before the browser starts, whose event loop would be in the way of a crawl."""
    folder = tmp_path_factory.mktemp("reports")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        write_weeks(folder)
        write_small(folder)
    return folder


def test_the_sample_site_s_report_opens_on_its_changes(cli, sample_edition, show, tmp_path):
    archive = fixture_copy("sample-full.nitpicker", tmp_path)
    cli("report", archive, "-o", "original.html")
    with sample_edition(2):
        cli("crawl", "--update", archive, "--retry", 0)
    cli("report", archive, "-o", "r.html")

    page = show(report=tmp_path / "original.html")
    listed = card(page, "What is broken now").locator(".headline > a")
    expect(listed).to_have_text(["/error.html", "/missing.html", "/img/absent.png"])
    page = show(report=tmp_path / "r.html")
    expect(page.locator("#overview h2")).to_contain_text("Action is needed")
    expect(card(page, "Harmful changes")).to_contain_text("/news/closing.html")
    expect(card(page, "Other edits")).to_contain_text("About us (renewed)")


def test_a_partial_run_is_named_and_hides_no_edit(show):
    page = show()
    expect(page.locator(".verdict")).to_contain_text("Run 3 was partial: it visited only 1 URL.")
    expect(card(page, "Other edits").locator("b")).to_contain_text(["500", "600"])


def test_a_link_to_a_missing_page_is_shown_as_worse(show):
    page = show()
    expect(card(page, "Harmful changes")).to_contain_text("/absent")
    expect(page.locator("#overview .good")).to_have_count(0)
    expect(page.get_by_role("heading", name="Broken URLs")).to_contain_text("worse")


def test_a_mended_page_is_shown_as_better_and_its_week_still_opens(show):
    page = show(report="mended.html")
    expect(page.get_by_role("heading", name="Broken URLs")).to_contain_text("better")
    expect(card(page, "Fixed findings")).to_contain_text("/p1")
    page.get_by_role("link", name="See each run").click()
    page.get_by_role("row", name="Run 2").get_by_role("link").click()
    expect(first_column(page)).to_contain_text(["/p1", "/p2"])
    expect(page.locator(f"{ROWS} [data-label=Run]")).to_have_text(["2"] * 5)
    expect(card(show(report="month.html"), "Other edits")).to_contain_text("Tea is 600 yen")


def test_a_page_that_turns_403_has_one_verdict(show):
    expect(show("events?q=/p4").locator(ROWS)).to_have_count(1)
    expect(show("events?q=/p4").locator(ROWS)).not_to_contain_text("Harmful")
    expect(show("links?status=403").locator(ROWS)).to_contain_text("Unverified")


def test_what_was_not_checked_is_said(show):
    verdict = show(report="small.html").locator(".verdict")
    expect(verdict).to_contain_text("Not checked: links, SEO, accessibility.")
    expect(verdict).not_to_contain_text("Nothing needs")


def test_an_unlinked_page_keeps_its_title_and_a_host_is_decoded(show):
    page = show("events", "small.html")
    expect(page.locator(ROWS).filter(has_text="/a")).to_contain_text("Last title")
    expect(page.locator("h1")).to_contain_text("例え.test")


def test_the_address_holds_the_view(show):
    page = show("links")
    page.get_by_role("combobox", name="Condition").select_option(label="OK (120)")
    page.get_by_role("searchbox").fill("page /p12")
    for _ in range(2):
        page.get_by_role("button", name="URL", exact=True).click()
    expect(first_column(page)).to_have_text(["/p120", "/p12"])
    page.reload()
    expect(first_column(page)).to_have_text(["/p120", "/p12"])
    page.go_back()
    expect(first_column(page)).to_have_text(["/p12", "/p120"])
    expect(page.get_by_role("searchbox")).to_have_value("page /p12")


def test_each_count_leads_to_as_many_rows_whatever_was_filtered(show):
    for view in ("changes", "findings", "links", "pages"):
        page = show(view)
        page.get_by_role("searchbox").fill("nothing like it")
        expect(page.get_by_role("status")).to_have_text("No rows match.")
    counts = []
    for number in range(4):
        page.get_by_role("link", name="Overview").click()
        tile = page.locator(".tiles a").nth(number)
        counts.append(int(tile.locator("strong").inner_text()))
        tile.click()
        expect(page.get_by_role("status")).to_contain_text(f" of {counts[-1]}")
    assert counts[2:] == [3, 120], "three URLs answer 404 and one 403, and those are no pages"


def test_a_search_finds_a_word_of_a_diff_and_any_spelling_of_a_url(show):
    expect(first_column(show("changes?q=600 yen"))).to_have_text(["/p2"])
    page = show("pages")
    for words in ("お茶", "%E3%81%8A%E8%8C%B6", "tea"):
        page.get_by_role("searchbox").fill(words)
        expect(first_column(page)).to_have_text(["/お茶"])


def test_a_page_has_a_view_of_its_own(show):
    page = show("pages?q=/p3&sort=url")
    first_column(page).get_by_role("link").first.click()
    expect(card(page, "Status")).to_contain_text("200")
    expect(card(page, "Timeline").locator("del")).to_contain_text(["Page 3"])
    expect(card(page, "Findings to fix")).to_contain_text("How to fix it")
    expect(card(page, "Pages that link to it").get_by_role("link")).to_have_text(["/ (home)"])
    card(page, "Broken links").get_by_role("link", name="/absent").click()
    expect(card(page, "Status")).to_contain_text("404")
    expect(card(page, "Pages that link to it").get_by_role("link")).to_have_text(["/p3"])


def test_a_link_s_row_lists_every_page_that_uses_it(show):
    page = show("links?sort=-count")
    page.get_by_role("button", name="Details: / (home)").click()
    more = page.get_by_role("button", name="Show more")
    while more.is_visible():
        more.click()
    expect(page.locator(".details li:visible")).to_have_count(119)


def test_paging_by_keyboard_keeps_the_focus(show):
    page = show("pages")
    following = page.get_by_role("button", name="Next")
    following.focus()
    for _ in range(3):
        page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("101–120 of 120")
    expect(following).to_be_focused()


def test_a_printout_has_every_row_and_column(show):
    page = show("links")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    expect(page.locator(ROWS)).to_have_count(124)
    edges = page.locator(f"{ROWS} td:visible").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    )
    assert len(edges) >= 124 * 6 and max(edges) <= 718


def test_a_dark_theme_is_followed(show):
    page, sums = show(), []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
        sums.append(sum(map(int, colour[:3])))
    assert sums[0] > 600 and sums[1] < 150


def test_the_report_speaks_japanese(show):
    page = show("findings", "ja.html")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    for english in ("Why it matters", "Search", "has no", "Overview"):
        expect(show("findings").locator("body")).to_contain_text(english)
        expect(show("findings", "ja.html").locator("body")).not_to_contain_text(
            english, use_inner_text=True
        )


@pytest.mark.parametrize("view", [*VIEWS, PAGE])
def test_crawled_markup_stays_text(show, view):
    page = show(view if view in ("overview", PAGE) else f"{view}?open=1", "markup.html")
    expect(page.locator(".view:visible")).to_contain_text(MARKUP)
    assert "\x1b" not in page.content()
    expect(page.locator("img, a:not([href^='#'], [href^='https://'])")).to_have_count(0)


@pytest.mark.parametrize(
    ("report", "width", "scheme", "views"),
    [
        ("updated.html", 1280, "light", (*VIEWS, PAGE)),
        ("ja.html", 375, "dark", (*VIEWS, PAGE)),
        ("first.html", 1280, "light", VIEWS[:2]),
    ],
)
@pytest.mark.slow
def test_every_view_passes_axe_and_needs_no_sideways_scrolling(show, report, width, scheme, views):
    for view in views:
        long_table = view in ("pages", "links", "violations")
        page = show(f"{view}?open=1&q=/p11" if long_table else view, report)
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        found = axe.Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
        for box in page.locator("html, .sheet-of-rows:visible").all():
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth"), view


# Playwright drives only its own build of Firefox, so this page reports back by itself.
WATCHER = """<iframe src="/report#changes?q=600"></iframe><script>setInterval(() => {
  const changed = frames[0].document.querySelector("#changes .details ins");
  if (changed) fetch(`/seen?${changed.textContent}`);
}, 200)</script>"""


@pytest.mark.desktop
def test_firefox_unpacks_and_searches_a_table(reports, serve, tmp_path):
    site = serve({"/": WATCHER, "/report": (reports / "updated.html").read_text("utf-8")})
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = ("firefox-esr", "--headless", "--no-remote", "--profile", tmp_path, site.url)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as firefox:
        try:
            eventually(lambda: any(path.startswith("/seen") for path in site.paths()))
        finally:
            firefox.terminate()
    assert "/seen?Tea%20is%20600%20yen" in site.paths()
