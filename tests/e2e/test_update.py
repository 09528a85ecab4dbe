"""Crawling and updating through the command line."""

import json
import time

import pytest

from tests.support.archives import Stored, editing_database, members, write_tar
from tests.support.server import Reply, html, redirect, text

FILE = "site.nitpicker"
UPDATE = ("crawl", "--update", FILE)


@pytest.fixture
def site(serve, cli):
    site = serve(
        {
            "/": html("Home", '<img src="/logo.png" alt="Logo">', "/a", "/b", "/old"),
            "/a": html("A", '<img src="/a.png">', "/b"),
            "/b": html("B", "<p>緑茶をどうぞ。</p>"),
            "/old": redirect("/a"),
            "/logo.png": text("png", "image/png"),
        }
    )
    options = ("-P", 3, "--user-agent", "Audit/1", "--retry", 0)
    cli("crawl", site.url.removeprefix("http://"), "-o", "site", *options)
    site.seen.clear()
    return site


@pytest.fixture
def stored(site, tmp_path):
    return lambda: Stored(tmp_path / FILE, site.url)


def test_a_full_update_brings_current_data(site, cli, stored, tmp_path):
    before = stored()
    site.routes |= {"/a": html("A2", '<img src="/new.png">', "/c"), "/c": html("C")}
    site.routes |= {"/old": redirect("/c"), "/logo.png": Reply(status=410)}
    del site.routes["/b"]
    done = cli(*UPDATE)
    after = stored()
    assert done.stdout.startswith(f"! gone       {site.url}/b")
    assert done.stdout.splitlines()[-1] == (
        f"{FILE} (run 2): 4 changes, 3 harmful. "
        "5 URLs; 1 added, 1 changed, 1 unchanged, 2 gone, 0 failed, 1 redirected"
    )
    assert after.kinds() == {
        "/a": "changed",
        "/b": "gone",
        "/c": "added",
        "/old": "redirected",
        "/logo.png": "gone",
    }
    assert (after.pages["/a"]["id"], after.pages["/a"]["title"]) == (before.pages["/a"]["id"], "A2")
    assert after.snapshot("/a") == site.routes["/a"]
    assert (after.links("/a"), after.links("/")) == (["/c"], before.links("/"))
    assert [row["src"] for row in after.children("images", "/a")] == [f"{site.url}/new.png"]
    assert len(after.children("resources-referrers", "/a")) == 1
    assert {url: row["status"] for url, row in after.resources().items()} == {
        "/logo.png": 410,
        "/a.png": 404,
        "/new.png": 404,
    }
    assert (after.pages["/b"]["status"], after.destination("/old")) == (404, "/c")
    assert [after.pages[path]["order"] for path in ("/", "/a", "/b", "/c", "/old")] == [
        1,
        2,
        3,
        4,
        5,
    ]
    assert [path.name for path in tmp_path.iterdir()] == [FILE]


def test_a_selected_update_changes_that_page_and_no_other(site, cli, stored):
    before = stored().picture()
    site.routes |= {"/a": html("A2"), "/b": html("B2")}
    cli(*UPDATE, "--urls", f"{site.url}/b#top")
    after = stored().picture()
    assert (after.pop("/b")["title"], before.pop("/b")["title"]) == ("B2", "B")
    assert after == before
    assert set(site.paths()) == {"/b"}


def test_an_unknown_url_warns_and_ends_normally(site, cli, stored, tmp_path):
    before = (tmp_path / FILE).read_bytes()
    site.routes["/b"] = html("B2")
    assert f"{site.url}/nowhere is not in the archive" in cli(*UPDATE, "--urls", "/nowhere").stderr
    assert (tmp_path / FILE).read_bytes() == before
    assert "/nowhere" in cli(*UPDATE, "--urls", "/nowhere", "--urls", "/b").stderr
    assert stored().kinds() == {"/b": "changed"}


def test_urls_come_from_a_file_or_standard_input(site, cli, tmp_path):
    (tmp_path / "list.csv").write_bytes(f"題名,URL\r\nお茶,{site.url}/b\r\n".encode("utf-16"))
    cli(*UPDATE, "--urls-file", "list.csv")
    cli(*UPDATE, "--urls-file", "-", input="/b\n")
    cli(*UPDATE, "--urls-file", "-", input="# nothing\n")
    assert site.paths() == ["/b", "/b"]
    cli("crawl", "--list-file", "list.csv", "-o", "list")
    assert list(Stored(tmp_path / "list.nitpicker", site.url).pages) == ["/b"]


