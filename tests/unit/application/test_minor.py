"""A guess makes a change minor at most, and a value that somebody chose stays an edit."""

import json
import random

import pytest

from nitpicker.domain.changes.gate import events_meet
from tests.support.memory import World, file
from tests.support.server import html

PATHS = ["/", *(f"/{letter}" for letter in "abcdefghijk")]


def site(body, head=lambda number: ""):
    return {p: html(p, body(n), *PATHS, head=head(n)) for n, p in enumerate(PATHS)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('Stripe("pk_live_51Hx9aK2eZvKYlo2C")', 'Stripe("pk_test_51Hx9aK2eZvKYlo2C")'),
        ('c = {token: "pk_live_51Hx9aK2eZvKYlo2C"}', 'c = {token: "pk_live_77Qq1bB8cWwXYz03D"}'),
        ('s.src = "/js/pay-checkout1.js"', 's.src = "/js/pay-checkout2.js"'),
        ('s.src = "https://w.test/5f3a9c1d77.js"', 's.src = "https://w.test/9b1c0e4a52.js"'),
        ('call("0312345678")', 'call("0398765432")'),
        ('iban = "DE89370400440532013000"', 'iban = "GB29NWBK60161331926819"'),
        ('countdown("2026-03-01T00:00:00Z")', 'countdown("2026-03-08T00:00:00Z")'),
        ("var t = 1798761600", "var t = 1801440000"),
        ('play("dQw4w9WgXcQ")', 'play("9bZkp7q19f0")'),
        ('v = "dQw4w9WgXcQ"', 'v = "9bZkp7q19f0"'),
        ('buildingId = "A1B2C3D4"', 'buildingId = "Z9Y8X7W6"'),
        ('requestUrl = "/api/v1/order"', 'requestUrl = "/api/v2/order"'),
        ('cacheMode = "enabled"', 'cacheMode = "blocked"'),
        ('{apiKey: "3f9a1c0e77b2d4a6"}', '{apiKey: "b81d05fe42c9a733"}'),
        ("map(35.6812, 139.7671)", "map(34.7024, 135.4959)"),
        ("gtag('config', 'G-4XK2P9')", "gtag('config', 'G-7TT1Q0')"),
    ],
)
@pytest.mark.parametrize("pages", [1, 12])
def test_a_value_in_a_script_is_an_edit_beside_a_nonce(before, after, pages):
    def edition(code, nonce):
        return site(
            lambda n: f'<script>var nonce = "{nonce}"; {code if n < pages else ""}</script>'
        )

    world = World(edition(before, "a81f03c2d9")).crawl()
    [summary] = world.week(edition(after, "77c0de41b5"))
    assert json.dumps(after)[1:-1] in summary


@pytest.mark.parametrize(
    "markup",
    [
        '<script>var api = {{"nonce":"{}"}}</script>',
        '<script type="application/json">{{"buildId":"{}"}}</script>',
        '<script>load("/static/app.{}.js")</script>',
        '<form><input type="hidden" name="_wpnonce" value="{}"></form>',
        '<a href="https://b.test/share?csrf_token={}">Share</a>',
    ],
)
def test_a_weekly_token_is_minor_until_it_has_changed_in_three_runs(markup):
    def edition(week):
        return site(lambda _: markup.format(f"a1{random.Random(week).getrandbits(40):010x}"))

    world, minor = World(edition(0)).crawl(fetch_external=False), []
    for week in range(1, 5):
        assert world.week(edition(week)) == []
        assert not events_meet(world.result.events, ["changed", "added"])
        minor.append((world.result.counts.changed, world.result.counts.minor))
    assert minor == [(0, 12), (0, 12), (0, 0), (0, 0)]
    [cause] = world.service.changes(world.archive, run=2).causes(minor=True)
    assert cause.as_json()["minor"] is True and len(cause.urls) == 12


