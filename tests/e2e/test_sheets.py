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
    with pytest.raises(NitpickerError, match='limit.*report = "NAME.xlsx"'):
        write(world, table="pages")
    assert sheet.writes == 0


def tab_named(sheet, title):
    return next(tab for tab in sheet.tabs.values() if tab["title"] == title)


@pytest.mark.parametrize("mark", [None, "table", "draft"], ids=["today", "first release", "draft"])
def test_a_tab_that_somebody_has_renamed_is_kept(world, sheet, mark):
    write(world)
    kept = tab_named(sheet, "Page List")
    kept["title"], rows = "Before the relaunch", list(kept["rows"])
    kept["mark"]["metadataValue"] = mark or kept["mark"]["metadataValue"]
    world.update({"/": html("Home")})
    write(world)
    assert sheet.rows()["Before the relaunch"] == rows
    assert [row[1] for row in sheet.rows()["Page List"][1:]] == ["Home"]


def test_a_report_in_another_language_replaces_the_tabs_of_the_last(world, sheet):
    write(world)
    count = len(sheet.tabs)
    write(world, lang="ja")
    assert "Page List" not in sheet.rows() and len(sheet.tabs) == count


def test_a_filtered_tab_is_written_and_keeps_its_filter(world, sheet):
    write(world, table="pages")
    tab = tab_named(sheet, "Page List")
    specs = [{"columnIndex": 1, "filterCriteria": {"hiddenValues": ["A"]}}]
    tab["filter"] = {"range": {"sheetId": tab["sheetId"], "endRowIndex": 3}, "filterSpecs": specs}
    world.update({"/": html("Home")})
    write(world, table="pages")
    assert [row[1] for row in tab["rows"][1:]] == ["Home"]
    assert tab["filter"] == {"range": {"sheetId": tab["sheetId"]}, "filterSpecs": specs}


def test_each_refusal_comes_with_advice_that_works(world, sheet, tmp_path):
    sheet.statuses = [403]
    with pytest.raises(NitpickerError, match="share it"):
        write(world)
    link = "https://console.developers.google.com/apis/api/sheets.googleapis.com/overview?project=1"
    message = f"{'The API is disabled. ' * 8}Enable it by visiting {link} then retry."
    sheet.statuses = [403]
    sheet.error = {"message": message, "details": [{"reason": "SERVICE_DISABLED"}]}
    with pytest.raises(NitpickerError) as refusal:
        write(world)
    assert str(refusal.value).endswith(message)

    sheet.grants = False
    with pytest.raises(NitpickerError, match="replace key.json"):
        write(world)
    client = {"installed": {"client_id": "id", "client_secret": "secret"}}
    (tmp_path / "credentials.json").write_text(json.dumps(client))
    (tmp_path / "token.json").write_text('{"refresh_token": "expired"}')
    with pytest.raises(NitpickerError, match=f"delete {tmp_path / 'token.json'}, and run"):
        write(world, None)
