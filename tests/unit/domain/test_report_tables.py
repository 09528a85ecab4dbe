"""What a report's tables say, on the in-memory adapters."""

import pytest

from nitpicker.domain.errors import ArchiveError
from nitpicker.domain.reporting.diffs import Differ
from nitpicker.domain.reporting.table import LONGEST_CELL, Table
from nitpicker.domain.reporting.tables import TABLES
from nitpicker.domain.reporting.text import plain, shortened
from tests.support.memory import SITE, World, dropped, moved, report_of, response, short
from tests.support.server import html


def records(report, name):
    table = TABLES[name](report)
    return [dict(zip(table.header(), row, strict=True)) for row in table.rows()]


def by_url(report, name):
    return {short(row["URL"]): row for row in records(report, name)}


def text_diffs(report):
    differ = Differ(report.words)
    return {
        short(event.url): [
            line.sign + line.text
            for change in event.items
            if change.field == "text"
            for line in differ.diff(change).lines
        ]
        for event in report.events
    }


def test_links_are_judged_at_the_end_of_their_redirects():
    targets = ("/ok", "/old", "/dead", "/loop", "/walled", "/busy", "https://b.test/gone")
    world = World(
        {
            "/": html("Home", "", *targets),
            "/ok": html("Fine", "", "/", "/ok"),
            "/old": moved("/missing"),
            "/dead": dropped,
            "/loop": moved("/loop"),
            "/walled": response(status=403),
            "/busy": response(status=429),
        }
    ).crawl()
    report = report_of(world)

    broken = [short(target.url) for target in report.inventory.broken]
    assert broken == ["/dead", "/loop", "/missing", "https://b.test/gone"]
    home = by_url(report, "pages")["/"]
    counted = ("Internal Links", "Internal Bad Links", "External Links", "External Bad Links")
    assert [home[name] for name in counted] == [6, 3, 1, 1]
    links = by_url(report, "links")
    assert "/old" not in links
    assert (links["/missing"]["Redirect From"], links["/missing"]["Referrers"]) == (
        f"{SITE}/old",
        1,
    )
    assert links["/ok"]["Referrers"] == 1, "a page is not its own referrer"
    assert links["/dead"]["Remarks"] == "the connection was dropped"


def test_a_link_that_was_not_requested_is_not_broken():
    world = World({"/": html("Home", "", "https://b.test/x")}).crawl(fetch_external=False)
    report = report_of(world)
    assert report.inventory.broken == []
    assert by_url(report, "links")["https://b.test/x"]["Remarks"] == "not requested"


def test_what_nothing_reaches_any_more_is_only_in_the_changes():
    world = World(
        {"/": html("Home", "", "/a", "/missing"), "/a": html("A", "<img src=/lost.png>")}
    ).crawl()
    assert len(report_of(world).inventory.broken) == 2
    world.update({"/": html("Home")})
    violations = [{"url": f"{SITE}/a (1:1)"}, {"url": SITE}]
    report = report_of(world, {"violations": violations})

    assert report.inventory.broken == []
    for name in ("pages", "links", "violations"):
        assert list(by_url(report, name)) == ["/"]
    assert records(report, "resources") == records(report, "images") == []
    assert by_url(report, "changes")["/a"]["Kind"] == "unlinked"


def test_a_page_that_is_now_excluded_does_not_show_its_old_answer():
    world = World({"/": html("Home", "", "/a"), "/a": html("A")}).crawl()
    world.update(excludes=["/a"])
    report = report_of(world)
    assert list(by_url(report, "pages")) == ["/"]
    row = by_url(report, "links")["/a"]
    assert (row["Status Code"], row["Page Title"], row["Remarks"]) == (None, "", "excluded")


def test_the_page_list_splits_paths_and_drops_the_site_name():
    deep = "/1/2/3/4/5/6/7/8/9/10/11?q=a"
    world = World(
        {
            "/": html("Heron", "", "/お茶/", deep),
            "/%E3%81%8A%E8%8C%B6/": html("お茶 - 緑 | Heron"),
            deep: html("Deep | Heron"),
        }
    ).crawl()
    pages = by_url(report_of(world), "pages")
    tea = pages["/お茶/"]
    assert (tea["Title"], tea["Full Title"]) == ("お茶 - 緑", "お茶 - 緑 | Heron")
    assert (tea["path1"], tea["path2"], tea["path3"]) == ("/お茶", "/", None)
    assert (pages[deep]["path9"], pages[deep]["path10"]) == ("/9", "/10/11?q=a")


