"""A client reads the HTML report: each number, link and word must be true."""

import json
import re
from urllib.parse import quote, urlencode

import pytest

from nitpicker import AnalysisOptions
from tests.support.browser import needs_browser
from tests.support.memory import SITE, World, dropped, file, moved, response
from tests.support.report_page import ROWS, browser, card, expect, first_column, show

pytestmark = needs_browser
__all__ = ["browser", "show"]

CHECKS = AnalysisOptions(plugins=["links", "seo", "main-contents"], workers=0)
POSTS = [f"/p{number}" for number in range(1, 26)]
AWKWARD = ["/採用情報（新卒）/", "/files/menu(1)", "/会社\u3000案内"]
DOCS = [f"/docs/{name}" for name in ("tea", "cups", "pots")]


def document(title, body="", name="Tea Shop"):
    head = f'<title>{title} | {name}</title><link rel="stylesheet" href="/site.css">'
    return f"{head}<header><p>{name}</p></header><main><p>All about {title}.</p>{body}</main>"


def links(*paths):
    return "".join(f'<a href="{path}">Go</a> ' for path in paths)


def site(name, docs=DOCS):
    posts = {p: document(p, f'<a href="/dead">Text of {p}</a><table></table>', name) for p in POSTS}
    others = ("/old", "/loop", "/dropped", "/private", *AWKWARD, *docs)
    return (
        posts
        | {path: document(path.rpartition("/")[2], "", name) for path in docs}
        | {"/": document("Home", links(*POSTS, *others), name)}
        | {"/dead": response(document("Not found", links("/dead", "/p1")), 404)}
    )


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    world = World(
        site("Tea Shop")
        | {quote(path, "/()"): response(status=404) for path in AWKWARD}
        | {"/loop": moved("/loop2"), "/loop2": moved("/loop"), "/dropped": dropped}
        | {"/old": document("Old"), "/site.css": file("p{}")}
        | {"/robots.txt": file("User-agent: *\nDisallow: /private", "text/plain")}
    ).crawl()
    service, archive = world.service, world.archive
    service.report(archive, folder / "first.html")
    fault = {"validator": "axe", "severity": "serious", "rule": "label", "url": f"{SITE}/p1"}
    fault |= {"code": '<input name="mail">', "message": "Needs a label (https://axe.test/label)"}
    analysis = json.dumps({"violations": [fault]}).encode()
    world.store.archives[archive].analysis = {"report.json": analysis}
    service.report(archive, folder / "axe.html")
    world.store.archives[archive].analysis = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        service.analyze(archive, CHECKS)
        world.week({"/old": document("Old", "<p>Now with prices.</p>"), "/site.css": None})
        service.analyze(archive, CHECKS)
        guides = [path.replace("docs", "guides") for path in DOCS]
        world.week(site("Tea Shop", guides) | dict(zip(DOCS, map(moved, guides), strict=True)))
        world.week({"/old": document("Older", "<p>Now with prices.</p>")})
        world.week(site("Tea House", guides) | {"/old": moved("/p2")})
        service.analyze(archive, CHECKS)
    service.report(archive, folder / "updated.html", since=2)
    service.report(archive, folder / "ja.html", since=2, lang="ja")
    return folder


def view_of(path):
    return "page?" + urlencode({"url": SITE + path})


def test_an_error_page_is_no_referrer(show):
    expect(show("links?q=site.css").locator(f"{ROWS} [data-label=Pages]")).to_have_text("29")
    expect(show("findings?q=site.css").locator(f"{ROWS} [data-label=Pages]")).to_have_text("29")
    expect(card(show(view_of("/p1")), "Pages that link").locator("li")).to_have_text(["/ (home)"])


def test_each_page_stands_beside_its_own_text(show):
    for path in ("/p1", "/p7"):
        page = show(view_of(path))
        for title in ("Findings to fix", "Broken links"):
            assert set(re.findall(r"Text of (/p\d+)", card(page, title).inner_text())) == {path}
    page.get_by_role("link", name="/dead").first.click()
    page.get_by_role("button", name="Show more (15 left)").first.click()
    expect(card(page, "Findings to fix")).to_contain_text("/dead is broken")
    expect(card(page, "Pages that link").locator("li")).to_have_text(
        [f"{path} “Text of {path}”" for path in POSTS]
    )


def test_a_printout_has_every_page_and_names_its_filter(show):
    page = show("findings?q=site.css&level=error")
    page.emulate_media(media="print")
    expect(page.locator(".details li:visible")).to_have_count(29)
    expect(page.get_by_text("Search: site.css · Severity: error")).to_be_visible()
    expect(card(show(view_of("/dead")), "Pages that link").locator("li")).to_have_count(25)
    expect(card(show(), "Still to fix")).to_contain_text(re.compile(r"and \d+ more"))


