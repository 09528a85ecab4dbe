"""Archives of each released format open whole, and go on from where they were."""

import json
import os
import tarfile

import pytest

from nitpicker import create_service
from tests.support.archives import FIXTURES, Stored, fixture_copy
from tests.support.released import edition, reading_of, service_for
from tests.support.server import html

NAMES = ["shop", "rendered", "from-original"]


def released(name):
    return json.loads((FIXTURES / "format-1" / f"{name}.json").read_text("utf-8"))


def as_released(reading, expected):
    """Leave out the JSON fields that later releases have added to runs and events."""
    return reading | {
        part: [
            {field: now[field] for field in then}
            for now, then in zip(reading[part], expected[part], strict=True)
        ]
        for part in ("history", "changes")
    }


@pytest.mark.parametrize("name", NAMES)
def test_it_reads_as_it_did_and_reading_leaves_it_as_it_is(name, tmp_path):
    archive, expected = fixture_copy(f"format-1/{name}.nitpicker", tmp_path), released(name)
    before = archive.read_bytes()
    assert as_released(reading_of(archive, tmp_path), expected) == expected
    assert create_service().verify(archive) == []
    assert archive.read_bytes() == before


def test_the_shop_has_every_kind_of_event_and_an_analysis():
    assert len({event["kind"] for event in released("shop")["changes"]}) == 8
    assert "analysis/violations.json" in released("shop")["analysis"]


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_in_todays_format_reads_the_same(name, tmp_path):
    archive, expected = fixture_copy(f"format-1/{name}.nitpicker", tmp_path), released(name)
    copy = create_service().export(archive, len(expected["history"]), tmp_path / "copy")
    assert as_released(reading_of(copy, tmp_path), expected) == expected


def test_an_update_adds_only_what_changed_and_keeps_the_past(tmp_path):
    archive, expected = fixture_copy("format-1/shop.nitpicker", tmp_path), released("shop")
    assert service_for(edition(4), day=5).update_sync(archive).events == []
    reading = reading_of(archive, tmp_path)
    del reading["history"][4], reading["export"]["5"]
    assert as_released(reading, expected) == expected | {"analysis": []}


def test_the_limits_of_the_first_crawl_hold(tmp_path):
    archive, site = fixture_copy("format-1/shop.nitpicker", tmp_path), edition(4)
    site.replies["https://a.test/jobs"] = html("Jobs", "", *(f"/day/{n}" for n in range(99)))
    assert "--max-pages 50" in service_for(site, day=5).update_sync(archive).warnings[0]


def test_an_interrupted_update_is_finished(tmp_path):
    archive, expected = fixture_copy("format-1/shop.nitpicker", tmp_path), released("shop-resumed")
    with tarfile.open(FIXTURES / "format-1/shop-work-folder.tar.gz") as tar:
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
