"""Links and resources are judged as a browser would follow and load them."""

import pytest

from nitpicker.domain.extraction import css
from tests.support.memory import SITE, World, file, moved, response
from tests.unit.domain.test_analysis_rules import found, page, to

SHEET = '<link rel="stylesheet" href="/theme/css/site.css">'


def rules(world):
    return [rule for _, rule in found(world, "links")]


def test_an_encoded_fragment_for_a_script_passes():
    popup = "#elementor-action%3Aaction%3Dpopup%3Aopen%26settings%3DeyJpZCI6IjEifQ%3D%3D"
    assert rules(World({"/": page(to(popup, "#%E8%8C%B6"))}).crawl()) == ["missing-fragment"]


@pytest.mark.parametrize(
    ("location", "anchor", "is_missing"),
    [
        ("/new#fees", "fees", False),
        ("/new#fees", "prices", True),
        ("/new", "prices", False),
        ("/new", "fees", True),
    ],
)
def test_a_redirects_fragment_replaces_the_links(location, anchor, is_missing):
    pages = {"/old": moved(location, 302), "/new": page(f"<p id={anchor}>")}
    world = World({"/": page(to("/old#prices")), **pages}).crawl()
    assert rules(world) == ["missing-fragment"] * is_missing


@pytest.mark.parametrize(
    ("head", "body", "sheet", "loaded"),
    [
        (SHEET, "", "a:hover{behavior:url(PIE.htc);background:url(a.png)}", ["/theme/css/a.png"]),
        (SHEET, "", "@font-face{src:url(f.eot?#iefix),url(f.woff)}", ["/theme/css/f.woff"]),
        (SHEET, "", "a{_background:url(ie6.png)}", []),
        (SHEET, "", "a{--a:url(a.png);--b:url(b.png)}b{mask:var(--a)}", ["/theme/css/a.png"]),
        (SHEET, '<p style="--bg:url(../img/a.png)">', "", ["/theme/img/a.png"]),
        (SHEET, '<p style="--bg:url(/a.png)">', "", ["/a.png"]),
        (
            f"{SHEET}<style>p{{mask:var(--bg)}}</style>",
            '<p style="--bg:url(a.png)">',
            "",
            ["/a.png"],
        ),
        (
            SHEET + '<link rel=stylesheet href="/b.css">',
            '<p style="--bg:url(a.png)">',
            "",
            ["/b.css"],
        ),
    ],
)
def test_css_loads_what_a_browser_loads(head, body, sheet, loaded):
    world = World({"/": page(body, head), "/theme/css/site.css": file(sheet)}).crawl()
    assert set(world.requested()) == {"/", "/theme/css/site.css", *loaded}


@pytest.mark.parametrize(
    ("markup", "doubt", "error"),
    [
        (to("https://shop.test/a"), "unverified-link", "broken-external-link"),
        ('<img src="https://shop.test/a">', "unverified-resource", "broken-resource"),
    ],
)
def test_another_hosts_5xx_is_an_error_only_when_it_lasts(markup, doubt, error):
    fine = file("", "image/png")
    world = World({"/": page(markup), "https://shop.test/a": fine}).crawl()
    seen = []
    for reply in (*[response(status=503)] * 3, fine, response(status=500)):
        world.update({"https://shop.test/a": reply})
        assert world.harmful() == []
        seen.append(rules(world))
    assert seen == [[doubt], [doubt], [error], [], [doubt]]


@pytest.mark.parametrize(
    ("address", "is_valid"),
    [
        ("mailto:desk@example.invalid", True),
        ("mailto:?subject=Tea:%20green", True),
        ("mailto:a@example.invalid,%20b+c@例.invalid;?cc=d@example.invalid", True),
        ("mailto:Tea%2C%20Inc%20%3Cdesk@example.invalid%3E", True),
        ("mailto:%22a:b@c%22@example.invalid", True),
        ("mailto:desk[at]example.invalid", True),
        ("tel:+81-3-0000-0000", True),
        ("mailto:mailto:desk@example.invalid", False),
        ("MAILTO://desk@example.invalid", False),
        ("mailto:https://example.invalid/", False),
        ("mailto:desk.example.invalid", False),
        ("mailto:desk@@example.invalid", False),
        ("mailto:desk@example.invalid&subject=Tea", False),
        ("tel:tel:0300000000", False),
    ],
)
def test_a_mail_link_must_name_mailboxes(address, is_valid):
    assert rules(World({"/": page(to(address))}).crawl()) == ["invalid-link"] * (not is_valid)


def test_every_run_says_that_routes_after_a_hash_were_not_crawled():
    links = to("#/prices", "#!about", "#/", "#!", "#top", "https://b.test/#/theirs")
    world = World({"/": page(links)}).crawl()
    said = f"routes after a # are not crawled, so 2 of them went unchecked, such as {SITE}#!about"
    assert list(world.result.warnings) == [said]
    world.update()
    assert list(world.result.warnings) == [said]


def test_a_page_that_the_original_held_as_external_is_not_unlinked():
    world = World({"/news/": page(to("/")), "/": page()}).crawl(f"{SITE}/news/")
    pages = world.store.archives[world.archive].pages
    news = pages[f"{SITE}/news/"]
    by_original = news.trace._replace(by_original=True)
    pages[SITE] = pages[SITE]._replace(
        is_external=True, scraped=True, answer=news.answer, trace=by_original
    )
    assert (world.update(), world.update(), world.minor()) == ({}, {}, [])


def test_what_older_rules_took_from_a_stylesheet_goes_without_an_event(monkeypatch):
    sheet = file("a{behavior:url(old-rules.htc)}", etag='"1"')
    with monkeypatch.context() as older:
        older.setattr("nitpicker.domain.crawling.plan.RULES_VERSION", 2)
        older.setattr("nitpicker.domain.extraction.css._DEAD_PROPERTIES", ())
        world = World({"/": page(head=SHEET), "/theme/css/site.css": sheet}).crawl()
    css._parsed.cache_clear()
    assert rules(world) == ["broken-resource"]
    assert (world.update(), rules(world)) == ({}, [])
