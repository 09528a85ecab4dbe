"""Events as a terminal shows them."""

import pytest

from nitpicker.entrypoints.cli.change_lines import change_lines


@pytest.mark.parametrize("field", ["text", "title", "description"])
def test_a_shortened_value_keeps_the_place_that_changed(field):
    old, new = (f"{'前置き。' * 40}{drink}{'です。' * 40}" for drink in ("紅茶", "緑茶"))
    [line] = change_lines({field: [old, new]}, most=5)
    before, after = line.split(" -> ")
    assert "紅茶" in before and "緑茶" in after
    assert len(line) < 250
