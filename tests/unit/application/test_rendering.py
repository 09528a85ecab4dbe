"""The rules of rendering, with a stand-in for the browser."""

from datetime import UTC, datetime

import anyio
import pytest

from nitpicker.adapters.memory.fetcher import MemoryFetcher
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.adapters.readers.soup import SoupReader
from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.rendering.gateway import ResponseCache
from nitpicker.application.rendering.visitor import RenderingVisitor
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.archive.page import Validators
from nitpicker.domain.config.credentials import Credentials
from nitpicker.domain.config.settings import Options, Settings
from nitpicker.domain.crawling.plan import Plan, RunState
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.fetching.visits import (
    Failed,
    Fetched,
    NotModified,
    Purpose,
    Redirected,
    Response,
    Skipped,
    Visit,
)
from nitpicker.domain.rendering.browser import Departure, PageRequest, Rendering, Use
from nitpicker.domain.rendering.need import needs_browser

SITE = "https://tea.test"
HOME = f"{SITE}/"
DATA = PageRequest(f"{SITE}/data", Use.DATA)
ARTICLE = "<p>" + "Tea is poured daily by the river. " * 10 + '<a href="/">Home</a></p>'
SCRIPT = '<script src="/site.js"></script>'


class Addresses:
    async def addresses(self, host):
        return ["10.0.0.7" if host == "intranet.test" else "93.184.216.34"]


class Stage:
    """A site, and a browser whose page makes `asks` and shows the answers as its title."""

    def __init__(self, *asks):
        self.asks = asks
        self.departure = None
        self.renders = 0
        self.fetcher = MemoryFetcher({HOME: "<title>Shell</title>", DATA.url: "Sencha"})

    async def render(self, job):
        self.renders += 1
        answers = [await job.load(asked) for asked in self.asks]
        title = " ".join(answer.body.decode() if answer else "nothing" for answer in answers)
        return self.departure or Rendering(f"<title>{title}</title>")

    def visit(self, before=None, times=1, purpose=Purpose.PAGE, **options):
        state = RunState(
            number=1,
            mode=RunMode.FULL,
            started=datetime.now(UTC),
            overrides={},
            starts=[SITE],
            scope=[],
            render="always",
        )
        plan = Plan(state, Settings(base_url=SITE), Options(**options), "lexbor")
        validators = before.validators if before else Validators()
        visit = Visit(plan.request(HOME, purpose), plan.rules, validators)
        self.fetcher.requests.clear()

        async def run():
            guard = AddressGuard(plan, Addresses())
            visitor = RenderingVisitor(plan, self.fetcher, LexborReader(), self, guard)
            return [await visitor.visit(visit) for _ in range(times)][-1]

        return anyio.run(run)

    @property
    def requested(self):
        return [request.url for request in self.fetcher.requests if request.url != HOME]


@pytest.mark.parametrize("reader", [LexborReader(), SoupReader()], ids=["lexbor", "soup"])
@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<div id="root"></div>', False),
        ('<div id="root"></div><script type="application/ld+json">{}</script>', False),
        (ARTICLE + SCRIPT, False),
        (f'<div id="root">{ARTICLE}</div>{SCRIPT}', False),
        (ARTICLE + "<script>if (location.href == home) greet()</script>", False),
        ('<a href="/">Loading</a><script type="module" src="/app.js"></script>', True),
        (ARTICLE.replace("href", "name") + SCRIPT, True),
        (f'{ARTICLE}<div id="app"> </div>{SCRIPT}', True),
        (f'{ARTICLE}<img data-src="/tea.png">{SCRIPT}', True),
        (ARTICLE + "<script>location.href = '/new'</script>", True),
        (ARTICLE + "<script>document.write(menu)</script>", True),
    ],
)
def test_auto_asks_for_a_browser_where_scripts_seem_to_make_the_page(reader, html, expected):
    assert needs_browser(parse_document(reader, html)) is expected


def test_a_page_is_rendered_again_only_when_something_that_it_loaded_differs():
    stage = Stage(DATA)
    first = stage.visit()
    assert first.source.html() == "<title>Shell</title>"
    assert isinstance(stage.visit(first), NotModified)
    assert stage.renders == 1
    stage.fetcher.replies[DATA.url] = "Matcha"
    assert stage.visit(first).reading.meta.title == "Matcha"


