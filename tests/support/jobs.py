"""A site file's job on the in-memory adapters, with destinations that can fail."""

import json
from contextlib import suppress
from datetime import timedelta

from nitpicker import MemoryArchiveStore, create_service
from tests.support.memory import SITE, FakeResolver, World

HOOK = "json://x"


class Killed(BaseException):
    """Nothing catches it, so only what was saved outlives it."""


class Steps:
    """Kills the job at the `left`-th step from now, or at the first that is called `name`."""

    left = name = None

    def take(self, name):
        if self.left is not None:
            self.left -= 1
        if self.left == 0 or name == self.name:
            self.left = self.name = None
            raise Killed


class Outbox(list):
    """The messages that reached `HOOK`. `to` has those of every destination."""

    def __init__(self, steps):
        self.steps, self.down, self.to = steps, set(), {HOOK: self}

    def accepts(self, url):
        return url.startswith("json:")

    def send(self, url, title, body, is_alarm):
        self.steps.take("send")
        if url in self.down:
            return False
        self.to.setdefault(url, []).append((title, body))
        self.steps.take("sent")
        return True

    def take(self, url=HOOK):
        messages = self.to.get(url, [])
        taken, messages[:] = messages[:], []
        return taken


class _Archives(dict):
    def __init__(self, steps):
        self.steps, self.writes = steps, 0

    def __setitem__(self, path, contents):
        self.steps.take("save")
        super().__setitem__(path, contents)
        self.writes += 1
        self.steps.take("saved")


class Client:
    def __init__(self, folder, pages, viewer=None):
        self.viewer = viewer
        self.folder, self.file, self.archive = folder, folder / "tea.toml", folder / "tea.nitpicker"
        self.steps, store = Steps(), MemoryArchiveStore()
        store.archives = _Archives(self.steps)
        self.world, self.outbox = World(pages, store, self.archive), Outbox(self.steps)
        self.notify, self.top, self.report = [HOOK], "", "tea.xml"
        self.service = create_service(
            fetcher=self.world.fetcher,
            store=store,
            clock=self.world.clock,
            resolver=FakeResolver(),
            notifier=self.outbox,
            viewer=viewer,
        )

    def run(self, crawl="", flags=None, url=f'"{SITE}"'):
        top = f'url = {url}\nnotify = {json.dumps(self.notify)}\nreport = "{self.report}"'
        top += "" if self.viewer else "\nvisual = false"
        analyze = "[analyze]\naxe = false\nworkers = 0\ncache = false"
        self.file.write_text(f"{top}\n{self.top}\n{analyze}\n[crawl]\nretry = 0\n{crawl}")
        self.world.fetcher.requests.clear()
        site = self.service.read_site_file(self.file, flags)
        self.result = self.service.run_sync(site, on_progress=lambda _: self.steps.take("progress"))
        return self.result

    def week(self, pages=None, killed_at=None, crawl=""):
        """Edit the site and run the job a week later. One that is killed has no result."""
        self.world.clock.time += timedelta(days=7)
        self.world.edit(pages or {})
        setattr(self.steps, "left" if isinstance(killed_at, int) else "name", killed_at)
        try:
            with suppress(Killed):
                return self.run(crawl)
            return None
        finally:
            self.steps.left = self.steps.name = None

    def kinds(self, *arguments, **named):
        return {event.kind for event in self.run(*arguments, **named).run.events}
