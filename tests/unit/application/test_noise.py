"""What differs by itself is set aside, and the edit beside it is still seen."""

import itertools
import random

import pytest

from nitpicker import UsageError
from nitpicker.adapters.archive.store import TarArchiveStore
from tests.support.archives import Stored
from tests.support.memory import SITE, World, file, live, response, short
from tests.support.server import html

TEAS = ["Sencha", "Matcha", "Hojicha", "Gyokuro", "Kukicha", "Bancha"]
PATHS = ["/", *(f"/{tea}" for tea in TEAS)]


def hex_of(rng, digits=32):
    return f"a1{rng.getrandbits(4 * digits - 8):0{digits - 2}x}"


def teas(names):
    return "<ul class=more>" + "".join(f'<li><a href="/{n}">{n}</a></li>' for n in names) + "</ul>"


def protected(rng):
    key = rng.randrange(1, 256)
    coded = bytes([key, *(byte ^ key for byte in b"shop@a.test")]).hex()
    span = f'<span class="__cf_email__" data-cfemail="{coded}">[email&#160;protected]</span>'
    return f'<a href="/cdn-cgi/l/email-protection#{coded}">{span}</a>'


NOISE = {
    "shuffled links": lambda rng: teas(rng.sample(TEAS[:4], 4)),
    "shuffled text": lambda rng: "<ol><li>" + "<li>".join(rng.sample(TEAS, 6)) + "</ol>",
    "random picks": lambda rng: teas(rng.sample(TEAS, 3)),
    "trail": lambda rng: (
        "<div>Seen: "
        + " » ".join(f'<a href="/{n}">{n}</a>' for n in rng.sample(TEAS, 3))
        + "</div>"
    ),
    "quote": lambda rng: (
        f"<p>{rng.choice(['Drink up.', 'Boil the water first!', 'お茶をどうぞ'])}</p>"
    ),
    "counter": lambda rng: f"<p>Made in {rng.random():.3f} s for visitor {rng.randrange(999)}</p>",
    "rotating host": lambda rng: f'<img src="https://{rng.randrange(3)}.cdn.test/i.png">',
    "banner": lambda rng: (
        f'<div><a href="https://ad{rng.randrange(50)}.test/"><img src="/i.png"></a></div>'
    ),
    "e-mail": protected,
    "inline token": lambda rng: (
        f'<script>var a = "{hex_of(rng)}", b = {rng.randrange(99)};</script>'
    ),
    "field name": lambda rng: f'<form><input name="x{hex_of(rng, 8)}"></form>',
}
ASSETS = {
    url: file("i", "image/png")
    for url in ("/i.png", *(f"https://{n}.cdn.test/i.png" for n in range(3)))
}
ASSETS |= {f"https://ad{n}.test": html("Ad") for n in range(50)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NOISE)
def test_noise_gives_no_event_and_hides_no_edit(name, seed):
    rng, prices = random.Random(seed), dict.fromkeys(PATHS, 900)

    def page(path):
        return live(lambda: html(path, f"<p>{prices[path]} yen</p>{NOISE[name](rng)}", *PATHS))

    world = World({path: page(path) for path in PATHS} | ASSETS).crawl()
    assert world.update() == {}
    prices["/Matcha"] = 950
    assert world.update() == {"/Matcha": "changed"}
    assert world.changes("/Matcha") == {"text": ["900 yen", "950 yen"]}
    assert not any("cdn-cgi" in request.url for request in world.fetcher.requests)
    assert world.reasons() or name == "e-mail"
    shown = world.service.diff(world.archive, "/Matcha")
    assert [line.text for line in shown.lines if line.sign in "+-"] == ["900 yen", "950 yen"]
    assert shown.changes == {}


def test_a_new_member_of_a_shuffled_list_is_seen():
    rng, names = random.Random(0), TEAS[:4]
    pages = {path: html(path) for path in PATHS}
    world = World(
        pages | {"/": live(lambda: html("", teas(rng.sample(names, len(names))), *PATHS))}
    ).crawl()
    names.append("Bancha")
    assert world.update() == {"/": "changed"}
    assert world.summaries() == ['changed : link + /Bancha "Bancha"']


def test_an_edit_beside_a_token_in_one_line_is_seen():
    rng, price = random.Random(0), [900]
    world = World(
        {"/": live(lambda: f"<p>Tea costs {price[0]} yen. Request {hex_of(rng)}</p>")}
    ).crawl()
    price[0] = 950
    assert world.update() == {"/": "changed"}


def test_a_rewritten_phrase_beside_a_token_is_seen():
    rng, words = random.Random(0), ["Open all week"]
    world = World({"/": live(lambda: f"<p>{words[0]}. Request {hex_of(rng)}</p>")}).crawl()
    assert world.update() == {}
    words[0] = "Closed this week"
    assert world.update() == {"/": "changed"}


def test_one_pages_noise_does_not_excuse_the_same_place_on_another():
    rng = random.Random(0)
    world = World(
        {"/": live(lambda: html("", f"<p>{hex_of(rng)}</p>", "/a")), "/a": html("", "<p>Open</p>")}
    ).crawl()
    assert world.update({"/a": html("", "<p>Closed</p>")}) == {"/a": "changed"}


