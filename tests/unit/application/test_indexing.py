"""Robots rules, canonical URLs and language versions, wherever a site states them."""

import pytest

from nitpicker.domain.archive.indexing import in_headers, is_noindex, robots_rules
from tests.support.memory import SITE, World, moved, response
from tests.unit.domain.test_analysis_rules import PROSE, found, page, site, to

NOINDEX = '<meta name="robots" content="noindex">'


def link(href, rel="canonical", more=""):
    return f'<link rel="{rel}" href="{href}" {more}>'


def titled(body="", head=""):
    return page(body, head, title="Tea")


@pytest.mark.parametrize(
    ("text", "hides"),
    [
        ("NOINDEX,follow", True),
        ("none", True),
        ("index, noindex", True),
        ("googlebot: none", True),
        ("otherbot: nofollow, bingbot:noindex", True),
        ("otherbot: noindex, noindex", True),
        ("otherbot: nofollow\nnoindex", True),
        ("max-snippet: -1, noindex", True),
        ("unavailable_after: Friday, 25-Jun-2100 15:00:00 PST, noindex", True),
        ("max-image-preview: none", False),
        ("max-image-preview:none, follow", False),
        ("googlebot: max-image-preview : none", False),
        ("GPTBot: noindex", False),
        ("otherbot: nofollow, noindex", False),
        ("googlebot-news: none", False),
        ("noimageindex", False),
    ],
)
def test_a_rule_counts_if_it_is_meant_for_web_search(text, hides):
    assert ("noindex" in robots_rules(text)) is hides


@pytest.mark.parametrize(
    ("header", "paths"),
    [
        ('</a>; rel="shortlink canonical"', ["/a"]),
        ('</a>; title="Tea, <green>; hot"; REL=Canonical', ["/a"]),
        ("</f>; rel=preload; crossorigin, junk, </a,b>; rel=canonical", ["/a,b"]),
        ('</a>; rel=next; title="x; rel=canonical"', []),
        ('</a>; rel="canonical-old"', []),
        ('</a>; rel=canonical; anchor="/other"', []),
    ],
)
def test_a_link_header_is_read_by_its_standard(header, paths):
    assert in_headers({"link": header}, SITE).canonicals == tuple(SITE + path for path in paths)


@pytest.mark.parametrize(
    ("name", "content", "hides", "in_the_column"),
    [
        ("Googlebot", "noindex", True, False),
        ("bingbot", "none", True, False),
        ("robots", "noindex", True, True),
        ("robots", "max-image-preview: none", False, False),
        ("GPTBot", "noindex", False, False),
    ],
)
def test_changes_harm_and_rules_agree_on_a_meta_element(name, content, hides, in_the_column):
    world = World({"/": titled()}).crawl()
    world.update({"/": titled(head=f'<meta name="{name}" content="{content}">')})
    stored = world.pages()["/"]
    assert (is_noindex(stored), stored.meta.noindex) == (hides, in_the_column)
    assert world.harmful() == ["/"] * hides
    assert found(world, "seo") == [("/", "site-noindex")] * hides


def test_what_older_rules_did_not_read_is_no_event():
    hidden = titled(head='<meta name="googlebot" content="noindex">')
    world = World({"/": response(hidden, link="<https://b.test/>; rel=canonical")}).crawl()
    pages = world.store.archives[world.archive].pages
    old = pages[SITE]
    pages[SITE] = old._replace(
        trace=old.trace._replace(noindex=None),
        validators=old.validators._replace(reading_key="[2,", security=None),
    )
    assert ("/", "site-noindex") in found(world, "seo")
    assert world.update() == {}
    assert is_noindex(world.pages()["/"])


@pytest.mark.parametrize("validator", [{}, {"etag": '"1"'}])
def test_a_canonical_header_that_moves_to_another_host_is_harmful(validator):
    def served(host):
        return response(titled(), link=f"<https://{host}/>; rel=canonical", **validator)

    world = World({"/": served("a.test")}).crawl(fetch_external=False)
    world.update({"/": served("staging.test")})
    assert world.harmful() == ["/"]
    assert world.changes("/") == {"canonical": [f"{SITE}/", "https://staging.test/"]}


def test_a_canonical_that_moves_into_the_header_and_a_new_preload_are_no_changes():
    world = World({"/": titled(head=link("https://b.test/"))}).crawl(fetch_external=False)
    header = "<https://b.test/>; rel=canonical"
    assert world.update({"/": response(titled(), link=header)}) == {}
    assert world.update({"/": response(titled(), link=f"</a.js>; rel=preload, {header}")}) == {}


