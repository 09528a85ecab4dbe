"""Archives of each released format open whole, and go on from where they were."""

import json
import os
import tarfile
from datetime import date

import pytest

from nitpicker import create_service
from nitpicker.adapters.archive.store import TarArchiveStore
from nitpicker.application.history.owed_news import OwedNews
from nitpicker.domain.archive.job_records import DeliveryMark
from tests.support.archives import FIXTURES, Stored, fixture_copy
from tests.support.released import Market, edition, reading_of, service_for
from tests.support.server import html

FORMATS = ["format-1", "format-2"]
NAMES = [f"{folder}/{name}" for folder in FORMATS for name in ("shop", "rendered", "from-original")]
NAMES.append("format-2/market")


def released(name):
    return json.loads((FIXTURES / f"{name}.json").read_text("utf-8"))


def as_released(reading, expected):
    """Leave out the parts, and the JSON fields, that later releases have added."""
    return {
        part: _only(reading[part], then)
        if part in ("history", "changes", "findings")
        else reading[part]
        for part, then in expected.items()
    }


def _only(rows, released_rows):
    kept = [
        {field: now[field] for field in then} for now, then in zip(rows, released_rows, strict=True)
    ]
    for row, then in zip(kept, released_rows, strict=True):
        if "counts" in then:
            [row["counts"]] = _only([row["counts"]], [then["counts"]])
    return kept


@pytest.mark.parametrize("name", NAMES)
def test_it_reads_as_it_did_and_reading_leaves_it_as_it_is(name, tmp_path):
    archive, expected = fixture_copy(f"{name}.nitpicker", tmp_path), released(name)
    before = archive.read_bytes()
    assert as_released(reading_of(archive, tmp_path), expected) == expected
    assert create_service().verify(archive) == []
    assert archive.read_bytes() == before


def test_format_2_has_findings_an_acceptance_learned_parameters_and_a_packed_event():
    states = {found["state"] for found in released("format-2/shop")["findings"]}
    assert states == {"new", "open", "accepted", "fixed"}
    market = Stored(FIXTURES / "format-2/market.nitpicker")
    [note] = market.rows("SELECT value FROM notes WHERE key = 'remembered'")
    assert sorted(json.loads(note["value"])["tokens"]) == ["a.test sku", "a.test zen"]
    assert market.rows("SELECT 1 FROM events WHERE typeof(details) = 'blob'")


@pytest.mark.parametrize("folder", FORMATS)
def test_the_shop_has_every_kind_of_event_and_an_analysis(folder):
    assert len({event["kind"] for event in released(f"{folder}/shop")["changes"]}) == 8
    assert "analysis/violations.json" in released(f"{folder}/shop")["analysis"]


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_in_todays_format_reads_the_same(name, tmp_path):
    archive, expected = fixture_copy(f"{name}.nitpicker", tmp_path), released(name)
    copy = create_service().export(archive, len(expected["history"]), tmp_path / "copy")
    assert as_released(reading_of(copy, tmp_path), expected) == expected


@pytest.mark.parametrize("folder", FORMATS)
def test_an_update_adds_only_what_changed_and_keeps_the_past(folder, tmp_path):
    archive, expected = (
        fixture_copy(f"{folder}/shop.nitpicker", tmp_path),
        released(f"{folder}/shop"),
    )
    assert service_for(edition(4), day=5).update_sync(archive).events == []
    reading = reading_of(archive, tmp_path)
    del reading["history"][4], reading["export"]["5"]
    past = {part: expected[part] for part in ("history", "changes", "diff", "export")}
    assert (as_released(reading, past), reading["analysis"]) == (past, [])


@pytest.mark.parametrize("folder", FORMATS)
def test_the_limits_of_the_first_crawl_hold(folder, tmp_path):
    archive, site = fixture_copy(f"{folder}/shop.nitpicker", tmp_path), edition(4)
    site.replies["https://a.test/jobs"] = html("Jobs", "", *(f"/day/{n}" for n in range(99)))
    assert "--max-pages 50" in service_for(site, day=5).update_sync(archive).warnings[0]


@pytest.mark.parametrize("folder", FORMATS)
def test_an_interrupted_update_is_finished(folder, tmp_path):
    archive, expected = (
        fixture_copy(f"{folder}/shop.nitpicker", tmp_path),
        released(f"{folder}/shop-resumed"),
    )
    with tarfile.open(FIXTURES / f"{folder}/shop-work-folder.tar.gz") as tar:
        tar.extractall(tmp_path, filter="data")
    # Work belongs to a file of one size and time, and a checkout does not keep the time.
    marker = json.loads((tmp_path / ".shop.nitpicker.work/unfinished.json").read_text())
    os.utime(archive, ns=(0, marker["expected"][1]))

    site = edition(5)
    service_for(site, day=5).resume_sync(archive)
    pages = [request for request in site.requests if request.purpose == "page"]
    assert {page.headers["user-agent"] for page in pages} == {"Interrupted/1"}
    # The page that was left comes first. Then the changed ones are fetched again.
    assert pages[0].url == "https://a.test/news/1"
    assert {page.url for page in pages} == {"https://a.test/news/1", "https://a.test/prices"}
    assert as_released(reading_of(archive, tmp_path), expected) == expected
    assert Stored(archive).pages["https://a.test/prices"]["status"] == 200


def test_a_wrongly_learned_parameter_is_forgotten_without_an_event(tmp_path):
    archive = fixture_copy("format-2/market.nitpicker", tmp_path)

    def titles():
        return {url: page["title"] for url, page in Stored(archive).pages.items()}

    before, last = titles(), f"https://a.test/item?sku={Market.SKUS[2]}"
    assert before[last] == f"Tea {Market.SKUS[1]}"
    for week in (4, 5):
        assert service_for(Market(week), day=7 * week).update_sync(archive).events == []
        assert titles() == before | {last: f"Tea {Market.SKUS[2]}"}


@pytest.mark.parametrize("folder", FORMATS)
def test_it_owes_no_news_for_its_past_runs(folder, tmp_path):
    archive = fixture_copy(f"{folder}/shop.nitpicker", tmp_path)
    with TarArchiveStore().read(archive, 2**30) as opened:
        owed = OwedNews(opened, date(2026, 6, 1))
        assert any(cause.harmful for cause in owed.since(DeliveryMark(1)).causes)
        news = owed.since(opened.properties.deliveries().gate)
    assert not (news.causes or news.new or news.fixed or news.untold)
