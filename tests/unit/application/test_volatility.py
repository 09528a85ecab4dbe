"""A second fetch is proof for the values that differ in it, and for no others."""

import random

import pytest

from tests.support.memory import World, live, moved, with_cookie
from tests.support.server import html

PATHS = [f"/{first}{second}" for first in "abcdef" for second in "vwxyz"]
HOME = {"/": html("Home", "", *PATHS)}
SAYINGS = ["Drink up.", "Boil the water first!", "お茶をどうぞ", "Less is more", "Mind your cup"]


def sentence(rng):
    return " ".join("".join(rng.choices("abcdefgh", k=5)) for _ in range(rng.randrange(3, 7)))


@pytest.mark.parametrize("say", [lambda rng: rng.choice(SAYINGS), sentence])
@pytest.mark.parametrize("path", [PATHS[0], PATHS[17], PATHS[-1]])
def test_one_page_is_edited_where_the_others_rotate_a_saying(path, say):
    rng = random.Random(path)
    pages = {p: live(lambda p=p: html(p, f"<p>{say(rng)}</p>")) for p in PATHS}
    world = World(HOME | pages | {path: html(path, "<p>Price: 900 yen</p>")}).crawl()
    told = world.week({path: html(path, "<p>Sold out</p>")})
    assert told == [f'changed {path}: text: "Price: 900 yen" -> "Sold out"']
    assert world.week() == []


@pytest.mark.parametrize("seed", range(5))
def test_a_line_that_is_deleted_beside_a_saying_is_told(seed):
    rng, notice = random.Random(seed), ["<p>Free delivery on all orders</p>"]
    world = World({"/": live(lambda: html("", f"{notice[0]}<p>{rng.choice(SAYINGS)}</p>"))}).crawl()
    notice[0] = ""
    [summary] = world.week()
    assert "Free delivery" in summary


def test_a_link_that_is_pinned_to_a_random_list_is_told():
    rng, pinned = random.Random(0), []

    def picks():
        urls = [*pinned, *rng.sample(PATHS, 3)]
        return "<ul>" + "".join(f'<li><a href="{url}">{url}</a></li>' for url in urls) + "</ul>"

    world = World({p: html(p) for p in PATHS} | {"/": live(lambda: html("", picks(), *PATHS))})
    world.crawl(fetch_external=False)
    pinned.append("https://casino.test/")
    [summary] = world.week()
    assert "casino.test" in summary


@pytest.mark.parametrize(("old", "new"), [("900 yen", "950 yen"), ("900 yen", "Sold out")])
@pytest.mark.parametrize("seed", range(8))
def test_an_edit_that_one_of_two_caches_lacks_is_told_once(seed, old, new):
    rng, caches = random.Random(seed), [old, old]
    world = World({"/": live(lambda: html("", f"<p>{rng.choice(caches)}</p>"))}).crawl()
    caches[0] = new
    told = [summary for _ in range(3) for summary in world.week()]
    caches[1] = new
    told += [summary for _ in range(2) for summary in world.week()]
    assert told == [f'changed : text: "{old}" -> "{new}"']


def test_two_banners_that_take_turns_on_many_pages_are_noise():
    rng = random.Random(0)
    pages = {p: live(lambda p=p: html(p, f"<p>{rng.choice(SAYINGS[:2])}</p>")) for p in PATHS}
    world = World(HOME | pages).crawl()
    assert [world.week(), world.week()] == [[], []]


@pytest.mark.parametrize("seed", range(3))
def test_a_link_to_a_random_page_is_no_change_but_another_redirect_is(seed):
    rng = random.Random(seed)
    pages = {p: html(p) for p in PATHS} | {"/": html("Home", "", "/random", "/old", *PATHS)}
    redirects = {"/random": lambda _: moved(rng.choice(PATHS), 302), "/old": moved(PATHS[0])}
    world = World(pages | redirects).crawl()
    assert [world.update(), world.update()] == [{}, {}]
    assert world.update({"/old": moved(PATHS[1])}) == {"/old": "redirected"}


TRAILS = {
    "list": lambda links: (
        "<div><h2>Recently viewed</h2><ul><li>" + "<li>".join(links) + "</ul></div>"
    ),
    "line": lambda links: "<p>Trace: " + " » ".join(links) + "</p>",
}


@pytest.mark.parametrize("markup", TRAILS)
@pytest.mark.parametrize("length", [1, 4])
def test_a_trail_of_the_pages_that_a_session_has_seen_is_noise(markup, length):
    prices = dict.fromkeys(PATHS, 900)

    def page(path):
        def make(cookie):
            seen = [other for other in (cookie or "").split("-") if other and other != path][
                -length:
            ]
            links = [f'<a href="{other}">Tea {other[1:]}</a>' for other in seen]
            trail = TRAILS[markup](links) if links else ""
            return html(path, f"<p>{prices[path]} yen</p>{trail}"), "-".join((*seen, path))

        return with_cookie(make)

    world = World(HOME | {path: page(path) for path in PATHS}).crawl(parallels=1)
    assert world.update(selection=[PATHS[9]]) == {}
    assert world.update(selection=[PATHS[20], PATHS[3], PATHS[12]]) == {}
    assert world.update(parallels=4) == {}
    prices[PATHS[7]] = 950
    assert world.week(selection=[PATHS[7]]) == [f'changed {PATHS[7]}: text: "900 yen" -> "950 yen"']


def test_what_a_first_time_visitor_is_not_shown_is_no_noise():
    price = [900]
    shop = with_cookie(lambda seen: (html("Shop", f"<p>{price[0]} yen</p>" if seen else ""), "1"))
    world = World({"/": with_cookie(lambda _: (html("", "", "/shop"), "1")), "/shop": shop}).crawl()
    price[0] = 950
    assert world.update() == {"/shop": "changed"}


def test_an_error_page_in_place_of_a_second_copy_proves_nothing():
    replies = iter(
        [html("Tea", "<h1>Tea</h1><p>900 yen</p>"), html("Tea", "<h1>Tea</h1><p>950 yen</p>")]
    )
    world = World({"/": live(lambda: next(replies, html("Slow down", "<p>Try later</p>")))}).crawl()
    assert world.update() == {"/": "changed"}
