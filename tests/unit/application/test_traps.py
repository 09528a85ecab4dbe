"""Links that act and crawler traps are left out, and real pages that look like them are not."""

import re
from datetime import UTC, date, datetime, timedelta

import pytest

from nitpicker import Limits, Selection, UsageError
from tests.support.memory import SITE, World, moved, response
from tests.support.traps import (
    HIDDEN,
    NOINDEX,
    Wiki,
    calendar,
    html,
    links,
    month_page,
    month_url,
    with_etags,
    world_of,
)

BUTTONS = (
    '<a rel=nofollow href="?add-to-cart=7">Add</a><a rel=nofollow href="/posts/7/like">Like</a>'
    '<a data-method=delete href="/session">Leave</a><a rel=nofollow href="/terms">Terms</a>'
)
ACTIONS = ["/?add-to-cart=7", "/posts/7/like", "/session"]


def read(world):
    return {path for path, page in world.pages().items() if page.is_fine_page}


def skipped(world):
    return {path: page.skip_reason for path, page in world.pages().items() if page.skip_reason}


def shop():
    pages = dict.fromkeys([*ACTIONS, "/terms"], html("Done"))
    return World(pages | {"/": response(html("Shop", BUTTONS), etag='"1"')})


def test_links_that_act_are_skipped_with_a_reason_that_is_told_once():
    world = shop().crawl()
    assert world.requested() == ["/", "/terms"]
    assert skipped(world)["/?add-to-cart=7"] == "link that acts (--include '/?add-to-cart=*')"
    assert "--include '/posts/*/like'" in world.result.warnings[0]
    assert (world.update(), world.requested(), world.result.warnings) == ({}, ["/", "/terms"], ())


def test_a_selection_requests_no_link_that_acts():
    world = shop().crawl()
    assert world.update(selection=Selection(match=["/**"], urls=ACTIONS)) == {}
    assert world.requested() == ["/", "/terms"]


def test_links_that_act_are_not_even_checked_without_recursion():
    assert shop().crawl(recursive=False).requested() == ["/", "/terms"]


def test_include_is_remembered_and_forgetting_it_raises_no_event():
    world = shop().crawl(includes=["*"])
    world.update()
    assert set(ACTIONS) < set(world.requested())
    assert world.update(includes=[""]) == {}
    assert world.requested() == ["/", "/terms"]


def test_a_pattern_must_look_like_a_path():
    with pytest.raises(UsageError, match="--include must begin"):
        shop().crawl(includes=["calendar/*"])


def test_a_page_that_shares_its_url_with_a_button_is_read():
    button = '<a data-method=delete href="/posts/7">Delete</a>'
    pages = {"/": html("Home", button + links("/all")), "/all": html("All", links("/posts/7"))}
    assert "/posts/7" in read(World(pages | {"/posts/7": html("Post")}).crawl())


def test_a_site_that_is_nofollow_and_noindex_throughout_is_read_whole():
    paths = [f"/item?cat=tea&id={n}" for n in range(40)]
    menu = "".join(f'<a rel=nofollow href="{path}">Item</a>' for path in paths)
    world = World({path: html("Staging", menu, HIDDEN) for path in ["/", *paths]}).crawl()
    assert len(read(world)) == 41


def first_of(index):
    return datetime(2026 + index // 12, index % 12 + 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "url_of",
    [
        month_url,
        lambda n: f"/events?month={first_of(n):%Y-%m}",
        lambda n: f"/events?m={first_of(n).month}&y={first_of(n).year}",
        lambda n: f"/events/{first_of(n):%Y/%b}/".lower(),
        lambda n: f"/events/{first_of(n):%m-%Y}.html",
        lambda n: f"/?m={first_of(n):%Y%m}",
        lambda n: f"/events?offset={n}",
    ],
)
def test_a_calendar_stops_after_its_last_event(url_of):
    events, head = (-20, 3, 22, 44), NOINDEX * ("?" in url_of(0))
    world = world_of(calendar(events, url_of, head)).crawl(limits=Limits(max_pages=400))
    assert {url_of(index) for index in events} < read(world)
    assert len(world.requested()) < 150
    assert world.result.complete
    assert "empty pages without end" in world.result.warnings[0]
    assert world.update() == {}


