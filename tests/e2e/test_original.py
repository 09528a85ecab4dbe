"""Archives that the original Nitpicker wrote, and what its reader needs of ours."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.support.archives import (
    FIXTURES,
    Stored,
    editing_database,
    fixture_copy,
    members,
    write_tar,
)
from tests.support.server import html

SITE = "http://127.0.0.1:8471"
PLAIN = ("--render", "never", "--retry", 0)
TABLES = ("info", "pages", "anchors", "images", "resources", "resources-referrers")


def optional_archive(name):
    path = Path(__file__).parents[3] / "shared" / "archives" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside this checkout")
    return path


def internal(stored, *left_out):
    return {
        path: (page["status"], page["title"], stored.destination(path))
        for path, page in stored.pages.items()
        if path.startswith("/") and path not in left_out
    }


def test_an_update_converges_to_the_originals_fresh_crawl(cli, sample_edition, tmp_path):
    path = fixture_copy("sample-full.nitpicker", tmp_path)
    before = Stored(path, SITE)
    with sample_edition(2):
        assert "links made by scripts may be missed" in cli("crawl", "-U", path, *PLAIN).stderr
    ours, theirs = Stored(path, SITE), Stored(FIXTURES / "sample-edition2.nitpicker", SITE)
    assert internal(ours, "/scripted.html", "/orphan.html") == internal(theirs, "/scripted.html")
    assert ours.kinds() == {
        **dict.fromkeys(["/about/", "/news/"], "changed"),
        **dict.fromkeys(["/latest", "/campaign", "/team.html"], "redirected"),
        **dict.fromkeys(["/orphan.html", "/scripted.html"], "unlinked"),
        **dict.fromkeys(["/news/fresh.html", "http://localhost:8471/arrived.html"], "added"),
        "/news/closing.html": "gone",
    }
    assert ours.rows("SELECT * FROM info") == before.rows("SELECT * FROM info")
    assert "baseline" in cli("history", path).stdout
    cli("export", path, "--run", 1, "-o", "first")
    assert Stored(tmp_path / "first.nitpicker", SITE).picture() == before.picture()


def test_a_fresh_crawl_fills_the_columns_as_the_original_does(cli, sample_edition, tmp_path):
    with sample_edition(1):
        skips = ("--exclude", "/drafts/**", "--exclude-keyword", "RETIRED-CONTENT")
        cli("crawl", SITE, "-o", "お茶 v1.0", "-P", 6, *skips, "--retry", 0)
    path = tmp_path / "お茶 v1.0.nitpicker"
    ours, theirs = Stored(path, SITE), Stored(FIXTURES / "sample-full.nitpicker", SITE)
    incomparable = ("id", "redirectDestId", "html", "responseHeaders", "order", "skipReason")
    for url in internal(theirs, "/scripted.html"):
        for column in theirs.pages[url].keys() - incomparable:
            assert ours.pages[url][column] == theirs.pages[url][column], (url, column)
    assert ours.links("/") == [url for url in theirs.links("/") if url != "/scripted.html"]
    for url, resource in ours.resources().items():
        for column in resource.keys() - incomparable:
            assert resource[column] == theirs.resources()[url][column], (url, column)
    assert (
        "日本語のページ" in ours.snapshot("/sjis.html") and ours.snapshot("/files/menu.pdf") == ""
    )

    # What the original's reader insists on.
    assert set(members(path)) == {"お茶 v1.0/db.sqlite", "お茶 v1.0/snapshot-html.zip"}
    wanted = sorted(f"{page['id']}.html" for page in ours.pages.values() if page["html"])
    assert (sorted(ours.zip.namelist()), ours.zip.testzip()) == (wanted, None)
    for table in TABLES:
        shape = (
            f"SELECT name, lower(type) AS type, \"notnull\", pk FROM pragma_table_info('{table}')"
        )
        assert ours.rows(shape) == theirs.rows(shape)


def test_a_list_archive_updates_its_list_only(cli, sample_edition, tmp_path):
    path = fixture_copy("sample-list.nitpicker", tmp_path)
    with sample_edition(2):
        cli("crawl", "-U", path, *PLAIN)
    stored = Stored(path, SITE)
    targets = {url for url, page in stored.pages.items() if page["isTarget"]}
    assert targets == {"/gallery.html", "/news/", "/landing.html", "/about/"}
    assert stored.destination("/team.html") == "/about/"
    assert (stored.pages["/news/fresh.html"]["title"], stored.links("/")) == ("Fresh item", [])


def test_an_analyzed_archive_loses_its_analysis(cli, sample_edition, tmp_path):
    path = shutil.copyfile(optional_archive("sample-analyzed.nitpicker"), tmp_path / "a.nitpicker")
    with sample_edition(1):
        assert "analyze" in cli("crawl", "-U", path, *PLAIN).stderr
    assert set(members(path)) == {"a/db.sqlite", "a/snapshot-html.zip"}


def test_the_originals_interrupted_crawl_is_finished(cli, sample_edition, tmp_path):
    with tarfile.open(optional_archive("sample-interrupted.tar")) as tar:
        tar.extractall(tmp_path, filter="data")
    with sample_edition(1):
        cli("crawl", "--resume", "._nitpicker-sample-interrupted", *PLAIN)
    ours = Stored(tmp_path / "sample-interrupted.nitpicker", SITE)
    assert internal(ours) == internal(Stored(FIXTURES / "sample-full.nitpicker", SITE))
    assert "Added by script" in ours.snapshot("/")
    assert set(ours.kinds().values()) == {"added"}
    cli("verify", "sample-interrupted.nitpicker")


def test_an_older_renamed_and_gzipped_archive_opens_with_defaults(cli, sample_edition, tmp_path):
    path = fixture_copy("sample-full.nitpicker", tmp_path)
    with editing_database(path) as db:
        for column in ("userAgent", "ignoreRobots", "excludeUrls", "retry", "maxExcludedDepth"):
            db.execute(f"ALTER TABLE info DROP COLUMN {column}")
        db.execute("ALTER TABLE info ADD COLUMN useSubprocess boolean DEFAULT 1")
        db.execute("ALTER TABLE info ADD COLUMN depthOnAvoid integer DEFAULT 10")
    info = Stored(path).rows("SELECT * FROM info")
    files = {f"./{name}": data for name, data in members(path).items()}
    write_tar(tmp_path / "old.nitpicker", files, "w:gz")
    with sample_edition(1):
        cli("crawl", "-U", "old.nitpicker", *PLAIN)
    stored = Stored(tmp_path / "old.nitpicker", SITE)
    assert stored.rows("SELECT * FROM info") == info
    assert "changed" not in stored.kinds().values()
    assert "old/db.sqlite" in members(tmp_path / "old.nitpicker")


def test_a_password_in_an_old_base_url_is_used_and_never_copied(cli, serve, tmp_path):
    site = serve({"/": "<title>Home</title>"})
    path = fixture_copy("sample-full.nitpicker", tmp_path)
    with editing_database(path) as db:
        db.execute("UPDATE info SET baseUrl = ?", (site.url.replace("//", "//me:hunter2@"),))
        db.execute("UPDATE pages SET url = ?, redirectDestId = id WHERE id = 1", (site.url,))
    done = cli("crawl", "-U", path, *PLAIN, "--force", "--verbose")
    assert "holds a password" in done.stderr and "hunter2" not in done.stderr
    assert site.seen[-1].headers["authorization"] == "Basic bWU6aHVudGVyMg=="
    dump = io.StringIO("\n".join(Stored(path).db.iterdump()))
    assert [line[:18] for line in dump if "hunter2" in line] == ['INSERT INTO "info"']


def test_every_root_of_a_0_9_archive_is_updated(cli, serve, tmp_path):
    one, two = (serve({"/": html(name, "", "/a"), "/a": html(f"{name} a")}) for name in "AB")
    cli("crawl", one.url, two.url, "-o", "site")
    with editing_database(path := tmp_path / "site.nitpicker") as db:
        for (table,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            if table not in (*TABLES, "sqlite_sequence"):
                db.execute(f"DROP TABLE {table}")
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        db.executescript("PRAGMA user_version = 0; ALTER TABLE info RENAME COLUMN scope TO roots")
        db.execute("UPDATE info SET version = '0.9.0', roots = ?", [json.dumps([one.url, two.url])])
    assert "4 unchanged" in cli("crawl", "-U", path, *PLAIN).stdout
    assert Stored(path).kinds() == {}


@pytest.mark.parametrize(
    ("sql", "version"),
    [
        ("UPDATE info SET version = '0.10.0'; ALTER TABLE pages DROP COLUMN html", "0.10.0"),
        ("CREATE TABLE page_html_blobs (id)", "0.10 or later"),
        ("UPDATE info SET version = '0.13.0'; ALTER TABLE pages RENAME TO content_items", "0.13.0"),
    ],
)
def test_a_newer_archive_is_named_and_left_as_it_is(sql, version, cli, tmp_path):
    path = fixture_copy("sample-full.nitpicker", tmp_path)
    with editing_database(path) as db:
        db.executescript(sql)
    write_tar(path, {name: data for name, data in members(path).items() if ".zip" not in name})
    before = path.read_bytes()
    for command in (("crawl", "-U"), ("verify",), ("analyze",)):
        error = cli(*command, path, code=1).stderr
        assert f"Nitpicker {version}," in error and "new archive" in error
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
