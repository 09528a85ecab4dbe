"""Only proof merges two URLs, and real session ids still give a finite crawl and quiet updates."""

import random
from urllib.parse import parse_qsl, urlsplit

import pytest

from nitpicker import Limits
from tests.support.memory import World, file, moved, response
from tests.support.server import html

SKUS = [f"/item?sku=TEA-2026-00{number}" for number in range(3)]
CODES = [f"/item?sku={code}" for code in ("9f3a77c1d2", "b81e04aa6f", "47cd19e0b3")]
PATHS = ["/", "/a", "/b", "/c"]


def links(*urls):
    return "".join(f'<a href="{url}">Link {number}</a>' for number, url in enumerate(urls))


def featuring(url, *others):
    return html("Home", f'<a href="{url}">Our offer</a>', *others)


def world_of(answer):
    """A site that is a function of the path and the parameters."""
    world = World({})

    async def fetch(request):
        world.fetcher.requests.append(request)
        parts = urlsplit(request.url)
        path, _, in_path = parts.path.partition(";")
        reply = answer(path, dict(parse_qsl(f"{in_path}&{parts.query}")))
        return (
            response(reply or "", 200 if reply else 404) if not hasattr(reply, "status") else reply
        )

    world.fetcher.fetch = fetch
    return world


class Issuer:
    """Gives a value that is new in each run, or each time."""

    def __init__(self, is_per_response):
        self.rng, self.is_per_response = random.Random(1), is_per_response
        self.renew()

    def renew(self):
        self.value = f"{self.rng.getrandbits(128):032x}"

    def __str__(self):
        if self.is_per_response:
            self.renew()
        return self.value


@pytest.fixture(params=["per run", "per response"])
def token(request):
    return Issuer(request.param == "per response")


def assert_quiet(world, token, rows):
    world.crawl(limits=Limits(max_pages=200))
    for _ in range(3):
        token.renew()
        assert world.update() == {}
        assert len(world.pages()) == rows


@pytest.mark.parametrize("items", [SKUS, CODES])
def test_a_featured_link_that_moves_on_is_an_edit(items):
    pages = {url: html(url[-10:]) for url in items} | {"/all": html("All", "", *items)}
    world = World(pages | {"/": featuring(items[0], "/all")}).crawl()
    assert world.update({"/": featuring(items[1], "/all")}) == {"/": "changed"}
    assert [world.pages()[url].meta.title for url in items] == [url[-10:] for url in items]
    assert world.update({items[2]: None}) == {items[2]: "gone"}


def test_the_name_of_a_session_id_is_no_proof():
    urls = [f"/talk?session={name}-keynote-2027" for name in ("opening", "closing", "evening")]
    urls += [f"/story?sid=2026120109300012{number}" for number in range(3)]
    world = World({"/": html("Home", "", *urls)} | {url: html(url) for url in urls}).crawl()
    assert {url: page.meta.title for url, page in world.pages().items() if url != "/"} == {
        url: url for url in urls
    }
    assert world.update() == {}


@pytest.mark.parametrize(
    "items", [SKUS, CODES, [url.replace("sku=", "sid=000000") for url in CODES]]
)
@pytest.mark.parametrize(
    "bare", [None, html("Shop", "<p>Sold out</p>"), html("Shop", "<p>Choose one</p>")]
)
def test_two_pages_with_nothing_to_show_are_no_proof(items, bare):
    pages = dict.fromkeys(items, html("Shop", "<p>Sold out</p>")) | {"/": featuring(items[0])}
    world = World(pages | ({"/item": bare} if bare else {})).crawl()
    assert world.update({"/": featuring(items[1])}) == {
        "/": "changed",
        items[0]: "unlinked",
        items[1]: "added",
    }


def test_a_product_that_is_the_default_does_not_speak_for_the_others():
    first, second = (url.replace("sku=", "sid=000000") for url in CODES[:2])
    pages = {"/item": html("Sencha"), first: html("Sencha"), second: html("Matcha")}
    world = World(pages | {"/": featuring(first)}).crawl()
    assert world.update({"/": featuring(second)})["/"] == "changed"
    assert world.pages()[second].meta.title == "Matcha"


def test_a_random_pick_is_no_session_id():
    rng = random.Random(0)
    pages = {url: html("Tea", f"<p>{url[-10:]}</p>") for url in CODES}
    pages["/"] = lambda _: response(featuring(rng.choice(CODES), "/all"))
    world = World(pages | {"/all": html("All", "", *CODES), "/item": html("Tea")}).crawl()
    assert set(world.pages()) == {"/", "/all", *CODES}


@pytest.mark.parametrize(
    "old_link, new_link",
    [
        ("?v=dQw4w9WgXcQ", "?v=9bZkp7q19f0"),
        ("?phone=819012345678", "?phone=819087654321"),
        ("?plan=monthly-2026", "?plan=yearly-2026"),
        ("?tag=ourshop-22", "?tag=another-22"),
    ],
)
def test_a_new_value_in_a_link_to_another_host_is_an_edit(old_link, new_link):
    world = World({"/": featuring(f"https://b.test/x{old_link}")}).crawl(fetch_external=False)
    assert world.update({"/": featuring(f"https://b.test/x{new_link}")}) == {"/": "changed"}
    assert world.reasons() == set()


