"""A relaunch: where each old URL leads, and where it should."""

import csv

import openpyxl
import pytest

from nitpicker import Credentials, Limits, NitpickerError, Options, UsageError
from tests.support.memory import SITE, World, dropped, file, moved, response, short
from tests.support.relaunched import (
    ARTICLES,
    COLOURS,
    MOVES,
    about,
    article,
    item,
    new_page,
    new_site,
    old_page,
    old_site,
    path,
    product,
)

STAGING = "https://staging.a.test"
SCHOOL, RECRUIT = "/school.html", "/recruit.html"
NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture
def world():
    return World(old_site()).crawl()


def launch(world, edits=None, under=""):
    if not under:
        world.fetcher.replies.clear()
    pages = new_site() | (edits or {})
    world.edit({under + url: reply for url, reply in pages.items() if reply is not None})
    world.fetcher.requests.clear()


def check(world, edits=None, **arguments):
    launch(world, edits, arguments.get("to", ""))
    return world.service.relaunch_sync(world.archive, **arguments)


def faults(result):
    return {
        short(row.url): (*row.problems, row.suggestion and short(row.suggestion))
        for row in result.urls
        if row.problems
    }


def school(body=None, **more):
    return {article("陶芸教室"): new_page("陶芸教室", body or ARTICLES["陶芸教室"], **more)}


def test_a_new_design_with_reworded_and_merged_pages_is_no_problem(world):
    before = world.pages()
    result = check(world)
    assert faults(result) == {}
    assert sorted(short(row.url) for row in result.urls) == sorted(old_site())
    assert not result.meets("warning")
    assert world.pages() == before and len(world.service.history(world.archive)) == 1


def test_without_any_redirect_each_url_gets_its_new_page_suggested(world):
    result = check(world, dict.fromkeys(MOVES))
    assert faults(result) == {old: ("gone", new) for old, new in MOVES.items()}
    assert result.meets("error")


def test_products_that_differ_in_one_word_are_told_apart(world):
    turned = zip(COLOURS, (*COLOURS[1:], COLOURS[0]), strict=True)
    result = check(world, {item(colour): moved(product(other)) for colour, other in turned})
    assert faults(result) == {item(c): ("wrong-page", product(c)) for c in COLOURS}


def test_products_with_one_title_are_told_apart_by_their_text():
    world = World(old_site() | {item(c): old_page("湯呑み", about(c)) for c in COLOURS}).crawl()
    pages = {product(c): new_page("湯呑み", about(c)) for c in COLOURS}
    result = check(world, pages | {item("藍"): moved(product("朱")), item("白"): None})
    assert faults(result) == {
        item("藍"): ("wrong-page", product("藍")),
        item("白"): ("gone", product("白")),
    }


@pytest.mark.parametrize(
    ("reply", "problem"), [(None, "gone"), (moved(product("朱")), "wrong-page")]
)
def test_a_product_that_is_no_more_is_not_taken_for_the_next_one(world, reply, problem):
    result = check(world, {product("藍"): None, item("藍"): reply})
    assert faults(result) == {item("藍"): (problem, None)}


def test_a_weak_match_is_said_and_nothing_is_guessed(world):
    result = check(world, {article("陶芸教室"): None, SCHOOL: moved(article("採用情報"))})
    assert faults(result) == {SCHOOL: ("weak-match", None)}
    assert not result.meets("error") and result.rules == []


def test_a_listing_that_quotes_a_page_in_full_is_not_that_page(world):
    everything = new_page("お知らせ", "".join(f"<p>{text}</p>" for text in ARTICLES.values()))
    result = check(world, {"/news/": everything, SCHOOL: moved("/news/")})
    assert faults(result) == {SCHOOL: ("wrong-page", article("陶芸教室"))}


def test_a_page_that_unrelated_urls_lead_to_is_a_catch_all(world):
    strays = (SCHOOL, RECRUIT, "/pdf/price.pdf")
    result = check(world, dict.fromkeys(strays, moved(path("/商品/"))))
    assert faults(result) == {url: ("catch-all", MOVES[url]) for url in strays}


