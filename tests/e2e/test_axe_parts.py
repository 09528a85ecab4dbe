"""A part that axe has judged answers for its like on other pages, and never for a different one."""

import json
import random
from contextlib import closing
from itertools import product

import pytest

from nitpicker.adapters.analysis.axe import Axe
from nitpicker.adapters.analysis.tools import _axe_script
from nitpicker.adapters.browser.launch import find_browser
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.analysis.parts.dividing import parts_of
from nitpicker.domain.analysis.parts.quoting import is_seen_alike, quoted
from nitpicker.domain.analysis.parts.verdicts import Judged
from nitpicker.domain.analysis.rules.axe import page_result
from nitpicker.domain.extraction.parsing import with_noscript_as_text
from tests.support.archives import Stored
from tests.support.browser import needs_browser
from tests.support.server import html, text

pytestmark = needs_browser

URL = "http://127.0.0.1:9/tea/"
CSS = """
.pale, a[href$=".pdf"], h2 + p.note, li:nth-child(3) em, .box:has(b) i, #faint { color: #bbb }
.box { .inner & { color: #ccc } }
.off { display: none } .away { position: absolute; left: -999px }
.bare a { text-decoration: none; color: #222 } .row li { display: inline }
pre, .wide { overflow: auto; width: 200px; white-space: pre }
.dark { background: #123; color: #fff } .hero { position: relative; color: #eee }
.back { position: absolute; inset: 0; z-index: -1; background: #123 }
"""
SHEETS = {"http://127.0.0.1:9/a.css": CSS.encode()}
STYLED = "<link rel=stylesheet href=/a.css>"
LONG = "green tea from the hills of Uji " * 3
# The pieces of a row are so alike that a part's make could miss how they differ.
PIECES = (
    ("<p>Tea</p>", "<p class=pale>Tea</p>", "<p class=other>Tea</p>", "<p id=faint>Tea</p>"),
    (
        "<p class=pale>T</p>",
        "<p class=pale>Tea</p>",
        "<p class=pale>→</p>",
        "<p class=note>Tea</p>",
    ),
    ("<p><a href=/a.pdf>Menu</a></p>", "<p><a href=/a>Menu</a></p>", "<p><a href=/a> </a></p>"),
    ("<h1>Tea</h1>", "<h2>Tea</h2>", "<h3>Tea</h3>", "<h2 class=off>Tea</h2>", "<h4>&nbsp;</h4>"),
    ("<p><img src=a.png alt=Tea> Tea</p>", "<p><img src=b.png alt=Cup> Tea</p>", "<img src=c.png>"),
    ("<ul><li><img alt=Tea><p>Tea</p></ul>", "<ul><li><img alt=Tea><p>Cup</p></ul>"),
    ("<ul><li><em>a b</em></ul>", "<ul><li><li><li><em>a b</em></ul>", "<ul><li>a</li><p>b</ul>"),
    ("<div class=box><p><i>Tea</i></p><p><b>Cup</b></div>", "<div class=box><p><i>Tea</i></div>"),
    ("<div class=inner><p class=box>Tea</div>", "<div class=outer><p class=box>Tea</div>"),
    ("<nav><p>Tea</nav>", "<nav aria-label=One><p>Tea</nav>", "<nav aria-label=Two><p>Tea</nav>"),
    ("<nav aria-labelledby=x><p>Tea</nav>", "<section title=One><p>Tea</section>", "<main></main>"),
    ("<p id=x>One</p>", "<p id=y>One</p>", "<p id=x>Two</p>", "<p id=x></p>", "<p id=x hidden>One"),
    ("<p><input id=q></p>", "<p><input id=r></p>", "<p><input aria-labelledby=x></p>"),
    ("<p><label for=q>Tea</label></p>", "<p><label for=s>Tea</label></p>", "<label for=q></label>"),
    ("<button aria-controls=x>Go</button>", "<button aria-controls=y aria-expanded=true></button>"),
    ("<div role=list aria-owns=z></div>", "<p role=listitem id=z>Tea", "<p role=listitem id=w>Tea"),
    ("<a class=away href=#x>Skip</a>", "<a class=away href=#no>Skip</a>", "<a href=/b>Go on</a>"),
    ("<a href=/a accesskey=a>Tea</a>", "<a href=/a accesskey=b>Tea</a>", "<script></script>"),
    ("<pre>Tea</pre>", f"<pre>{LONG}</pre>", "<div class=wide><p>Tea</div>"),
    (f"<div class=wide><p>{LONG}</div>", f"<div class=wide><p>{LONG}<p><a href=/a>Go</a></div>"),
    (f"<p class=bare>{LONG}<a href=/a>Cup</a>", f"<p class=bare>Cup <a href=/a>{LONG}</a>"),
    (f"<ul class='row bare'><li><a href=/a>Home</a><li>{LONG}</ul>",)
    + ("<ul class='row bare'><li><a href=/a>Home</a><li>Up</ul>",),
    ("<div class=hero><div class=back></div><p>Tea</div>", "<div class=hero><p>Tea</div>"),
    ("<table summary=Tea><caption>Tea<tr><td>a</table>",)
    + ("<table summary=Tea><caption>Cup<tr><td>a</table>",),
    (
        "<table><tr><th id=h>a<td headers=h>b</table>",
        "<table><th id=g>a<td headers=h>b</table>",
    ),
    ("<div aria-hidden=true><p><a href=/a>Tea</a></div>", "<div aria-hidden=true><p>Tea</div>"),
    ("<div aria-label=Tea><p></div>", "<div aria-label=Tea><p>Tea</div>", "<p lang=zzzz>Tea"),
    (f"<img src='{'茶🍵' * 90}' title=' '>", "<a href='/a?<&>'><noscript><b></noscript></a>"),
)
WRAPPERS = ("main", "main", "div", "div", "header", "footer", "div class=dark", "div class=off")


