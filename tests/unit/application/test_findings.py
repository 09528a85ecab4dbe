"""One finding for one thing to fix, and its history from week to week."""

from datetime import date, timedelta

import pytest

from nitpicker import (
    AnalysisOptions,
    Analyzer,
    Finding,
    NitpickerError,
    PageResult,
    UsageError,
    create_service,
)
from tests.support.memory import World, dropped, response, short

PATHS = ["/", "/a", "/b", "/c", "/d", "/e"]
DEAD = '<a href="/dead">Dead</a>'


def page(path, body="", footer="", title=None, described=True, paths=PATHS):
    menu = "".join(f'<a href="{href}">to {href}</a>' for href in paths)
    description = f'<meta name="description" content="On {path}">' if described else ""
    title = f"Page {path}" if title is None else title
    return (
        f"<html lang=en><title>{title}</title>{description}<nav>{menu}</nav>"
        f"<main><h1>{path}</h1>{body}</main><footer>{footer}</footer>"
    )


def edition(paths=PATHS, **template):
    return {path: page(path, paths=paths, **template) for path in paths}


def analyze(world, *plugins, analyzers=None, **options):
    service = create_service(store=world.store, clock=world.clock, analyzers=analyzers)
    options = {"config": {"axe": False}, "workers": 0, "cache": False} | options
    return service.analyze(world.archive, AnalysisOptions(plugins=plugins or None, **options))


def week(world, pages=None, *plugins, **options):
    world.update(pages)
    return states(analyze(world, *plugins, **options).findings)


def states(findings):
    return sorted((found.state, found.rule, len(found.urls)) for found in findings)


def analyzed(pages):
    world = World(pages).crawl()
    analyze(world)
    return world


def listed(world, **filters):
    return world.service.findings(world.archive, **filters)


def test_a_template_s_fault_is_one_finding_and_keeps_a_violation_for_each_page():
    result = analyze(World(edition(footer=f"<h1>Shop</h1>{DEAD}", described=False)).crawl())
    rules = ["broken-link", "missing-description", "multiple-h1"]
    assert states(result.findings) == [("open", rule, 6) for rule in rules]
    assert len(result.violations) == 18 and result.is_baseline
    assert all(found.why and found.fix for found in result.findings)


def test_ids_survive_edits_elsewhere_and_new_pages():
    world = analyzed(edition(footer=f"<h1>Shop</h1>{DEAD}", described=False))
    ids = {found.id for found in listed(world)}
    footer = f"<p>New</p><h1>House</h1>{DEAD.replace('Dead', 'Renamed')}"
    world.update(edition([*PATHS, "/0"], body="<h2>More</h2>", footer=footer, described=False))
    findings = analyze(world).findings
    assert {(found.id, found.state, len(found.urls)) for found in findings} == {
        (key, "open", 7) for key in ids
    }


def test_a_link_breaks_stays_is_mended_and_breaks_again():
    world, broken = analyzed(edition()), {"/a": page("/a", DEAD)}
    assert week(world, broken) == [("new", "broken-link", 1)]
    assert states(analyze(world).findings) == [("new", "broken-link", 1)]
    assert analyze(world).reaches("new-error") and not analyze(world).reaches("new-critical")
    assert week(world) == [("open", "broken-link", 1)]
    assert analyze(world).reaches("error") and not analyze(world).reaches("new-info")
    assert week(world, edition()) == [("fixed", "broken-link", 1)]
    [fixed] = analyze(world).findings
    assert (fixed.state, fixed.first_run, fixed.last_run) == ("fixed", 2, 3)
    assert week(world) == []
    assert week(world, broken) == [("new", "broken-link", 1)]
    assert world.service.verify(world.archive) == []


def test_a_second_page_that_loses_its_title_is_news():
    world = analyzed(edition() | {"/a": page("/a", title="")})
    assert week(world, {"/b": page("/b", title="")}) == [
        ("new", "missing-title", 1),
        ("open", "missing-title", 1),
    ]


def test_a_shared_finding_shrinks_without_news():
    world = analyzed(edition(described=False))
    for left, path in zip(range(5, 0, -1), PATHS, strict=False):
        assert week(world, {path: page(path)}) == [("open", "missing-description", left)]


def test_copies_stay_one_finding_when_their_title_changes():
    def copies(title, *paths):
        return edition() | {path: page(path, path, title=title) for path in paths}

    world = analyzed(copies("Tea", "/a", "/b", "/c"))
    assert week(world, copies("Teas", "/b", "/c")) == [("open", "duplicate-title", 2)]


def test_nothing_is_current_after_an_update_and_a_partial_analysis_fixes_nothing():
    world = analyzed(edition(footer=DEAD))
    world.update()
    assert listed(world) is None
    analyze(world, "seo")
    assert [(found.rule, found.checked) for found in listed(world)] == [("broken-link", False)]
    assert week(world) == [("open", "broken-link", 6)]


