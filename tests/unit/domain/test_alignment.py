"""Lining up two sequences, short or long."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nitpicker.domain.text import alignment
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.diff import diff_lines

ITEMS = st.lists(st.integers(0, 12), max_size=40)


@pytest.mark.parametrize("window", [4, 3000])
@given(old=ITEMS, new=ITEMS)
def test_the_gaps_lead_from_old_to_new(window, old, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "_WINDOW", window)
        found = gaps(old, new)
    edited = list(old)
    for gap in reversed(found):
        edited[gap.old] = new[gap.new]
    assert edited == new


@pytest.mark.parametrize("cells", [2400, 50_000])
def test_two_edited_cells_among_few_distinct_values_show_alone(cells):
    old = random.Random(0).choices(["○", "△", "×"], k=cells)
    new, edited = list(old), [cells // 4, cells - 300]
    for place in edited:
        new[place] = "×" if old[place] == "○" else "○"
    assert gaps(old, new) == [(slice(at, at + 1), slice(at, at + 1)) for at in edited]
    assert [line.sign for line in diff_lines(old, new)] == list(" -+ @ -+ ")


@pytest.mark.parametrize("rows", [1000, 20_000])
def test_an_edited_column_stays_in_its_rows(rows):
    old, new = ([cell for n in range(rows) for cell in (f"Room {n}", word)] for word in "AB")
    assert gaps(old, new) == [(slice(n, n + 1), slice(n, n + 1)) for n in range(1, 2 * rows, 2)]


def test_what_has_only_shifted_is_kept():
    assert gaps("ABCwxyz", "1234ABC") == [(slice(0, 0), slice(0, 4)), (slice(3, 7), slice(7, 7))]
