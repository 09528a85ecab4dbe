"""What a site file says must hold."""

import tomllib

import pytest

from nitpicker import UsageError
from nitpicker.domain.analysis.expectations import parse_expectations
from nitpicker.domain.sites.template import site_file_text
from tests.support.memory import SITE, World, response, short
from tests.unit.application.test_harm import analyze, pages


def unmet(world, *tables):
    findings = analyze(world, ["main-contents"], expect=tables).findings
    return [
        (found.state.value, found.message, sorted(map(short, found.urls)))
        for found in findings
        if found.analyzer == "expect"
    ]


@pytest.mark.parametrize(
    ("table", "message", "urls"),
    [
        ({"url": "/{a,c}", "selector": "form"}, "have an element that matches form", ["/a"]),
        ({"url": "/**", "not-selector": "form"}, "have no element that matches form", ["/c"]),
        ({"url": "/", "text": ["Tea  home", "G-TEST"]}, 'say "G-TEST"', ["/"]),
        ({"url": "/b/", "not-text": "spring. Steep b"}, 'not say "spring. Steep b"', ["/b"]),
        (
            {"url": "/[ab]", "selector": "h1:-soup-contains('Tea a')"},
            "have an element that matches h1:-soup-contains('Tea a')",
            ["/b"],
        ),
    ],
)
def test_a_page_that_fails_is_a_new_error_from_the_first_run(table, message, urls):
    assert unmet(World(pages()).crawl(), table) == [("new", f"The page should {message}", urls)]


def test_a_glob_that_matches_no_page_is_an_error():
    world, table = World(pages()).crawl(), {"url": "/a", "not-text": "Lorem"}
    assert unmet(world, table) == []
    world.week({"/a": None})
    assert unmet(world, table) == [("new", "No page that could be read matches /a", ["/"])]


def test_a_failure_stays_until_the_page_is_seen_to_be_mended():
    world, table = World(pages()).crawl(), {"url": "/a", "text": "Oolong"}
    states = [unmet(world, table)]
    for reply in (response("Wait", 429), pages("a", body="Oolong")["/a"]):
        world.week({"/a": reply})
        states.append(unmet(world, table))
    assert [state for [(state, *_)] in states] == ["new", "open", "fixed"]


def test_an_expectation_that_is_taken_out_is_neither_open_nor_fixed():
    world, kept = World(pages()).crawl(), {"url": "/b", "text": "Oolong"}
    assert len(unmet(world, kept, {"url": "/a", "text": "Oolong"})) == 2
    world.week()
    assert [(state, urls) for state, _, urls in unmet(world, kept)] == [("open", ["/b"])]
    world.week()
    analyze(world, expect=[])
    assert "expect" not in {found.analyzer for found in world.service.findings(world.archive)}


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"url": "/", "text": "a"}, "two brackets"),
        (["/"], "two brackets"),
        ([{"text": "a"}], "number 1 needs a url"),
        ([{"url": f"{SITE}/a", "text": "a"}], "path glob"),
        ([{"url": "/", "text": "a"}, {"url": "/"}], "number 2 needs one of selector"),
        ([{"url": "/", "not_text": "a"}], "not-text"),
        ([{"url": "/", "text": " "}], "must be some text"),
        ([{"url": "/", "text": 5}], "must be some text"),
        ([{"url": "/", "text": []}], "must be some text"),
        ([{"url": "/", "selector": "a["}], "is not a CSS selector"),
    ],
)
def test_bad_input_is_refused_in_plain_words(tables, words):
    with pytest.raises(UsageError, match=words):
        parse_expectations(tables)


def test_the_example_in_a_new_site_file_is_valid():
    example = site_file_text(SITE).partition("# [[expect]]")[2].replace("# ", "")
    assert len(parse_expectations([tomllib.loads(example)])) == 2
