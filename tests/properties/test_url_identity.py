"""On random sites with random parameters, no two URLs with different pages ever share a row."""

import ast
import random
import string
from urllib.parse import parse_qsl, urlsplit

import pytest

from nitpicker import Limits
from tests.support.memory import World, response, short
from tests.support.server import html

NAMES = ["sid", "session", "sessid", "nonce", "csrf", "jsessionid", "token", "id", "sku", "ref"]
RUNS = 4


def random_name(rng):
    return rng.choice([*NAMES, "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 6)))])


def value_maker(rng):
    return rng.choice(
        [
            lambda: f"{rng.getrandbits(128):032x}",
            lambda: f"{rng.getrandbits(40):010x}",
            lambda: f"20261201{rng.randrange(10**9):09}",
            lambda: f"TEA-2026-{rng.randrange(1000):03}",
            lambda: "".join(rng.choices(string.ascii_letters + string.digits, k=22)),
        ]
    )


class Shelf:
    """A path whose parameter chooses an item. Some are sold out, and one may be the default."""

    def __init__(self, rng, path, name):
        self.rng, self.path, self.name = rng, path, name
        make = value_maker(rng)
        self.values = list(dict.fromkeys(make() for _ in range(rng.randint(2, 5))))
        self.sold_out = set(rng.sample(self.values, rng.randint(0, 2)))
        self.default = rng.choice([None, "sold out", *self.values[:2]])
        self.is_listed = rng.random() < 0.5
        self.is_picked_anew = rng.random() < 0.25
        self.where = rng.choice(["title", "text", "image", "script"])
        self.next_week()

    def next_week(self):
        self.featured = self.rng.choice(self.values)

    def url(self, value):
        return f"{self.path}?{self.name}={value}"

    def item(self, given):
        value = given.get(self.name, self.default)
        if value in self.sold_out or (value and value not in self.values):
            return "sold out"
        return value and f"item{self.values.index(value)}"

    def page(self, item, rest):
        if item == "sold out":
            return html("Shop", f"<p>Sold out</p>{rest}")
        body = {
            "text": f"<p>This is {item}, seen {self.rng.randrange(999)} times</p>",
            "image": f'<img src="https://cdn.test/{item}.png">',
            "script": f'<script>show("{item}")</script>',
        }
        return html(item if self.where == "title" else "Shop", body.get(self.where, "") + rest)


class RandomShop:
    """Its session id, if it has one, may have the name of a parameter that chooses items."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.shelves = {f"/s{n}": Shelf(rng, f"/s{n}", random_name(rng)) for n in range(3)}
        self.session_name = rng.choice([self.shelves["/s0"].name, random_name(rng)])
        self.lasts = rng.choice(["no session", "a run", "a response"])
        self.is_noisy = rng.random() < 0.5
        self.next_week()

    def next_week(self):
        self.session = f"{self.rng.getrandbits(128):032x}"
        for shelf in self.shelves.values():
            shelf.next_week()

    def shown_at(self, url):
        parts = urlsplit(url)
        shelf = self.shelves.get(parts.path)
        return parts.path or "/", shelf and shelf.item(dict(parse_qsl(parts.query)))

    def link(self, url, text):
        if self.lasts != "no session" and f"?{self.session_name}=" not in url:
            url += f"{'&' if '?' in url else '?'}{self.session_name}={self.session}"
        path, item = self.shown_at(url)
        self.handed_out.append((text, (path, item)))
        return f'<a href="{url}">{text}</a>'

    async def fetch(self, request):
        rng, self.handed_out = self.rng, []
        if self.lasts == "a response":
            self.session = f"{rng.getrandbits(128):032x}"
        path, item = self.shown_at(request.url)
        body = "".join(self.link(url, url) for url in ("/", "/list", "/about"))
        body += f"<p>{rng.choice(['Drink up', 'Boil it', 'Pour'])}</p>" if self.is_noisy else ""
        for shelf in self.shelves.values():
            if path == "/":
                value = rng.choice(shelf.values) if shelf.is_picked_anew else shelf.featured
                body += self.link(shelf.url(value), f"Offer {shelf.path}")
            elif path == "/list" and shelf.is_listed:
                for number, value in enumerate(shelf.values):
                    body += self.link(shelf.url(value), f"{shelf.path} no. {number}")
        # The stored snapshot then says what each of its links led to, and what it is itself.
        body += f"<!-- {((path, item), self.handed_out)!r} -->"
        if item:
            return response(self.shelves[path].page(item, body))
        return response(html(path, body), 200 if path in ("/", "/list", "/about") else 404)


def truth_of(world, url):
    return ast.literal_eval(world.snapshot(url).partition("<!-- ")[2].partition(" -->")[0])


@pytest.mark.parametrize("seed", range(40))
def test_each_link_has_a_row_that_holds_the_page_it_leads_to(seed):
    shop, world, held = RandomShop(seed), World({}), {}
    world.fetcher.fetch = shop.fetch
    world.crawl(fetch_external=False, limits=Limits(max_pages=300))
    for _ in range(RUNS):
        pages = {url: page for url, page in world.pages().items() if page.is_fine_page}
        for url, page in pages.items():
            shown, handed_out = truth_of(world, url)
            assert held.setdefault(url, shown) == shown, f"the row of {url} has been overwritten"
            for link in page.links:
                assert truth_of(world, short(link.url))[0] == dict(handed_out)[link.text], link
        assert len(pages) <= 60, "the rows pile up"
        shop.next_week()
        world.update()
