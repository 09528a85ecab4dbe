"""A large site keeps less of itself in memory. With tiny bounds, a small one does the same."""

import sqlite3
import tarfile
from contextlib import closing

import pytest

from nitpicker import Limits, Options, create_service
from nitpicker.adapters.sqlite import row_ids
from nitpicker.application.crawling import admission, engine
from tests.support.server import html

PAGES = 121


def tree():
    def children(number):
        return [f"/{child}" for child in range(3 * number + 1, 3 * number + 4) if child < PAGES]

    return {f"/{n or ''}": html(f"Page {n}", "", "/", *children(n)) for n in range(PAGES)}


@pytest.fixture(autouse=True)
def tiny_bounds(monkeypatch):
    monkeypatch.setattr(admission, "_MOST_ROWS_HELD", 2)
    monkeypatch.setattr(engine, "_MOST_PAGES_UNDER_WAY", 5)
    monkeypatch.setattr(engine, "_SECONDS_PER_COMMIT", 0.001)
    monkeypatch.setattr(row_ids, "_MOST_CACHED", 3)


@pytest.mark.parametrize(("depth", "pages"), [(None, PAGES), (3, 40)])
def test_a_crawl_and_an_update_see_every_page(serve, tmp_path, depth, pages):
    site, service, archive = serve(tree()), create_service(), tmp_path / "site.nitpicker"
    options = Options(limits=Limits(max_depth=depth))
    assert service.crawl_sync(site.url, archive, options=options).counts.added == pages
    site.routes["/39"] = site.routes["/39"].replace("Page 39", "Sencha")
    update = service.update_sync(archive)
    assert [(event.url, event.kind) for event in update.events] == [(f"{site.url}/39", "changed")]
    assert update.counts.unchanged == pages - 1
    assert service.verify(archive) == []


def test_a_first_crawl_puts_the_index_of_links_back(serve, tmp_path):
    create_service().crawl_sync(serve(tree()).url, tmp_path / "site.nitpicker")
    with tarfile.open(tmp_path / "site.nitpicker") as tar:
        (tmp_path / "db").write_bytes(tar.extractfile("site/db.sqlite").read())
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        indexes = {row[1] for row in db.execute("PRAGMA index_list(anchors)")}
    assert indexes == {"anchors_pageid_index", "anchors_hrefid_index"}
