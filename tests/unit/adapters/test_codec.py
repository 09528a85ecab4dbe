"""The stored form of a record does not depend on how its class is written."""

import inspect
import json
from typing import NamedTuple

import pytest

from nitpicker.adapters.sqlite import codec
from nitpicker.domain.archive.page import Validators
from tests.contract.test_stores import PAGE

LAYOUTS = {name: value for name, value in vars(codec).items() if isinstance(value, codec.Layout)}


@pytest.mark.parametrize("name", LAYOUTS)
def test_no_field_is_left_unstored(name):
    layout = LAYOUTS[name]
    columns = {"PAGE": {"url"}, "FILE": {"url", "content"}, "SETTINGS": {"roots"}}.get(name, set())
    assert set(layout.attributes) == set(inspect.signature(layout.make).parameters) - columns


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
