"""Whatever a browser, a search engine or a share card would fetch is requested, once a run."""

import json
from collections import Counter

import pytest

from nitpicker import AnalysisOptions
from tests.support.memory import SITE, World, file, full, moved, response, short
from tests.support.server import html

X = "/img/x.png"


def findings(world):
    analysis = AnalysisOptions(plugins=["links", "seo"], workers=0, cache=False)
    found = world.service.analyze(world.archive, analysis).findings
    return [f for f in found if f.rule not in ("missing-description", "missing-h1")]


@pytest.mark.parametrize(
    "markup",
    [
        f'<meta property="og:image" content="{X}">',
        f'<meta name="twitter:image" content="{SITE}{X}">',
        f'<link rel="mask-icon" href="{X}">',
        f'<link rel="preload" as="image" imagesrcset="{X} 2x">',
        f'<img alt="" src="data:," data-src="{X}">',
        f'<img alt="" data-lazy-srcset="{X} 2x">',
        f'<img alt="" data-original="{X}">',
        f'<div data-bg="{X}"></div>',
        f'<table background="{X}"></table>',
        f"<p style=\"background: URL( '{X}' )\">",
        f'<style>@media print {{ p {{ background: image-set("{X}" 1x) }} }}</style>',
        f'<svg><use href="{X}#icon"/></svg>',
        f'<svg><image xlink:href="{X}"/></svg>',
        '<script type="application/ld+json">'
        + json.dumps({"@type": "Shop", "logo": {"url": SITE + X}})
        + "</script>",
    ],
)
def test_a_missing_file_is_a_broken_resource(markup):
    [found] = findings(World({"/": html("Home", markup)}).crawl())
    assert found.rule == "broken-resource" and SITE + X in found.message


@pytest.mark.parametrize(
    "markup",
    [
        '<img alt="" data-src="/img/{width}.png" data-lazy="true">',
        '<div data-background="dark" data-bg="#fff"></div>',
        '<style>/* url(/a.png) */ p::after { content: "url(/b.png)"; fill: url(#c) }</style>',
        "<style>@namespace svg url(/svg);</style>",
        '<svg><use href="#icon"/></svg>',
        '<link rel="alternate" type="application/rss+xml" hreflang="en" href="/feed">',
    ],
)
def test_what_names_no_file_is_not_requested(markup):
    assert World({"/": html("Home", markup)}).crawl().requested() == ["/"]


def styled():
    head = '<link rel="stylesheet" href="/site.css">'
    return {
        "/": html("Home", "", "/a", head=head),
        "/a": html("A", head=head),
        "/site.css": moved("/css/site.css", 302),
        "/css/site.css": file(
            '@import "more/b.css"; p { background: url(img/bg.png) }', etag='"1"'
        ),
        "/css/more/b.css": file("@import '../site.css'; @font-face { src: url(f.woff?x) }"),
        "/css/more/f.woff?x": file(b"font", "font/woff"),
    }


def test_a_stylesheet_s_files_are_resolved_against_it():
    world = World(styled()).crawl()
    [found] = findings(world)
    assert f"{SITE}/css/img/bg.png through" in found.message and len(found.urls) == 2
    assert world.update() == {}
    assert world.update({"/css/more/f.woff?x": None}) == {"/css/more/f.woff?x=": "gone"}
    assert world.summaries()[0].endswith("used by , /a") and world.harmful()


def test_a_manifest_s_icons_are_checked():
    manifest = file('{"icons": [{"src": "i.png"}]}', "application/manifest+json")
    world = World(
        {"/": html("Home", head='<link rel="manifest" href="/m/app">'), "/m/app": manifest}
    )
    assert f"{SITE}/m/i.png" in findings(world.crawl())[0].message


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        (html("Home", head='<link rel="canonical" href="/none">'), "bad-canonical-target"),
        (response(html("Home"), link='</none>; rel="canonical"'), "bad-canonical-target"),
        (html("Home", head="<link rel=alternate hreflang=ja href=/none>"), "bad-hreflang-target"),
        (html("Home", head='<link rel="next" href="/none">'), "broken-link"),
        (html("Home", '<iframe src="/none"></iframe>'), "broken-resource"),
    ],
)
def test_a_page_that_no_link_names_is_checked_once(reply, rule):
    world = World({"/": reply}).crawl()
    assert [found.rule for found in findings(world)] == [rule]
    assert max(Counter(request.url for request in world.fetcher.requests).values()) == 1


def test_the_page_inside_a_frame_is_read():
    world = World({"/": html("Home", '<iframe src="/in"></iframe>'), "/in": html("In", "", "/no")})
    [found] = findings(world.crawl())
    assert (found.rule, found.urls) == ("broken-link", [f"{SITE}/in"])
    assert world.update() == {}


def test_references_obey_the_scope_robots_and_no_fetch_external():
    head = (
        '<link rel="canonical" href="https://b.test/"><link rel=alternate hreflang=ja href=/ja/>'
        '<meta property="og:image" content="/en/secret.png"><link rel=stylesheet href=/en/a.css>'
    )
    pages = {
        "/en/": html("Home", head=head),
        "/en/a.css": file("p { background: url(https://b.test/x.png) }"),
        "/robots.txt": file("User-agent: *\nDisallow: /en/secret", "text/plain"),
    }
    world = World(pages).crawl(full("/en/"), fetch_external=False)
    assert world.requested() == ["/en/", "/en/a.css"]


def test_what_only_todays_rules_read_is_no_event(monkeypatch):
    head = '<link rel=alternate hreflang=ja href=/ja><meta property="og:image" content="/no.png">'
    pages = styled() | {
        "/a": html("A", '<iframe src="/in"></iframe>', head=head),
        "/in": html("In", '<img src="/none.png">', "/none"),
        "/ja": moved("/ja1"),
        "/ja1": moved("/ja/"),
        "/ja/": html("Ja", "", "/ja/deep"),
        "/ja/deep": html("Deep"),
    }
    with monkeypatch.context() as older:
        reading = "nitpicker.domain.extraction.reading"
        older.setattr("nitpicker.domain.crawling.plan.RULES_VERSION", 1)
        older.setattr(f"{reading}._Extraction._add_reference", lambda *_: None)
        older.setattr(f"{reading}._Extraction._add_meta", lambda *_: None)
        older.setattr("nitpicker.domain.changes.file_comparison.loads_of", lambda _: ())
        world = World(pages).crawl()
    assert "/ja" not in world.pages()
    world.store.archives[world.archive].files.clear()
    edit = {"/": html("Home", "", "/a", "/new", head='<link rel="stylesheet" href="/site.css">')}
    assert world.update(edit | {"/new": html("New", "", "/newer")}) == {
        "/": "changed",
        "/new": "added",
        "/newer": "added",
    }
    assert {"/ja/deep", "/none", "/css/img/bg.png"} < set(map(short, world.requested()))
