"""`nitpicker report` on archives that the original wrote."""

import csv
import gzip
import json
import re
import subprocess
from base64 import b64decode

import pytest
from openpyxl import load_workbook
from selectolax.lexbor import LexborHTMLParser

from tests.support.archives import editing_database, fixture_copy

SITE = "http://127.0.0.1:8471"
PATHS = ", ".join(f"path{level}" for level in range(1, 11))
SHEETS = {
    "Summary": "Section, Item, Value",
    "Changes": "Run, Time, Kind, Harmful, URL, Field, Before, After",
    "Page List": f"Title, Full Title, URL, Protocol, Domain, {PATHS}, Status Code, Redirect From, "
    "Language, Internal Links, Internal Bad Links, External Links, External Bad Links, "
    "Internal Referrers, description, keywords, noindex, nofollow, noarchive, canonical, "
    "alternate, twitter:card, og:site_name, og:url, og:title, og:description, og:type, og:image",
    "Links": "URL, Page Title, Status Code, Status Text, Content Type, Redirect From, Referrers, "
    "Headers, Remarks",
    "Resources": "URL, Status Code, Status Text, Content Type, Content Length, Referrers",
    "Images": "Page URL, Image path (src), Image Path (currentSrc), Alternative Text, "
    "Displayed Width, Displayed Height, Lazy Loading, Source Code",
    "Violations": "Validator, Severity, Rule, Code, Message, URL",
    "Discrepancies": "Type, Left URL, Left, Right, Right URL, Note",
    "Referrers Relational Table": "Link (To), Referrer (From), Referrer Content, "
    "Link Status Code, Link Status Text, Link Content Type",
    "Resources Relational Table": "Referred Page (From), Resource (To), Resource Status Code, "
    "Resource Status Text, Resource Content Type, Resource Size",
    "Causes": "Run, Kind, Harmful, URL, Summary, URL Count, URLs, Mended",
    "Findings": "ID, State, Severity, Analyzer, Rule, Message, Code, URL, URL Count, First Run, "
    "Why It Matters, How to Fix It, Accepted Because, URLs, Checked, Same Fix",
}


@pytest.fixture
def archive(tmp_path):
    return fixture_copy("sample-full.nitpicker", tmp_path)


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_workbook_has_the_original_s_sheets_without_its_doubled_rows(cli, archive, tmp_path):
    before = archive.read_bytes()
    cli("report", archive, "--output", "r.xlsx")
    book = load_workbook(tmp_path / "r.xlsx")

    assert [(sheet.title, ", ".join(next(sheet.values))) for sheet in book] == [*SHEETS.items()]
    assert all(sheet.freeze_panes == "A2" and sheet.auto_filter.ref for sheet in book)
    pages = {row["URL"].removeprefix(SITE): row for row in records(book["Page List"])}
    assert len(pages) == 14 and pages["/お茶/緑茶.html"]["Title"] == "緑茶"
    assert (pages["/about/"]["noindex"], pages["/about/"]["og:type"]) == (True, "article")
    assert pages["/news/"]["Internal Links"] == 4
    images = records(book["Images"])
    assert [row["Displayed Width"] for row in images if row["Lazy Loading"]] == [60]
    assert len(images) == 5
    loaded = records(book["Resources Relational Table"])
    assert [
        row["Resource (To)"]
        for row in loaded
        if row["Referred Page (From)"].endswith("landing.html")
    ] == [f"{SITE}/assets/site.css", f"{SITE}/favicon.ico"]
    failing = [row["URL"] for row in records(book["Resources"]) if row["Status Code"] != 200]
    assert failing == [f"{SITE}/img/absent.png"], "what other sites load is not ours"
    assert archive.read_bytes() == before


def test_csv_holds_the_chosen_table(cli, tmp_path):
    archive = fixture_copy("sample-list.nitpicker", tmp_path)

    def table(*flags):
        cli("report", archive, "-o", "R.CSV", *flags)
        with (tmp_path / "R.CSV").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    assert [row["Title"] for row in table()] == ["Gallery", "Landing", "News", "Team"]
    summary = {row["Item"]: row["Value"] for row in table("--table", "summary")}
    assert (summary["Pages"], summary["Violations"]) == ("4", "not analyzed")