def test_a_flag_overrides_its_own_setting_for_one_run(site, cli, stored):
    info = stored().rows("SELECT * FROM info")
    cli(*UPDATE, "--interval", 1)
    assert {seen.headers["user-agent"] for seen in site.seen} == {"Audit/1"}
    cli(*UPDATE, "--user-agent", "Other/2")
    assert site.seen[-1].headers["user-agent"] == "Other/2"
    assert stored().rows("SELECT * FROM info") == info


@pytest.mark.own_process  # what is reused must hold from one process to the next
def test_unchanged_pages_are_asked_for_conditionally(site, cli, stored):
    def statuses():
        last = {seen.path: seen.status for seen in site.seen}  # spot checks come first
        site.seen.clear()
        return {last[path] for path in ("/", "/a", "/b", "/logo.png")}

    before = stored().picture()
    cli(*UPDATE)
    assert (statuses(), stored().events(), stored().picture()) == ({304}, {}, before)
    cli(*UPDATE, "--no-conditional")
    assert (statuses(), stored().events()) == ({200}, {})


def test_last_modified_is_sent_back(serve, cli):
    date = "Mon, 02 Mar 2020 00:00:00 GMT"
    site = serve({"/": Reply(html(), headers={"Last-Modified": date})}, etags=False)
    cli("crawl", site.url, "-o", FILE)
    cli(*UPDATE)
    assert [s.headers.get("if-modified-since") for s in site.seen if s.path == "/"][-1] == date


def test_parallels_and_interval_hold_the_crawl_back(serve, cli):
    active, most = set(), []

    def slow(handler):
        active.add(handler)
        most.append(len(active))
        time.sleep(0.03)
        active.remove(handler)
        return html()

    site = serve({"/": html("", "", *(f"/{number}" for number in range(8))), "*": slow})
    cli("crawl", site.url, "-o", FILE, "-P", 2)
    assert max(most) <= 2
    site.seen.clear()
    cli(*UPDATE, "-P", 1, "-I", 80)
    assert min(b.at - a.at for a, b in zip(site.seen, site.seen[1:], strict=False)) >= 0.08


def test_no_request_of_any_kind_goes_to_another_host(serve, cli, tmp_path):
    site = serve()
    away = site.external
    site.routes |= {
        "/": html("", f'<img src="{away}/i.png"><img src="/moved.png">', f"{away}/p", "/go"),
        "/go": redirect(f"{away}/q"),
        "/moved.png": redirect(f"{away}/j.png"),
        "/robots.txt": text(f"Sitemap: {away}/sitemap.xml"),
    }
    cli("crawl", site.url, "-o", FILE, "--no-fetch-external")
    cli(*UPDATE)
    assert {seen.host for seen in site.seen} == {"127.0.0.1"}
    assert Stored(tmp_path / FILE).pages[f"{away}/p"]["scraped"] == 0


def test_analysis_is_discarded_and_other_members_are_kept(site, cli, stored, tmp_path):
    extra = {"site/analysis/report.json": b"{}", "site/notes.txt": b"mine"}
    write_tar(tmp_path / FILE, members(tmp_path / FILE) | extra)
    assert "analyze" in cli(*UPDATE, "--urls", "/a").stderr
    assert set(stored().files) == {"db.sqlite", "snapshot-html.zip", "notes.txt"}


def test_rows_rewritten_by_another_program_lose_their_validators(site, cli, stored, tmp_path):
    with editing_database(tmp_path / FILE) as db:
        db.execute('UPDATE pages SET "order" = "order"')
    assert cli(*UPDATE).stderr == ""
    with editing_database(tmp_path / FILE) as db:
        db.execute("UPDATE pages SET title = 'Stale' WHERE url LIKE '%/b'")
    assert "another program" in cli(*UPDATE).stderr
    assert stored().pages["/b"]["title"] == "B"


def test_flags_for_scheduled_jobs(site, cli, stored, tmp_path):
    before = (tmp_path / FILE).read_bytes()
    del site.routes["/b"]
    assert f"! gone       {site.url}/b" in cli(*UPDATE, "--dry-run").stdout
    assert (tmp_path / FILE).read_bytes() == before
    summary = json.loads(cli(*UPDATE, "--fail-on", "failed,gone", "--json", code=3).stdout)
    assert (summary["run"], summary["saved"], summary["counts"]["gone"]) == (2, True, 1)
    done = cli(*UPDATE, "--fail-on", "gone", "--silent")
    assert done.stdout + done.stderr == ""


