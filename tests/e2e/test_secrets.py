"""What is made from an archive shows no password, and is no more open than the archive."""

import json
import stat

import pytest
from openpyxl import load_workbook

from nitpicker import NitpickerError, create_service
from nitpicker.adapters.permissions import no_more_open_than
from nitpicker.domain.fetching.headers import refreshing, storable
from nitpicker.domain.text.passwords import masked
from tests.support.archives import Stored, editing_database, fixture_copy, members, write_tar
from tests.support.server import Reply, html

SITE = "http://127.0.0.1:8471"


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_password_in_a_link_and_a_token_in_a_header_are_masked(serve, cli, tmp_path):
    def page(password):
        link = f"ftp://me:{password}@files.test/a"
        body = html("Home", f'<p>See {link}</p><img src="{link}.png">', link)
        return Reply(body, headers={"X-Auth-Token": "hunter2"})

    site, service, path = serve({"/": page("hunter1")}), create_service(), tmp_path / "a.nitpicker"
    service.crawl_sync(site.url, path)
    site.routes["/"] = page("hunter2" + "x" * 200)
    service.update_sync(path)
    service.report(path, tmp_path / "r.xlsx")
    shown = [
        cli("changes", path).stdout,
        cli("changes", path, "--json").stdout,
        cli("diff", path, "/").stdout,
        cli("query", path, "page", "/", "--json").stdout,
    ]
    assert all("ftp://me:***@files.test/a" in text for text in shown)
    cells = str([list(sheet.values) for sheet in load_workbook(tmp_path / "r.xlsx")])
    assert "hunter" not in "".join(shown) + cells
    assert json.loads(Stored(path, site.url).pages["/"]["responseHeaders"])["x-auth-token"] == "***"


@pytest.mark.parametrize("keep", [storable, refreshing])
def test_only_a_header_that_is_named_as_a_secret_is_masked(keep):
    secret = ["x-api-key", "authorization", "x-csrf-token", "x-session-id", "x_auth", "x-jwt"]
    plain = ["www-authenticate", "access-control-allow-credentials", "x-author", "surrogate-key"]
    kept = keep(dict.fromkeys([*secret, *plain, "authentication-info"], "a"))
    assert kept == dict.fromkeys(secret, "***") | dict.fromkeys(plain, "a")


@pytest.mark.parametrize(
    "text",
    ["https://a.test:8080/@me", "ssh://git@a.test", "https://a.test、メール:me@a.test", "me:you@a"],
)
def test_what_is_no_password_is_shown(text):
    assert masked(text) == text


@pytest.mark.parametrize(("mode", "wanted"), [(0o600, 0o600), (0o640, 0o640), (0o400, 0o600)])
def test_copies_and_reports_are_no_more_open_than_their_archive(tmp_path, mode, wanted):
    path, service = fixture_copy("sample-full.nitpicker", tmp_path), create_service()
    path.chmod(mode)
    (tmp_path / "old.csv").touch()
    (tmp_path / "old.csv").chmod(0o666)
    names = ("r.html", "r.xlsx", "r.xml", "old.csv")
    made = [service.report(path, tmp_path / name) for name in names]
    made.append(service.export(path, 1, tmp_path / "copy.nitpicker"))
    assert all(mode_of(file) & ~wanted == 0 and file.stat().st_size for file in made)
    assert mode_of(tmp_path / "old.csv") == wanted


def test_a_report_that_fails_leaves_no_file(tmp_path):
    (tmp_path / "a").touch(0o600)
    with pytest.raises(NitpickerError), no_more_open_than(tmp_path / "a", tmp_path / "r.csv"):
        assert mode_of(tmp_path / "r.csv") == 0o600
        raise NitpickerError("the disk is full")
    assert not (tmp_path / "r.csv").exists()


def test_an_export_holds_none_of_the_original_s_secrets(tmp_path):
    path, service = fixture_copy("sample-full.nitpicker", tmp_path), create_service()
    secret = SITE.replace("//", "//me:hunter2@")
    reason = {"url": {"href": secret, "password": "hunter2"}, "matchedText": "OLD"}
    headers = {"content-type": "text/html", "set-cookie": "s=hunter2", "x-api-key": "hunter2"}
    with editing_database(path) as db:
        db.execute("UPDATE info SET baseUrl = ?", [secret])
        for url in (secret, secret.replace("hunter2", "hunter3")):
            db.execute("INSERT INTO pages (url, scraped, isTarget) VALUES (?, 0, 0)", [url])
        db.execute("UPDATE pages SET skipReason = ? WHERE isSkipped", [json.dumps(reason)])
        db.execute("UPDATE pages SET responseHeaders = ? WHERE id = 1", [json.dumps(headers)])
        for table, column in (("resources", "url"), ("images", "src")):
            db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [SITE, secret])
    files = members(path)
    top = next(iter(files)).partition("/")[0]
    write_tar(path, files | {f"{top}/analysis/table.json": json.dumps({secret: 1}).encode()})

    copy = service.export(path, 1, tmp_path / "copy.nitpicker")
    assert b"hunter" not in copy.read_bytes()
    assert Stored(copy).rows("SELECT baseUrl FROM info")[0]["baseUrl"] == SITE
    assert len(Stored(copy).pages) == len(Stored(path).pages)
    assert service.verify(copy) == []
