"""Causes keep long texts in their events, and tell them as if they held them."""

from datetime import UTC, datetime

from nitpicker import Change, Event, EventKind
from nitpicker.domain.changes.causes.attribution import causes_of
from nitpicker.domain.changes.causes.passages import abridged, first_distinct, in_full

PROSE = "Our teas come from small gardens in the hills, and are picked by hand. " * 4


def edit(url, *changes):
    return Event(2, datetime(2026, 1, 1, tzinfo=UTC), url, EventKind.CHANGED).with_items(changes)


def text(old, new, place="0"):
    return Change("text", old, new, region="main>p", place=place)


def test_an_abridged_change_holds_no_long_text_and_reads_back_whole():
    items = [text(PROSE, "Closed."), text(None, PROSE), text("a", "b"), text(PROSE, PROSE)]
    short = list(abridged(items))
    assert PROSE not in repr(short)
    assert list(map(in_full, short)) == items
    assert [change.texts for change in short] == [change.texts for change in items]
    assert [change.is_replacement for change in short] == [True, False, True, False]


def test_long_texts_are_grouped_by_their_values_their_words_and_their_figures():
    names = ("Assam", "Bancha", "Ceylon", "Darjeeling", "Earl")
    same = [edit(f"/same/{n}", text(PROSE, PROSE[::-1])) for n in range(2)]
    words = [edit(f"/words/{n}", text(f"{PROSE}{n} tea", f"{PROSE}{n} coffee")) for n in names[:3]]
    figures = [
        edit(f"/figures/{n}", text(f"{PROSE}Stock {n} left", f"{PROSE}Stock {n + 20} left"))
        for n in range(5)
    ]
    alone = edit("/alone", text(PROSE, f"{PROSE[::-1]}!"))
    causes = causes_of([*same, *words, *figures, alone])
    assert {tuple(cause.urls) for cause in causes} == {
        tuple(event.url for event in events) for events in (same, words, figures, [alone])
    }
    assert causes[0].changes == list(alone.items)
    assert causes[0].parts == [("/alone", alone.items[0])]


def test_pages_rewritten_in_the_same_places_are_told_by_all_their_changes():
    events = [
        edit(f"/{n}", *(text(f"{n}{at}" * 150, f"{at} {n} " * 150, at) for at in "xy"))
        for n in "abcdefghij"
    ]
    [cause] = causes_of(events)
    changes = [change for event in events for change in event.items]
    assert (list(cause.changes), cause.changes[3], cause.changes[:2]) == (
        changes,
        changes[3],
        changes[:2],
    )
    assert cause.summary.endswith("and 15 more")


def test_changes_that_read_the_same_count_once():
    changes = [text(PROSE, "a"), text(PROSE, "b"), text(PROSE, "a", "1"), text(f"{PROSE}!", "a")]
    assert first_distinct(changes, 1) == ([changes[2]], 3)
    labelled = [changes[0], changes[0]._replace(label="Price")]
    assert first_distinct(labelled, 5, by_label=True) == (labelled, 2)