def test_a_deadline_that_is_moved_every_week_is_told_every_week():
    def edition(week):
        return {"/": f"<script>var deadline = {1798761600 + week * 604800}</script>"}

    world = World(edition(0)).crawl()
    assert [len(world.week(edition(week))) for week in range(1, 6)] == [1] * 5


@pytest.mark.parametrize(
    "markup",
    ['<script>call("{}")</script>', '<form><input type="hidden" name="item" value="{}"></form>'],
)
def test_a_number_that_is_replaced_on_every_page_is_an_edit(markup):
    old, new = (site(lambda n, at=at: markup.format(at + n)) for at in (3000000000, 6111111100))
    assert len(World(old).crawl().week(new)) == 1


def test_timings_that_differ_from_page_to_page_are_minor():
    def edition(week):
        rng = random.Random(week)
        return site(lambda _: f'<script>report({{"took":"{rng.random():.3f}"}})</script>')

    world = World(edition(0)).crawl()
    assert (world.week(edition(1)), len(world.minor())) == ([], 12)


@pytest.mark.parametrize(
    ("line", "entries"),
    [
        ("Views: {}", [1, 1, 0, 0]),
        ("{} 回表示", [1, 1, 0, 0]),
        ("{} views · 2 comments", [1, 1, 0, 0]),
        ("{} yen", [1, 1, 1, 1]),
        ("Price: {}", [1, 1, 1, 1]),
    ],
)
def test_a_counter_is_one_entry_and_minor_from_the_third_week(line, entries):
    def edition(week):
        return site(lambda n: f"<p>{line.format(100 + n * 50 + week * (n + 1))}</p>")

    world = World(edition(0)).crawl()
    assert [len(world.week(edition(week))) for week in range(1, 5)] == entries


def test_a_pages_own_number_is_never_minor_even_among_counters():
    def edition(week):
        return site(lambda n: f"<p>Views: {n + week}</p>" + f"<p>Seats: {week}</p>" * (n == 3))

    world = World(edition(0)).crawl()
    told = [world.week(edition(week)) for week in range(1, 6)]
    assert told[-1] == ['changed /c: text: "Seats: 4" -> "Seats: 5"']


def hydrated(texts, build, key="pk_live_51Hx9aK2eZ"):
    def body(n):
        data = {"b": build, "settings": {"stripe": key}, "all": texts, "page": texts[n]}
        return f"<p>{texts[n]}</p><script>window.__DATA__ = {json.dumps(data)}</script>"

    return site(body)


def test_hydration_data_follows_the_edit_but_a_key_in_it_is_told():
    texts = [f"The tea {path} is picked by hand in spring" for path in PATHS]
    world = World(hydrated(texts, "one")).crawl()
    texts[2] = "We have stopped selling this one"
    assert [told[:14] for told in world.week(hydrated(texts, "two"))] == ["changed /b: te"]
    [summary] = world.week(hydrated(texts, "two", key="pk_test_51Hx9aK2eZ"))
    assert "pk_test" in summary


def bundled(menu, names, logic=""):
    items = ",".join(f'["/{name}","{name.title()}"]' for name in menu)
    code = (
        f"var {names[0]}=[{items}];function {names[1]}(){{{logic}return {names[0]}}}" + "x();" * 60
    )
    url = f"/app-{random.Random(code).getrandbits(48):012x}.js"
    links = "".join(f'<a href="/{name}">{name.title()}</a> ' for name in menu)
    pages = {f"/{name}": html(name) for name in ("tea", "careers")}
    home = html("", f'<nav>{links}</nav><script src="{url}"></script>', *pages)
    return pages | {"/": home, url: file(code, "text/javascript")}


def test_a_bundle_follows_the_edit_that_it_repeats_but_new_logic_is_told_last():
    world = World(bundled(["tea"], "ab")).crawl()
    assert world.week(bundled(["tea", "careers"], "cd")) == ['changed : link + /careers "Careers"']
    first, second = world.week(bundled(["tea"], "ef", "pay(0);"))
    assert "link - /careers" in first and "pay(0)" in second


