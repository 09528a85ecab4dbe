"""One contract for the archive store on files and the one in memory."""

import pickle
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from nitpicker import ArchiveError, ArchiveLockedError, Event, EventKind, Run
from nitpicker.adapters.archive.store import TarArchiveStore
from nitpicker.adapters.memory.store import MemoryArchiveStore
from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.events import Counts, RunMode
from nitpicker.domain.archive.page import (
    Answer,
    Dependency,
    Image,
    Link,
    Metadata,
    Page,
    Redirect,
    Resource,
    Snapshot,
    Trace,
    Validators,
    Version,
)
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.crawling.frontier import TurnResult
from nitpicker.domain.fetching.visits import NotModified, Purpose

SIZE = 2**30
NOW = datetime(2026, 3, 2, tzinfo=UTC)
HOME, OTHER, AWAY, LOGO = "https://a.test", "https://a.test/b", "https://b.test", "https://a.test/i"
SETTINGS = Settings(base_url=HOME, parallels=3, excludes=("/下書き/**",))
PAGE = Page(
    HOME,
    scraped=True,
    is_target=True,
    answer=Answer(200, "OK", "text/html", 12, {"server": "x", "etag": '"1"'}),
    meta=Metadata(
        title="'); DROP TABLE pages; --茶", noindex=True, nofollow=False, noarchive=False
    ),
    has_snapshot=True,
    links=(Link(OTHER, "#x", "B"), Link(AWAY, None, ""), Link(OTHER, None, "B")),
    images=(Image(LOGO, LOGO, "Logo", True, "<img>", 1.5, 2, 3, 4, 320),),
    resources=(LOGO,),
    validators=Validators('"1"', None, "digest", "key", None, (Dependency(LOGO, "e", None, "d"),)),
    trace=Trace(fetched=True, encoding="cp932", template="0a1b2c3d"),
)
SNAPSHOT = Snapshot.of("<p>茶</p>")


def is_external(url):
    return url == AWAY


def run(number):
    counts = Counts(pages=number)
    return Run(number=number, mode=RunMode.FULL, started=NOW, finished=NOW, counts=counts)


@pytest.fixture(params=[TarArchiveStore, MemoryArchiveStore])
def store(request):
    return request.param()


@pytest.fixture
def path(store, tmp_path):
    path = tmp_path / "site.nitpicker"
    with store.create(path, SETTINGS, False) as work:
        work.pages.save([Version(PAGE, SNAPSHOT)], is_external, {OTHER: f"{OTHER}?"})
        work.log.add_run(run(1))
        work.publish()
    return path


@pytest.fixture
def work(store, path):
    with store.edit(path, SIZE) as work:
        yield work


def test_what_is_published_is_read_back(store, path):
    with store.read(path, SIZE) as archive:
        assert archive.settings == SETTINGS
        assert list(archive.pages.scan()) == [PAGE, Page(OTHER), Page(AWAY, is_external=True)]
        assert archive.pages.snapshot(HOME).html() == "<p>茶</p>"
        assert archive.pages.summaries([OTHER, LOGO])[OTHER].request == f"{OTHER}?"
        scanned = {summary.url: summary for summary in archive.pages.scan_summaries()}
        assert scanned == archive.pages.summaries(archive.pages.urls())
        assert archive.pages.urls(f"{HOME}/") == [OTHER]
        assert (archive.log.runs(), archive.problems()) == ([run(1)], [])


def test_saving_a_page_again_never_doubles_its_rows(work):
    work.pages.save([Version(PAGE)], is_external)
    assert work.pages.load([HOME]) == {HOME: PAGE}
    assert work.pages.snapshot(HOME) == SNAPSHOT


def test_clearing_a_page_drops_anchors_images_and_referrers_but_no_resource(work):
    cleared = PAGE._replace(scraped=False, links=(), images=(), resources=())
    work.pages.save([Version(cleared)], is_external)
    assert work.pages.load([HOME]) == {HOME: cleared}
    assert list(work.resources.resources()) == [Resource(LOGO, False)]


def test_referrers_include_links_through_a_redirect(work):
    hop = Redirect(AWAY, AWAY, 302)
    work.pages.save([Version(Page(OTHER, scraped=True, redirect=hop))], is_external)
    assert work.pages.redirects() == {OTHER: hop}
    assert work.pages.referrers([AWAY]) == {
        AWAY: [(HOME, "B", OTHER), (HOME, "", AWAY), (HOME, "B", OTHER)]
    }


@pytest.mark.parametrize(("status", "kept"), [(304, {"server": "x"}), (200, {})])
def test_a_confirmation_refreshes_headers_and_validators(work, status, kept):
    answer = Answer(status, headers={"etag": '"2"'})
    work.pages.refresh({HOME: NotModified(answer, Validators('"2"'))})
    page = work.pages.load([HOME])[HOME]
    assert (page.status, page.answer.headers) == (200, {**kept, "etag": '"2"'})
    assert page.validators == Validators('"2"')


