"""All that a page changes by, and which of it is harmful."""

import json

import pytest

from nitpicker import Response
from tests.support.memory import SITE, World, file, moved, response
from tests.support.server import html


def ld(**data):
    return f'<script type="application/ld+json">{json.dumps({"@type": "Product", **data})}</script>'


FILES = {"/a.js": file("a"), "/b.js": file("b"), "/a.css": file("a"), "/x": html("X")}
TABLE = "<table><tr><td>Sencha<td>{} yen<tr><td>Matcha<td>900 yen</table>"


@pytest.mark.parametrize(
    ("before", "after", "field", "told"),
    [
        ("", '<script src="/a.js"></script>', "scripts", "script + /a.js"),
        (
            '<script src="/a.js"></script>',
            '<script src="/b.js"></script>',
            "scripts",
            "script: /a.js -> /b.js",
        ),
        ("", "<script>track()</script>", "scripts", 'script + "track()"'),
        (
            "<script>a()\ntag('G-4XK2P9AB')</script>",
            "<script>a()\ntag('G-7QW1Z3CD')</script>",
            "scripts",
            "script: \"tag('G-4XK2P9AB')\" -> \"tag('G-7QW1Z3CD')\"",
        ),
        ('<link rel="stylesheet" href="/a.css">', "", "stylesheets", "stylesheet - /a.css"),
        ("", '<iframe src="/x" title="Map"></iframe>', "frames", 'frame + /x "Map"'),
        (
            ld(offers={"price": 9}),
            ld(offers={"price": 9.5}),
            "structuredData",
            'structured data Product.offers.price: "9" -> "9.5"',
        ),
        ("<h2>Tea</h2>", "<h3>Tea</h3>", "headings", 'heading Tea: "h2" -> "h3"'),
        ("<h1>Tea</h1>", "<div>Tea</div>", "headings", 'heading Tea: "h1" -> "text"'),
        ('<form action="/a"></form>', '<form action="/b"></form>', "forms", 'form: /a -> /b "GET"'),
        (
            '<input name="mail">',
            '<input name="mail"><input name="tel" type="tel">',
            "formFields",
            'form field + tel "tel"',
        ),
        (
            '<a href="tel:031">Call</a>',
            '<a href="tel:032">Call</a>',
            "links",
            'link: tel:031 -> tel:032 "Call"',
        ),
        ('<a href="/x?annonce=1">Ad</a>', '<a href="/x?annonce=2">Ad</a>', "links", None),
        ("<p>Ships in 3 days</p>", "<p>Ships in 5 days</p>", "text", None),
        ("<p>3日前までにご予約</p>", "<p>5日前までにご予約</p>", "text", None),
        (TABLE.format(900), TABLE.format(950), "text", "Sencha: 900 yen -> 950 yen"),
        ("<dl><dt>営業<dd>9時</dl>", "<dl><dt>営業<dd>10時</dl>", "text", "営業: 9時 -> 10時"),
    ],
)
@pytest.mark.parametrize("parser", ["lexbor", "soup"])
def test_a_change_is_seen_and_told(before, after, field, told, parser):
    world = World({"/": before, **FILES}).crawl()
    assert world.update({"/": after}, parser=parser)["/"] == "changed"
    assert list(world.changes("/")) == [field]
    assert told is None or f"changed : {told}" in world.summaries()


def test_hreflang_is_compared():
    first = '<link rel="alternate" hreflang="ja" href="/x">'
    world = World({"/": first, **FILES}).crawl()
    world.update({"/": first + '<link rel="alternate" hreflang="en" href="/x">'})
    assert world.changes("/") == {"hreflang": [[], [{"url": f"{SITE}/x", "lang": "en"}]]}


def test_a_redirect_that_turns_temporary_is_an_event():
    world = World({"/": html("Home", "", "/old"), "/old": moved("/x"), **FILES}).crawl()
    assert world.update({"/old": moved("/x", 302)}) == {"/old": "redirected"}
    assert world.changes("/old") == {"status": [301, 302]}


