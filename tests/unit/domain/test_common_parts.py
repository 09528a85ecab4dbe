"""Leaving out what two pages share must not change what comparing them finds."""

import pytest

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.changes.common_parts import without_common_parts
from nitpicker.domain.changes.comparison import compare_html
from nitpicker.domain.changes.content_comparison import compare_content
from nitpicker.domain.extraction.content import ContentReader

READER = ContentReader(LexborReader())


def paragraphs(name, count=60):
    return "".join(
        f'<p>{name} says {n} things. <a href="/{name}/{n}">More</a></p>' for n in range(count)
    )


PAGE = (
    '<html><head><title>Tea</title><link rel="stylesheet" href="/a.css"></head><body>'
    '<header><nav><a href="/about">About</a> <a href="/menu">Menu</a></nav></header>'
    f'<main><div id="one">{paragraphs("one")}</div><div id="two">{paragraphs("two")}</div></main>'
    f"<footer>{paragraphs('foot', 30)}</footer></body></html>"
)
EDITS = {
    "menu": (">About<", ">About us<"),
    "title": ("<title>Tea", "<title>Coffee"),
    "one of two sections": ("two says 7 ", "two says seven "),
    "footer": ('"/foot/3"', '"/foot/three"'),
    "a relative link": ('"/menu"', '"menu"'),
    "a fragment": ('"/menu"', '"#menu"'),
    "a new section": ('<div id="two">', '<div id="new"><p>New</p></div><div id="two">'),
}


def read_whole(old, new, url):
    sides = (READER.read_html(side, url, "utf-8") for side in (old, new))
    return compare_content(*sides, READER.rules)


@pytest.mark.parametrize("head", ["<head>", '<head><base href="/shop/">'])
@pytest.mark.parametrize("edit", EDITS)
def test_the_changes_are_those_of_the_whole_pages(edit, head):
    old = PAGE.replace("<head>", head)
    new = old.replace(*EDITS[edit])
    assert len(without_common_parts(old, new)[1]) < len(new) * 0.6
    for url in ("https://a.test/x/1", "https://a.test/y/2", "https://b.test/y/2"):
        changes = list(compare_html(old, new, url, "utf-8", READER).changes)
        assert changes and changes == read_whole(old, new, url)


def test_an_element_that_leaves_a_comment_open_stays():
    old = PAGE.replace("</main>", "<!-- </main> -->")
    new = old.replace("foot says 3 ", "foot says three ")
    found = compare_html(old, new, "https://a.test/", "utf-8", READER).changes
    assert found and list(found) == read_whole(old, new, "https://a.test/")