@pytest.mark.parametrize(
    ("edits", "problem"),
    [
        ({SCHOOL: new_page("ページが見つかりません", "")}, "soft-404"),
        ({SCHOOL: moved("/e"), "/e": new_page("404 Not Found", "")}, "soft-404"),
        (dict.fromkeys((SCHOOL, "/no-such-file-7f3a"), new_page("おや？", "迷子です")), "soft-404"),
        (dict.fromkeys((SCHOOL, "/no-such-file-7f3a"), new_site()["/"]), "catch-all"),
        ({SCHOOL: moved("/")}, "catch-all"),
        ({SCHOOL: response("", 500)}, "error"),
        ({SCHOOL: dropped}, "error"),
        ({SCHOOL: moved(SCHOOL)}, "loop"),
        ({SCHOOL: moved(article("陶芸教室"), 307)}, "temporary-redirect"),
        ({SCHOOL: moved("/a"), "/a": moved(article("陶芸教室"))}, "redirect-chain"),
    ],
)
def test_what_is_wrong_with_the_way(world, edits, problem):
    assert faults(check(world, edits)) == {SCHOOL: (problem, article("陶芸教室"))}


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("陶芸教室 - 益子窯", "益子窯", "lost-title"),
        ('content="陶芸教室です"', 'content=""', "lost-description"),
        (ARTICLES["陶芸教室"], "準備中", "lost-text"),
        ("<header>", NOINDEX + "<header>", "noindex"),
        ("<header>", '<link rel="canonical" href="/"><header>', "other-canonical"),
    ],
)
def test_what_the_new_page_has_lost(world, old, new, problem):
    result = check(world, {url: html.replace(old, new) for url, html in school().items()})
    assert faults(result) == {SCHOOL: (problem, None)}
    assert result.meets("warning") and not result.meets("error")


def test_a_document_that_leads_to_the_home_page_is_lost(world):
    result = check(world, {"/pdf/catalog.pdf": moved("/"), "/pdf/price.pdf": new_site()["/"]})
    assert faults(result) == {url: ("catch-all", MOVES[url]) for url in MOVES if ".pdf" in url}


def test_a_document_is_not_taken_for_another(world):
    result = check(world, {"/pdf/catalog.pdf": moved(MOVES["/pdf/price.pdf"])})
    assert faults(result) == {"/pdf/catalog.pdf": ("wrong-page", MOVES["/pdf/catalog.pdf"])}


@pytest.mark.parametrize(
    "edits",
    [
        {article("陶芸教室"): response("", 403)},
        {SCHOOL: response("", 401)},
        {"/robots.txt": file(f"User-agent: *\nDisallow: {SCHOOL}", "text/plain")},
        {"/robots.txt": file(f"User-agent: *\nDisallow: {article('陶芸教室')}", "text/plain")},
        {SCHOOL: moved("https://b.test/")},
    ],
)
def test_a_page_that_was_not_read_is_never_safe(world, edits):
    result = check(world, edits, options=Options(fetch_external=False))
    assert faults(result) == {SCHOOL: ("not-checked", None)}
    assert result.counts["not-checked"] == 1 and result.meets("error")


def test_urls_past_a_limit_are_not_checked(world):
    result = check(world, options=Options(limits=Limits(max_pages=4)))
    assert result.counts["safe"] <= 4 and result.counts["needs-work"] == 0
    assert any("limit" in warning for warning in result.warnings)


def test_a_site_that_does_not_answer_is_an_error(world):
    with pytest.raises(NitpickerError, match="cannot reach"):
        check(world, {"/": dropped})


def test_an_earlier_run_is_the_old_site(world):
    launch(world, {SCHOOL: None})
    world.update(force=True)
    assert faults(world.service.relaunch_sync(world.archive)) == {}
    result = world.service.relaunch_sync(world.archive, run=1)
    assert faults(result) == {SCHOOL: ("gone", article("陶芸教室"))}
    assert len(result.urls) == len(old_site())


def test_a_site_that_has_not_changed_is_fine_even_with_its_old_faults():
    pages = {"/": old_site()["/"] + '<a href="/a">a</a>', "/a": moved("/b", 302)}
    world = World(old_site() | pages | {"/b": moved("/c"), "/c": NOINDEX}).crawl()
    assert faults(world.service.relaunch_sync(world.archive)) == {}


def test_a_new_domain_is_read_but_gets_no_credentials(world):
    launch(world, under="https://b.test")
    moves = MOVES | {"/": "/"}
    world.edit({old: moved(f"https://b.test{new}") for old, new in moves.items()} | {SCHOOL: None})
    options = Options(credentials=Credentials(auth="user:secret"))
    result = world.service.relaunch_sync(world.archive, options=options)
    assert faults(result) == {SCHOOL: ("gone", f"https://b.test{article('陶芸教室')}")}
    told = {r.url[:14] for r in world.fetcher.requests if "authorization" in r.headers}
    assert told == {SITE}


def as_staged(page):
    """It names the live host, and is noindex by a header."""
    if not isinstance(page, str):
        location = page.headers.get("location")
        return moved(SITE + location) if location else page
    html = page.replace('href="/', f'href="{SITE}/')
    return response(html, content_type="text/html; charset=utf-8", x_robots_tag="noindex")


def test_a_staging_site_may_name_the_live_host_and_be_noindex(world):
    canonical = f'<link rel="canonical" href="{article("陶芸教室")}">'
    pages = new_site() | school(head=canonical)
    pages[product("白")] = NOINDEX + pages[product("白")]
    edits = {url: as_staged(page) for url, page in pages.items()}
    edits |= {RECRUIT: None, item("黒"): moved(SITE + item("黒"))}
    result = check(world, edits, to=STAGING)
    assert faults(result) == {
        RECRUIT: ("gone", STAGING + article("採用情報")),
        item("白"): ("noindex", None),
        item("黒"): ("not-checked", None),
    }
    assert result.is_hidden
    assert all(request.url.startswith(STAGING) for request in world.fetcher.requests)
    assert result.rules == [(SITE + RECRUIT, SITE + article("採用情報"), True)]