@pytest.mark.parametrize("repeats_headers", [True, False])
def test_security_headers_are_seen_behind_a_304(repeats_headers):
    paths, policy = [f"/{n}" for n in range(30)], {"x-frame-options": "DENY"}
    full_answers = []

    def serve(request):
        if request.headers.get("if-none-match"):
            return Response(304, "", dict(policy) if repeats_headers else {})
        full_answers.append(request.url)
        return response(html(request.url, "", *paths), etag='"1"', **policy)

    world = World(dict.fromkeys(["/", *paths], serve)).crawl(parallels=1)
    full_answers.clear()
    assert world.update() == {} and len(full_answers) <= 4
    policy.clear()
    assert len(world.update()) == 31
    assert world.summaries() == ['changed 31 pages, such as : header - x-frame-options "DENY"']


def test_a_nonce_in_a_policy_is_no_change():
    page = lambda n: response("", content_security_policy=f"script-src 'nonce-{n}'")  # noqa: E731
    assert World({"/": page("a")}).crawl().update({"/": page("b")}) == {}


def robots(agent):
    return file(f"User-agent: {agent}\nDisallow: /", "text/plain")


@pytest.mark.parametrize(
    ("edit", "harmful"),
    [
        ({"/x": None}, ["/x"]),
        ({"/x": response("", 500)}, ["/x"]),
        ({"/x": response("", 403)}, []),
        ({"/x": moved("/lost")}, ["/x"]),
        ({"/x": None, "/": html("Home", "", "/lost")}, []),
        ({"/x": html("X", "", "/missing")}, ["/missing", "/x"]),
        ({"/x": html("X", "", "/lost")}, ["/x"]),
        ({"/x": html("X", '<img src="/missing.png">')}, ["/x"]),
        ({"/x": html("X", '<img srcset="/missing.png 2x">')}, ["/missing.png"]),
        ({"/x": html("X", "", "/new"), "/new": html("New", '<a href="/lost">Lost</a>')}, ["/new"]),
        ({"/x": html("X", "", "/new"), "/new": html("New", "", "/lost")}, []),
        ({"/x": html("X", head='<meta name="robots" content="noindex">')}, ["/x"]),
        ({"/x": response(html("X"), x_robots_tag="noindex")}, ["/x"]),
        ({"/x": html("")}, ["/x"]),
        (
            {
                "/x": html("X", head='<link rel="canonical" href="https://stage.test/x">'),
                "https://stage.test/x": html("X"),
            },
            ["/x"],
        ),
        ({"/x": html("X", head='<link rel="canonical" href="/">')}, []),
        ({"/robots.txt": robots("Googlebot")}, ["/robots.txt"]),
        ({"/robots.txt": robots("GPTBot")}, []),
        ({"/lost": response("", 500)}, []),
        ({"/": html("Renamed", "", "/x", "/lost")}, []),
    ],
)
def test_harm_is_what_is_new_and_hurts(edit, harmful):
    world = World({"/": html("Home", "", "/x", "/lost"), "/x": html("X")}).crawl()
    world.update(edit)
    assert sorted(world.harmful()) == harmful
    assert any(cause.harmful for cause in world.result.causes) == bool(harmful)
    assert world.update() == {}


def test_one_cell_of_a_very_large_table_is_told_with_its_row():
    table = "<table>" + "".join(f"<tr><td>Item {n}<td>{n % 7} yen{' ' * 80}" for n in range(4000))
    world = World({"/": table}).crawl()
    edited = table.replace("Item 2000<td>5", "Item 2000<td>9").replace(
        "<tr><td>Item 9<td>2 yen", ""
    )
    assert world.week({"/": edited}) == [
        'changed : - "Item 9"; - Item 9: "2 yen"; Item 2000: 5 yen -> 9 yen'
    ]


def test_a_cell_that_takes_the_value_of_another_row_has_not_moved():
    def table(pages, edits):
        return {"/": f"<table><tr><th>Pages<td>{pages}<tr><th>Edits<td>{edits}</table>"}

    assert World(table(33, 34)).crawl().week(table(34, 37)) == [
        "changed : Pages: 33 -> 34; Edits: 34 -> 37"
    ]


def test_an_edit_among_rows_that_are_never_closed_is_told():
    rows = "".join(f"<div>Row {n}" for n in range(300))
    told = World({"/": rows}).crawl().week({"/": rows.replace("Row 200", "Line 200")})
    assert told == ['changed : text: "Row 200" -> "Line 200"']
