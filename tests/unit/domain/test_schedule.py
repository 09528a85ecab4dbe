"""Politeness, with the time supplied by hand."""

from datetime import UTC, datetime

import pytest

from nitpicker.domain.fetching.headers import last_modified_of, retry_after
from nitpicker.domain.fetching.schedule import Schedule


def filled(connections, jobs=100):
    schedule = Schedule(connections)
    for number in range(jobs):
        schedule.add("a", number)
    return schedule


def take_all(schedule, now=0):
    return list(iter(lambda: schedule.take(now), None))


def test_a_busy_host_does_not_hold_up_another():
    schedule = filled(2)
    schedule.add("b", "other")
    assert take_all(schedule) == [0, "other", 1]
    schedule.release("a")
    assert take_all(schedule) == [2]


def test_a_crawl_delay_spaces_out_the_starts():
    schedule = filled(5)
    schedule.space_out("a", 2, now=0)
    assert [take_all(schedule, now) for now in (1, 2, 3, 4)] == [[], [0], [], [1]]
    assert schedule.next_time() == 6


def test_a_paused_host_and_a_retry_wait_their_time():
    schedule = filled(5, jobs=1)
    schedule.pause("a", until=3)
    schedule.add_later("a", "again", at=7)
    assert (take_all(schedule), schedule.next_time()) == ([], 3)
    assert (take_all(schedule, 3), schedule.next_time(), take_all(schedule, 7)) == (
        [0],
        7,
        ["again"],
    )


def test_overload_halves_the_connections_and_good_answers_bring_them_back():
    schedule = filled(4, jobs=1000)
    widths = []
    for round_number in range(25):
        taken = take_all(schedule)
        widths.append(len(taken))
        for position, _ in enumerate(taken):
            schedule.release("a", overloaded=(round_number, position) == (0, 0))
    assert (widths[:2], widths[-1]) == ([4, 2], 4)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "Mon, 02 Mar 2026 00:00:09 GMT"}, 9),
        ({"retry-after": "Sun Mar  1 00:00:05 2026", "date": "Sun, 01 Mar 2026 00:00:00 GMT"}, 5),
        ({"retry-after": "Sun, 01 Mar 2026 00:00:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "-1"}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers, datetime(2026, 3, 2, tzinfo=UTC)) == seconds


def test_a_date_from_the_second_of_the_response_proves_nothing():
    date = "Mon, 02 Mar 2026 00:00:00 GMT"
    assert last_modified_of({"last-modified": date, "date": date}) is None
    assert last_modified_of({"last-modified": date}) == date