def page(body, title="Tea"):
    return f"<!doctype html><html lang=en><title>{title}</title>{STYLED}{body}"


def similar_pages(seed, count):
    """Each page has the layout of the first, and other pieces from the same rows."""
    rng = random.Random(seed)
    layout = [(rng.choice(WRAPPERS), rng.choices(PIECES, k=3)) for _ in range(3)]
    picks = [[rng.choice(row) for row in rows] for _, rows in layout]
    for _ in range(count):
        block, at = rng.randrange(3), rng.randrange(3)
        picks[block][at] = rng.choice(layout[block][1][at])
        blocks = zip(layout, picks, strict=True)
        body = "".join(f"<{tag}>{''.join(pick)}</{tag.split()[0]}>" for (tag, _), pick in blocks)
        yield page(f"<div>{body}</div>", rng.choice(["Tea", "Tea", "Cup", " "]))


@pytest.fixture(scope="module")
def axe():
    with closing(Axe(find_browser(None), _axe_script(), {})) as analyzer:
        yield analyzer


def answered_by_others(axe, pages):
    """Check every answer that a page gets from another and from its own past, and count them."""
    roots = {one: LexborReader().parse(with_noscript_as_text(one)) for one in pages}
    parts = {one: parts_of(root, one, URL, SHEETS) for one, root in roots.items()}
    audits = {one: axe.audit(URL, one, SHEETS) for one in roots}
    assert [one for one in roots if not is_seen_alike(audits[one], roots[one])] == []
    count = 0
    pasts = {one: Judged(parts, {}).learn(one, audits[one]) for one in roots}
    for old, other, one in product(roots, repeat=3):
        # Either both pages are new, or both were `old` a week ago.
        judged = Judged(parts, dict.fromkeys((one, other), pasts[old]) if old != other else {})
        judged.learn(other, audits[other])
        if one not in (old, other) and not judged.to_judge([one], all_at_once=True):
            answer = quoted(judged.answer(one)[0], roots[one])
            assert page_result(answer) == page_result(audits[one]), (one, old, other)
            count += 1
    return count


def test_no_piece_answers_wrongly_for_one_that_is_much_like_it(axe):
    rows = ([page(f"<main>{piece}</main>") for piece in row] for row in PIECES)
    assert sum(answered_by_others(axe, pages) for pages in rows) > 0


@pytest.mark.slow
def test_random_pages_get_from_other_pages_what_axe_finds_on_them(axe):
    assert sum(answered_by_others(axe, similar_pages(seed, 10)) for seed in range(20)) > 100


def test_one_new_fault_is_found_in_the_week_of_a_site_wide_edit(cli, serve, tmp_path):
    def site(menu, special):
        links = "".join(f"<li><a href=/{number}>Tea {number}</a>" for number in range(40))
        pages = {"/": html("Home", f"<h1>Teas</h1><ul>{links}</ul>")}
        for number in range(40):
            own = special.get(number, f"<p>Leaf {number}</p>")
            body = f"<h1>Tea</h1><nav>{menu}</nav><img src=/{number}.png>{own}<pre>Cup</pre>"
            pages[f"/{number}"] = html(f"Tea {number}", body, head=STYLED)
        return pages | {"/a.css": text(CSS, "text/css")}

    def found(*flags):
        cli("analyze", "site.nitpicker", "--plugin", "axe", "--workers", 0, *flags)
        stored = Stored(tmp_path / "site.nitpicker", server.url)
        violations = json.loads(stored.files["analysis/violations.json"])
        return {(stored.short(one["url"]), one["rule"], one["code"]) for one in violations}

    server = serve(site("<a href=/>Home</a>", {}))
    cli("crawl", server.url, "-o", "site.nitpicker")
    first = found()
    assert first == {(f"/{n}", "image-alt", f'<img src="/{n}.png">') for n in range(40)}

    faulty = {3: "<p class=pale>Leaf 3</p>", 8: f"<pre>{LONG}</pre>", 13: "<h3>Leaf 13</h3>"}
    server.routes.update(site("<a href=/>Home</a> <a href=/1></a>", faulty))
    cli("crawl", "--update", "site.nitpicker")
    second = found()
    assert {one[:2] for one in second - first} == {
        ("/3", "color-contrast"),
        ("/8", "scrollable-region-focusable"),
        ("/13", "heading-order"),
        *((f"/{number}", "link-name") for number in range(40)),
    }
    assert found("--axe-every-page") == second
