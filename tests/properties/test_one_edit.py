"""One random real edit, of any kind of value, in a site full of noise, is told as the one edit."""

import json
import random
import string
from datetime import timedelta
from urllib.parse import unquote_plus

import pytest

from tests.support.memory import World, live, short

SEEDS = 24
NAMES = [
    first + second for first in ("ka", "mi", "so", "tu") for second in ("ri", "na", "ho", "ze")
]
SAYINGS = ["Drink up.", "Boil the water first!", "お茶をどうぞ", "Less is more", "Mind your cup"]


def letters(rng, alphabet, count):
    return "".join(rng.choices(alphabet, k=count))


def digits(rng, count):
    return str(rng.randrange(10 ** (count - 1), 10**count))


VALUES = {
    "small number": lambda rng: str(rng.randrange(1, 99)),
    "price": lambda rng: f"{rng.randrange(1000, 99999):,}",
    "decimal": lambda rng: f"{rng.random() * 100:.4f}",
    "phone": lambda rng: f"0{digits(rng, 9)}",
    "iban": lambda rng: f"DE{digits(rng, 20)}",
    "hex": lambda rng: letters(rng, "0123456789abcdef", rng.choice([8, 32])),
    "video": lambda rng: letters(rng, string.ascii_letters + string.digits, 11),
    "key": lambda rng: f"pk_live_{letters(rng, string.ascii_letters + string.digits, 24)}",
    "date": lambda rng: (
        f"{rng.choice([2024, 2027])}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"
    ),
    "time": lambda rng: f"{rng.randrange(24)}:{rng.choice(['00', '30'])}",
    "timestamp": lambda rng: str(1_800_000_000 + rng.randrange(10**7)),
    "age": lambda rng: f"{rng.choice([14, 30, 60, 90])} {rng.choice(['days', 'years'])} ago",
    "word": lambda rng: letters(rng, string.ascii_lowercase, 7),
    "japanese": lambda rng: letters(rng, "煎茶玉露抹番価格送料", 4),
}
PLACES = {
    "text": "<p>Our terms say {}.</p>",
    "alone": "<p>{}</p>",
    "cell": "<table><tr><th>Terms<td>{}</table>",
    "beside a token": "<p>Our terms say {}. Request REQUEST</p>",
    "beside an age": "<p>Updated AGE, and it is {} now.</p>",
    "argument": '<script>start("{}", "REQUEST");</script>',
    "setting": '<script>var shop = {{"nonce":"NONCE","order":"{}"}};</script>',
    "hidden field": '<form><input type="hidden" name="plan" value="{}"></form>',
    "outside link": '<a href="https://b.test/watch?v={}&amp;t=REQUEST">Watch</a>',
    "frame": '<iframe src="https://b.test/embed?v={}"></iframe>',
    "structured data": '<script type="application/ld+json">{{"sku":"{}"}}</script>',
}


class NoisySite:
    """Each kind of noise is on every page. `value` stands at `place`, on the `edited` pages."""

    def __init__(self, rng):
        self.rng, self.week = rng, 0
        self.place = rng.choice(list(PLACES.values()))
        self.draw = rng.choice(list(VALUES.values()))
        self.value = self.draw(rng)
        self.edited = rng.choice([NAMES, [rng.choice(NAMES)], [rng.choice(NAMES)]])
        self.world = World({f"/{name}": live(lambda name=name: self.page(name)) for name in NAMES})
        self.world.edit({"/": "".join(f'<a href="/{name}">{name}</a>' for name in NAMES)})

    def page(self, name):
        rng, number = self.rng, NAMES.index(name)
        picks = "".join(f'<li><a href="/{n}">Tea {n}</a></li>' for n in rng.sample(NAMES, 3))
        own = self.place.format(self.value) if name in self.edited else ""
        page = (
            f"<title>{name}</title><main><h1>Tea {name}</h1><p>{rng.choice(SAYINGS)}</p>{own}"
            f"<p>Posted AGE</p><p>Made in {rng.random():.3f} s</p></main>"
            f"<aside><ul>{picks}</ul></aside>"
            '<form><input type="hidden" name="csrf" value="REQUEST"></form>'
            f"<footer>Today is {self.world.clock.time:%Y-%m-%d}</footer>"
            f"<script>window.site = {json.dumps({'nonce': 'NONCE', 'request': 'REQUEST'})}</script>"
        )
        return (
            page.replace("REQUEST", f"a1{rng.getrandbits(56):014x}")
            .replace("NONCE", f"b2{random.Random(self.week).getrandbits(32):08x}")
            .replace("AGE", f"{2 + number + 7 * self.week} days ago")
        )

    def next_week(self):
        self.week += 1
        self.world.clock.time += timedelta(days=7)
        self.world.update()
        return self.world.result.causes


@pytest.mark.parametrize("seed", range(SEEDS))
def test_one_edit_among_noise_is_told_and_nothing_else(seed):
    site = NoisySite(random.Random(seed))
    site.world.crawl(fetch_external=False)
    for _ in range(site.rng.randrange(4)):
        assert [cause.summary for cause in site.next_week()] == []
    old = site.value
    while site.value == old:
        site.value = site.draw(site.rng)
    causes = site.next_week()
    assert {short(url)[1:] for cause in causes for url in cause.urls} == set(site.edited)
    assert len(causes) == 1 and not causes[0].minor
    assert site.value.replace(" ", "") in unquote_plus(causes[0].summary).replace(" ", "")
