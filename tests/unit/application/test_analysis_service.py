"""Choosing analyzers, keeping results, the cache and failures, on the in-memory adapters."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from nitpicker import (
    AnalysisOptions,
    Analyzer,
    Cell,
    PageResult,
    UsageError,
    create_service,
)
from nitpicker.adapters.analysis.cache import SqliteResultCache, cache_file
from tests.support.memory import SITE, World, short
from tests.support.server import html

WITHOUT_BROWSER = {"axe": False}


@pytest.fixture
def world():
    return World(
        {"/": html("Home", "", "/a", "/b"), "/a": html("A", "tea"), "/b": html("B")}
    ).crawl()


def analyze(world, *plugins, analyzers=None, config=None, **options):
    service = create_service(store=world.store, fetcher=world.fetcher, analyzers=analyzers)
    config = WITHOUT_BROWSER | (config or {})
    analysis = AnalysisOptions(plugins=plugins or None, config=config, **{"workers": 0} | options)
    return service.analyze(world.archive, analysis)


def files(world):
    return world.store.archives[world.archive].analysis


def report(world):
    return json.loads(files(world)["report.json"])


class Titles(Analyzer):
    columns = {"table": "Title"}
    seen = []

    def analyze(self, url, document):
        self.seen.append(short(url))
        return PageResult(cells={"table": Cell(document.title.extract().get_text())})


@pytest.fixture(autouse=True)
def seen():
    Titles.seen.clear()
    return Titles.seen


def test_the_three_files_have_the_originals_shapes(world):
    result = analyze(world)
    assert result.analyzers == ("links", "seo", "main-contents")
    stored = report(world)
    assert list(stored) == ["name", "pageData", "violations"] and stored["name"] == "general"
    assert files(world)["report.json"].decode() == json.dumps(stored, indent=2, ensure_ascii=False)
    assert json.loads(files(world)["table.json"]) == stored["pageData"]
    assert json.loads(files(world)["violations.json"]) == stored["violations"]
    assert " ".join(stored["violations"][0]) == "validator severity rule code message url"
    assert stored["violations"] == [violation.as_json() for violation in result.violations]


def test_one_analyzer_replaces_only_its_own_results(world):
    analyze(world, config={"search": {"keywords": ["old"]}})
    before = report(world)
    analyze(world, "@nitpicker/analyze-search", "seo", config={"search": {"keywords": ["tea"]}})
    after = report(world)
    assert after["violations"] == before["violations"]
    row = after["pageData"]["data"][f"{SITE}/a"]
    assert list(row) == list(after["pageData"]["headers"])
    assert list(row) == ["wordCount", "headings", "images", "table", "keyword:tea"]


def test_damaged_results_are_replaced_with_a_warning(world):
    files(world).update({"report.json": b'{"violations": [1]}', "other.txt": b"kept"})
    assert "damaged" in analyze(world, "seo").warnings[0]
    assert report(world)["violations"] and files(world)["other.txt"] == b"kept"


def test_a_third_party_gets_its_own_document_and_its_own_columns(world):
    analyze(world, analyzers={"one": Titles, "two": Titles})
    row = report(world)["pageData"]["data"][f"{SITE}/a"]
    assert row["one:table"] == row["two:table"] == {"value": "A"}
    assert row["table"]["value"] == 0


def test_a_third_party_cannot_take_a_built_in_name(world):
    result = analyze(world, analyzers={"seo": Titles, "keyword": Titles})
    assert len(result.warnings) == 2 and not Titles.seen


def test_after_an_update_only_changed_pages_are_read_and_results_are_equal(world, seen):
    analyze(world, analyzers={"titles": Titles})
    world.update({"/a": html("B", "coffee"), "/b": None})
    seen.clear()
    result = analyze(world, analyzers={"titles": Titles})
    cached = dict(files(world))
    assert (seen, result.reused) == (["/a"], 1)
    assert ("links", "broken-link", "error", 1) in result.rules()  # on the unchanged home page
    assert analyze(world, analyzers={"titles": Titles}, cache=False).reused == 0
    assert files(world) == cached


def test_other_options_or_another_version_miss_the_cache(world, monkeypatch):
    def reused(**options):
        return analyze(world, "t", analyzers={"t": Titles}, config={"t": options}).reused

    assert [reused(), reused(), reused(depth=2)] == [0, 3, 0]
    monkeypatch.setattr(Titles, "version", "2")
    assert reused() == 0


def test_a_damaged_cache_is_started_anew(world):
    expected = analyze(world).violations
    cache_file().write_bytes(b"not a database" * 100)
    result = analyze(world)
    assert result.violations == expected and "is damaged" in result.warnings[0]
    assert [analyze(world).reused, analyze(world).reused] == [0, 3]


def test_a_damaged_entry_is_a_miss(world):
    expected = analyze(world).violations
    with closing(sqlite3.connect(cache_file())) as db, db:
        db.execute("UPDATE results SET record = substr(record, 1, length(record) - 2)")
    result = analyze(world)
    assert (result.violations, result.reused) == (expected, 0)


def test_an_unwritable_cache_only_warns(world, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    result = analyze(world)
    assert result.violations and "without the cache" in result.warnings[0]


def test_the_cache_drops_what_is_not_used(tmp_path, monkeypatch):
    def on_day(day):
        monkeypatch.setattr(time, "time", lambda: day * 86_400)
        return closing(SqliteResultCache(tmp_path / "cache", pytest.fail))

    with on_day(1) as cache:
        cache.put(b"used", b"1")
        cache.put(b"unused", b"2")
    for day in (50, 100):
        with on_day(day) as cache:
            assert cache.get(b"used") == b"1"
    with on_day(101) as cache:
        assert cache.get(b"unused") is None


class FailsOnA(Analyzer):
    def analyze(self, url, document):
        if url.endswith("/a"):
            raise KeyError("price")
        return PageResult()


def test_a_failed_page_is_reported_and_tried_again(world):
    for _ in range(2):
        result = analyze(world, "picky", analyzers={"picky": FailsOnA})
        [violation] = result.violations
        assert (short(violation.url), violation.rule) == ("/a", "analysis-failed")
        assert result.warnings == (
            f"picky failed on 1 of 3 pages, first on {SITE}/a: KeyError: 'price'",
        )
    assert result.reused == 2 and result.reaches("error") and not result.reaches("critical")


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (None, "must return a PageResult"),
        (PageResult(cells={"other": Cell(1)}), "not among the analyzer's columns"),
        (PageResult(cells={"table": Cell([1])}), "must be a Cell of"),
        (PageResult(cells={"table": Cell(float("nan"))}), "not JSON compliant"),
    ],
)
def test_an_analyzer_that_fails_everywhere_keeps_its_earlier_results(world, returned, cause):
    class Wrong(Titles):
        def analyze(self, url, document):
            return returned

    analyze(world, "t", analyzers={"t": Titles})
    result = analyze(world, "t", "seo", analyzers={"t": Wrong})
    assert cause in result.failed["t"] and result.analyzers == ("seo",)
    assert report(world)["pageData"]["headers"] == {"t:table": "Title"}


def test_an_analyzer_that_cannot_be_made_does_not_stop_the_others(world):
    result = analyze(world, analyzers={"odd": dict})
    assert "not a subclass" in result.failed["odd"] and "seo" in result.analyzers


@pytest.mark.parametrize(
    ("plugins", "options", "message"),
    [
        (["@nitpicker/analyze-textlint"], {}, "no analyzer 'textlint'; choose from links, seo"),
        (["search"], {}, "search needs --search-keywords"),
        ([], {"config": {"search": {"keywords": ["/(/"]}}}, "not a regular expression"),
        ([], {"config": {"search": {"keywords": [7]}}}, "cannot look for the keyword 7"),
        ([], {"config": {"search": {"selectors": ["a["]}}}, "not a CSS selector"),
        ([], {"config": {"seo": {"maxTitleWidth": "60"}}}, "whole number"),
        ([], {"config": {"seo": "on"}}, "must be an object"),
        ([], {"workers": -1}, "--workers"),
        ([], {"page_timeout": 0}, "--page-timeout"),
    ],
)
def test_wrong_options_are_refused_and_nothing_is_saved(world, plugins, options, message):
    with pytest.raises(UsageError, match=message):
        analyze(world, *plugins, **options)
    assert not files(world)


def test_workers_give_the_results_of_the_calling_process():
    pages = {f"/{n}": html(f"Page {n % 40}", f"tea {n}", f"/{n + 1}#part") for n in range(70)}
    world = World({"/": html("Home", "", "/0"), **pages}).crawl()
    analyze(world, cache=False, workers=0)
    expected = dict(files(world))
    assert analyze(world, cache=False, workers=2).pages == 72
    assert files(world) == expected


def test_an_analyzer_that_always_crashes_is_given_up():
    class Crashes(Analyzer):
        def analyze(self, url, document):
            if not url.endswith("test"):
                os._exit(1)
            return PageResult()

    pages = {f"/{n}": html("Page") for n in range(7)}
    world = World({"/": html("Home", "", *pages), **pages}).crawl()
    result = analyze(world, "crashes", analyzers={"crashes": Crashes}, workers=1)
    untried = ["not tried" in violation.message for violation in result.violations]
    assert untried == [False] * 5 + [True] * 2
