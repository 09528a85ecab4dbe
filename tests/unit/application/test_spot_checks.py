"""Edits and headers behind a 304 that lies."""

from collections import Counter
from itertools import count

import pytest

from nitpicker import NitpickerError, Response
from tests.support.memory import SITE, World, full, response, short
from tests.support.server import html

PAGES = [f"/{folder}/{n}" for folder in ("teas", "news") for n in range(20)]
LEGAL = ["/legal/terms", "/legal/privacy"]
PDFS = [f"/files/{n}.pdf" for n in range(6)]
STYLES = [f"/css/{n}.css" for n in range(4)]
ALL_PAGES = ["/", *PAGES, *LEGAL]


class Site:
    """Its validators never change, and its 304s have no other header."""

    def __init__(self):
        self.menu, self.style, self.head = "Teas", "red", lambda: ""
        self.headers = lambda path: {}
        self.answers = Counter()
        self.world = World(dict.fromkeys([*ALL_PAGES, *PDFS, *STYLES], self.serve))

    def serve(self, request):
        path = short(request.url)
        self.answers[path, "if-none-match" not in request.headers] += 1
        if "if-none-match" in request.headers:
            return Response(304, "", {})
        headers = {"etag": '"1"', **self.headers(path)}
        if path in PDFS:
            return response("%PDF-1.4", content_type="application/pdf", **headers)
        if path in STYLES:
            return response(f"p {{ color: {self.style} }}", content_type="text/css", **headers)
        head = "".join(f'<link rel="stylesheet" href="{url}">' for url in STYLES) + self.head()
        links = [*PAGES, *LEGAL, *PDFS] if path == "/" else []
        body = f"<nav>{self.menu}</nav><p>All about {path}</p>"
        return response(html(path, body, *links, head=head), **headers)

    def update(self, **options):
        self.answers.clear()
        return self.world.update(**options)

    def in_full(self, paths):
        return [path for path in paths if self.answers[path, True]]

    @property
    def warnings(self):
        return [warning for warning in self.world.result.warnings if "304" in warning]


@pytest.fixture
def site():
    site = Site()
    site.world.crawl()
    return site


def test_an_honest_site_costs_a_small_sample_that_rotates(site):
    seen = set()
    for _ in range(15):
        assert (site.update(), site.warnings) == ({}, [])
        assert len(site.in_full(ALL_PAGES)) <= 7
        seen.update(site.in_full([*ALL_PAGES, *PDFS, *STYLES]))
    assert seen == {*ALL_PAGES, *PDFS, *STYLES}


def test_a_menu_that_changes_behind_304s_is_one_edit_and_ends_the_trust(site):
    site.menu = "Teas and pots"
    assert site.update().keys() == {*ALL_PAGES}
    assert len(site.world.summaries()) == 1
    assert [warning.endswith(f"in full: {SITE} pages") for warning in site.warnings] == [True]
    assert (site.update(), site.warnings) == ({}, [])
    assert site.in_full(ALL_PAGES) == ALL_PAGES
    assert len(site.in_full([*PDFS, *STYLES])) == 4


@pytest.mark.parametrize("paths", [[*ALL_PAGES, *PDFS], LEGAL, PDFS, ["/"]])
def test_noindex_that_a_304_leaves_out_is_harmful_wherever_it_is(site, paths):
    site.headers = lambda path: {"x-robots-tag": "noindex"} if path in paths else {}
    assert site.update().keys() == {*paths}
    assert sorted(site.world.harmful()) == sorted(paths)
    assert len(site.warnings) == 1


@pytest.mark.parametrize("paths", [ALL_PAGES, LEGAL, ["/teas/7"]])
@pytest.mark.parametrize("header", [{"x-frame-options": "DENY"}, {"x-robots-tag": "noindex"}])
def test_a_header_that_is_removed_is_seen(paths, header):
    site = Site()
    site.headers = lambda path: header if path in paths else {}
    site.world.crawl()
    assert site.update() == {}
    site.headers = lambda path: {}
    assert site.update().keys() == {*paths}


def test_files_that_change_behind_304s_cost_the_pages_nothing(site):
    site.style = "blue"
    assert site.update().keys() == {*STYLES}
    assert site.warnings[0].endswith(f"in full: {SITE} .css files")
    site.update()
    assert site.in_full(STYLES) == STYLES and len(site.in_full(ALL_PAGES)) <= 7


def timed(site, price=9):
    ticks = count(100 * price)
    site.head = lambda: f"<script>var took = {next(ticks)}, price = {price};</script>"


def test_a_timing_costs_no_304s_and_hides_no_edit_beside_it():
    timed(site := Site())
    site.world.crawl()
    assert (site.update(), site.warnings) == ({}, [])
    assert len(site.in_full(ALL_PAGES)) <= 7
    timed(site, price=12)
    site.update()
    assert site.in_full(ALL_PAGES) == ALL_PAGES


def test_a_difference_that_the_user_ignores_is_no_lie(site):
    site.menu = "Tea of the day"
    assert (site.update(ignore_selectors=["nav"]), site.warnings) == ({}, [])
    assert len(site.in_full(ALL_PAGES)) <= 7


def test_an_edit_with_a_new_validator_is_no_lie(site):
    edited = response(html("/legal/terms", "No refunds"), etag='"2"')
    site.update(pages=dict.fromkeys(LEGAL, edited))
    assert site.world.result.events and not site.warnings
    assert len(site.in_full(ALL_PAGES)) <= 7


def test_a_page_that_is_gone_behind_a_304_is_seen(site):
    def gone(request):
        return Response(304 if "if-none-match" in request.headers else 404, "", {})

    assert site.update(pages=dict.fromkeys(LEGAL, gone)) == dict.fromkeys(LEGAL, "gone")


def test_a_chosen_page_shows_the_lie_for_the_next_update(site):
    site.menu, site.style = "Teas and pots", "blue"
    assert site.update(selection=[full("/teas/1")]).keys() == {"/teas/1", *STYLES}
    assert site.in_full(ALL_PAGES) == ["/teas/1"] and len(site.warnings) == 1
    assert site.update().keys() == {*ALL_PAGES} - {"/teas/1"}
    assert not site.warnings


def test_a_resumed_run_goes_on_in_full(site):
    def stop(request):
        if "if-none-match" not in request.headers and len(site.in_full(ALL_PAGES)) > 30:
            raise NitpickerError("stopped")
        return site.serve(request)

    site.menu = "Teas and pots"
    with pytest.raises(NitpickerError, match="stopped"):
        site.update(pages=dict.fromkeys(PAGES, stop))
    site.world.edit(dict.fromkeys(PAGES, site.serve))
    site.world.result = site.world.service.resume_sync(site.world.archive)
    assert {short(event.url) for event in site.world.result.events} == {*ALL_PAGES}
    assert len(site.warnings) == 1


def test_a_304_with_an_earlier_date_is_not_believed():
    def dated(body, date):
        def serve(request):
            headers = {"last-modified": f"Mon, 0{date} Mar 2026 00:00:00 GMT"}
            is_asked = "if-modified-since" in request.headers
            return Response(304, "", headers) if is_asked else response(body, **headers)

        return serve

    world = World({"/": html("Home", "", "/a"), "/a": dated("<p>New</p>", 2)}).crawl()
    assert world.update({"/a": dated("<p>Old</p>", 1)}) == {"/a": "changed"}
    assert not world.result.warnings
