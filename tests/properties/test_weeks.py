"""Random weeks of edits, harm, outages, refusals, kills and failed deliveries."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from nitpicker import RunRefusedError
from tests.support.jobs import HOOK, Client
from tests.support.memory import dropped, response
from tests.support.server import html

NAMES = ("assam", "bancha", "ceylon", "darjeeling", "earl", "fukamushi", "genmai", "hojicha")
NOTIFY = [HOOK, "json://other"]
FORM = '<form action="/order" method=post><input name="{}-grams"><button>Go</button></form>'
KILLS = (2, 8, "save", "saved", "send", "sent")
CRASH = "<b>Fatal error</b>: Uncaught Error: Call to undefined function f() in /var/www/a.php:12"


def page(name, edition, harm=None):
    lines = (f"<p>Harvest {n} of {name} is picked by hand and dried slowly.</p>" for n in range(9))
    text = "" if harm == "emptied" else f"{''.join(lines)}<p>We have {edition} in stock.</p>"
    form = "" if harm == "no form" else FORM.format(name)
    links = [f"/{name}-lost"] * (harm == "dead link")
    document = html(f"Tea: {name}", f"<main><h1>{name}</h1>{text}{form}</main>", *links)
    return {
        "gone": None,
        "noindex": response(document, x_robots_tag="noindex"),
        "crash": document.replace("</main>", f"<br>{CRASH}</main>"),
    }.get(harm, document)


HARMS = ("gone", "noindex", "crash", "emptied", "no form", "dead link")


class Model:
    """`unheard` has the pages of each saved harm that has not reached a destination."""

    def __init__(self, folder, seed):
        self.random, self.log = random.Random(seed), []
        self.editions, self.harms = dict.fromkeys(NAMES, "plenty"), {}
        self.client = Client(folder, {})
        self.client.notify = NOTIFY
        self.unheard, self.seen = {url: set() for url in NOTIFY}, set()
        self.serve()
        assert self.client.run().verdict.level == "ok"

    def serve(self, refused=(), is_down=False):
        pages = {f"/{n}": page(n, self.editions[n], self.harms.get(n)) for n in NAMES}
        pages["/"] = html("Home", "", *pages)
        pages |= {f"/{name}": response("Forbidden", 403) for name in refused}
        self.client.world.fetcher.replies.clear()
        self.client.world.edit({k: dropped if is_down else v for k, v in pages.items() if v})

    def edit(self):
        name, luck = self.random.choice(NAMES), self.random.random()
        if name in self.harms and luck < 0.8:
            self.mend(name)
        elif name not in self.harms and luck < 0.5 and len(self.harms) < 3:
            self.harms[name] = self.random.choice(HARMS)
        else:
            self.editions[name] = self.random.choice(("plenty", "a little", "enough", "some"))

    def mend(self, name):
        del self.harms[name]
        self.seen.discard(name)

    def week(self, is_calm=False):
        client, chance = self.client, lambda p: not is_calm and self.random.random() < p
        for name in [name for name in self.harms if chance(0.3)]:
            self.mend(name)
        if chance(0.8):
            self.edit()
        refused = self.random.sample(NAMES, self.random.choice((1, 2, 6))) if chance(0.25) else ()
        self.serve(refused, is_down := chance(0.15))
        client.outbox.down = {url for url in NOTIFY if chance(0.25)}
        killed_at = self.random.choice(KILLS) if chance(0.3) else None
        by_hand, before = chance(0.15), self.latest_run()
        self.log.append(
            (dict(self.harms), refused, is_down, client.outbox.down, killed_at, by_hand)
        )
        result = self.update_by_hand() if by_hand else client.week(killed_at=killed_at)
        self.note_harm(before)
        self.note_messages()
        if result:
            self.check(result, refused)
        if chance(0.1) and not client.world.store.unfinished:
            client.service.prune(client.archive, 1)
        return result

    def update_by_hand(self):
        self.client.world.clock.time += timedelta(days=7)
        with suppress(RunRefusedError):
            self.client.world.update(retry=0)

    def latest_run(self):
        return self.client.service.history(self.client.archive)[-1].number

    def note_harm(self, before):
        if self.latest_run() > before:
            for cause in self.client.service.changes(self.client.archive, since=before).causes():
                names = frozenset(n for n in NAMES if any(f"/{n}" in url for url in cause.urls))
                for unheard in self.unheard.values() if cause.harmful else ():
                    unheard.add(names)

    def note_messages(self):
        self.has_messages = {}
        for url, unheard in self.unheard.items():
            self.has_messages[url] = bool(messages := self.client.outbox.take(url))
            harm = [x for _, body in messages for x in body.splitlines() if x.startswith("!")]
            unheard -= {names for names in unheard if any(f"/{n}" in "".join(harm) for n in names)}

    def check(self, result, refused):
        # Nobody can know of new harm on a page that refuses us. What was seen before stays.
        if result.run and not result.error:
            self.seen |= set(self.harms) - set(refused)
        level = result.verdict.level
        assert not (self.seen and level == "ok"), self.log
        for url in set(NOTIFY) - self.client.outbox.down:
            assert not self.unheard[url], self.log
            assert self.has_messages[url] or level != "incomplete" or result.error, self.log


@pytest.mark.parametrize("seed", range(12))
def test_harm_is_never_called_fine_and_always_arrives(tmp_path, seed):
    model = Model(tmp_path, seed)
    for _ in range(10):
        model.week()
    result = model.week(is_calm=True)
    assert (result.verdict.level == "action") == bool(model.harms), model.log
    assert not any(model.unheard.values()), model.log

    for name in list(model.harms):
        model.mend(name)
    assert model.week(is_calm=True).verdict.level == "ok", model.log
    result = model.week(is_calm=True)
    assert not (result.error or result.met or any(model.has_messages.values())), model.log