def test_the_second_fetches_follow_the_templates_not_the_pages():
    rng, paths = random.Random(0), [f"/{n}" for n in range(200)]
    pages = {
        path: live(lambda p=path: html(p, f"<p>{p} took {rng.random()} s</p>")) for path in paths
    }
    world = World(pages | {"/": html("Home", "", *paths)}).crawl()
    assert world.update() == {}
    assert len(world.fetcher.requests) < 220


class Sessions:
    """Every link carries a value that is new in each run, or in each response."""

    def __init__(self, spelling, is_per_response):
        self.rng, self.spelling, self.is_per_response = random.Random(0), spelling, is_per_response
        self.price = 900
        self.renew()

    def renew(self):
        self.value = hex_of(self.rng)

    def answer(self, request):
        path = short(request.url).partition("?")[0].partition(";")[0]
        if self.is_per_response:
            self.renew()
        links = "".join(f'<a href="{p}{self.spelling}{self.value}">{p}</a>' for p in PATHS)
        price = self.price if path == "/Matcha" else 0
        return response(html(path, f"<p>{price}</p>{links}"), 200 if path in PATHS else 404)


@pytest.mark.parametrize("is_per_response", [False, True])
@pytest.mark.parametrize("spelling", ["?sid=", ";jsessionid=", "?zen="])
def test_session_ids_give_no_event_and_no_second_copy(spelling, is_per_response, tmp_path):
    site, world = (
        Sessions(spelling, is_per_response),
        World({}, TarArchiveStore(), tmp_path / "a.nitpicker"),
    )

    async def fetch(request):
        return site.answer(request)

    world.fetcher.fetch = fetch
    rows = len(world.crawl().pages())
    for _ in range(2):
        site.renew()
        assert world.update() == {}
        assert len(world.pages()) == rows <= len(PATHS) + 1
    assert Stored(world.archive).rows("SELECT * FROM page_versions WHERE replacedIn = 3") == []
    site.renew()
    site.price = 950
    [(url, kind)] = world.update().items()
    assert (url.startswith("/Matcha"), kind) == (True, "changed")


def test_a_page_that_links_to_a_fresh_token_is_one_page():
    numbers = itertools.count(10**9)

    async def fetch(request):
        return response(html("Page", f'<a href="/go?k=t{next(numbers)}">Go</a>'))

    world = World({})
    world.fetcher.fetch = fetch
    assert list(world.crawl().pages()) == ["/", "/go"]
    assert (world.update(), len(world.pages())) == ({}, 2)


@pytest.mark.parametrize("name", ["id", "code"])
def test_random_values_that_tell_pages_apart_are_kept(name):
    items = [f"/item?{name}={hex_of(random.Random(n))}" for n in range(3)]
    world = World({"/": html("Home", "", *items[:2])} | {url: html(url) for url in items}).crawl()
    assert world.update({"/": html("Home", "", *items[1:])}) == {
        "/": "changed",
        items[0]: "unlinked",
        items[2]: "added",
    }


def test_a_file_that_is_made_anew_for_each_request_is_no_change():
    rng = random.Random(0)
    world = World(
        {"/": '<img src="/code.png">', "/code.png": lambda _: file(hex_of(rng), "image/png")}
    ).crawl()
    assert (world.update(), world.reasons()) == ({}, {"volatile"})


def test_ignored_text_is_remembered_and_shown():
    world = World({"/": "<p>5 in stock at 900 yen</p>"}).crawl()
    assert world.update({"/": "<p>4 in stock at 900 yen</p>"}, ignore_text=[r"\d+ in stock"]) == {}
    assert world.update({"/": "<p>3 in stock at 900 yen</p><p>1 in stock</p>"}) == {}
    assert world.service.ignored(world.archive)[0].as_json() == {
        "url": SITE,
        "reason": "ignore-text",
        "changes": {"text": ["4 in stock at 900 yen", "3 in stock at 900 yen"]},
    }
    assert world.update({"/": "<p>2 in stock at 950 yen</p>"}) == {"/": "changed"}
    with pytest.raises(UsageError, match="--ignore-text '\\('"):
        world.update(ignore_text=["("])


@pytest.mark.parametrize(
    "options", [{"ignore_text": [r"(\w+\s*)+ago"]}, {"exclude_keywords": [r"/(\w+\s*)+ago/"]}]
)
def test_a_pattern_that_backtracks_without_end_is_named_and_nothing_is_saved(options, monkeypatch):
    monkeypatch.setattr("nitpicker.domain.text.user_patterns._SECONDS", 0.05)
    world = World({"/": f"<p>{'word ' * 2000}! ago</p>"}).crawl()
    with pytest.raises(UsageError, match=r"ago.* took more than"):
        world.update({"/": f"<p>{'wort ' * 2000}? ago</p>"}, **options)
    assert len(world.service.history(world.archive)) == 1
