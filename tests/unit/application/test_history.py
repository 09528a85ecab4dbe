"""History, changes, diffs and pruning, through the service."""

from pathlib import Path

import pytest

from nitpicker import EventKind, NitpickerError, UsageError
from tests.support.memory import SITE, World, dropped, moved, response, short
from tests.support.server import html

PATHS = [f"/{number}" for number in range(6)]


def site(*navigation, **bodies):
    pages = {path: html(path, bodies.get(f"p{path[1]}", ""), *navigation) for path in PATHS}
    return {"/": html("Home", "", *PATHS), **pages}


@pytest.fixture
def world():
    world = World(site("/", p1="<p>今日は緑茶を飲みます。</p>")).crawl()
    world.update(site("/", p1="<p>今日は紅茶を飲みます。</p>"), parallels=2)
    world.update({"/2": None})
    world.update()
    return world


def found(report):
    return [(event.run, short(event.url), event.kind) for event in report.events]


def test_history_lists_modes_overrides_and_counts(world):
    runs = world.service.history(world.archive)
    assert [run.mode for run in runs] == ["crawl", "full", "full", "full"]
    assert (runs[1].overrides, runs[1].counts.changed, runs[2].overrides) == (
        {"parallels": 2},
        1,
        {},
    )


def test_changes_are_chosen_by_run_page_and_kind(world):
    def changes(**query):
        return found(world.service.changes(world.archive, **query))

    changed, gone = (2, "/1", "changed"), (3, "/2", "gone")
    assert changes() == []
    assert changes(run=2) == [changed]
    assert changes(since=1) == [changed, gone]
    assert changes(since=0, kinds=[EventKind.GONE]) == [gone]
    assert changes(url="/1") == [(1, "/1", "added"), changed]


def test_a_run_or_page_that_is_not_there_is_named(world):
    with pytest.raises(UsageError, match="no run 9; it holds runs 1 to 4"):
        world.service.changes(world.archive, run=9)
    with pytest.raises(NitpickerError, match="not in the archive"):
        world.service.diff(world.archive, "/nowhere")


@pytest.mark.parametrize(
    ("robots_tag", "is_harmful"),
    [
        ("NoIndex, follow", True),
        ("none", True),
        ("googlebot: noindex", True),
        ("yandex: noindex", True),
        ("nofollow noindex", True),
        ("max-image-preview:none", False),
        ("nofollow", False),
    ],
)
def test_a_header_that_hides_a_page_is_harmful(robots_tag, is_harmful):
    world = World({"/": response(html("Home"))}).crawl()
    world.update({"/": response(html("Home"), x_robots_tag=robots_tag)})
    [cause] = world.service.changes(world.archive).causes()
    assert cause.harmful == is_harmful


def test_the_harmful_come_first_and_a_shared_edit_is_folded(world):
    edits = site("/", "/new", p1="<p>今日は紅茶を飲みます。</p>")
    edits["/0"] = html("Own title", "", "/", "/new")
    edits["/5"] = html("/5", "", "/", "/new", head='<meta name="robots" content="noindex">')
    world.update(edits | {"/2": None, "/3": None, "/4": dropped, "/new": html("New")})
    causes = world.service.changes(world.archive).causes()
    assert [(cause.harmful, cause.kind, short(cause.urls[0])) for cause in causes] == [
        (True, "gone", "/3"),
        (True, "failed", "/4"),
        (True, "changed", "/5"),
        (False, "changed", "/0"),
        (False, "added", "/new"),
    ]
    assert causes[0].events[0].used_by == [SITE]
    assert list(map(short, causes[-1].urls)) == ["/new", "/0", "/1", "/5"]


def test_a_diff_shows_the_latest_change_character_by_character(world):
    diff = world.service.diff(world.archive, "/1")
    assert (diff.from_run, diff.to_run) == (1, 4)
    marked = [(line.sign, span.text) for line in diff.lines for span in line.spans if span.changed]
    assert marked == [("-", "緑"), ("+", "紅")]
    assert world.service.diff(world.archive, "/1", from_run=2).lines == []
    assert "<p>今日は緑茶" in world.service.diff(world.archive, "/1", html=True).lines[0].text


def test_two_archives_differ_as_an_update_would_say(world):
    old = world.service.export(world.archive, 4, "old")
    edits = {
        "/": html("Home", "", *PATHS[1:], "/new"),
        "/3": moved("/"),
        "/4": dropped,
        "/2": html(),
    }
    kinds = world.update(edits)
    world.archive = Path("fresh.nitpicker")
    report = world.service.diff_archives(old, world.crawl().archive)
    assert {path: kind for _, path, kind in found(report)} == kinds
    assert len(set(kinds.values())) == 6


def test_pruning_keeps_the_last_runs_and_the_numbering(world):
    assert world.service.prune(world.archive, keep=2) == 2
    assert world.service.prune(world.archive, keep=2) == 0
    assert found(world.service.changes(world.archive, since=2)) == [(3, "/2", "gone")]
    with pytest.raises(UsageError, match="no run 2"):
        world.service.export(world.archive, 2, "old")
    world.update()
    assert [run.number for run in world.service.history(world.archive)] == [3, 4, 5]


def test_noise_adds_nothing_to_history(world):
    kept = len(world.store.archives[world.archive].versions)
    for number in range(3):
        world.update({"/0": html("/0", f"<!-- {number} -->", "/")})
    assert len(world.store.archives[world.archive].versions) == kept
