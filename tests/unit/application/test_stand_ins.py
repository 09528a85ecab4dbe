"""A file that answers with a web page."""

import pytest

from nitpicker import AnalysisOptions
from nitpicker.application.crawling.soft_404s import Soft404Check
from nitpicker.domain.fetching.soft_404s import is_markup
from tests.support.memory import World, file, full, moved, response
from tests.support.server import html

LOADED = {
    "/app.js": file("let tea = 1", "text/javascript"),
    "/bundle?v=2": file("let pot = 2", "text/javascript"),
    "/site.css": file("p { background: url(/leaf.png) } @font-face { src: url(/sans.ttf) }"),
    "/logo.png": file(b"\x89PNG", "image/png"),
    "/thumb?id=7": file(b"\x89PNG", "image/png"),
    "/leaf.png": file(b"\x89PNG", "image/png"),
    "/sans.ttf": file(b"\0\1\0\0", "font/ttf"),
}
LINKED = {path: file("%PDF-1.4", "application/pdf") for path in ("/docs/prices.pdf", "/framed.pdf")}
FILES = LOADED | LINKED
HOME = html(
    "Home",
    '<script src="/app.js"></script><script src="/bundle?v=2"></script><img src="#">'
    '<img src="/logo.png"><img src="/thumb?id=7"><iframe src="/map"></iframe>'
    '<iframe src="/framed.pdf"></iframe><object data="/widget"></object>',
    *("/docs/prices.pdf", "/wiki/File:Tea.png", "/about"),
    head='<link rel="stylesheet" href="/site.css"><link rel="prefetch" href="/about">',
)
PAGES = {path: html(path) for path in ("/map", "/widget", "/wiki/File:Tea.png", "/about")}
ABSENT = [
    f"{folder}/no-such-file-7f3a.{kind}"
    for folder in ("", "/docs", "/wiki")
    for kind in ("pdf", "png")
]
STAND_INS = {"home": HOME, "error page": html("Not found"), "redirect": moved("/", 302)}


def site(stand_in, lost=()):
    return {"/": HOME} | PAGES | FILES | dict.fromkeys([*ABSENT, *lost], stand_in)


def broken(world):
    found = world.service.analyze(world.archive, AnalysisOptions(plugins=["links"])).violations
    return {v.rule: v.message for v in found if v.rule.startswith("broken")}


@pytest.mark.parametrize("stand_in", STAND_INS)
@pytest.mark.parametrize("path", FILES)
def test_a_deleted_file_that_answers_with_a_page_is_harmful_once(path, stand_in):
    world = World(site(STAND_INS[stand_in])).crawl()
    assert not broken(world)
    assert world.update({path: STAND_INS[stand_in]}) == {path: "failed"}
    assert world.harmful() == [path]
    assert world.changes(path)["error"][1].startswith("a web page instead of the file")
    assert world.update() == {}
    assert world.update({path: FILES[path]}) == {path: "recovered"}


@pytest.mark.parametrize("stand_in", STAND_INS)
@pytest.mark.parametrize("path", FILES)
def test_it_is_broken_in_a_first_crawl(path, stand_in):
    world = World(site(STAND_INS[stand_in], [path])).crawl()
    [(rule, message)] = broken(world).items()
    assert rule == ("broken-link" if path == "/docs/prices.pdf" else "broken-resource")
    assert full(path) in message
    assert path == "/framed.pdf" or "a web page instead of the file" in message
    assert world.update() == {}


@pytest.mark.parametrize("path", ["/app.js", "/logo.png", "/framed.pdf"])
def test_a_chosen_page_shows_it_too(path):
    world = World(site(HOME)).crawl()
    assert world.update({path: HOME}, selection=["/"]) == {path: "failed"}


def test_a_page_under_the_files_own_content_type_is_seen():
    world = World(site(HOME)).crawl()
    assert world.update({"/app.js": file(HOME, "text/javascript")}) == {"/app.js": "failed"}


@pytest.mark.parametrize("path", FILES)
def test_the_right_bytes_under_a_wrong_content_type_are_not_broken(path):
    world = World(site(HOME)).crawl()
    world.update({path: response(FILES[path].body)})
    assert not world.harmful() and not broken(world)
    world.update({path: HOME})
    assert path in LINKED or world.harmful() == [path]


def test_markup_that_a_script_reads_is_not_broken():
    page = '<script type="text/template" src="/row"></script><link rel="preload" href="/part">'
    world = World({"/": page, "/row": "<div>Row</div>", "/part": file("<p>Part", "text/plain")})
    assert world.crawl().update() == {} and not broken(world)


def test_a_document_that_has_moved_to_a_page_of_its_own_is_not_broken():
    world = World(site(HOME)).crawl()
    kinds = world.update({"/docs/prices.pdf": moved("/prices"), "/prices": html("Prices")})
    assert kinds["/docs/prices.pdf"] == "redirected" and not world.harmful()


@pytest.mark.parametrize("stand_in", STAND_INS)
def test_what_an_older_version_took_for_a_file_raises_no_event(monkeypatch, stand_in):
    with monkeypatch.context() as older:
        older.setattr(Soft404Check, "arrived", lambda self, *arrival: self._on_arrival(*arrival))
        world = World(site(STAND_INS[stand_in], ["/app.js", "/docs/prices.pdf"])).crawl()
    assert world.update() == {}
    assert "/app.js" in broken(world)["broken-resource"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff\n<!-- built -->\n<!DOCTYPE HTML>", True),
        ('<?xml version="1.0"?><html xmlns="">', True),
        ("<br />\n<b>Fatal error</b>", True),
        ('<?xml version="1.0"?><!DOCTYPE svg><svg><title>Tea</title>', False),
        ('<!--\ndocument.write("<p>")\n//-->', False),
        ('const page = "<html>"', False),
        ("", False),
    ],
)
def test_markup_is_known_by_its_beginning(text, expected):
    assert is_markup(text.encode()) is expected