def test_an_outage_leaves_the_archive_as_it_was(site, cli, tmp_path):
    before = (tmp_path / FILE).read_bytes()
    site.close()
    assert "connection refused" in cli(*UPDATE, code=1).stderr
    assert (tmp_path / FILE).read_bytes() == before
    assert [path.name for path in tmp_path.iterdir()] == [FILE]


def test_the_commands_that_look_back(site, cli, tmp_path):
    site.routes["/b"] = html("\x1b[2J[red]", "<p>紅茶をどうぞ。\x9b</p>")
    cli(*UPDATE, "-P", 2)
    before = (tmp_path / FILE).read_bytes()

    runs = [json.loads(line) for line in cli("history", FILE, "--json").stdout.splitlines()]
    assert [(run["run"], run["mode"]) for run in runs] == [(1, "crawl"), (2, "full")]
    assert '"parallels": 2' in cli("history", FILE).stdout
    event = json.loads(cli("changes", FILE, "--json").stdout)
    assert list(event) == ["run", "at", "url", "kind", "changes", "harmful", "subject", "minor"]
    assert (event["kind"], event["changes"]["title"]) == ("changed", ["B", "\x1b[2J[red]"])

    cli("export", FILE, "--run", 1, "--output", "old")
    assert Stored(tmp_path / "old.nitpicker", site.url).pages["/b"]["title"] == "B"
    outputs = [
        cli("changes", FILE, "--url", "/b").stdout,
        cli("diff", FILE, "/b").stdout,
        cli("diff", FILE, "/b", "--html", "--from", 1, "--to", 2).stdout,
        cli("crawl", "--diff", "old.nitpicker", FILE).stdout,
        cli("changes", FILE).stdout,
        cli("changes", FILE, "--all").stdout,
        cli("changes", FILE, "--by-cause", "--json").stdout,
    ]
    for output in outputs:
        assert "紅" in output and "red" in output and not {"\x1b", "\x9b"} & set(output)
    assert "- [-緑-]茶をどうぞ。" in outputs[1]
    assert "\x1b[" in cli("diff", FILE, "/b", env={"FORCE_COLOR": "1", "TERM": "xterm"}).stdout
    assert (tmp_path / FILE).read_bytes() == before

    assert "set nothing aside" in cli("changes", FILE, "--ignored").stdout
    assert "dropped 1 run" in cli("prune", FILE, "--keep", 1).stdout
    assert "no damage" in cli("verify", FILE).stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("crawl", 2, "give one of"),
        ("crawl --urls /a", 2, "--urls needs --update"),
        ("crawl -U x --resume x", 2, "cannot be used together"),
        ("crawl http://127.0.0.1 -U x", 2, "cannot be used together"),
        ("crawl -U x -o y", 2, "--output"),
        ("crawl -U x -P many", 2, "many"),
        ("crawl -U x --retry -1", 2, "--retry"),
        ("crawl -U x --fail-on broken", 2, "--fail-on"),
        ("crawl -U x --exclude-keyword /(/", 2, "regular expression"),
        ("crawl -U x --header secret", 2, "--header"),
        ("crawl -U x --nonsense", 2, "--nonsense"),
        ("crawl ftp://127.0.0.1", 2, "not an http or https URL"),
        ("crawl http://127.0.0.1 --ignore-selector a[", 2, "not a CSS selector"),
        ("crawl http://127.0.0.1 --ca-bundle none.pem", 2, "none.pem"),
        ("crawl http://127.0.0.1 -o no/folder", 1, "folder does not exist"),
        ("crawl -U x.nitpicker", 1, "x.nitpicker: no such file"),
        ("crawl --resume x", 1, "no unfinished work"),
        ("crawl --list-file x.txt", 1, "x.txt: no such file"),
    ],
)
def test_a_mistake_gets_one_line(cli, tmp_path, arguments, code, cause):
    [line] = cli(*arguments.split(), code=code).stderr.splitlines()
    assert cause in line
    assert list(tmp_path.iterdir()) == []


def test_an_existing_file_is_overwritten_only_by_force(site, cli, stored):
    assert "--update" in cli("crawl", site.url, "-o", FILE, code=1).stderr
    cli("crawl", "--single", site.url, "-o", FILE, "--force", "--image-file-size-threshold", 1)
    assert [path for path, page in stored().pages.items() if page["isTarget"]] == ["/"]