def test_the_named_pattern_includes_the_rest_of_a_calendar():
    world = world_of(calendar()).crawl()
    assert len(world.requested()) < 60
    assert world.result.warnings[0].endswith("add --include '/calendar/*/*'")
    world.update(includes=["/calendar/*/*"], limits=Limits(max_pages=200))
    assert len(read(world)) == 200


def test_days_and_years_do_not_multiply_a_calendar():
    def make(path):
        if path == "/":
            return html("Home", links(month_url(0)))
        if found := re.fullmatch(r"/calendar/(\d+)/(\d+)", path):
            index = (int(found[1]) - 2026) * 12 + int(found[2]) - 1
            days = (f"/day/{found[1]}-{found[2]}-{day:02}" for day in range(1, 29))
            return month_page(
                index, more=links(*days, month_url(index - 12), month_url(index + 12))
            )
        if found := re.fullmatch(r"/day/(.*)", path):
            day = date.fromisoformat(found[1])
            near = links(f"/day/{day + timedelta(1)}", f"/calendar/{day:%Y/%m}")
            return html(f"{day:%A %d %B %Y}", f"<h1>{day:%A %d %B %Y}</h1>{near}")
        return None

    world = world_of(make).crawl(limits=Limits(max_pages=500))
    assert world.result.complete
    assert len(world.requested()) < 200


def test_months_with_the_same_event_are_all_read():
    world = world_of(calendar(events=range(100))).crawl()
    assert {month_url(index) for index in range(100)} < read(world)


def test_time_moves_a_calendar_without_an_event():
    world = world_of(calendar(), {"/": html("Home", links("/now"))})
    world.edit({"/now": moved(month_url(0))})
    world.crawl()
    for month in (1, 2, 9):
        assert world.update({"/now": moved(month_url(month))}) == {"/now": "redirected"}


def test_an_event_in_an_empty_month_is_told():
    world = world_of(calendar()).crawl()
    assert world.update({month_url(5): month_page(5, events=[5])}) == {month_url(5): "changed"}


def test_what_the_sitemap_lists_is_read():
    sitemap = response(f"{SITE}{month_url(25)}\n", content_type="text/plain")
    assert month_url(25) in read(world_of(calendar(), {"/sitemap.xml": sitemap}).crawl())


def test_a_pager_that_goes_on_past_its_last_result_stops():
    def make(path):
        if found := re.fullmatch(r"/(?:\?page=(\d+))?", path):
            number = int(found[1] or 1)
            items = links(f"/post/{number}") if number <= 40 else ""
            return html("Blog", f'{items}<p>Page {number}</p><a href="?page={number + 1}">Next</a>')
        return html("Post") if path.startswith("/post/") else None

    world = world_of(make).crawl(limits=Limits(max_pages=400))
    assert "/post/40" in read(world)
    assert len(world.requested()) < 120


@pytest.mark.parametrize("pattern", ["/item?id={}", "/photo/{}", "/?p=20{}", "/comic/2020/{}"])
@pytest.mark.parametrize("answers_any_number", [False, True])
def test_a_long_chain_of_near_identical_pages_is_read_whole(pattern, answers_any_number):
    def make(path):
        if path == "/":
            return html("Home", links(pattern.format(1)))
        found = re.fullmatch(re.escape(pattern).replace(r"\{\}", r"(\d+)"), path)
        if not found or (int(found[1]) > 150 and not answers_any_number):
            return None
        number = int(found[1])
        return html(f"Item {number}", links(pattern.format(number + 1)) * (number < 150))

    assert len(read(world_of(make).crawl())) == 151


@pytest.mark.parametrize("head", [NOINDEX, HIDDEN])
@pytest.mark.parametrize("item_head", ["", NOINDEX])
@pytest.mark.parametrize("name", ["page", "c"])
def test_hidden_pagers_that_lead_to_pages_are_followed(head, item_head, name):
    step = 1 if name == "page" else 37
    pages = {"/": html("Home", links(f"/list?cat=tea&{name}=0"))}
    for n in range(30):
        items = [f"/item?id={n * 5 + k}&shop=one" for k in range(5)]
        pages |= {item: html(item, head=item_head) for item in items}
        more = [f"/list?cat=tea&{name}={(n + 1) * step}"] * (n < 29)
        pages[f"/list?cat=tea&{name}={n * step}"] = html("List", links(*items, *more), head)
    assert len(read(World(pages).crawl())) == len(pages)


