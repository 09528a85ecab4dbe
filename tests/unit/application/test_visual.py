"""The visual check as a step of a site's job, with a stand-in for the browser."""

from dataclasses import replace
from itertools import cycle

import pytest

from nitpicker import FetchError, UsageError
from nitpicker.domain.reporting.gallery import Gallery
from tests.support.jobs import Client
from tests.support.memory import SITE, file, report_of, response
from tests.support.server import html
from tests.support.viewer import FakeViewer, sight

HEAD = '<link rel=stylesheet href="/s.css"><script src="/s.js"></script>'
HIDDEN = sight(["Tea"], ["Order now"])


@pytest.fixture
def client(tmp_path):
    pages = {"/": html("Home", "", "/a", "/b", head=HEAD)}
    pages |= {f"/{name}": html(name, name, head=HEAD) for name in "ab"}
    pages |= {"/s.css": file("a{}"), "/s.js": file("", "text/javascript")}
    client = Client(tmp_path, pages, FakeViewer())
    client.run()
    client.outbox.take()
    return client


def visual(result):
    return [(f.state, f.rule, f.checked) for f in result.news.findings if f.analyzer == "visual"]


def looks_of(client, archive=None):
    with client.world.store.read(archive or client.archive) as opened:
        return opened.looks.all()


def hide(client):
    client.viewer.rest, client.viewer.colour = HIDDEN, "grey"
    return client.week({"/s.css": file("a{display:none}")})


def test_harm_is_told_once_under_its_file_and_stays_open_until_it_is_mended(client):
    result = hide(client)
    [found], [cause] = result.visual.findings, result.news.causes
    assert len(found.urls) == 3 and found.is_open_harm and result.met == ["harmful", "new-error"]
    assert cause.harmful and cause.urls[0] == f"{SITE}/s.css"
    [(_, body)] = client.outbox.take()
    assert body.count('no longer see "Order now"') == 1

    result = client.week()
    assert visual(result) == [("open", "hidden-content", True)]
    assert not result.met and result.verdict.level == "action"

    client.viewer.rest = sight()
    result = client.week({"/s.css": file("a{}")})
    assert visual(result) == [("fixed", "hidden-content", True)] and result.verdict.level == "ok"
    assert [cause.run for cause in report_of(client.world, since=1).mended] == [2]


def test_a_fault_that_a_second_load_does_not_show_is_none(client):
    sights = cycle([sight(["Tea"], ["Order now"], ["E"], overflow=99), sight()])
    client.viewer.pages["/a"] = lambda: next(sights)
    client.world.update()
    assert visual(client.run("parallels = 1")) == []


def test_a_crash_gets_its_rule_when_the_crawl_is_refused(client):
    client.viewer.rest = sight([], errors=["TypeError: no cart"])
    result = client.week({"/": response("", 500)})
    assert result.error and not result.run
    assert visual(result) == [("new", "script-error", True)] and result.met == ["new-error"]


def test_a_wall_mends_nothing(client):
    hide(client)
    client.viewer.rest = sight(["Log in"])
    assert visual(client.week({"/": response("", 500)}))[0][:2] == ("open", "hidden-content")


def test_a_page_that_cannot_be_seen_keeps_its_finding_and_the_site_incomplete(client):
    def hang():
        raise FetchError("a script was still running")

    client.viewer.pages["/a"] = hang
    assert client.week().verdict.level == "incomplete"
    client.viewer.pages["/a"] = HIDDEN
    assert not client.week().verdict.gaps
    client.viewer.pages["/a"] = hang
    assert visual(client.week()) == [("open", "hidden-content", False)]


def test_a_check_that_has_lost_its_browser_is_missed_until_it_is_turned_off(client):
    hide(client)
    client.service._environment = replace(client.service._environment, can_view=lambda _: False)
    result = client.week()
    assert result.verdict.gaps == ["These checks did not run: visual."]
    assert visual(result) == [("open", "hidden-content", False)]
    assert any(found.is_open_harm for found in result.news.findings)
    client.top = "visual = false"
    assert client.week().verdict.level == "ok"


def test_the_lack_of_a_browser_is_said_once(tmp_path):
    client = Client(tmp_path, {"/": html("Home")}, FakeViewer())
    client.service._environment = replace(client.service._environment, can_view=lambda _: False)
    assert any("install Chromium" in warning for warning in client.run().warnings)
    assert not client.week().warnings and client.result.verdict.level == "ok"


def test_named_pages_are_opened_unless_they_are_excluded_or_foreign(client):
    client.top = '[visual]\npages = ["/landing", "/b"]'
    client.viewer.opened.clear()
    client.week({"/landing": html("Landing")}, crawl='exclude = ["/b"]')
    assert set(client.viewer.opened) == {"/", "/a", "/landing"}
    assert f"{SITE}/landing" in client.service.visual_sync(client.file).pages
    with pytest.raises(UsageError, match="own pages"):
        client.service.visual_sync(client.archive, ["https://b.test/"])


def test_a_check_by_hand_finds_harm_without_an_update_and_the_job_tells_it(client):
    client.viewer.rest = sight(overflow=500)
    assert client.service.visual_sync(client.archive).found_harm
    assert not client.service.visual_sync(client.archive).found_harm
    assert client.week().met == ["new-error"]


def test_a_picture_is_kept_only_for_a_change_of_look(client):
    assert client.week().visual.pictures == 0
    client.viewer.dots = 8  # a date
    assert client.week().visual.pictures == 0
    colours = cycle(["red", "blue", "green"])  # a picture at random
    client.viewer.colour = lambda: next(colours)
    assert client.week(crawl="parallels = 1").visual.pictures == 0

    client.viewer.colour = "white"
    assert client.service.visual_sync(client.archive).pictures == 0
    assert client.week({"/a": html("a", "Edited", head=HEAD)}).visual.pictures == 2

    client.viewer.colour = "pink"
    result = client.week({"/s.css": file("a{color:pink}")})
    assert result.visual.pictures == 2 and not result.met
    report = report_of(client.world)
    pairs = Gallery(report).of_cause(report.causes[0])
    assert [(pair.after.run, pair.after.width) for pair in pairs] == [(6, 1280), (6, 390)]


def test_prune_keeps_the_pictures_of_open_harm_and_export_drops_later_ones(client, tmp_path):
    client.week()
    [found] = hide(client).visual.findings
    client.week()
    client.week()
    old = client.service.export(client.archive, 2, tmp_path / "old.nitpicker")
    assert {look.run for look in looks_of(client, old)} == {1, 2}
    client.service.prune(client.archive, 1)
    assert 1 not in {look.run for look in looks_of(client)}
    pair = Gallery(report_of(client.world)).of_finding(found.id)[0]
    assert (pair.before.run, pair.after.run) == (2, 3)
    assert visual(client.week()) == [("open", "hidden-content", True)]


def test_a_rule_can_be_turned_off_and_a_finding_accepted(client):
    [found] = hide(client).visual.findings
    client.service.accept(client.archive, [found.id], "on purpose")
    assert visual(client.week()) == [("accepted", "hidden-content", True)]
    client.viewer.rest = sight(overflow=500)
    result = client.run('[analyze.rules]\nhorizontal-overflow = "off"')
    assert [found.rule for found in result.visual.findings] == ["hidden-content"] and not result.met


def test_a_crash_that_empties_a_page_does_not_mend_its_overflow(client):
    client.viewer.rest = sight(overflow=500)
    client.week()
    client.viewer.rest = sight([], errors=["TypeError: no cart"])
    assert ("open", "horizontal-overflow") in [found[:2] for found in visual(client.week())]
