"""The event of a rewritten page shares its text with the snapshots, and always reads the same."""

import random

import pytest

from nitpicker import Options, create_service
from tests.support.archives import Stored, editing_database
from tests.support.server import html

SIZES = "SELECT length(rest) + length(details) AS size FROM events WHERE run > 1 ORDER BY run"


def text(week):
    return "\n".join(random.Random(f"{week}/{line}").randbytes(100).hex() for line in range(100))


def page(week, markup="<p>"):
    return html(f"Week {'abcdef'[week]}", text(week).replace("\n", markup))


class Site:
    """It has been crawled in week 1, and rewritten in weeks 2 and 3."""

    def __init__(self, server, archive):
        self.server, self.archive, self.service = server, archive, create_service()
        self.service.crawl_sync(server.url, archive)
        self.told = [*self.update(page(2)), *self.update(page(3))]

    def update(self, route, **options):
        self.server.routes["/"] = route
        return self.service.update_sync(self.archive, options=Options(**options)).events

    def events(self, archive=None):
        return self.service.changes(archive or self.archive, since=1).events


@pytest.fixture
def site(serve, tmp_path):
    return Site(serve({"/": page(1)}), tmp_path / "site.nitpicker")


def test_only_the_latest_event_of_a_page_stores_text_and_only_its_new_text(site):
    earlier, latest = (row["size"] for row in Stored(site.archive).rows(SIZES))
    assert earlier < 0.1 * len(text(2))
    assert latest < 0.6 * len(text(3))
    assert [event.changes["text"] for event in site.events()] == [
        [text(1), text(2)],
        [text(2), text(3)],
    ]
    assert site.events() == site.told
    assert site.events()[0].new("title") == "Week c"
    assert site.service.verify(site.archive) == []


def test_events_read_the_same_after_new_markup_and_new_ignore_rules(site):
    assert not site.update(page(3, "<p><!-- built anew -->"))
    latest = site.update(page(4), ignore_text=[text(2)[:20], text(3)[:20]])
    assert site.events() == [*site.told, *latest]


def test_events_read_the_same_in_an_export_and_after_pruning(site, tmp_path):
    export = site.service.export(site.archive, 2, tmp_path / "then.nitpicker")
    assert site.events(export) == site.told[:1]
    latest = site.update(page(4))
    site.service.prune(site.archive, keep=2)
    kept = [site.service.changes(site.archive, run=run).events[0] for run in (3, 4)]
    assert kept == [site.told[1], *latest]
    assert site.service.verify(site.archive) == site.service.verify(export) == []


def test_a_damaged_event_does_not_stop_the_next_update(site):
    with editing_database(site.archive) as db:
        db.execute("UPDATE events SET rest = x'00' WHERE run = 3")
    [event] = site.update(page(4))
    assert event.changes["text"] == [text(3), text(4)]
    assert site.service.verify(site.archive) == [
        "1 row(s) of events have details that cannot be read"
    ]