def test_changes_are_the_latest_update_s_with_the_harmful_first():
    world = World({"/": html("Home", "", "/a", "/z"), "/a": html("A"), "/z": html("Z")}).crawl()
    assert records(report_of(world), "changes") == []
    world.update({"/a": html("Earlier")})
    world.update({"/a": html("Later"), "/z": None})
    shown = ("Run", "Kind", "Harmful", "Field", "Before", "After")
    assert [[row[name] for name in shown] for row in records(report_of(world), "changes")] == [
        [3, "gone", True, "Status", "200", "404"],
        [3, "changed", False, "Title", "Earlier", "Later"],
    ]


def test_a_recovered_page_is_compared_with_its_last_good_text():
    world = World({"/": html("Home", "", "/a"), "/a": html("A", "<p>Open<p>Tea is 500")}).crawl()
    world.update({"/a": response(html("Gone", "Sorry"), 404)})
    world.update({"/a": html("A", "<p>Open<p>Tea is 600")})
    assert text_diffs(report_of(world)) == {"/a": ["-Tea is 500", "+Tea is 600"]}


def test_a_diff_outlives_pruning():
    world = World({"/": html("Home", "<p>Open<p>Tea is 500")}).crawl()
    world.update({"/": html("Home", "<p>Open<p>Tea is 600")})
    world.service.prune(world.archive, 1)
    assert text_diffs(report_of(world)) == {"/": ["-Tea is 500", "+Tea is 600"]}


def test_both_sides_of_a_long_paragraph_are_cut_at_the_same_places():
    before, after = (" ".join(f"{word}{n}" for n in range(200)) for word in "ab")
    world = World({"/": html("Home", f"<p>{before} 500 {after}")}).crawl()
    world.update({"/": html("Home", f"<p>{before} 600 {after}")})
    old, new = text_diffs(report_of(world))["/"]
    assert "a199 500 b0" in old and len(old) < 200
    assert old[1:].replace("500", "600") == new[1:]


def test_the_period_is_the_latest_full_update_and_what_followed_it():
    world = World({"/": html("Home", "", "/a"), "/a": html("A")}).crawl()
    for title in ("B", "C"):
        world.update({"/a": html(title)})
    world.update(selection=["/"])
    assert [row["After"] for row in records(report_of(world), "changes")] == ["C"]
    assert [row["After"] for row in records(report_of(world, since=1), "changes")] == ["C", "B"]


def test_analysis_adds_columns_and_violations_worst_first():
    world = World({"/": html("Home", "", "/a"), "/a": html("A")}).crawl()
    cells = {"words": {"value": 12}, "lint": {"value": "1", "note": "No doctype"}}
    report = report_of(
        world,
        {
            "pageData": {"headers": {"words": "Words", "lint": "Lint"}, "data": {SITE: cells}},
            "violations": [
                {"severity": severity, "url": SITE} for severity in ("info", None, "critical")
            ],
        },
    )
    pages = by_url(report, "pages")
    assert list(pages["/"].items())[-3:] == [
        ("Words", 12),
        ("Lint", "1"),
        ("Lint (note)", "No doctype"),
    ]
    assert pages["/a"]["Words"] is None
    assert [row["Severity"] for row in records(report, "violations")] == ["critical", "info", ""]


@pytest.mark.parametrize("analysis", [[], {"violations": [1]}, {"pageData": {"data": [1]}}])
def test_damaged_analysis_is_named(analysis):
    with pytest.raises(ArchiveError, match="report.json is damaged"):
        records(report_of(World({"/": html("Home")}).crawl(), analysis), "violations")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("see https://me:secret@a.test/x", "see https://a.test/x"),
        ("https://a.test/@me?to=a@b.test", "https://a.test/@me?to=a@b.test"),
        ("\x1b[31mred\x00", "\\x1b[31mred\\x00"),
        ("a\u202eb\ud800", "a\\u202eb\\ud800"),
        ("お茶\u3000です\r\n\t👨\u200d👩", "お茶\u3000です\n\t👨\u200d👩"),
    ],
)
def test_plain_text(text, shown):
    assert plain(text) == shown


def test_a_cut_does_not_uncover_a_password():
    assert shortened("https://me:secret@a.test/long", 16) == "https://a.test/…"


@pytest.mark.parametrize("sign", ["a", "🍵"])
def test_a_long_cell_is_cut_to_what_excel_holds(sign):
    [[cell]] = Table("T", ["C"], [[sign * 40_000]]).rows()
    assert cell.endswith(f"{sign}…")
    assert LONGEST_CELL - 3 < len(cell.encode("utf-16-le")) // 2 < LONGEST_CELL