def test_no_password_of_the_original_s_reaches_a_report(cli, archive, tmp_path):
    secret = "http://me:hunter2@127.0.0.1:8471"
    reason = {"url": {"href": secret, "password": "hunter2"}, "matchedText": "OLD"}
    with editing_database(archive) as db:
        db.execute("UPDATE info SET baseUrl = ?", [secret])
        sql = "INSERT INTO pages (url, scraped, isTarget) VALUES (?, 0, 0)"
        stray = db.execute(sql, [secret]).lastrowid
        db.execute("INSERT INTO anchors (pageId, hrefId) VALUES (1, ?)", [stray])
        db.execute('UPDATE "resources-referrers" SET pageId = ? WHERE pageId = 1', [stray])
        db.execute("UPDATE pages SET skipReason = ? WHERE isSkipped", [json.dumps(reason)])
        for table, column in (("resources", "url"), ("images", "src"), ("pages", "canonical")):
            db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [SITE, secret])

    for name in ("r.xlsx", "r.html"):
        cli("report", archive, "-o", name)
    cells = str([list(sheet.values) for sheet in load_workbook(tmp_path / "r.xlsx")])
    page = (tmp_path / "r.html").read_text("utf-8")
    packed = re.findall(r'application/gzip">([^<]+)', page)
    page += "".join(gzip.decompress(b64decode(data)).decode() for data in packed)
    for text in (cells, page):
        assert "hunter2" not in text
        assert f"{SITE}/assets/site.js" in text and "excluded by the keyword OLD" in text


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--sheet", "https://sheets.test/1", "-C", "key.json"], 2, "docs.google.com"),
        (["-o", "r.html", "--lang", "xx"], 2, "en or ja"),
        ([], 2, "--output FILE"),
        (["-o", "nowhere/r.html"], 1, "folder does not exist"),
    ],
)
def test_a_wrong_request_gets_one_line(cli, archive, tmp_path, flags, code, words):
    [line] = cli("report", archive, *flags, code=code).stderr.splitlines()
    assert words in line
    assert list(tmp_path.iterdir()) == [archive]


def test_a_report_never_replaces_its_archive(cli, archive, tmp_path):
    before = archive.read_bytes()
    archive = archive.rename(tmp_path / "site.html")
    assert "itself" in cli("report", archive, "-o", "site.html", code=2).stderr
    assert archive.read_bytes() == before


def test_the_terminal_the_page_and_the_workbook_count_alike(cli, archive, sample_edition, tmp_path):
    with sample_edition(2):
        cli("crawl", "--update", archive, "--retry", 0)
    cli("analyze", archive, "--plugin", "links", "seo")
    for name in ("r.html", "r.xlsx"):
        cli("report", archive, "-o", name)
    book = load_workbook(tmp_path / "r.xlsx")
    tiles = LexborHTMLParser((tmp_path / "r.html").read_text("utf-8")).css(".tiles strong")

    def count(*command):
        return len(cli(*command, "--json").stdout.splitlines())

    in_terminal = [
        count("changes", archive, "--by-cause"),
        count("findings", archive),
        next(row["Value"] for row in records(book["Summary"]) if row["Item"].endswith("Broken")),
        count("query", archive, "pages", "--status", "2xx"),
    ]
    assert [int(tile.text()) for tile in tiles] == in_terminal
    in_workbook = [len(records(book[name])) for name in ("Causes", "Findings", "Page List")]
    assert in_workbook == [in_terminal[at] for at in (0, 1, 3)]
    assert min(in_terminal) > 1


@pytest.mark.desktop
def test_libreoffice_reads_every_sheet_of_a_japanese_workbook(cli, archive, tmp_path):
    cli("report", archive, "-o", "r.xlsx", "--lang", "ja")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ("soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved")
    subprocess.run([*command, "r.xlsx"], cwd=tmp_path, check=True, capture_output=True)

    def texts(file):
        return {
            sheet.title: [cell for row in sheet.values for cell in row if isinstance(cell, str)]
            for sheet in load_workbook(tmp_path / file, data_only=True)
        }

    assert texts("saved/r.xlsx") == texts("r.xlsx")
    assert "緑茶" in texts("r.xlsx")["ページ一覧"]