def test_a_search_index_is_minor_only_in_a_week_with_edits():
    def edition(text, index):
        home = html("", f'<p>{text}</p><script src="/searchindex.js"></script>')
        return {
            "/": home,
            "/searchindex.js": file(f"Search.set({json.dumps(index)})", "text/javascript"),
        }

    world = World(edition("Green tea", {"green": 0})).crawl()
    assert len(world.week(edition("Roasted tea", {"roast": 0}))) == 1
    assert world.minor() == ["/searchindex.js"]
    assert len(world.week(edition("Roasted tea", {}))) == 1


NOINDEX = '<meta name="robots" content="noindex">'


def test_pages_that_are_kept_out_of_search_are_minor_unless_harmed_or_written():
    def edition(log, phone):
        return {
            "/": html("Home", "", "/tea", "/log", "/tea?action=history", "/thanks"),
            "/tea": html("Tea"),
            "/log": html("Log", "", *log, head=NOINDEX),
            "/tea?action=history": html("History", f"<p>{len(log)} edits</p>", head=NOINDEX),
            "/thanks": html("Thanks", f"<p>Call {phone}</p>", head=NOINDEX),
        }

    world = World(edition(["/"], "03-1111")).crawl()
    assert world.update(edition(["/tea", "/"], "03-2222")) == {"/thanks": "changed"}
    assert sorted(world.minor()) == ["/log", "/tea?action=history"]
    world.update(edition(["/nowhere", "/tea", "/"], "03-2222"))
    assert "/log" in world.harmful()


def test_a_site_that_is_kept_out_of_search_as_a_whole_has_edits_like_any():
    def edition(links):
        return {
            "/": html("Home", "", "/?p=1", *links, head=NOINDEX),
            "/?p=1": html("Tea", f"<p>{len(links)} left</p>", head=NOINDEX),
        }

    assert len(World(edition([])).crawl().week(edition(["/#top"]))) == 2


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ('<input type="submit" value="Send">', "", 'form field - Send "submit"'),
        ("<button>Buy</button>", "<button disabled>Buy</button>", '+ Buy "disabled"'),
        ("<button>Buy</button>", '<button type="button">Buy</button>', 'form field - "submit"'),
        ('<input name="m" required>', '<input name="m">', '- m "required"'),
        (
            '<input type="hidden" name="amount" value="4800">',
            '<input type="hidden" name="amount" value="48">',
            'form value amount: "4800" -> "48"',
        ),
    ],
)
def test_a_forms_controls_and_their_state_are_compared(before, after, told):
    world = World({"/": f"<form>{before}</form>"}).crawl()
    [summary] = world.week({"/": f"<form>{after}</form>"})
    assert summary.endswith(told)


def test_a_table_of_module_versions_is_minor():
    def edition(changed):
        versions = {f"m.{n}": f"{n + 10 * (n in changed):02}x7k" for n in range(10, 22)}
        script = file(f"register({json.dumps(versions)});start()", "text/javascript")
        return {"/": html("", '<script src="/load"></script>'), "/load": script}

    world = World(edition([])).crawl()
    assert (world.week(edition([20])), world.minor()) == ([], ["/load"])


def test_a_purged_wiki_mends_its_stale_links_and_moves_its_clock_without_an_entry():
    def edition(link, time):
        since = f'<a href="/w?from=20260302{time}00&title=Log">Changes since {time}</a>'
        return {
            "/": html("Home", f'<p>See <a href="{link}">Prices</a>.</p>', "/Prices", "/Log"),
            "/Prices": html("Prices"),
            "/Log": html("Log", since, head=NOINDEX),
            f"/w?from=20260302{time}00&title=Log": html("Log", head=NOINDEX),
        }

    world = World(edition("/w?action=edit&title=Prices", "0900")).crawl()
    assert world.week(edition("/Prices", "0915")) == []
    assert len(world.week(edition("/Log", "0915"))) == 1
