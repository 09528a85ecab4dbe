"""The terminal, the HTML report, the workbook and `query` count a random site alike."""

import re
from collections import Counter
from random import Random

import pytest
from openpyxl import load_workbook

from nitpicker import AnalysisOptions, Query
from nitpicker.domain.reporting.targets import Condition
from nitpicker.domain.reporting.trend import trend_of
from nitpicker.entrypoints.cli.output.change_lines import print_report
from nitpicker.entrypoints.cli.output.finding_lines import print_findings
from tests.support.grids import grid
from tests.support.memory import World, dropped, file, moved, report_of, response

CHECKS = AnalysisOptions(plugins=["links", "seo"], workers=0)
PAGES = [f"/p{number}" for number in range(1, 10)]
FILES = ["/site.css", "/a.png", "/b.png"]
OUTSIDE = ["https://b.test/a", "https://b.test/b"]


def page(rng, status=200):
    targets = rng.sample([*PAGES, *OUTSIDE, "/"], rng.randint(2, 6))
    links = "".join(f'<a href="{to}">Text {rng.randrange(3)}</a>' for to in targets + targets[:1])
    images = "".join(f'<img src="{src}" alt="">' for src in rng.sample(FILES[1:], rng.randrange(3)))
    head = f'<title>Title {rng.randrange(20)}</title><link rel="stylesheet" href="/site.css">'
    return response(f"{head}<p>Words</p>{links}{images}", status)


def reply(rng, path):
    if path in FILES:
        fine = file("", "text/css" if path.endswith("css") else "image/png")
        return rng.choice([fine, fine, page(rng, 404)])
    if path in OUTSIDE:
        return rng.choice([response("Fine"), response(status=404), response(status=500)])
    errors = [page(rng, status) for status in (404, 404, 403, 500)]
    redirects = [moved(to) for to in rng.sample(PAGES, 3)]  # some form chains, and some loops
    return rng.choice([*(page(rng) for _ in range(9)), *errors, *redirects, dropped])


def weeks(seed):
    rng, paths = Random(seed), [*PAGES, *FILES, *OUTSIDE]
    world = World({"/": page(rng)} | {path: reply(rng, path) for path in paths}).crawl()
    for week in range(4):
        if week:
            world.week({path: reply(rng, path) for path in rng.sample(paths, 2)}, force=True)
        world.service.analyze(world.archive, CHECKS)
        yield world


def sheets_of(path):
    book = {sheet.title: list(sheet.values) for sheet in load_workbook(path)}
    return {
        name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
        for name, rows in book.items()
    }


@pytest.mark.parametrize("seed", range(8))
def test_every_format_has_the_same_counts(seed, tmp_path, capsys):
    *_, world = weeks(seed)
    service, archive = world.service, world.archive
    html = service.report(archive, tmp_path / "r.html").read_text("utf-8")
    book = sheets_of(service.report(archive, tmp_path / "r.xlsx"))
    summary = {row["Item"]: row["Value"] for row in book["Summary"]}
    changes, to_fix, broken, pages = map(int, re.findall(r"<strong>(\d+)</strong> <small>", html))

    def query(table, **values):
        return [record.values for record in service.query(archive, table, Query(**values))]

    print_report(service.changes(archive), False, "--all")
    told = re.findall(r"^[! ] \w", capsys.readouterr().out, re.MULTILINE)
    assert {changes} == {*map(len, (told, grid(html, "changes"), book["Causes"], query("causes")))}
    assert sum(line[0] == "!" for line in told) == summary["Harmful causes"]

    print_findings([found for found in service.findings(archive) if found.needs_action], True)
    entries = re.split(r"\n(?=\w)", capsys.readouterr().out)
    printed = {entry.split()[0]: entry.count("  on http") for entry in entries}
    assert len(printed) == to_fix == summary["Findings: new"] + summary["Findings: open"]
    assert printed == {row["id"]: len(row["pages"]) for row in grid(html, "findings")}
    assert printed == {r["ID"]: r["URL Count"] for r in book["Findings"] if r["State"] != "fixed"}
    assert printed == {r["id"]: r["url_count"] for r in query("findings") if r["state"] != "fixed"}
    assert len(grid(html, "violations")) == len(query("violations")) == summary["Violations"]

    assert pages == summary["Pages"] == len(book["Page List"]) == len(query("pages", status="2xx"))
    links = grid(html, "links")
    assert broken == summary["Links and resources: Broken"]
    assert broken == sum(row["condition"] == "Broken" for row in links)
    shown = {row["url"]: row["count"] for row in links}
    assert shown == {row["url"]: len(row["mentions"] + row["referrers"]) for row in links}
    assert shown == {row["URL"]: row["Referrers"] for row in book["Links"] + book["Resources"]}
    assert shown == {row["url"]: row["referrers"] for row in query("links") + query("resources")}
    loads = Counter(row["Resource (To)"] for row in book["Resources Relational Table"])
    assert loads == {row["URL"]: row["Referrers"] for row in book["Resources"]}
    for url, count in shown.items():
        assert len({one.page for one in service.page(archive, url).referrers} - {url}) == count
        assert {row["referrers"] for row in query("links", url=url)} <= {count}


@pytest.mark.parametrize("seed", range(12))
def test_findings_changes_and_the_trend_count_what_the_links_do(seed):
    totals = []
    for world in weeks(seed):
        report = report_of(world)
        inventory = report.inventory
        fine = {page.url for page in inventory.pages}
        spoiled = {page for target in inventory.broken for page in target.referrers}
        faults = [f for f in report.to_fix if re.match("broken-(?!page)|redirect-loop", f.rule)]
        found_on = {page for found in faults for page in found.urls}
        checked = {page for found in faults if found.checked for page in found.urls}
        assert checked & fine <= spoiled & fine <= found_on
        referrers = {target.url: set(target.referrers) for target in inventory.used}
        for event in report.events:
            if event.used_by and event.url in referrers:
                assert set(event.used_by) == referrers[event.url]
        trend = trend_of(report)
        assert sum(trend.findings.figures[-1][1].values()) == len(report.to_fix)
        totals.append(trend.broken.figures[-1][1])
        assert [figure for _, figure in trend.broken.figures] == totals
        # A broken URL that has begun to refuse us still counts in the trend.
        refusing = report.conditions[Condition.UNVERIFIED]
        assert 0 <= totals[-1]["error"] - len(inventory.broken) <= refusing
