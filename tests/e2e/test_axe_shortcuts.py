"""The adapter spares axe some work. It must find just what plain axe finds on a fresh page."""

import random
from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

from nitpicker.adapters.analysis.axe import Axe
from nitpicker.adapters.analysis.tools import _axe_script
from nitpicker.adapters.browser.launch import find_browser

SITE = "http://127.0.0.1:9"
COLOURS = ("#000", "#fff", "#fff", "#222", "#777", "#aaa", "#036", "#fe0", "rgba(0,0,0,.5)")
ODDITIES = (
    *("position:absolute;top:20px", "position:relative;z-index:-1", "position:relative;left:90px"),
    *("opacity:.4", "height:4px", "margin-top:-20px", "float:left", "mix-blend-mode:difference"),
    *("text-shadow:0 0 2px #000", "font-size:30px", "text-decoration:none", "overflow:hidden"),
    *("text-decoration:underline", "display:contents", "background:oklch(.2 0 0)"),
)
PLAIN_AXE = """async () => (await axe.run({preload: false})).violations.flatMap(
    found => found.nodes.map(node => [found.id, node.html]))"""


def element(rng, depth):
    tag = rng.choice(["div", "div", "p", "span", "a href=#"]) if depth else "div"
    style = [
        f"color:{rng.choice(COLOURS)}" * (rng.random() < 0.4),
        f"background:{rng.choice(COLOURS)}" * (rng.random() < 0.3),
        rng.choice(ODDITIES) * (rng.random() < 0.3),
    ]
    inside = "".join(element(rng, depth + 1) for _ in range(rng.randrange(4) if depth < 3 else 0))
    return f'<{tag} style="{";".join(style)}">Green tea is here. {inside}</{tag.split()[0]}> '


def random_page(seed):
    rng = random.Random(seed)
    doctype = rng.choice(["<!doctype html>", ""])
    links = rng.choice(["", "color:#333", "color:#333;text-decoration:none"])
    body = "".join(element(rng, 0) for _ in range(8))
    prose = f"<p>Our shop has <a href=#>tea</a> from Uji. {element(rng, 2)}</p>"
    return f"{doctype}<title>Tea</title><style>a {{{links}}}</style><main>{body}{prose}</main>"


@pytest.fixture
def axe():
    with closing(Axe(find_browser(None), _axe_script(), {})) as analyzer:
        yield analyzer


@pytest.mark.slow
def test_random_layouts_give_the_findings_of_plain_axe(axe):
    pages, expected = [random_page(seed) for seed in range(15)], []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=find_browser(None))
        for html in pages:
            with browser.new_page() as page:
                page.set_content(html)
                page.evaluate(f"() => {{ {_axe_script().read_text()}\n}}")
                expected.append(page.evaluate(PLAIN_AXE))
    audits = [axe.audit(f"{SITE}/", html, {}) for html in pages]
    assert [[[one.rule, one.html] for one in audit.faults] for audit in audits] == expected
    rules = {rule for faults in expected for rule, _ in faults}
    assert {"color-contrast", "link-in-text-block"} <= rules


@pytest.mark.parametrize(
    "earlier",
    [
        "",
        """<meta http-equiv="Content-Security-Policy" content="style-src 'none'">""",
        "<meta http-equiv=refresh content='0;url=/elsewhere'>",
        "<base href=/deep/er/>",
    ],
)
def test_a_page_is_not_affected_by_the_one_before(axe, earlier):
    def audit(folder, stylesheets, head=""):
        html = f"{head}<link rel=stylesheet href=site.css><p>Green tea is here."
        result = axe.audit(f"{SITE}/{folder}/", html, stylesheets)
        return "color-contrast" in {fault.rule for fault in result.faults}, result.missing

    pale = {f"{SITE}/a/site.css": b"p { color: #ccc }"}
    audit("a", pale, earlier)
    assert audit("a", pale) == (True, [])
    assert audit("a", {f"{SITE}/a/site.css": b"p { color: #000 }"}) == (False, [])
    for _ in range(2):
        assert audit("a", {}) == (False, [f"{SITE}/a/site.css"])
    assert audit("b", pale) == (False, [f"{SITE}/b/site.css"])


@pytest.mark.parametrize(
    ("style", "is_pale"),
    [
        ("animation: fade 99s both", False),
        ("animation: fade 99s reverse both", True),
        ("animation: fade 99s infinite", False),
    ],
)
def test_colours_are_judged_when_their_animation_has_ended(axe, style, is_pale):
    css = "@keyframes fade { from { color: #ccc } to { color: #000 } }"
    faults = axe.audit(f"{SITE}/", f"<style>{css}</style><p style='{style}'>Green tea", {}).faults
    assert any(fault.rule == "color-contrast" for fault in faults) == is_pale