def test_a_second_canonical_counts_only_in_the_head():
    own, other = link("/"), link("https://b.test/")
    world = World({"/": titled(head=own)}).crawl(fetch_external=False)
    world.update({"/": titled(other, own)})
    assert (world.harmful(), found(world, "seo")) == ([], [])
    world.update({"/": titled(head=own + other)})
    assert (world.harmful(), found(world, "seo")) == (["/"], [("/", "conflicting-canonicals")])


def test_a_canonical_that_is_streamed_with_the_title_counts():
    def streamed(href):
        return f"<html><head></head><body><p>Tea</p><title>Tea</title>{link(href)}"

    world = World({"/": streamed("/")}).crawl(fetch_external=False)
    world.update({"/": streamed("https://b.test/")})
    assert world.harmful() == ["/"]


def test_a_streamed_heading_is_the_pages_own():
    def streamed(waiting, mark):
        shell = f'<main><template id="B:0"></template>{waiting}</main>'
        return page().replace("<h1>Tea</h1>", f"{shell}<div hidden {mark}><h1>Tea</h1></div>")

    for waiting in ("<p>Loading</p>", "<h1>Loading</h1>"):
        assert found(World({"/": streamed(waiting, 'id="S:0"')}).crawl(), "seo") == []
    assert found(World({"/": streamed("", "")}).crawl(), "seo") == [("/", "missing-h1")]


def sitemap(entries):
    urls = "".join(f"<url><loc>{SITE}{path}</loc>{more}</url>" for path, more in entries.items())
    spaces = (
        'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:x="http://www.w3.org/1999/xhtml"'
    )
    return response(f"<urlset {spaces}>{urls}</urlset>", content_type="application/xml")


def test_language_versions_are_read_from_the_sitemap():
    both = "".join(
        f'<x:link rel="alternate" hreflang="en-{region}" href="{SITE}/{region}"/>'
        for region in ("gb", "us")
    )
    pages = {"/": page(to("/gb", "/us")), "/gb": titled(PROSE), "/us": titled(PROSE)}
    world = World(pages | {"/sitemap.xml": sitemap({"/": "", "/gb": both, "/us": both})}).crawl()
    assert found(world, "seo") == []
    world.update({"/sitemap.xml": sitemap({"/": "", "/gb": both, "/us": ""})})
    assert found(world, "seo") == [("/gb", "missing-hreflang-return")]


def test_a_language_version_may_answer_in_a_header():
    english = page(head=link("/ja", "alternate", "hreflang=ja"))
    back = "</en>; rel=alternate; hreflang=en"
    world = site({"/en": english, "/ja": response(page("茶"), link=back)})
    assert found(world, "seo") == []
    assert world.update({"/ja": page("茶")}) == {"/ja": "changed"}
    assert world.changes("/ja") == {"hreflang": [[{"url": f"{SITE}/en", "lang": "en"}], []]}
    assert found(world, "seo") == [("/en", "missing-hreflang-return")]


@pytest.mark.parametrize(
    ("language", "end", "is_bad"),
    [("x-default", "/", False), ("x-default", "/lost", True), ("ja", "/", True)],
)
def test_only_the_default_version_may_redirect(language, end, is_bad):
    named = page(head=link("/choose", "alternate", f"hreflang={language}"))
    world = site({"/en": named, "/choose": moved(end, 302)})
    assert found(world, "seo") == [("/en", "bad-hreflang-target")] * is_bad


@pytest.mark.parametrize(
    ("hidden", "shown", "listed", "is_an_error"),
    [
        ("/wiki/Special:Page{}", ["/wiki/Tea"], False, False),
        ("/tag/{}/", ["/tea/"], False, False),
        ("/posts/{}", ["/about"], True, True),
        ("/posts/{}", [], False, True),
        ("/post{}", ["/about"], False, True),
        ("/{}/post", ["/about"], False, True),
    ],
)
def test_one_section_may_be_hidden_on_purpose(hidden, shown, listed, is_an_error):
    pages = {hidden.format(n): page(str(n), NOINDEX) for n in range(6)}
    listing = {"/sitemap.xml": sitemap(dict.fromkeys(pages, ""))} if listed else {}
    pages |= {path: page(path) for path in shown}
    world = World({"/": page(to(*pages)), **pages, **listing}).crawl()
    assert ("site-noindex" in dict(map(reversed, found(world, "seo")))) is is_an_error
