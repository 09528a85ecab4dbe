"""The sites behind the archives of released formats, and all that a user can read from one.

It uses only the public API, so that it also runs on the release that wrote them.
"""

import json
import random
from datetime import timedelta

from nitpicker import MemoryFetcher, create_service
from tests.support.archives import Stored
from tests.support.memory import SITE, FakeResolver, SteppingClock, dropped, full, moved, response
from tests.support.server import html

_HEAD = (
    '<meta name="description" content="お茶の店"><link rel="stylesheet" href="/s.css">'
    '<meta property="og:title" content="Tea"><link rel="canonical" href="/">'
)
_LINKS = ["/prices", "/news/", "/old", "/flaky", "/sale", "/secret", "/menu.pdf", "/茶?b=1&a=2"]
_AWAY = "https://b.test/partner"


def _home(*links):
    body = '<p class="clock">9:00</p><img src="/logo.png" alt="Logo" loading="lazy">'
    return html("Tea shop", body, *links, _AWAY, "/prices#sencha", head=_HEAD)


def _prices(yen):
    table = f"<table><tr><td>煎茶</td><td>{yen}円</td></tr><tr><td>抹茶</td><td>2400円</td></tr>"
    return response(html("Prices", table), etag=f'"{yen}"')


def _pdf(size):
    return response(b"%" * size, 200, "application/pdf", content_length=str(size))


def _robots(*paths):
    rules = "".join(f"Disallow: {path}\n" for path in paths)
    return response(f"User-agent: *\n{rules}", 200, "text/plain")


_SITEMAP = f"<urlset><url><loc>{SITE}/prices</loc><lastmod>2026-01-01</lastmod></url></urlset>"
_EDITS = [
    {
        "/": _home(*_LINKS, "/staff"),
        "/prices": _prices(900),
        "/news/": html("News", "<p>Opening</p>", "/news/1"),
        "/news/1": html("Opening", "<p>We are open.</p>"),
        "/old": moved("/prices"),
        "/flaky": html("Flaky", "<p>Before</p>"),
        "/sale": html("Sale"),
        "/secret": html("Secret"),
        "/staff": html("Staff"),
        "/menu.pdf": _pdf(10),
        "/%E8%8C%B6?b=1&a=2": response(
            "<title>緑茶①</title>".encode("cp932"), 200, "text/html; charset=Shift_JIS"
        ),
        "/logo.png": response(b"logo", 200, "image/png", etag='"logo"'),
        "/s.css": response("p { color: green }", 200, "text/css"),
        "/robots.txt": _robots(),
        "/sitemap.xml": response(_SITEMAP, 200, "text/xml"),
        _AWAY: html("Partner"),
    },
    {
        "/": _home(*_LINKS, "/jobs"),
        "/jobs": html("Jobs", '<img src="/team.png" alt="Team">'),
        "/prices": _prices(950),
        "/old": moved("/news/", 302),
        "/flaky": dropped,
        "/sale": response(html("Not found"), 404),
        "/menu.pdf": _pdf(12),
        "/robots.txt": _robots("/secret"),
    },
    {"/prices": _prices(980)},
    {
        "/flaky": html("Flaky", "<p>After</p>"),
        "/news/": response(html("News", "<p>Opening</p>", "/news/1"), x_robots_tag="noindex"),
        _AWAY: response("", 403),
    },
    {"/prices": _prices(990), "/news/1": html("Opening", "<p>We open at nine.</p>")},
]


def _fetcher(*edits):
    return MemoryFetcher({full(path): reply for edit in edits for path, reply in edit.items()})


def edition(number):
    return _fetcher(*_EDITS[:number])


def _scripted(word):
    script = f"document.body.insertAdjacentHTML('beforeend', '<a href=/made>{word}</a>')"
    return {
        "/": html("App", '<img src="/i.svg" alt="I"><script src="/app.js"></script>'),
        "/app.js": response(script, 200, "text/javascript", etag=f'"{word}"'),
        "/i.svg": response(
            '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>', 200, "image/svg+xml"
        ),
        "/made": html("Made"),
    }


RENDERED = [_fetcher(_scripted("One")), _fetcher(_scripted("Two"))]


class Market:
    """Every link has the week's session id, a saying rotates, and the terms are rewritten once.

    In week 2 the offer moves on to another product, which format 2 took for a new session id.
    """

    SKUS = [f"TEA-2026-00{number}" for number in range(3)]

    def __init__(self, week):
        self.week = week
        self.rng = random.Random(week)
        self.session = f"{self.rng.getrandbits(128):032x}"

    async def fetch(self, request):
        path, _, query = request.url.removeprefix(SITE).partition("?")
        sku = dict(field.partition("=")[::2] for field in query.split("&")).get("sku")
        names = ("offer", "catalogue", "terms")
        menu = "".join(f'<a href="/{name}?zen={self.session}">{name}</a>' for name in names)
        saying = f"<p>Saying number {self.rng.randrange(10**6)}</p>"
        offer = f'<a href="/item?sku={self.SKUS[min(self.week, 2) - 1]}">Our offer</a>'
        word = "old" if self.week < 3 else "new"
        pages = {
            "/": html("Market", saying + menu),
            "/offer": html("Offer", offer),
            "/catalogue": html("Catalogue", "", *(f"/item?sku={sku}" for sku in self.SKUS)),
            "/terms": html("Terms", "".join(f"<p>The {word} term {n}.</p>" for n in range(60))),
            "/item": sku and html(f"Tea {sku}", f"<p>All about {sku}.</p>"),
        }
        return response(pages.get(path) or "", 200 if pages.get(path) else 404)


def service_for(fetcher, day):
    clock = SteppingClock()
    clock.time += timedelta(days=day)
    return create_service(fetcher=fetcher, clock=clock, resolver=FakeResolver())


def reading_of(archive, scratch):
    """The history, events, exports, diffs and findings, as JSON values."""
    service = create_service()
    runs = service.history(archive)
    events = service.changes(archive, since=0).events
    reading = {
        "history": [run.as_json() for run in runs],
        "changes": [event.as_json() for event in events],
        "diff": {},
        "export": {},
        "analysis": sorted(name for name in Stored(archive).files if name.startswith("analysis/")),
        "findings": [found.as_json() for found in service.findings(archive) or ()],
        "ignored": [found.as_json() for found in service.ignored(archive)],
    }
    for event in events:
        for as_html in (False, True) if event.run > 1 else ():
            found = service.diff(archive, event.url, to_run=event.run, html=as_html)
            lines = [[line.sign, line.text] for line in found.lines]
            key = f"{event.url} {event.run} {as_html}"
            reading["diff"][key] = [found.from_run, found.changes, lines]
    for run in runs:
        exported = service.export(archive, run.number, scratch / "exported", force=True)
        assert service.verify(exported) == []
        reading["export"][run.number] = Stored(exported).picture()
    return json.loads(json.dumps(reading))
