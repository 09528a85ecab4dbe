"""Questions about an archive, on the in-memory adapters."""

import pytest

from nitpicker import NitpickerError, Query, UsageError
from tests.support.memory import SITE, World, dropped, moved, response, short
from tests.support.server import html


@pytest.fixture
def world():
    targets = ("/blog/a", "/blog/b", "/old", "/lost", "/dead", "/お茶")
    return World(
        {
            "/": html("Home", "<img src=/lost.png>", *targets),
            "/blog/a": html("A", "<p>Green  <b>Tea</b> &amp; cake", "/lost", "/blog/b"),
            "/blog/b": html("B", "<form class=order></form><script>'green tea'</script>"),
            "/%E3%81%8A%E8%8C%B6": html("お茶", "緑茶"),
            "/old": moved("/blog/b"),
            "/lost": response(html("Not found"), 404),
            "/dead": dropped,
        }
    ).crawl()


def ask(world, table, **asked):
    return list(world.service.query(world.archive, table, Query(**asked)))


@pytest.mark.parametrize(
    ("table", "asked", "paths"),
    [
        ("pages", {"status": [404]}, ["/lost"]),
        ("links", {"status": ["4xx", -1]}, ["/dead", "/lost"]),
        ("resources", {"status": "4XX"}, ["/lost.png"]),
        ("pages", {"url": "/blog/**"}, ["/blog/a", "/blog/b"]),
        ("pages", {"url": f"{SITE}/お*"}, ["/%E3%81%8A%E8%8C%B6"]),
        ("pages", {"text": "green tea & CAKE"}, ["/blog/a"]),
        ("pages", {"text": "緑茶"}, ["/%E3%81%8A%E8%8C%B6"]),
        ("pages", {"selector": "form.order"}, ["/blog/b"]),
        ("pages", {"selector": "form.order", "status": 404}, []),
        ("pages", {"sort": "-internal_links", "limit": 2}, ["/", "/blog/a"]),
        ("pages", {"url": "/blog/**", "offset": 1}, ["/blog/b"]),
        ("pages", {"limit": 0}, []),
        ("images", {"url": "/"}, ["/"]),
    ],
)
def test_filters(world, table, asked, paths):
    assert [short(record.url) for record in ask(world, table, **asked)] == paths


@pytest.mark.parametrize("table", ["pages", "links", "referrers", "resource-referrers"])
@pytest.mark.parametrize("glob", ["/blog/a", "/blog/b", "/lost", "/"])
def test_a_filter_changes_no_row(world, table, glob):
    every = [record for record in ask(world, table) if short(record.url) == glob]
    assert ask(world, table, url=glob) == every


@pytest.mark.parametrize(
    ("table", "asked", "words"),
    [
        ("page-list", {}, "table"),
        ("pages", {"status": "four"}, "4xx"),
        ("pages", {"selector": "p["}, "not a CSS selector"),
        ("pages", {"sort": "tile"}, "title"),
        ("pages", {"limit": -1}, "0 or more"),
        ("summary", {"status": 200}, "no status"),
    ],
)
def test_a_wrong_question_is_named(world, table, asked, words):
    with pytest.raises(UsageError, match=words):
        ask(world, table, **asked)


def test_a_page_comes_with_its_referrers_through_redirects(world):
    page = world.service.page(world.archive, "/blog/b")
    assert (page.status, page.meta["title"]) == (200, "B")
    found = {(short(one.page), short(one.url)) for one in page.referrers}
    assert found == {("/", "/blog/b"), ("/", "/old"), ("/blog/a", "/blog/b")}


def test_a_snapshot_is_read_as_of_any_run(world):
    world.update({"/blog/a": html("Later")})
    assert world.service.html(world.archive, "/blog/a") == html("Later")
    assert "Green" in world.service.html(world.archive, "/blog/a", run=1)
    with pytest.raises(NitpickerError, match="no HTML"):
        world.service.html(world.archive, "/dead")