def test_the_frontier_returns_each_url_once(work):
    frontier = work.frontier
    frontier.open()
    assert [entry.purpose for entry in frontier.choose({HOME: Purpose.PAGE}, 0)] == [Purpose.PAGE]
    assert {entry.summary.url for entry in frontier.follow_links([HOME], 1)} == {OTHER, AWAY}
    assert [known.url for known in frontier.follow_resources([HOME])] == [LOGO]
    assert (frontier.follow_links([HOME], 1), frontier.follow_resources([HOME])) == ([], [])
    assert frontier.unreached() == [HOME]
    frontier.finish({HOME: TurnResult.SAME, AWAY: TurnResult.FAILED}, NOW)
    frontier.finish_resources([LOGO])
    pages, resources = frontier.waiting()
    assert ([(entry.summary.url, entry.depth) for entry in pages], resources) == ([(OTHER, 1)], [])
    assert frontier.unreached() == []
    work.sitemap.update({HOME: "2026", AWAY: None})
    assert work.sitemap.entries() == {HOME: ("2026", NOW), AWAY: (None, None)}


def test_events_are_filtered(work):
    added = Event(1, NOW, HOME, EventKind.ADDED)
    gone = Event(2, NOW, OTHER, EventKind.GONE, (Change("status", 200, 404),))
    work.log.append([added, gone])
    assert work.log.events() == [added, gone]
    assert work.log.events(2) == work.log.events(url=OTHER) == [gone]
    assert work.log.events(last_run=1) == work.log.events(kinds=[EventKind.ADDED]) == [added]


@pytest.mark.parametrize("count", [1, 500])
def test_an_event_of_any_length_comes_back_whole(work, count):
    links = [Change("links", None, (f"{OTHER}/{n}", "茶"), region="main") for n in range(count)]
    items = (Change("title", "Old", None, harmful=True), Change("text", "a", "b"), *links)
    edited = Event(1, NOW, HOME, EventKind.CHANGED, title="Home").with_items(items)
    gone = Event(
        1, NOW, OTHER, EventKind.GONE, (Change("status", 200, 404),), used_by=[HOME] * count
    )
    work.log.append([edited, gone])
    first, second = work.log.events()
    assert (first, first.items, first.title) == (edited, items, "Home")
    assert (second, second.used_by) == (gone, gone.used_by)


def rewritten(number):
    lines = (f"Line {line} of page {number} is about tea. " * 10 for line in range(100))
    items = [Change("status", 404, 200), *(Change("text", line, line.upper()) for line in lines)]
    return Event(1, NOW, f"{OTHER}/{number}", EventKind.CHANGED).with_items(items)


def test_long_events_are_held_in_less_memory_than_their_text(work):
    work.log.append([rewritten(number) for number in range(400)])
    tracemalloc.start()
    try:
        events = work.log.events()
        assert all(event.new("status") == 200 for event in events)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < sum(len(side) for event in events for side in event.changes["text"]) / 2


def test_a_long_event_outlives_the_version_that_it_was_packed_against(work):
    work.log.add_run(run(2))
    written = replace(rewritten(1), run=2, url=HOME)
    work.history.keep(2, [Version(PAGE, Snapshot.of(written.changes["text"][0]))])
    work.log.append([written])
    work.history.drop_before(2)
    [event] = work.log.events()
    assert pickle.loads(pickle.dumps(event)) == event == written


def test_history_returns_the_version_that_a_run_left(work):
    for number in (2, 3, 4):
        work.log.add_run(run(number))
    work.history.keep(3, [Version(PAGE, SNAPSHOT)])
    kept = Version(PAGE._replace(validators=Validators(digest="digest")), SNAPSHOT)
    assert [work.history.version_after(HOME, n) for n in (1, 2, 3)] == [kept, kept, None]
    assert work.history.replaced_since(2) == [HOME]
    work.history.drop_before(3)
    assert work.history.version_after(HOME, 1) is None
    assert [entry.number for entry in work.log.runs()] == [3, 4]


def test_unpublished_work_leaves_the_archive_alone(store, path):
    with store.edit(path, SIZE) as work:
        work.properties.save_options(SavedOptions(twins=["www.a.test"]))
        work.commit()
    with store.read(path, SIZE) as archive:
        assert archive.properties.options() == SavedOptions()
    with pytest.raises(ArchiveError, match="no unfinished work"), store.resume(path, SIZE, False):
        pass


def test_resumed_work_has_what_was_committed_and_no_more(store, path):
    with store.edit(path, SIZE) as work:
        work.make_resumable()
        work.pages.save([Version(PAGE, Snapshot.of("committed"))], is_external)
        work.commit()
        work.pages.save([Version(PAGE, Snapshot.of("lost"))], is_external)
    with pytest.raises(ArchiveError, match="unfinished work"), store.edit(path, SIZE):
        pass
    with store.resume(path, SIZE, False) as work:
        work.publish()
    with store.read(path, SIZE) as archive:
        assert archive.pages.snapshot(HOME).html() == "committed"


def test_a_second_writer_is_kept_out_but_a_reader_is_not(store, path, work):
    with pytest.raises(ArchiveLockedError), store.edit(path, SIZE):
        pass
    with store.read(path, SIZE) as archive:
        assert archive.settings == SETTINGS


def test_an_archive_is_not_overwritten_by_accident(store, path):
    with pytest.raises(ArchiveError, match="exists"), store.create(path, SETTINGS, False):
        pass


def test_analysis_stays_until_it_is_replaced(store, path):
    with store.edit(path, SIZE) as work:
        assert work.set_analysis({"report.json": b"{}"}) is False
        work.publish()
    with store.edit(path, SIZE) as work:
        work.publish()
    with store.edit(path, SIZE) as work:
        assert work.analysis() == {"report.json": b"{}"}
        assert work.set_analysis({}) is True