def test_every_article_of_a_wiki_is_read_and_few_of_its_views():
    wiki = Wiki()
    world = world_of(with_etags(wiki)).crawl()
    assert {f"/wiki/{name}" for name in wiki.revisions} < read(world)
    assert len(world.requested()) < 70
    assert world.result.complete
    left_out = skipped(world)
    assert (world.update(), skipped(world)) == ({}, left_out)
    assert world.update(selection=Selection(match=["/**"])) == {}
    assert (world.update(), skipped(world)) == ({}, left_out)


def test_edits_to_a_wiki_bring_no_views_along():
    wiki = Wiki()
    world = world_of(wiki).crawl()
    wiki.revisions |= {"Tea_aa": 500, "Tea_ab": 501, "Tea_new": 502}
    events = world.update()
    assert {path: kind for path, kind in events.items() if kind != "changed"} == {
        "/wiki/Tea_new": "added"
    }


@pytest.mark.parametrize("make", [Wiki(8), calendar()])
def test_an_archive_that_holds_a_trap_loses_it_without_an_event(make):
    world = world_of(make).crawl(includes=["*"], limits=Limits(max_pages=400))
    assert world.update(includes=[""]) == {}
    assert len(world.requested()) < 70
    assert world.update() == {}


def test_a_wiki_that_goes_noindex_is_told_and_its_traps_stay_shut():
    wiki = Wiki()
    world = world_of(wiki).crawl()
    wiki.head = NOINDEX
    assert set(world.update().values()) == {"changed"}
    assert len(world.harmful()) == 31


def reviewed(head_of):
    pages = {"/": html("Home", links(*(f"/tea/t{n}" for n in range(30))))}
    for n in range(30):
        pages[f"/tea/t{n}"] = html(f"Tea {n}", f'<a href="/reviews?of=t{n}">Reviews</a>')
        pages[f"/reviews?of=t{n}"] = html(f"Reviews {n}", head=head_of(n))
    return pages


def test_a_new_noindex_is_told_for_each_page_that_looks_like_a_view():
    world = World(reviewed(lambda n: "")).crawl()
    assert len(read(world)) == 61
    world.update(reviewed(lambda n: NOINDEX))
    assert len(world.harmful()) == 30


def test_filters_that_name_their_list_as_canonical_are_left_out():
    def make(path):
        if path.startswith("/shop"):
            joint = "&" if "?" in path else "?"
            more = (f"{path}{joint}{name}=x" for name in "abcefghi" if f"{name}=" not in path)
            return html("Shop", links(*more), '<link rel="canonical" href="/shop">')
        return html("Home", links("/shop")) if path == "/" else None

    assert len(world_of(make).crawl().requested()) < 30


def test_a_broken_link_on_a_hidden_page_is_told_beside_traps():
    wiki = Wiki(8)
    home = wiki("/").replace("</main>", links("/checkout"))
    world = world_of(wiki, {"/": home, "/checkout": html("Pay", head=NOINDEX)}).crawl()
    assert world.update({"/checkout": html("Pay", links("/lost"), NOINDEX)})["/lost"] == "added"
    assert world.harmful()


def test_a_page_that_loses_its_link_as_a_trap_is_shut_is_told():
    wiki = Wiki(8)
    pages = {"/": wiki("/").replace("</main>", links("/old")), "/old": html("Old", links("/sale"))}
    pages["/sale"] = html("Sale")
    pages["/w.php?action=edit&title=Tea_ah"] = html("Tool", links("/sale"), HIDDEN)
    world = world_of(wiki, pages).crawl(includes=["*"])
    events = world.update({"/old": response("Gone", 404)}, includes=[""])
    assert events == {"/old": "gone", "/sale": "unlinked"}


def test_a_new_article_that_a_redirect_finds_first_brings_no_views_along():
    wiki = Wiki(8)
    home = wiki("/").replace("</main>", links("/random"))
    world = world_of(wiki, {"/": home, "/random": moved("/wiki/Tea_aa")}).crawl()
    wiki.revisions["Tea_new"] = 502
    events = world.update({"/random": moved("/wiki/Tea_new")})
    assert [path for path in events if events[path] == "added"] == ["/wiki/Tea_new"]
