"""The verdict on an archive: what was not read or not checked is never called fine."""

import pytest

from nitpicker import Limits, NitpickerError
from nitpicker.domain.reporting.ci_cases import cases_of
from nitpicker.domain.reporting.trend import trend_of
from tests.support.memory import World, report_of, response
from tests.unit.application.test_findings import (
    DEAD,
    PATHS,
    Prices,
    analyze,
    analyzed,
    edition,
    listed,
    page,
    week,
)

MANY = ["/", *(f"/p{n}" for n in range(20))]
TARGETS = {"/a": "/old", "/b": "/lost", "/c": "/sale"}
DEAD_LINKS = {path: page(path, f'<a href="{to}">Dead</a>') for path, to in TARGETS.items()}
REFUSALS = [
    response("<title>No</title>", 401),
    response("<title>No</title>", 403),
    response(status=429),
    response("<title>Just a moment...</title>", 403),
]


def verdict(world, **given):
    return world.service.verdict(world.archive, **given)


def text(body, content_type="text/plain"):
    return response(body, content_type=content_type)


def sitemap(*paths):
    entries = "".join(f"<url><loc>https://a.test{path}</loc></url>" for path in paths)
    return {"/sitemap.xml": text(f"<urlset>{entries}</urlset>", "application/xml")}


def test_a_sound_site_is_ok_once_it_is_analyzed():
    world = World(edition()).crawl()
    assert verdict(world).reasons == ["The pages of the latest run were not analyzed."]
    analyze(world)
    assert verdict(world).as_json() == {"verdict": "ok", "reasons": []}
    assert verdict(world, error="disk full").reasons == ["The job could not finish: disk full"]
    assert verdict(world, checks=["axe"]).reasons == ["These checks did not run: accessibility."]


def test_an_error_needs_action_until_it_is_accepted():
    world = analyzed(edition())
    week(world, {"/a": page("/a", DEAD)})
    assert verdict(world).reasons == ["Action is needed: 1 error (1 new)."]
    week(world, {"/b": page("/b", described=False)})
    assert verdict(world, lang="ja").headline == "対応が必要です（エラー 1 件）。"
    world.service.accept(world.archive, [f.id for f in listed(world) if f.is_error], "known")
    assert verdict(world).level == "ok"


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        *(({"/": response(status=s)}, f"HTTP {s}") for s in (401, 403, 404, 500, 503)),
        ({"/robots.txt": text("User-agent: *\nDisallow: /")}, "forbidden by robots.txt"),
        ({"/": response(status=302, location="https://b.test/")}, "a redirect out of the site"),
    ],
)
def test_a_site_of_which_nothing_is_read_says_why_in_every_run(pages, cause):
    world = analyzed(edition() | pages)
    for _ in range(2):
        assert verdict(world).nothing_read == f"No page of the site could be read: {cause}."
        assert verdict(world).level != "ok"
        week(world)


@pytest.mark.parametrize(
    ("closed", "limits", "said"),
    [
        (dict.fromkeys(MANY[1:], REFUSALS[1]), {}, "1 of 21 (HTTP 403: 20)"),
        ({}, {"max_pages": 5}, "5 of 21 (past the limit max-pages: 16)"),
        (
            {"/robots.txt": text("User-agent: *\nDisallow: /p")},
            {},
            "1 of 21 (forbidden by robots.txt: 20)",
        ),
    ],
)
def test_a_real_share_unread_is_incomplete(closed, limits, said):
    world = World(edition(MANY) | closed).crawl(limits=Limits(**limits))
    analyze(world)
    assert verdict(world).as_json() == {
        "verdict": "incomplete",
        "reasons": [f"Pages read: {said}."],
    }


def test_exclusions_and_a_closed_page_or_two_are_no_gap():
    closed = {"/p2": REFUSALS[1], "/robots.txt": text("User-agent: *\nDisallow: /p3")}
    world = World(edition(MANY) | closed).crawl(excludes=["/p1*"])
    analyze(world)
    assert verdict(world).level == "ok"


