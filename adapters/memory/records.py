"""EventLog, History, SitemapRepository and Notes, in memory."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from nitpicker.adapters.memory.contents import Contents
from nitpicker.domain.events import Event, EventKind, Run
from nitpicker.domain.page import Validators, Version
from nitpicker.domain.storage import SitemapEntry


class MemoryEventLog:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents

    def append(self, events: Sequence[Event]) -> None:
        self._contents.events += events

    def events(
        self,
        first_run: int = 1,
        last_run: int | None = None,
        url: str | None = None,
        kinds: Collection[EventKind] = (),
    ) -> list[Event]:
        return [
            event
            for event in self._contents.events
            if first_run <= event.run <= (event.run if last_run is None else last_run)
            and url in (None, event.url)
            and (not kinds or event.kind in kinds)
        ]

    def count(self, run: int) -> dict[EventKind, int]:
        return dict(Counter(event.kind for event in self.events(run, run)))

    def add_run(self, run: Run) -> None:
        contents = self._contents
        contents.runs.append(run)
        contents.rows_after_run[run.number] = (len(contents.pages), len(contents.resources))

    def runs(self) -> list[Run]:
        return list(self._contents.runs)


class MemoryHistory:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._versions = contents.versions

    def keep(self, run: int, versions: Sequence[Version]) -> None:
        for page, snapshot in versions:
            if page.trace.fetched or self.existed_after(page.url, run - 1):
                page = page._replace(validators=Validators(digest=page.validators.digest))
                self._versions.setdefault((page.url, run), Version(page, snapshot))

    def version_after(self, url: str, run: int) -> Version | None:
        later = [key for key in self._versions if key[0] == url and key[1] > run]
        return self._versions[min(later)] if later else None

    def replaced_since(self, run: int) -> list[str]:
        urls = dict.fromkeys(url for url, replaced_in in self._versions if replaced_in > run)
        return [url for url in urls if self.existed_after(url, run)]

    def existed_after(self, url: str, run: int) -> bool:
        pages = self._contents.rows_after_run.get(run, (None,))[0]
        return url in list(self._contents.pages)[:pages]

    def drop_after(self, run: int) -> None:
        contents = self._contents
        pages, resources = contents.rows_after_run[run]
        for url in list(contents.pages)[pages:]:
            del contents.pages[url]
        for url in list(contents.resources)[resources:]:
            del contents.resources[url]
        self._keep_runs(range(1, run + 1))
        for key in [key for key in self._versions if key[1] > run]:
            del self._versions[key]

    def drop_before(self, run: int) -> None:
        contents = self._contents
        self._keep_runs(range(run, contents.runs[-1].number + 1))
        for url, replaced_in in list(self._versions):
            if replaced_in <= run and replaced_in != contents.pages[url].trace.last_good_until:
                del self._versions[url, replaced_in]

    def _keep_runs(self, numbers: range) -> None:
        contents = self._contents
        contents.runs = [run for run in contents.runs if run.number in numbers]
        contents.events = [event for event in contents.events if event.run in numbers]


class MemorySitemap:
    def __init__(self, contents: Contents) -> None:
        self._lastmods = contents.sitemap
        self._visited = contents.visited

    def entries(self) -> dict[str, SitemapEntry]:
        visited = self._visited.get
        return {url: SitemapEntry(lastmod, visited(url)) for url, lastmod in self._lastmods.items()}

    def update(self, lastmods: Mapping[str, str | None], left: Collection[str] = ()) -> None:
        for url in left:
            self._lastmods.pop(url, None)
        self._lastmods.update(lastmods)


class MemoryNotes:
    def __init__(self, contents: Contents) -> None:
        self._notes = contents.notes

    def get(self, key: str) -> Any:
        return json.loads(self._notes.get(key, "null"))

    def set(self, key: str, value: Any) -> None:
        self._notes[key] = json.dumps(value)
