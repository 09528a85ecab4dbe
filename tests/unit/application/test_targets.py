"""Choosing what an update visits."""

import gzip

import pytest

from nitpicker import NitpickerError, Selection
from nitpicker.domain.crawling.targets import choose_targets, normalised
from nitpicker.domain.urls.suggestions import missing_url_warnings
from tests.support.memory import SITE, World, moved, response
from tests.support.server import html

STORED = {SITE, f"{SITE}/a", f"{SITE}/b"}


def test_without_a_selection_the_whole_site_is_updated_from_its_start():
    assert choose_targets([SITE], None, STORED) == ([SITE], [])


def test_a_selection_keeps_known_urls_and_leaves_out_the_rest():
    assert choose_targets([SITE], [f"{SITE}/a", f"{SITE}/x"], STORED) == (
        [f"{SITE}/a"],
        [f"{SITE}/x"],
    )


def test_an_empty_selection_never_means_all():
    assert choose_targets([SITE], [], STORED) == ([], [])


def test_given_urls_are_spelled_as_rows_are():
    given = ["https://A.test/?b=1&a=2#x", "/a", "a.test/b", "/お茶"]
    expected = [f"{SITE}/?a=2&b=1", f"{SITE}/a", f"{SITE}/b", f"{SITE}/%E3%81%8A%E8%8C%B6"]
    assert normalised(given, f"{SITE}/docs/", False) == expected


def test_a_warning_names_the_nearest_url_only_when_one_is_close():
    unknown = [f"{SITE}/about", "http://a.test/about/", f"{SITE}/zzz", f"{SITE}/%E8%8C%B6"]
    near, other_scheme, far, japanese = missing_url_warnings(unknown, [SITE, f"{SITE}/about/"])
    assert near.endswith(f"the nearest is {SITE}/about/") and other_scheme.endswith("/about/")
    assert far == f"{SITE}/zzz is not in the archive"
    assert "/茶 is not in the archive" in japanese and "--encoding" in japanese


@pytest.fixture
def world():
    return World(
        {
            "/": html("Home", "", "/news/1", "/news/2", "/a", "/broken"),
            "/news/1": html("One", '<img src="/1.png">'),
            "/news/2": html("Two", '<img src="/2.png">'),
            "/a": html("A"),
            "/broken": response("", 500),
        }
    ).crawl()


def test_only_the_selected_page_and_its_resources_are_requested(world):
    before = world.pages()
    edits = {"/news/1": html("New", '<img src="/1.png">', "/fresh"), "/a": html("Edited")}
    assert world.update(edits, ["/news/1"]) == {"/news/1": "changed"}
    assert world.requested() == ["/1.png", "/news/1"]
    after = world.pages()
    assert not after.pop("/fresh").scraped
    assert {**after, "/news/1": None} == {**before, "/news/1": None}


def test_a_placeholder_counts_as_known(world):
    world.update({"/a": html("A", "", "/fresh"), "/fresh": html("Fresh")}, ["/a"])
    assert world.update({}, ["/fresh"]) == {"/fresh": "added"}


def test_selectors_combine_and_mark_nothing_unlinked(world):
    selection = Selection(urls=["/"], match=["/news/*2"], select=["failed"])
    kinds = world.update({"/": html("Home"), "/broken": html("Mended")}, selection)
    assert kinds == {"/": "changed", "/broken": "recovered"}
    assert world.requested() == ["/", "/2.png", "/broken", "/news/2"]


@pytest.mark.parametrize(
    "selection", [Selection(), Selection(urls=["/x"]), Selection(match=["/x"])]
)
def test_nothing_selected_makes_no_run(world, selection):
    assert world.update({"/a": html("Edited")}, selection) == {}
    assert (world.result.saved, world.fetcher.requests) == (False, [])
    assert len(world.service.history(world.archive)) == 1


def test_a_stored_redirect_follows_its_selected_target(world):
    world.update({"/": html("Home", "", "/old", "/news/1"), "/old": moved("/a")})
    assert world.update({"/a": moved("/news/1")}, ["/a"]) == {
        "/a": "redirected",
        "/old": "redirected",
    }
    assert world.pages()["/old"].redirect.destination == f"{SITE}/news/1"


