"""Files have events and versions as pages do."""

import pytest

from nitpicker import Limits, MemoryArchiveStore
from nitpicker.adapters.archive.store import TarArchiveStore
from tests.support.memory import SITE, World, dropped, file, moved, response
from tests.support.server import html

PAGES = ["/", "/a", "/b", "/c"]


def site(stylesheet="/s.css"):
    head = f'<link rel="stylesheet" href="{stylesheet}">'
    pages = (html(path, '<img src="/i.png">', *PAGES, "/t.pdf", head=head) for path in PAGES)
    return {
        path: response(page, etag=f'"{hash(page)}"')
        for path, page in zip(PAGES, pages, strict=True)
    }


def pdf(text, **headers):
    return file(text, "application/pdf", content_length=str(len(text)), **headers)


@pytest.fixture(params=[MemoryArchiveStore, TarArchiveStore])
def world(request, tmp_path):
    files = {
        "/s.css": file("p { color: red }\na { top: 0 }", etag='"1"'),
        "/i.png": file("png", "image/png"),
    }
    pages = site() | files | {"/t.pdf": pdf("30 days")}
    return World(pages, request.param(), tmp_path / "site.nitpicker").crawl()


def test_an_image_behind_unchanged_pages_goes_fails_and_recovers(world):
    for reply, kind, harmful in (
        (None, "gone", 1),
        (dropped, "failed", 0),
        (file("new", "image/png"), "recovered", 0),
    ):
        assert world.update({"/i.png": reply}) == {"/i.png": kind}
        [event] = world.result.events
        assert (event.subject, event.harmful, len(event.used_by)) == ("file", harmful, 4)
    assert "digest" in event.changes


def test_a_file_that_moves_is_redirected_once(world):
    store = {f"/j.png?signed={n}": file("png", "image/png") for n in (1, 2)}
    assert world.update({"/i.png": moved("/j.png?signed=1"), **store}) == {"/i.png": "redirected"}
    assert world.update({"/i.png": moved("/j.png?signed=2")}) == {}


def test_a_document_is_compared_by_its_bytes(world):
    assert world.update({"/t.pdf": pdf("30 days", etag='"new"')}) == {}
    assert world.update({"/t.pdf": pdf("14 days")}) == {"/t.pdf": "changed"}
    assert world.result.events[0].subject == "file"


def test_a_large_file_is_compared_by_its_headers(world):
    small = {"limits": Limits(max_body_size=5e-6)}
    assert world.update({"/t.pdf": pdf("30 days", etag='"1"')}, **small) == {}
    assert world.update({"/t.pdf": pdf("14 days", etag='"2"')}, **small) == {"/t.pdf": "changed"}
    assert list(world.changes("/t.pdf")) == ["headers"]


def test_an_unchanged_file_costs_a_304(world):
    world.update()
    [_spot_check, request] = [r for r in world.fetcher.requests if r.url.endswith(".css")]
    assert request.headers["if-none-match"] == '"1"'


def test_a_stylesheet_has_a_diff_and_a_past(world, tmp_path):
    world.update({"/s.css": file("p { color: blue }\na { top: 0 }")})
    assert world.changes("/s.css")["text"] == ["p { color: red }", "p { color: blue }"]
    world.update({"/s.css": None})
    lines = world.service.diff(world.archive, "/s.css", from_run=1, to_run=2).lines
    assert [line.sign + line.text for line in lines] == [
        "-p { color: red }",
        "+p { color: blue }",
        " a { top: 0 }",
    ]
    assert len(world.service.changes(world.archive, url="/s.css").events) == 2

    first = world.service.export(world.archive, 1, tmp_path / "first")
    with world.store.read(first, 2**40) as archive:
        assert archive.resources.load([f"{SITE}/s.css"])[f"{SITE}/s.css"].answer.status == 200
    world.service.prune(world.archive, keep=1)
    assert world.update({"/s.css": file("p { color: blue }\na { top: 0 }")}) == {
        "/s.css": "recovered"
    }
    assert (world.changes("/s.css"), world.service.verify(world.archive)) == (
        {"status": [404, 200]},
        [],
    )


@pytest.mark.parametrize("name", ["/s.css?v=2", "/s.4f9a1c2e.css", "/s-BxYz_aB1.css"])
def test_a_new_name_counts_by_the_bytes_behind_it(world, name, tmp_path):
    assert world.update(site(name) | {name: file("p { color: red }\na { top: 0 }")}) == {}
    assert world.reasons() == {"same-bytes"}
    assert world.service.verify(world.service.export(world.archive, 1, tmp_path / "first")) == []

    later = name.replace("2", "3").replace("B1", "B3")
    assert world.update(site(later) | {later: file("p { color: blue }\na { top: 0 }")}) == {
        later: "changed"
    }
    assert world.changes(later)["url"] == [SITE + name, SITE + later]
    assert "+p { color: blue }" in [
        line.sign + line.text for line in world.service.diff(world.archive, later).lines
    ]

    world.update(site("/s.css?v=9"))
    [cause] = world.result.causes
    assert cause.harmful and "/s.css?v=9 (404 Not Found)" in cause.summary


def test_a_file_that_is_linked_and_loaded_has_one_event(world):
    world.update({"/a": html("/a", '<img src="/i.png">', *PAGES, "/t.pdf", "/i.png")})
    for reply in (file("new", "image/png"), None):
        world.update({"/i.png": reply})
        assert [(event.url, event.subject) for event in world.result.events] == [
            (f"{SITE}/i.png", "file")
        ]


def test_an_edit_to_robots_txt_takes_the_pages_that_it_blocks_along(world):
    world.update({"/robots.txt": file("User-agent: *\nDisallow: /c", "text/plain")})
    [cause] = world.result.causes
    assert (cause.subject, list(cause.urls)) == ("site", [f"{SITE}/robots.txt", f"{SITE}/c"])
    assert "Disallow: /c" in cause.summary
