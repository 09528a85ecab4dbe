"""Which pages axe is shown, and which get their result from the parts of others."""

import pytest

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.analysis.parts.dividing import parts_of
from nitpicker.domain.analysis.parts.selectors import selectors_of
from nitpicker.domain.analysis.parts.ties import add_ties
from nitpicker.domain.analysis.parts.traits import elements_of
from nitpicker.domain.analysis.parts.verdicts import Judged, Verdicts, first_to_judge
from nitpicker.domain.analysis.rules.axe import Audit, AxeFault

CLEAN = Audit([], [])
OWN = 7  # the number of the first element in <main>


def parts(own, menu="Home", css="", url="https://a.test/"):
    head = "<title>Tea</title><link rel=stylesheet href=/a.css>"
    html = f"{head}<nav>{menu}</nav><main>{own}</main>"
    return parts_of(LexborReader().parse(html), html, url, {"https://a.test/a.css": css.encode()})


def makes(*args, **options):
    return [part.make for part in parts(*args, **options)]


def after_judging(pages, audits, past=None):
    judged = Judged(pages, past or {})
    for url, audit in audits.items():
        judged.learn(url, audit)
    return judged, judged.to_judge([url for url in pages if url not in audits], all_at_once=False)


def pasts(pages, audit=CLEAN):
    learnt = {url: Judged(pages, {}).learn(url, audit) for url in pages}
    return {url: Verdicts.decode(verdicts.encode()) for url, verdicts in learnt.items()}


def test_wording_addresses_and_unstyled_names_are_no_part_of_a_make():
    assert makes("<p class=post-1 id=a><a href=/a>Green</a><img src=a.png alt=Leaf></p>") == makes(
        "<p class=post-2 data-id=2><a href=/b>緑茶</a><img src=b.png alt=Cup></p>"
    )


@pytest.mark.parametrize(
    "css",
    [
        ".a { color: red }",
        "@media screen { @layer x { main > .a::before { color: red } } }",
        r"[class^=a]:not(:hover), .b\:c { color: red }",
        "main { color: blue; &:has(.a) { color: red } }",
        "p..broken { color: red } :is(.a):-unknown-state { color: red }",
    ],
)
def test_a_name_that_a_selector_asks_for_is(css):
    assert makes("<p class=a>Tea", css=css) != makes("<p class=b>Tea", css=css)


def test_a_stylesheet_is_read_in_its_own_encoding():
    css = '@charset "Shift_JIS"; .注意 { color: red }'.encode("shift_jis")
    assert [selector.query for selector in selectors_of(css)] == [".注意"]


def test_a_style_element_has_no_encoding_of_its_own():
    style = '<style>@charset "Shift_JIS"; .注意 { color: red }</style>'
    assert makes(f"{style}<p class=注意>Tea") != makes(f"{style}<p class=お茶>Tea")


def test_rows_that_repeat_an_id_and_a_wording_do_not_each_carry_all_the_others():
    row = "<label for=q>Tea</label><input id=q><img alt=Tea>"
    page = elements_of(LexborReader().parse(f"<table><td>{row * 300}</table>"))
    add_ties(page, "https://a.test/", "https://a.test/")
    assert 20 < max(len(element.traits) for element in page) < 100


def test_other_styles_give_every_part_another_make():
    assert not {*makes("<p>Tea", css="p { color: #000 }")} & {*makes("<p>Tea", css="p { top: 0 }")}


@pytest.mark.parametrize(
    "own",
    [
        "<dialog open>Tea</dialog>",
        "<input autofocus>",
        "<style>@scope (.a) { p { color: red } }</style>",
        "<div>" * 2000,
    ],
    ids=["dialog", "autofocus", "scope", "deep"],
)
def test_a_page_that_cannot_be_divided_is_always_judged(own):
    pages = {str(number): parts(own if number == 1 else "<p>Tea") for number in range(100)}
    chosen = first_to_judge(list(pages), pages)
    assert "1" in chosen and len(chosen) == 25


def test_a_few_pages_are_all_judged():
    pages = {str(number): parts("<p>Tea") for number in range(24)}
    assert first_to_judge(list(pages), pages) == list(pages)


def test_one_page_is_judged_for_each_make_not_yet_seen():
    owns = {"a": "<p>Tea", "b": "<p>Cup", "c": "<p><b>Tea</b>", "d": "<p><b>Cup</b>"}
    pages = {url: parts(own) for url, own in owns.items()}
    assert after_judging(pages, {"a": CLEAN})[1] == ["c"]


def test_a_fault_goes_to_the_same_element_of_each_like_part():
    pages = {"a": parts("<p>Tea<p><img>"), "b": parts("<p>Tea<p>Cup<p>Pot<p><img><p><img>")}
    fault = AxeFault("image-alt", "critical", "No text", OWN + 2, "")
    judged, chosen = after_judging(pages, {"a": Audit([fault], ["b.css"])})
    expected = Audit([fault._replace(element=OWN + at) for at in (4, 6)], ("b.css",))
    assert (chosen, judged.answer("b")[0]) == ([], expected)


def test_a_verdict_that_depends_on_the_layout_needs_the_same_content_as_far_as_it_reaches():
    owns = {"a": "<pre>Tea</pre><p>A", "b": "<pre>Tea</pre><p>B", "c": "<pre>Cup</pre><p>A"}
    pages = {url: parts(own) for url, own in owns.items()}
    assert after_judging(pages, {"a": Audit([], [], [(OWN, OWN)])})[1] == ["c"]
    assert after_judging(pages, {"a": Audit([], [], [(OWN, OWN - 1)])})[1] == ["b", "c"]


def test_a_make_with_two_verdicts_answers_for_no_page():
    pages = {url: parts(f"<p>{url}") for url in "abcd"}
    pale = Audit([AxeFault("color-contrast", "serious", "Pale", OWN, "")], [])
    assert after_judging(pages, {"a": CLEAN, "b": pale})[1] == ["c", "d"]


@pytest.mark.parametrize("edited", ["<p>New words", "", "<p>Tea<p>Tea", "<div></div><p>Tea"])
def test_after_a_site_wide_edit_only_pages_with_an_edit_of_their_own_are_judged(edited):
    bound = Audit([], [], [(OWN, OWN)])
    past = pasts({url: parts(f"<pre>{url}</pre><p>Tea") for url in "abcd"}, bound)
    pages = {url: parts(f"<pre>{url}</pre><p>Tea", menu="Home, Shop") for url in "abc"}
    pages["d"] = parts(f"<pre>d</pre>{edited}", menu="Home, Shop")
    assert after_judging(pages, {}, past)[1] == ["a", "d"]
    assert after_judging(pages, {"a": bound}, past)[1] == ["d"]


def test_when_an_edit_changes_the_verdict_on_an_unedited_part_no_past_verdict_is_believed():
    past = pasts({url: parts(f"<pre>{url}</pre>") for url in "abc"}, Audit([], [], [(OWN, OWN)]))
    pages = {url: parts(f"<pre>{url}</pre>", menu="A longer menu") for url in "abc"}
    squeezed = Audit([AxeFault("scrollable", "serious", "No focus", OWN, "")], [], [(OWN, OWN)])
    assert after_judging(pages, {"a": squeezed}, past)[1] == ["b", "c"]
