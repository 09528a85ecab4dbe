"""Several site files on the in-memory adapters, each with a host of its own."""

import json
from datetime import timedelta

from nitpicker import MemoryArchiveStore, create_service
from tests.support.jobs import HOOK, Outbox, Steps, _Archives
from tests.support.memory import FakeResolver, World
from tests.support.server import html

ABOUT = '<meta name="description" content="About {}">'


def page(title, text="", *links):
    return html(title, f"<p>{text}", *links, head=ABOUT.format(title))


class Agency:
    """A site has a home page that links to /a and /b."""

    def __init__(self, folder, names, notifier=None):
        self.folder, self.steps, store = folder, Steps(), MemoryArchiveStore()
        store.archives = _Archives(self.steps)
        self.world, self.outbox = World({}, store), notifier or Outbox(self.steps)
        self.service = create_service(
            fetcher=self.world.fetcher,
            store=store,
            clock=self.world.clock,
            resolver=FakeResolver(),
            notifier=self.outbox,
        )
        self.files = [self.write(name) for name in names]
        for name in names:
            self.edit(name, {"/": page(name, "", "/a", "/b"), "/a": page("A"), "/b": page("B")})

    def write(self, name, top="", notify=(HOOK,)):
        file = self.folder / f"{name}.toml"
        analyze = "[analyze]\naxe = false\nworkers = 0\ncache = false\n[crawl]\nretry = 0"
        url = f'url = "https://{name}.example/"\nnotify = {json.dumps(list(notify))}'
        file.write_text(f"{url}\nvisual = false\n{top}\n{analyze}")
        return file

    def edit(self, name, pages):
        self.world.edit({f"https://{name}.example{path}": one for path, one in pages.items()})

    def wait(self, days):
        self.world.clock.time += timedelta(days=days)

    def run(self, *names, **named):
        files = [self.folder / f"{name}.toml" for name in names] or self.files
        return self.service.run_all_sync(files, **named)

    def status(self, **named):
        return {site.name: site for site in self.service.status(self.files, **named)}
