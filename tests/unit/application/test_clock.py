"""A date is noise only if it follows the clock."""

from datetime import timedelta

import pytest

from tests.support.memory import World
from tests.support.server import html

PATHS = ["/", *(f"/{letter}" for letter in "abcdefghijk")]


def site(body):
    return {path: html(path, body(number), *PATHS) for number, path in enumerate(PATHS)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Posted 3 days ago", "Posted 1 week ago"),
        ("Posted just now by us", "Posted about 7 days ago by us"),
        ("Updated yesterday", "Updated 8 days ago"),
        ("(3 weeks, 5 days ago)", "(1 month ago)"),
        ("2 months ago", "3 months ago"),
        ("3日前に投稿", "1週間前に投稿"),
        ("更新: 昨日", "更新: 8日前"),
        ("Vor 2 Tagen", "Vor 9 Tagen"),
        ("2天前", "1周前"),
        ("il y a 5 heures", "il y a une semaine"),
        ("3일 전", "10일 전"),
        ("Only 10 days left", "Only 3 days left"),
        ("Posted 3 days ago", "Posted Feb 27, 2026"),
    ],
)
def test_a_relative_date_that_follows_the_clock_is_set_aside(before, after):
    world = World({"/": f"<p>{before}</p>"}).crawl()
    assert (world.week({"/": f"<p>{after}</p>"}), world.reasons()) == ([], {"relative-date"})
    assert not world.minor()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "No refund for orders placed over 30 days ago",
            "No refund for orders placed over 14 days ago",
        ),
        ("No refund for orders placed 30 days ago", "No refund for orders placed 60 days ago"),
        ("We were founded 20 years ago", "We were founded 25 years ago"),
        ("We were founded 20 years ago", "We were founded 21 years ago"),
        ("Ships in 3 days", "Ships in 10 days"),
        ("3日前までにご予約ください", "10日前までにご予約ください"),
        ("Vor 20 Jahren gegründet", "Vor 25 Jahren gegründet"),
        ("Sale ends 2026-03-20", "Sale ends 2026-03-27"),
        ("Sale ends March 1, 2026", "Sale ends March 8, 2026"),
        ("Open from 9:00", "Open from 10:00"),
    ],
)
@pytest.mark.parametrize("pages", [1, 12])
def test_a_date_that_does_not_follow_it_is_one_edit(before, after, pages):
    world = World(site(lambda n: f"<p>{before}</p>" * (n < pages))).crawl()
    [summary] = world.week(site(lambda n: f"<p>{after}</p>" * (n < pages)))
    assert after in summary


def test_an_age_that_moves_with_no_time_between_the_runs_is_an_edit():
    world = World({"/": "<p>Orders placed 30 days ago</p>"}).crawl()
    assert world.update({"/": "<p>Orders placed 31 days ago</p>"}) == {"/": "changed"}


def test_a_year_that_ticks_among_other_ages_is_set_aside():
    world = World(site(lambda n: f"<p>Posted {n + 2} years ago</p>")).crawl()
    assert world.week(site(lambda n: f"<p>Posted {n + 2 + (n == 4)} years ago</p>")) == []


def test_ages_in_an_unknown_language_are_one_entry():
    world = World(site(lambda n: f"<p>{n + 2} päivää sitten</p>")).crawl()
    assert len(world.week(site(lambda n: f"<p>{n + 9} päivää sitten</p>"))) == 1


def test_an_edit_beside_an_age_is_told():
    world = World({"/": "<p>900 yen, posted 3 days ago</p>"}).crawl()
    assert len(world.week({"/": "<p>950 yen, posted 10 days ago</p>"})) == 1


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y年%m月%d日", "%A, %B %d, %Y", "%d/%m/%Y %H:%M UTC", "%d. März %Y"]
)
def test_a_date_counts_unless_most_pages_have_the_day_of_the_build(form):
    def built(days, pages=12):
        day = world.clock.time + timedelta(days=days)
        pages_built = site(lambda _: f"<footer>Built {day.strftime(form)}</footer>")
        return dict(list(pages_built.items())[:pages])

    world = World({})
    world.edit(built(0))
    world.crawl()
    assert (world.week(built(5)), world.reasons(), world.minor()) == ([], {"date-stamp"}, [])
    assert (world.update(built(0)), len(world.minor())) == ({}, 12)
    assert world.update(built(2, pages=1)) == {"/": "changed"}
    assert len(world.update(built(20))) == 12


def test_the_year_of_a_copyright_turns_with_the_year_but_no_other():
    world = World({"/": "<p>© 2020–2026 Tea</p><p>Season 2026</p>"})
    world.clock.time = world.clock.time.replace(month=12, day=28)
    told = world.crawl().week({"/": "<p>© 2020–2027 Tea</p><p>Season 2027</p>"})
    assert told == ['changed : text: "Season 2026" -> "Season 2027"']
