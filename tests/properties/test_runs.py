"""The invariants of a run, on seeded random sites, against real archive files."""

import random

import pytest

from nitpicker import ArchiveError, Options
from nitpicker.adapters.archive.store import TarArchiveStore
from nitpicker.application.crawling import engine
from nitpicker.domain.changes.minor_events import without_minor
from tests.support.archives import Stored
from tests.support.memory import SITE, World, dropped, file, response, short
from tests.support.random_site import Model, RandomSite, without_noise

IMAGES = [*(file(data, "image/png") for data in "aaab"), response("", 404), dropped]


def world_of(site, path):
    return World(site.replies(), TarArchiveStore(), path)


def edit(site):
    for _ in range(site.rng.randint(0, 6)):
        site.edit()
    return site.replies()


@pytest.mark.parametrize("seed", range(15))
def test_an_update_equals_a_fresh_crawl(seed, tmp_path):
    site = RandomSite(random.Random(seed))
    updated = world_of(site, tmp_path / "updated.nitpicker").crawl()
    for run in range(4):
        updated.update(edit(site), force=True)
        fresh = world_of(site, tmp_path / f"fresh{run}.nitpicker").crawl()
        ours, theirs = (
            Stored(w.archive, SITE).picture(reached_only=True) for w in (updated, fresh)
        )
        assert ours.keys() == theirs.keys()
        for path, page in theirs.items():
            # A page that became skipped keeps what it had; a fresh crawl never saw that.
            compared = ("isSkipped", "skipReason", "links") if page["isSkipped"] else page
            assert {key: ours[path][key] for key in compared} == {
                key: page[key] for key in compared
            }


@pytest.mark.parametrize("seed", range(20))
def test_events_equal_the_edits_and_an_export_equals_its_run(seed, tmp_path):
    site = RandomSite(random.Random(seed), noisy=True)
    model = Model(site)
    world = world_of(site, tmp_path / "site.nitpicker").crawl(ignore_selectors=[".clock"])
    pictures = []
    for run in range(1, 8):
        if run > 1:
            edit(site)
            site.down = {path for path in model.may_go_down() if site.rng.random() < 0.15}
            world.update(site.replies(), force=True)
        expected = model.run()
        events = {short(e.url): without_minor(e) for e in world.result.events if not e.minor}
        assert {path: event.kind for path, event in events.items()} == {
            path: kind for path, (kind, _) in expected.items()
        }
        for path, (_, fields) in expected.items():
            assert fields is None or set(events[path].changes) == fields
        pictures.append(without_noise(Stored(world.archive, SITE).picture()))

    for run, picture in enumerate(pictures, 1):
        exported = world.service.export(world.archive, run, tmp_path / f"run{run}")
        assert without_noise(Stored(exported, SITE).picture()) == picture
        assert world.service.verify(exported) == []


class Killed(Exception):
    pass


def killed_after(visits):
    def listen(progress):
        nonlocal visits
        visits -= 1
        if visits < 0:
            raise Killed

    return listen


def run_with_kills(world, start, rng):
    attempt = start
    for _ in range(1000):
        try:
            return attempt(on_progress=killed_after(rng.randint(2, 8)))
        except Killed:
            attempt = lambda **hooks: world.service.resume_sync(world.archive, **hooks)  # noqa: E731
    raise ArchiveError("the run makes no headway")


@pytest.mark.parametrize("seed", range(10))
def test_killed_and_resumed_equals_uninterrupted(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_GATHERING_SECONDS", 0)
    monkeypatch.setattr(engine, "_SECONDS_PER_COMMIT", 0.001)
    rng = random.Random(seed)
    site = RandomSite(rng, size=24)
    calm = world_of(site, tmp_path / "calm.nitpicker").crawl(parallels=2)
    rough = world_of(site, tmp_path / "rough.nitpicker")
    service, archive = rough.service, rough.archive
    first = Options(retry=0, parallels=2)
    run_with_kills(
        rough, lambda **hooks: service.crawl_sync(SITE, archive, options=first, **hooks), rng
    )
    for _ in range(2):
        site.down = set(rng.sample(site.paths[1:], 2))
        replies = edit(site)
        calm.update(replies, force=True, image=False)
        rough.edit(replies)
        later = Options(force=True, image=False)
        result = run_with_kills(
            rough,
            lambda later=later, **hooks: service.update_sync(archive, options=later, **hooks),
            rng,
        )
        assert result.counts == calm.result.counts
    ours, theirs = Stored(archive, SITE), Stored(calm.archive, SITE)
    assert ours.picture() == theirs.picture()
    assert [ours.events(run) for run in (1, 2, 3)] == [theirs.events(run) for run in (1, 2, 3)]


def told(events):
    """What is minor in one run is proved to be noise in a later one."""
    events = (without_minor(event) for event in events if not event.minor)
    return {
        event.url: (event.kind, event.changes, event.subject, event.harmful) for event in events
    }


@pytest.mark.parametrize("seed", range(15))
def test_an_update_changes_diff_and_two_exports_agree(seed, tmp_path):
    site = RandomSite(random.Random(seed), noisy=True)
    world = world_of(site, tmp_path / "site.nitpicker").crawl(ignore_selectors=[".clock"])
    service, archive, results = world.service, world.archive, {}
    for run in range(2, 6):
        site.down = {path for path in site.paths[1:] if site.rng.random() < 0.1}
        files = {f"/{n}.png": site.rng.choice(IMAGES) for n in range(4)}
        world.update(edit(site) | {SITE + path: reply for path, reply in files.items()}, force=True)
        results[run] = world.result.events
    for run, events in results.items():
        old, new = (
            service.export(archive, n, tmp_path / f"{n}", force=True) for n in (run - 1, run)
        )
        assert told(service.changes(archive, run=run).events) == told(events)
        assert told(service.diff_archives(old, new).events) == told(events)
        for event in map(without_minor, (event for event in events if not event.minor)):
            if event.kind == "changed":
                found = service.diff(archive, event.url, to_run=run)
                assert found.changes == {f: v for f, v in event.changes.items() if f != "text"}
                sides = [
                    "\n".join(line.text for line in found.lines if line.sign == s) for s in "-+"
                ]
                assert sides == event.changes.get("text", ["", ""])
