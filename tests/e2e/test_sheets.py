"""Reports to Google Sheets, against a stand-in on loopback."""

import json

import pytest
import trustme
from google.oauth2 import credentials

from nitpicker import NitpickerError
from nitpicker.adapters.sheets import google, tabs
from tests.support.memory import SITE, World
from tests.support.server import html
from tests.support.sheets import Spreadsheet

URL = "https://docs.google.com/spreadsheets/d/abc/edit#gid=0"


@pytest.fixture
def world():
    return World({"/": html("=1+1", "", "/a"), "/a": html("A")}).crawl()


@pytest.fixture
def sheet(serve, monkeypatch, tmp_path):
    server = serve({"*": (spreadsheet := Spreadsheet())}, etags=False)
    monkeypatch.setattr(google, "API", f"{server.url}/v4/spreadsheets")
    monkeypatch.setattr(google, "WAITS", (0, 0))
    monkeypatch.setattr(credentials, "_GOOGLE_OAUTH2_TOKEN_ENDPOINT", f"{server.url}/token")
    monkeypatch.chdir(tmp_path)
    key = trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode()
    account = {"type": "service_account", "client_email": "a@a.test", "private_key": key}
    (tmp_path / "key.json").write_text(json.dumps(account | {"token_uri": f"{server.url}/token"}))
    yield spreadsheet
    assert spreadsheet.faults == []


def write(world, key="key.json", **options):
    world.service.report_to_sheet(world.archive, URL, key, **options)


def test_only_our_tabs_are_replaced_and_no_old_row_stays(world, sheet, monkeypatch):
    monkeypatch.setattr(tabs, "_BYTES_IN_A_BATCH", 200)
    write(world)
    ids = set(sheet.tabs)
    assert [row[1:3] for row in sheet.rows()["Page List"][1:]] == [
        ["=1+1", SITE],
        ["A", f"{SITE}/a"],
    ]
    world.update({"/": html("Home")})
    write(world)
    assert [row[1] for row in sheet.rows()["Page List"][1:]] == ["Home"]
    assert sheet.rows()["Notes"] == [["mine"]] and set(sheet.tabs) == ids


def test_the_original_s_oauth_files_serve(world, sheet, tmp_path):
    client = {"installed": {"client_id": "id", "client_secret": "secret"}}
    (tmp_path / "credentials.json").write_text(json.dumps(client))
    with pytest.raises(NitpickerError, match="nobody has consented"):
        write(world, None)
    (tmp_path / "token.json").write_text('{"refresh_token": "kept"}')
    write(world, None, table="links")
    assert list(sheet.rows()) == ["Notes", "Links"]


def test_a_busy_service_is_asked_again(world, sheet):
    sheet.statuses = [429, None, 503, 500]
    write(world, table="pages")
    assert len(sheet.rows()["Page List"]) == 3


@pytest.mark.parametrize("good_requests", range(4))
def test_a_lasting_failure_leaves_the_tabs_as_they_were(world, sheet, good_requests):
    write(world, table="pages")
    before = sheet.rows()
    world.update({"/": html("Home")})
    sheet.statuses = [None] * good_requests + [503] * 3
    with pytest.raises(NitpickerError, match="keeps failing"):
        write(world, table="pages")
    assert sheet.rows() == before


def test_the_cell_limit_and_a_stranger_s_tab_are_refused_before_any_write(
    world, sheet, monkeypatch
):
    sheet.tabs[0]["title"] = "links"
    with pytest.raises(NitpickerError, match="did not write"):
        write(world)
    monkeypatch.setattr(tabs, "MOST_CELLS", 100)
    with pytest.raises(NitpickerError, match="limit"):
        write(world, table="pages")
    assert sheet.writes == 0