def sitemap(entries):
    urls = "".join(
        f"<url><loc>{SITE}{path}</loc>{f'<lastmod>{date}</lastmod>' if date else ''}</url>"
        for path, date in entries.items()
    )
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    xml = f'\n<?xml version="1.0"?><urlset xmlns="{namespace}">{urls}</urlset>'
    return response(xml, 200, "application/xml")


BY_SITEMAP = Selection(select=["sitemap"])
OLD = "2026-01-01"


@pytest.fixture
def mapped():
    paths = ["/same", "/edited", "/left", "/undated", "/today"]
    entries = dict.fromkeys(paths, OLD) | {"/undated": None, "/today": "2026-03-02"}
    pages = {path: html(path) for path in (*paths, "/orphan")}
    world = World({"/": html("Home", "", *paths), "/sitemap.xml": sitemap(entries), **pages})
    world.entries = entries
    return world.crawl()


def test_the_sitemap_selects_what_is_new_left_or_not_proven_unchanged(mapped):
    entries = mapped.entries | {"/edited": "2026-01-02", "/orphan": OLD}
    del entries["/left"]
    edits = {"/sitemap.xml": sitemap(entries), "/edited": html("New"), "/left": None}
    assert mapped.update(edits, BY_SITEMAP) == {
        "/edited": "changed",
        "/left": "gone",
        "/orphan": "added",
    }
    assert mapped.requested() == ["/edited", "/left", "/orphan", "/today", "/undated"]
    mapped.update({}, BY_SITEMAP)
    assert mapped.requested() == ["/today", "/undated"]


@pytest.mark.parametrize(
    "feed",
    [
        f"<rss><channel><link>{SITE}/same</link><item><link>{SITE}/orphan</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/same"/>'
        f'<link href="{SITE}/orphan"/><updated>2026-01-01T00:00:00Z</updated></entry></feed>',
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">'
        f"<item><link>{SITE}/orphan</link></item></r:RDF>",
        '<?xml version="1.0" encoding="Shift_JIS"?><!-- 茶 -->'
        f"<urlset><url><loc>{SITE}/orphan</loc></url></urlset>",
    ],
    ids=["RSS", "Atom", "RDF", "Shift_JIS"],
)
def test_a_feed_counts_as_a_sitemap(feed):
    robots = response("Sitemap: /feed", 200, "text/plain")
    world = World({"/": html(), "/same": html(), "/orphan": html(), "/robots.txt": robots}).crawl()
    edit = {"/feed": response(feed.encode("cp932"), 200, "text/xml")}
    assert world.update(edit, BY_SITEMAP) == {"/orphan": "added"}


def test_a_full_run_does_not_crawl_from_the_sitemap(mapped):
    assert mapped.update({"/sitemap.xml": sitemap({"/orphan": OLD})}) == {}


def test_a_page_that_failed_is_selected_again(mapped):
    edited = sitemap(mapped.entries | {"/edited": "2026-01-02"})
    mapped.update({"/sitemap.xml": edited, "/edited": response("", 503)}, BY_SITEMAP)
    assert mapped.update({"/edited": html("New")}, BY_SITEMAP) == {"/edited": "recovered"}


def test_an_index_with_a_broken_child_is_read_and_nothing_counts_as_left(mapped):
    index = "".join(f"<sitemap><loc>{SITE}/{name}</loc></sitemap>" for name in ("a.gz", "b.xml"))
    edits = {
        "/robots.txt": response(f"Sitemap: {SITE}/index.xml", 200, "text/plain"),
        "/index.xml": response(f"<sitemapindex>{index}</sitemapindex>"),
        "/a.gz": response(gzip.compress(sitemap({"/orphan": OLD}).body), 200, "application/gzip"),
        "/b.xml": response("<urlset><url>"),
    }
    assert mapped.update(edits, BY_SITEMAP) == {"/orphan": "added", "/robots.txt": "changed"}
    assert "/left" not in mapped.requested()
    assert [warning.split(":")[1] for warning in mapped.result.warnings] == [
        "//a.test/b.xml was not read"
    ]


def test_selecting_by_a_missing_sitemap_is_an_error(world):
    with pytest.raises(NitpickerError, match="no sitemap could be read"):
        world.update({}, BY_SITEMAP)