def test_a_live_site_that_is_noindex_as_a_whole_is_not_excused(world):
    result = check(world, {url: as_staged(page) for url, page in new_site().items()})
    assert result.counts["safe"] == 2 and not result.is_hidden  # the documents


def test_a_staging_site_may_lie_in_a_folder_and_alone_gets_the_password(world):
    edits = {url: as_staged(page) for url, page in new_site().items()}
    launch(world, edits, f"{STAGING}/client")
    result = world.service.relaunch_sync(world.archive, to="https://u:p@staging.a.test/client/")
    assert faults(result) == {} and result.to == f"{STAGING}/client/"
    assert all("authorization" in request.headers for request in world.fetcher.requests)


def test_no_rule_hides_a_page_that_has_taken_an_old_url(world):
    result = check(world, {SCHOOL: new_page("学校の方へ", "<p>遠足の受け入れを始めました。</p>")})
    assert faults(result) == {SCHOOL: ("wrong-page", article("陶芸教室"))}
    assert result.rules == []


def test_a_map_says_where_urls_lead_and_which_were_removed(world, tmp_path):
    rows = [
        f"{item('藍')},/商品/",  # it is sold no more
        f"{item('朱')},410",
        f"{item('白')},",
        f"http://www.a.test{SCHOOL},/案内/採用情報/",
        f"{RECRUIT},/案内/会社概要/",
        "/campaign,/商品/",
    ]
    (tmp_path / "map.csv").write_text("\n".join(rows), "utf-8")
    edits = {item("藍"): moved(path("/商品/")), product("藍"): None, item("朱"): None}
    result = check(world, edits | {RECRUIT: moved(article("会社概要"))}, map=tmp_path / "map.csv")
    assert faults(result) == {
        item("白"): ("not-as-mapped", None),
        SCHOOL: ("not-as-mapped", article("採用情報")),
        RECRUIT: ("doubtful-map", article("採用情報")),
        "/campaign": ("gone", path("/商品/")),
    }
    assert result.counts["removed"] == 1
    assert {short(rule.source): rule.target for rule in result.rules} == {
        item("白"): None,
        SCHOOL: SITE + article("採用情報"),
        "/campaign": SITE + path("/商品/"),
    }


def test_a_mapped_target_that_only_a_catch_all_answers_is_not_there(world, tmp_path):
    (tmp_path / "map.csv").write_text(f"{SCHOOL},/typo")
    edits = {SCHOOL: moved("/typo"), "/typo": moved("/"), article("陶芸教室"): None}
    assert faults(check(world, edits, map=tmp_path / "map.csv")) == {SCHOOL: ("catch-all", None)}


@pytest.mark.parametrize(
    ("named", "problems"), [(article("陶芸教室"), ()), ("/", ("other-canonical",))]
)
def test_a_site_that_names_itself_by_another_host_has_its_canonicals_checked(named, problems):
    link = '<link rel="canonical" href="https://b.test{}">'.format
    world = World(old_site() | {SCHOOL: link(SCHOOL) + old_site()[SCHOOL]}).crawl()
    result = check(world, school(head=link(named)))
    assert [row.problems for row in result.urls if short(row.url) == SCHOOL] == [problems]


def test_reports_keep_crawled_text_as_text(tmp_path):
    title = '=HYPERLINK("x")<script>'
    world = World(old_site() | {SCHOOL: f"<title>{title}</title>"}).crawl()
    for name in ("r.csv", "r.xlsx", "r.html"):
        check(world, {SCHOOL: None}, output=tmp_path / name, lang="ja")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as text:
        assert list(csv.reader(text))[1][:3] == [SITE + SCHOOL, f"'{title}", "要対応"]
    summary, urls = openpyxl.load_workbook(tmp_path / "r.xlsx").worksheets
    assert (urls["B2"].value, urls["B2"].data_type) == (title, "s")
    html = (tmp_path / "r.html").read_text("utf-8")
    assert summary["B1"].value == "旧URL 17件：正しく到達 16件、要対応 1件"
    assert summary["B1"].value in html and "<script>" not in html


def test_a_wrong_request_is_refused_before_the_site_is_asked(world, tmp_path):
    (tmp_path / "map.csv").write_text("/a,/b")
    same = dict.fromkeys(("map", "output"), tmp_path / "map.csv")
    for wrong in ({"run": 9}, {"output": "r.pdf"}, {"lang": "xx"}, same):
        with pytest.raises(UsageError):
            check(world, **wrong)
        assert world.fetcher.requests == []