@pytest.mark.parametrize(
    "doubt",
    [
        {"/a": response(status=403)},
        {"/dead": response(status=403)},
        {"/dead": response(status=429)},
        {"/robots.txt": response("User-agent: *\nDisallow: /dead", content_type="text/plain")},
    ],
)
def test_what_could_not_be_checked_is_neither_fixed_nor_new_afterwards(doubt):
    pages = edition() | {"/a": page("/a", DEAD)}
    world = analyzed(pages)
    assert ("open", "broken-link", 1) in week(world, doubt)
    assert [found.checked for found in listed(world, rule="broken-link")] == [False]
    assert ("open", "broken-link", 1) in week(world, dict.fromkeys(doubt) | pages)


def test_a_failing_page_keeps_its_finding_and_a_deleted_one_drops_it():
    world = analyzed(edition() | {"/a": page("/a", described=False)})
    assert week(world, {"/a": dropped}, "seo")[1:] == [("open", "missing-description", 1)]
    assert week(world, {"/a": None}, "seo") == [("open", "broken-url", 5)]


class Prices(Analyzer):
    fails = False

    def analyze(self, url, document):
        if self.fails:
            raise ValueError("down")
        found = Finding(rule="price", severity="error", message=f"on {url}", subject="tax")
        return PageResult(findings=[found])


def test_an_analyzer_s_first_run_is_its_baseline_and_its_failure_fixes_nothing(monkeypatch):
    world, ours = analyzed(edition()), {"analyzers": {"prices": Prices}}
    assert week(world, **ours) == [("open", "price", 6)]
    with monkeypatch.context() as patch:
        patch.setattr(Prices, "fails", True)
        assert week(world, **ours) == [("open", "price", 6)]
        assert [found.checked for found in listed(world)] == [False]
    assert week(world, **ours) == [("open", "price", 6)]


def test_an_accepted_finding_passes_the_gate_until_its_day_or_until_it_is_reopened():
    world = analyzed(edition(footer=DEAD))
    [found], service = listed(world), world.service
    service.accept(world.archive, [found.id], "next release", until=date(2026, 3, 9))
    world.update()
    assert not analyze(world).reaches("error")
    assert [(f.state, f.reason) for f in listed(world)] == [("accepted", "next release")]
    world.clock.time += timedelta(days=9)
    assert analyze(world).reaches("error")
    service.accept(world.archive, [found.id], "for good")
    service.reopen(world.archive, [found.id])
    assert listed(world)[0].state == "open"
    with pytest.raises(NitpickerError, match="no open finding abc"):
        service.accept(world.archive, ["abc"], "why")


def test_rules_are_turned_off_or_given_another_severity_by_url():
    world = analyzed(edition(footer=DEAD, described=False))
    rules = {
        "links/broken-link": "info",
        "missing-description": ["off", {"severity": "error", "urls": ["/a", "/b"]}],
    }
    result = analyze(world, rules=rules)
    assert [(f.rule, f.severity, len(f.urls)) for f in result.findings] == [
        ("missing-description", "error", 2),
        ("broken-link", "info", 6),
    ]
    assert len(result.violations) == 8
    assert week(world, rules={"broken-link": False, "missing-description": "off"}) == []
    assert {state for state, _, _ in week(world)} == {"open"}


@pytest.mark.parametrize(
    ("options", "nearest"),
    [
        ({"rules": {"missing-descripton": "off"}}, "'missing-description'"),
        ({"rules": {"axe/colour-contrast": "off"}}, "'color-contrast'"),
        ({"rules": {"soe/long-title": "off"}}, "'seo'"),
        ({"rules": {"long-title": {"severty": "info"}}}, "'severity'"),
        ({"rules": {"long-title": "loud"}}, "off, info, warning or error"),
        ({"config": {"axee": False}}, "'axe'"),
    ],
)
def test_a_wrong_name_is_refused_with_the_nearest(options, nearest):
    with pytest.raises(UsageError, match=nearest):
        analyze(World(edition()).crawl(), **options)


def test_findings_are_chosen_by_rule_and_by_page():
    world = analyzed(edition(described=False) | {"/a": page("/a", DEAD)})
    assert [short(f.urls[0]) for f in listed(world, rule="broken-link")] == ["/a"]
    assert [f.rule for f in listed(world, url="/b")] == ["missing-description"]


def test_an_export_and_a_prune_keep_the_ledger_true(tmp_path):
    world = analyzed(edition())
    for pages in ({"/a": page("/a", DEAD)}, {}, edition(), {"/b": page("/b", title="")}):
        week(world, pages)
    service = world.service
    service.prune(world.archive, 3)
    assert states(analyze(world).findings) == [("new", "missing-title", 1)]
    world.archive = service.export(world.archive, 3, "past.nitpicker")
    assert listed(world) is None and service.verify(world.archive) == []
    assert week(world, edition()) == [("fixed", "broken-link", 1)]
    ledger = world.store.archives[world.archive].ledger
    ledger.entries[0] = ledger.entries[0]._replace(last_run=9)
    assert "names a run" in service.verify(world.archive)[0]