@pytest.mark.parametrize("path", AWKWARD)
def test_a_url_in_a_sentence_is_legible_is_found_and_leads_to_its_view(show, path):
    page = show("findings?" + urlencode({"q": path, "rule": "broken-link"}))
    page.locator(ROWS).get_by_role("link", name=path, exact=True).click()
    expect(card(page, "Status")).to_contain_text("404")


def test_a_url_that_has_begun_to_redirect_says_so(show):
    page = show(view_of("/old"))
    expect(card(page, "Status").locator("dd")).to_have_text(["301", "/p2"])
    expect(card(page, "Pages that link").locator("li")).to_have_text(["/ (home)"])


def test_what_is_not_known_does_not_pass_for_fine(show):
    page = show(view_of("/p1"), "first.html")
    expect(card(page, "Findings to fix")).to_contain_text("have not been analyzed")
    expect(show(view_of("/nowhere")).locator(".card:visible")).to_have_text(
        [re.compile("knows nothing of this address")]
    )


@pytest.mark.parametrize("view", ["findings?sort=level", "violations?sort=severity"])
def test_errors_sort_first(show, view):
    levels = show(view).locator(f"{ROWS} [data-label=Severity]").all_inner_texts()
    assert levels[0] == "error"
    assert levels == sorted(levels, key=["error", "warning", "info"].index)


def test_a_search_finds_the_pages_under_found_on(show):
    expect(show("findings?q=/guides/pots&rule=broken-resource").locator(ROWS)).to_have_count(1)
    expect(first_column(show("links?q=/p17&condition=Broken"))).to_have_text(["/dead", "/site.css"])


def test_back_returns_to_the_same_place(show):
    page = show("links")
    page.get_by_role("button", name="Details: /dead").click()
    page.get_by_role("button", name="Show more").click()
    link = page.locator(".details").get_by_role("link", name="/p25")
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(card(page, "Status")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == top > 0


def test_an_axe_finding_has_its_element_and_its_fix(show):
    for view, title in (("overview", "Still to fix"), (view_of("/p1"), "Findings to fix")):
        told = card(show(view, "axe.html"), title)
        expect(told).to_contain_text('<input name="mail">')
        expect(told).to_contain_text("Give the field a <label>")
        expect(told).not_to_contain_text("axe.test")
    expect(told.get_by_role("link", name="guide")).to_have_attribute(
        "href", "https://axe.test/label"
    )


def test_a_page_s_view_has_plain_words(show):
    status = card(show(view_of("/p1")), "Status")
    expect(status).to_contain_text("Tables in the main text1")
    expect(status).not_to_contain_text("(note)")


def test_a_loop_is_one_broken_url(show):
    expect(first_column(show("links?q=/loop"))).to_have_text(["/loop"])
    expect(card(show(view_of("/loop2")), "Status")).to_contain_text("redirect loop")


@pytest.mark.parametrize("view", ["overview", "links", "findings", "violations", "events?open=1"])
def test_causes_are_told_in_japanese(show, view):
    told = show(view, "ja.html").locator(".view:visible").inner_text()
    assert not re.search("was dropped|redirect loop|blocked by", told)


def test_titles_are_named_as_such_and_are_those_of_their_time(show):
    expect(show("changes?q=House").locator(".diff dt:visible").first).to_have_text("title")
    titles = show("events?q=/old&sort=run").locator(ROWS).filter(has_text="Old")
    expect(titles.locator("[data-label=Title]")).to_contain_text(["Old | Tea", "Older | Tea"])


def test_a_moved_section_and_open_harm_say_where_and_since_when(show):
    page = show()
    move = card(page, "Other edits").locator("li").filter(has_text="3 pages have moved")
    expect(move.locator("del, ins")).to_have_text([f"{SITE}/docs/", f"{SITE}/guides/"])
    harm = card(page, "Still to fix").locator("li").filter(has_text="Harmful")
    expect(harm).to_contain_text(re.compile(r"site\.css.*Since: 2026-03-\d\d", re.DOTALL))


def test_both_columns_are_used_to_the_end(show):
    boxes = [item.bounding_box() for item in show().locator("#overview .items > li").all()]
    ends = {box["x"]: box["y"] + box["height"] for box in boxes}
    assert len(ends) == 2 and max(ends.values()) - min(ends.values()) < 300