def test_a_page_that_posts_is_rendered_every_time():
    stage = Stage(DATA._replace(method="POST", body=b"query"))
    first = stage.visit()
    assert stage.fetcher.requests[-1].body == b"query"
    assert first.reading.resources == ()
    assert isinstance(stage.visit(first), Fetched)


def test_an_outage_of_the_pages_data_is_a_failure_and_no_change():
    stage = Stage(DATA)
    first = stage.visit()
    stage.fetcher.replies[DATA.url] = Response(503)
    assert stage.visit(first) == Failed(f"the page needs {DATA.url}, which fails", retry=True)


def test_data_that_never_worked_does_not_fail_the_page():
    stage = Stage(DATA)
    stage.fetcher.replies[DATA.url] = Response(503)
    first = stage.visit()
    assert isinstance(first, Fetched)
    assert isinstance(stage.visit(first), NotModified)


def test_a_new_or_lifted_exclusion_has_the_page_rendered_again():
    stage = Stage(DATA)
    excluded = stage.visit(stage.visit(), excludes=["/data"])
    assert (excluded.reading.meta.title, stage.requested) == ("nothing", [])
    assert isinstance(stage.visit(excluded, excludes=["/data"]), NotModified)
    assert stage.visit(excluded).reading.meta.title == "Sencha"


def test_a_public_page_cannot_load_from_a_private_address():
    private = ["http://intranet.test/a", "http://10.0.0.8/b", "http://localhost/c"]
    public = "https://cdn.test/d"
    stage = Stage(*(PageRequest(url, Use.DATA) for url in (*private, public)))
    stage.visit()
    assert stage.requested == [public]
    stage.visit(allow_private=True)
    assert stage.requested == [*private, public]


def test_media_beacons_forms_and_writes_are_not_sent():
    film = PageRequest(f"{SITE}/film.mp4", Use.STREAM)
    form = PageRequest(f"{SITE}/form", Use.FRAME, "POST")
    stage = Stage(film, form, PageRequest(f"{SITE}/b", Use.EXTRA), DATA._replace(method="DELETE"))
    assert stage.visit().reading.resources == (film.url,)
    assert stage.requested == []


def test_pages_share_one_request_for_a_script_but_not_for_data():
    script = PageRequest(f"{SITE}/app.js", Use.SCRIPT)
    stage = Stage(script, DATA)
    first = stage.visit(times=3)
    assert stage.requested == [script.url, DATA.url, DATA.url, DATA.url]
    stage.visit(first, times=3)
    assert sorted(stage.requested) == [script.url, DATA.url]


def test_a_pages_cookies_join_ours():
    stage = Stage(DATA._replace(headers={"cookie": "theme=dark"}))
    stage.visit(credentials=Credentials(cookies=["id=7"]))
    assert stage.fetcher.requests[-1].headers["cookie"] == "id=7; theme=dark"


def test_a_script_redirects_a_page_but_not_an_error_page():
    stage = Stage()
    stage.departure = Departure(f"{SITE}/new")
    assert stage.visit() == Redirected(200, f"{SITE}/new")
    del stage.fetcher.replies[HOME]
    assert stage.visit().answer.status == 404


def test_keywords_are_sought_in_the_rendered_page():
    assert isinstance(Stage(DATA).visit(exclude_keywords=["Sencha"]), Skipped)


@pytest.mark.parametrize(("policy", "renders"), [("sandbox", 0), ("sandbox allow-scripts", 1)])
def test_a_page_that_forbids_scripts_is_read_as_it_came(policy, renders):
    stage = Stage()
    headers = {"content-type": "text/html", "content-security-policy": policy}
    stage.fetcher.replies[HOME] = Response(200, "OK", headers, b"<title>Shell</title>")
    assert isinstance(stage.visit(), Fetched)
    assert stage.renders == renders


def test_a_title_takes_no_browser():
    stage = Stage(DATA)
    assert stage.visit(purpose=Purpose.TITLE).reading.meta.title == "Shell"
    assert stage.renders == 0


def test_the_memo_computes_once_and_forgets_the_least_used():
    computed = []

    async def run():
        cache = ResponseCache(2, len)

        async def get(key):
            async def compute():
                computed.append(key)
                await anyio.lowlevel.checkpoint()
                return key

            assert await cache.get(key, compute) == key

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(get, "a")
            tasks.start_soon(get, "a")
        for key in "bacab":
            await get(key)

    anyio.run(run)
    assert computed == ["a", "b", "c", "b"]
