"""The stored form of a record does not depend on how its class is written."""

import inspect
import json
from typing import NamedTuple

import pytest

from nitpicker.adapters.sqlite import codec
from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.page import Validators
from nitpicker.domain.config.settings import REMEMBERED_DEFAULTS, Options
from tests.contract.test_stores import PAGE

LAYOUTS = {name: value for name, value in vars(codec).items() if isinstance(value, codec.Layout)}
STORED_APART = {
    "CHANGE": {"detail"},
    "PAGE": {"url"},
    "FILE": {"url", "content"},
    "SETTINGS": {"roots"},
    "SAVED_OPTIONS": {"remembered"},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_no_field_is_left_unstored(name):
    layout = LAYOUTS[name]
    columns = STORED_APART.get(name, set())
    assert set(layout.attributes) == set(inspect.signature(layout.make).parameters) - columns


def test_a_remembered_option_is_stored_under_its_own_name():
    assert REMEMBERED_DEFAULTS.keys().isdisjoint(codec.SAVED_OPTIONS.keys)
    saved = codec.decode_options({"ignore_selectors": [".ad"], "from_sitemap": True})
    saved.remember(Options(from_sitemap=False, ignore_text=["Hits: .*"]))
    stored = json.loads(json.dumps(codec.encode_options(saved)))
    assert (stored["ignore_selectors"], stored["from_sitemap"]) == ([".ad"], False)
    later = codec.decode_options(stored).filled(Options(ignore_selectors=[]))
    assert (later.ignore_selectors, later.ignore_text, later.includes) == ((), ("Hits: .*",), ())


@pytest.mark.parametrize(
    "change",
    [
        Change("links", None, ("https://a.test/x", "X"), harmful=True, detail="HTTP 404"),
        Change("fate", None, "moved", detail="https://a.test/new"),
        Change("text", "1", None, "Price", harmful=True, harm="lost-text"),
    ],
)
def test_a_label_and_a_detail_share_a_stored_place_and_come_back_apart(change):
    row = json.loads(json.dumps(codec.encode_change(change)))
    assert row[3] == change.label + change.detail
    assert codec.decode_change(row) == change


def test_a_past_version_keeps_all_but_its_validators():
    stored = json.loads(json.dumps(codec.encode_page(PAGE)))
    assert stored["links"][0] == ["https://a.test/b", "#x", "B"]
    assert stored["answer"] == [200, "OK", "text/html", 12, {"server": "x", "etag": '"1"'}]
    expected = PAGE._replace(validators=Validators(digest="digest"))
    assert codec.decode_page(PAGE.url, stored) == expected


def test_fields_may_be_renamed_reordered_and_added():
    class Later(NamedTuple):
        label: str
        address: str
        rank: int = 0

    layout = codec.Layout(Later, "url=address text=label rank")
    assert layout.from_row(["/a", "A"]) == Later("A", "/a")
    assert layout.from_object({"text": "A", "url": "/a", "dropped": 1}) == Later("A", "/a")
    assert layout.to_row(Later("A", "/a", 2)) == ("/a", "A", 2)
