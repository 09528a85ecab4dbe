"""Changes as people read them."""

import pytest

from nitpicker import Change
from nitpicker.domain.changes.wording import described
from nitpicker.domain.text.words import ENGLISH


@pytest.mark.parametrize("field", ["text", "title", "description"])
def test_a_shortened_value_keeps_the_place_that_changed(field):
    old, new = (f"{'前置き。' * 40}{drink}{'です。' * 40}" for drink in ("紅茶", "緑茶"))
    line = described(Change(field, old, new), ENGLISH)
    before, after = line.split(" -> ")
    assert "紅茶" in before and "緑茶" in after
    assert len(line) < 250