def test_a_check_that_ran_before_is_missed_until_it_is_turned_off(monkeypatch):
    world, ours = analyzed(edition()), {"analyzers": {"prices": Prices}}
    week(world, **ours, rules={"prices/price": "warning"})
    assert week(world) == [("open", "price", 6)]
    assert verdict(world).reasons == ["These checks did not run: prices."]
    week(world)
    assert trend_of(report_of(world)).findings.direction == "same"
    assert week(world, **ours, config={"axe": False, "prices": False}) == []
    assert verdict(world).level == "ok"


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("closed", [list(TARGETS), list(TARGETS.values())])
def test_a_refusal_mends_nothing_and_its_end_is_no_news(refusal, closed):
    pages = edition() | DEAD_LINKS
    world = analyzed(pages)
    week(world, dict.fromkeys(closed, refusal))
    dead = listed(world, rule="broken-link")
    assert [(found.state, found.checked) for found in dead] == [("open", False)] * 3
    assert verdict(world).level == "action"
    assert {series.direction for series in trend_of(report_of(world))} <= {"same", "worse"}
    week(world)
    week(world, dict.fromkeys(closed) | pages)
    assert not report_of(world).harmful
    assert [(f.state, f.checked) for f in listed(world) if f.needs_action] == [("open", True)] * 3


@pytest.mark.parametrize("refusal", REFUSALS)
def test_an_edit_behind_a_refusal_is_told(refusal):
    world = analyzed(edition())
    for _ in range(2):
        world.update({"/a": refusal})
    world.service.prune(world.archive, 1)
    assert world.update({"/a": page("/a", title="Prices")}) == {"/a": "recovered"}
    assert world.changes("/a") == {"title": ["Page /a", "Prices"]}


def test_a_dead_file_that_refuses_for_a_week_does_not_break_anew():
    world = analyzed(edition() | {"/a": page("/a", '<img alt="" src="/x.png">')})
    week(world, {"/x.png": REFUSALS[1]})
    assert trend_of(report_of(world)).broken.direction == "same"
    week(world, {"/x.png": None})
    assert not report_of(world).harmful


def test_hiding_the_site_from_search_fixes_nothing():
    world = analyzed(edition(described=False))
    hidden = {p: response(page(p, described=False), x_robots_tag="noindex") for p in PATHS}
    week(world, hidden)
    [found] = listed(world, rule="missing-description")
    assert (found.state, found.checked) == ("open", False)


def test_an_excluded_page_s_finding_is_set_aside():
    world = analyzed(edition() | {"/a": page("/a", described=False)})
    world.update(excludes=["/a"])
    assert analyze(world).findings == []


@pytest.mark.parametrize("excluded", ["/blog/**", "/blog"])
def test_an_excluded_section_has_no_orphans(excluded):
    blog = {"/blog": page("/blog", '<a href="/blog/1">Post</a>'), "/blog/1": page("/blog/1")}
    pages = edition(footer='<a href="/blog">Blog</a>') | blog | sitemap("/blog/1", "/alone")
    world = World(pages).crawl(excludes=[excluded])
    orphans = [found.urls for found in analyze(world, "links").findings]
    assert orphans == [["https://a.test/alone"]]


@pytest.mark.parametrize("is_analyzed", [True, False])
def test_harm_that_is_mended_within_the_period_needs_no_action(is_analyzed):
    world = analyzed(edition())
    for pages in ({"/a": None}, edition()):
        week(world, pages) if is_analyzed else world.update(pages)
    report = report_of(world, since=1)
    assert (len(report.mended), report.unmended) == (1, [])
    assert report.verdict.level == ("ok" if is_analyzed else "incomplete")
    assert not any(case.verdict for case in cases_of(report) if case.suite == "changes")


def test_the_trend_agrees_with_its_totals():
    world = analyzed(edition(MANY) | {"/p1": page("/p1", DEAD, paths=MANY)})
    week(world, edition(MANY) | {p: page(p, paths=MANY, described=False) for p in MANY[:2]})
    series = trend_of(report_of(world)).findings
    assert (series.direction, series.compared) == ("worse", (1, 1, 2, 1, 0))
    week(world, {"/p0": response(status=301, location="/p1")}, rules={"permanent-redirect": "off"})
    assert trend_of(report_of(world)).findings.direction != "better"


def test_no_table_or_test_passes_without_an_analysis(tmp_path):
    world = World(edition()).crawl()
    for table in ("findings", "violations"):
        with pytest.raises(NitpickerError, match="not been analyzed"):
            list(world.service.query(world.archive, table))
        with pytest.raises(NitpickerError, match="not been analyzed"):
            world.service.report(world.archive, tmp_path / "a.csv", table=table)
    assert [case.verdict for case in cases_of(report_of(world))] == ["failure"]
