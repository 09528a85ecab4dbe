"""Cancels runs at their await points. `python -m tests.support.cancels 500` does it at length."""

import asyncio
import os
import random
import shutil
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import anyio

from nitpicker import AnalysisOptions, MemoryFetcher, create_service
from tests.support.archives import Stored
from tests.support.memory import SITE, FakeResolver
from tests.support.server import html

JOBS = ("crawl", "update", "analysis")
WAYS = ("asyncio", "asyncio, again and again", "anyio on asyncio", "anyio on trio")
LINKS = AnalysisOptions(plugins=["links"], cache=False)
_fsync = os.fsync


def edition(number):
    pages = {f"{SITE}/{n}": html(f"Page {n}", f"<p>{n * number}</p>", "/lost") for n in range(3)}
    return {SITE: html("Home", "", *pages), **pages}


class CancelAt:
    """Awaits a coroutine, and calls `cancel` when it is about to wait for the nth time."""

    def __init__(self, coroutine, point, cancel):
        self._coroutine, self._point, self._cancel = coroutine, point, cancel
        self.points = 0

    def __await__(self):
        step, value = self._coroutine.send, None
        while True:
            try:
                waited_for = step(value)
            except StopIteration as end:
                return end.value
            self.points += 1
            if self.points == self._point:
                self._cancel()
            try:
                step, value = self._coroutine.send, (yield waited_for)
            except BaseException as error:
                step, value = self._coroutine.throw, error


class Trial:
    """One job on a real file. Syncing is slow, so that a save is under way when it is cancelled."""

    def __init__(self, job, folder):
        self.job, self.archive, self._first = job, folder / "site.nitpicker", folder / "first"
        self._fetcher = MemoryFetcher(edition(1))
        self._service = create_service(fetcher=self._fetcher, resolver=FakeResolver())
        self._syncing = threading.Event()
        self._service.crawl_sync(SITE, self.archive)
        shutil.move(self.archive, self._first)
        self._fetcher.replies = edition(2)
        self._reset()
        anyio.run(self._start)
        self._expected = self._outcome()

    def run(self, way, point, delay=0):
        """Return what the cancel left, or None if the job ended before that await point."""
        self._reset()
        with patch("os.fsync", self._slow_fsync):
            backend = "trio" if "trio" in way else "asyncio"
            left = anyio.run(self._cancel_and_go_on, way, point, delay, backend=backend)
        assert self._service.verify(self.archive) == []
        assert self._outcome() == self._expected
        assert sorted(path.name for path in self.archive.parent.iterdir()) == [
            "first",
            self.archive.name,
        ]
        return left

    async def _cancel_and_go_on(self, way, point, delay):
        before = self._stored()
        watched = await (_by_scope if "anyio" in way else _natively)(
            self._start(), point, delay, way
        )
        assert not self._syncing.is_set(), "the save has outlived its caller"
        is_old = self._stored() == before
        # The second writer starts at once, on the same event loop.
        if (self.archive.parent / f".{self.archive.name}.work/unfinished.json").exists():
            await self._service.resume(self.archive)
        elif is_old:
            await self._start()
        return ("old archive" if is_old else "new archive") if watched.points >= point else None

    def _start(self):
        if self.job == "crawl":
            return self._service.crawl(SITE, self.archive)
        if self.job == "update":
            return self._service.update(self.archive)
        return self._service.analyze_async(self.archive, LINKS)

    def _reset(self):
        self.archive.unlink(missing_ok=True)
        if self.job != "crawl":
            shutil.copyfile(self._first, self.archive)

    def _stored(self):
        return self.archive.read_bytes() if self.archive.exists() else None

    def _outcome(self):
        stored = Stored(self.archive)
        return stored.picture(), stored.events(), stored.files.get("analysis/report.json")

    def _slow_fsync(self, descriptor):
        self._syncing.set()
        time.sleep(0.02)
        _fsync(descriptor)
        self._syncing.clear()


async def _by_scope(coroutine, point, delay, _way):
    with anyio.CancelScope() as scope:

        def cancel():
            scope.deadline = anyio.current_time() + delay

        await (watched := CancelAt(coroutine, point, cancel))
    return watched


async def _natively(coroutine, point, delay, way):
    loop = asyncio.get_running_loop()

    def cancel():
        if task.cancel() and "again" in way:
            loop.call_later(0.001, cancel)

    watched = CancelAt(
        coroutine, point, lambda: loop.call_later(delay, cancel) if delay else cancel()
    )
    task = asyncio.ensure_future(watched)
    with suppress(asyncio.CancelledError):
        await task
    return watched


def cancel_at_random(cancels, seed=0):
    rng, tally = random.Random(seed), Counter()
    with TemporaryDirectory() as name:
        trials = []
        for job in JOBS:
            Path(name, job).mkdir()
            trials.append(Trial(job, Path(name, job)))
        while tally.total() < cancels:
            trial, delay = rng.choice(trials), rng.choice([0, rng.uniform(0, 0.05)])
            if left := trial.run(rng.choice(WAYS), rng.randint(1, 30), delay):
                tally[left] += 1
    return tally


if __name__ == "__main__":
    print("cancels that left a whole archive:", dict(cancel_at_random(int(sys.argv[1]))))
