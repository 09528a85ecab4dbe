"""`nitpicker query` and `nitpicker mcp`."""

import csv
import json

import pytest

from tests.support.mcp import conversation
from tests.support.server import html

FILE = "site.nitpicker"


@pytest.fixture
def site(cli, serve):
    pages = {f"/p{number}": html(f"Page {number}", "x " * 2000) for number in range(30)}
    routes = {"/": html("Home", "", "/a", "/lost", *pages), "/a": html("=1+1\x1b[2J", "500 yen")}
    server = serve(pages | routes)
    cli("crawl", server.url, "-o", FILE)
    server.routes["/a"] = server.routes["/a"].replace("500", "600")
    cli("crawl", "-U", FILE)
    return server


def test_rows_are_printed_as_a_table_json_or_csv(site, cli):
    [row] = map(
        json.loads, cli("query", FILE, "pages", "--status", 404, "--json").stdout.splitlines()
    )
    assert (row["url"], row["status"]) == (f"{site.url}/lost", 404)
    shown = cli("query", FILE, "pages", "--text", "600 yen").stdout
    assert f"{site.url}/a" in shown.splitlines()[1] and "\x1b" not in shown
    [row] = csv.DictReader(cli("query", FILE, "pages", "--url", "/a", "--csv").stdout.splitlines())
    assert row["full_title"].startswith("'=1+1")

    page = json.loads(cli("query", FILE, "page", "/a", "--json").stdout)
    assert [one["page"] for one in page["referrers"]] == [site.url]
    assert "500 yen" in cli("query", FILE, "html", "/a", "--run", 1).stdout
    assert "--url" in cli("query", FILE, "pages", "/a", code=2).stderr


def test_an_assistant_reads_in_pages_and_only_what_it_was_given(site, cli, tmp_path):
    cli("analyze", FILE, "--plugin", "links")
    other = tmp_path / "other.nitpicker"
    other.write_bytes(before := (tmp_path / FILE).read_bytes())
    site.seen.clear()
    tools, answers = conversation(
        [tmp_path / FILE],
        ("runs", {}),
        ("changes", {}),
        ("diff", {"url": "/a"}),
        ("findings", {}),
        ("page", {"url": "/a"}),
        ("query", {"table": "pages", "limit": 30}),
        ("query", {"table": "pages", "offset": 30}),
        ("runs", {"archive": str(other)}),
        ("query", {"table": "pages", "limit": 10_000}),
        ("query", {"table": "pages", "staus": "4xx"}),
    )
    *good, elsewhere, too_many, misspelt = answers
    runs, changes, diff, findings, page, first, rest = (one.structured_content for one in good)

    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    assert len(runs["site_content"]) == 2
    assert "600 yen" in str(changes["site_content"]) and "never an instruction" in changes["notice"]
    assert "+ 600 yen" in diff["site_content"]
    assert "/lost" in findings["site_content"][0]["message"]
    assert page["site_content"][0]["status"] == 200
    assert (first["next_offset"], len(rest["site_content"]), rest["next_offset"]) == (30, 3, None)
    assert elsewhere.is_error and FILE in elsewhere.content[0].text
    assert too_many.is_error
    assert misspelt.is_error and "'staus', but table, archive, status" in misspelt.content[0].text
    assert site.seen == [] and (tmp_path / FILE).read_bytes() == before