def test_a_proof_does_not_cover_the_same_name_on_another_path(token):
    stories = [f"/story?sid={number:032x}" for number in (17, 18, 19)]

    def answer(path, given):
        menu = links(*(f"{path}?sid={token}" for path in PATHS))
        if path == "/story":
            return html(f"Story {given.get('sid', f'{17:032x}')}", menu)
        return (
            html(path, menu + (links(*stories) if path == "/a" else "")) if path in PATHS else None
        )

    world = world_of(answer)
    assert_quiet(world, token, len(PATHS) + len(stories))
    assert set(stories) <= set(world.pages())


@pytest.mark.parametrize("spelling", ["?PHPSESSID=", "?sid=", ";jsessionid=", "?zen="])
def test_a_session_id_is_merged_on_pages_full_of_noise(spelling, token):
    rng = random.Random(2)

    def answer(path, _):
        value = str(token)
        noise = f"<p>{rng.choice(['Drink up', 'Boil it first', 'Pour'])}</p><p>{rng.random()} s</p>"
        code = f'<script>var session = "{value}"</script>'
        menu = links(*(f"{path}{spelling}{value}" for path in PATHS))
        return html(path, noise + menu, head=code) if path in PATHS else None

    world = world_of(answer).crawl(limits=Limits(max_pages=200))
    for _ in range(2):
        token.renew()
        assert set(world.update().values()) <= {"changed"}
        assert len(world.pages()) <= len(PATHS) + 1


def test_a_session_id_beside_a_parameter_that_chooses_the_page(token):
    def answer(path, given):
        value = str(token)
        menu = links(*(f"{url}&sid={value}" for url in CODES), f"/?sid={value}")
        return html(given.get("sku", "Home"), menu) if path in ("/", "/item") else None

    world = world_of(answer)
    assert_quiet(world, token, 4)
    assert set(world.pages()) == {"/", *CODES}


def test_broken_barred_and_redirecting_links_and_files_share_the_session(token):
    def answer(path, _):
        value = str(token)
        urls = (f"{path};jsessionid={value}" for path in (*PATHS, "/lost", "/secret", "/old"))
        body = links(*urls) + f'<img src="/i.png;jsessionid={value}">'
        others = {
            "/robots.txt": file("User-agent: *\nDisallow: /secret", "text/plain"),
            "/old": moved(f"/a;jsessionid={value}"),
            "/i.png": file("i", "image/png"),
        }
        return html(path, body) if path in PATHS else others.get(path)

    world = world_of(answer)
    assert_quiet(world, token, len(PATHS) + 3)
    assert not any("/secret" in request.url for request in world.fetcher.requests)


def test_a_site_that_redirects_each_visitor_into_a_session(token):
    def answer(path, given):
        if path not in PATHS:
            return None
        if "sid" not in given:
            return moved(f"{path}?sid={token}", 302)
        return html(path, links(*(f"{path}?sid={given['sid']}" for path in PATHS)))

    assert_quiet(world_of(answer), token, len(PATHS))


@pytest.mark.parametrize("name", ["_wpnonce", "k"])
def test_a_single_link_with_a_nonce_is_one_row(name, token):
    def answer(path, _):
        return {"/": html("Home", links("/a", f"/form?{name}={token}"))}.get(path) or (
            html(path) if path in ("/a", "/form") else None
        )

    assert_quiet(world_of(answer), token, 3)


def test_a_page_that_needs_its_nonce_is_not_the_page_without_one(token):
    def answer(path, given):
        if path == "/form":
            return html("Form" if "nonce" in given else "Please start again")
        return html("Home", links("/form", f"/form?nonce={token}")) if path == "/" else None

    world = world_of(answer)
    assert_quiet(world, token, 3)
    assert {page.meta.title for page in world.pages().values()} == {
        "Home",
        "Form",
        "Please start again",
    }


def test_proofs_are_kept_so_that_an_update_asks_for_each_page_about_once(token):
    paths = ["/", *(f"/{number}" for number in range(100))]

    def answer(path, _):
        value = str(token)
        return html(path, links(*(f"{p}?sid={value}" for p in paths))) if path in paths else None

    world = world_of(answer).crawl()
    token.renew()
    assert world.update() == {}
    assert len(world.fetcher.requests) < 150


def test_many_stories_are_not_each_tried():
    def answer(path, given):
        number = int(given.get("sid", "0")) % 1000
        following = links(f"/story?sid={20261201093000000 + min(number + 1, 200)}")
        return html(f"{path} {number}", following) if path in ("/", "/story") else None

    world = world_of(answer).crawl()
    assert (len(world.pages()), len(world.fetcher.requests) < 250) == (201, True)


def test_trials_keep_to_the_limit_on_depth(token):
    def answer(path, _):
        value = str(token)
        return html(path, links(*(f"{path}{step}/?sid={value}" for step in "ab")))

    world = world_of(answer).crawl(limits=Limits(max_depth=1))
    assert {path.partition("?")[0] for path in world.requested()} == {"/", "/a/", "/b/"}


@pytest.mark.parametrize("button", ["/?add-to-cart=7&_wpnonce=", "/items/7?csrf="])
def test_a_link_that_acts_is_not_tried(button, token):
    def answer(path, _):
        return html("Home", f'<a data-method="post" href="{button}{token}">Buy</a>')

    world = world_of(answer).crawl()
    requested = world.requested()
    token.renew()
    assert (world.update(), len(world.pages())) == ({}, 2)
    assert requested == world.requested() == ["/"]
