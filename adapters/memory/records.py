"""The ports that keep an archive's records, and its sitemap, in memory."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import deepcopy

from nitpicker.adapters.memory.contents import MemoryTables
from nitpicker.domain.archive.events import Event, EventKind, Ignored, Run
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.archive.job_records import Deliveries, LatestChanges
from nitpicker.domain.archive.ledger import Ledger
from nitpicker.domain.archive.looks import Look, PageFacts
from nitpicker.domain.archive.page import Validators, Version
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.crawling.plan import RunState
from nitpicker.domain.crawling.sitemaps import SitemapEntry


class MemoryEventLog:
    """The EventLog port, on lists."""

    def __init__(self, contents: MemoryTables) -> None:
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

    def remove(self, run: int, urls: Collection[str]) -> None:
        contents, gone = self._contents, set(urls)
        contents.events = [e for e in contents.events if e.run != run or e.url not in gone]

    def ignore(self, ignored: Sequence[Ignored]) -> None:
        self._contents.ignored += ignored

    def ignored(self) -> list[Ignored]:
        return list(self._contents.ignored)

    def forget_ignored(self) -> None:
        self._contents.ignored = []

    def add_run(self, run: Run) -> None:
        contents = self._contents
        contents.runs.append(run)
        contents.rows_after_run[run.number] = (len(contents.pages), len(contents.resources))

    def runs(self) -> list[Run]:
        return list(self._contents.runs)


class MemoryHistory:
    """The History port, which keeps each replaced version whole."""

    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents
        self._versions = contents.versions
        self._row_numbers: dict[str, int] = {}

    def keep(self, run: int, versions: Sequence[Version]) -> None:
        for page, snapshot in versions:
            if page.trace.fetched or self.existed_after(page.url, run - 1):
                page = page._replace(validators=Validators(digest=page.validators.digest))
                self._versions.setdefault((page.url, run), Version(page, snapshot))

    def forget(self, run: int, urls: Collection[str]) -> None:
        for url in urls:
            self._versions.pop((url, run), None)

    def version_after(self, url: str, run: int) -> Version | None:
        later = [key for key in self._versions if key[0] == url and key[1] > run]
        return self._versions[min(later)] if later else None

    def replaced_since(self, run: int) -> list[str]:
        urls = dict.fromkeys(url for url, replaced_in in self._versions if replaced_in > run)
        return [url for url in urls if self.existed_after(url, run)]

    def existed_after(self, url: str, run: int) -> bool:
        pages = self._contents.rows_after_run.get(run, (None,))[0]
        if len(self._row_numbers) != len(self._contents.pages):
            self._row_numbers = {row: n for n, row in enumerate(self._contents.pages)}
        return url in self._row_numbers and (pages is None or self._row_numbers[url] < pages)

    def drop_after(self, run: int) -> None:
        contents = self._contents
        pages, resources = contents.rows_after_run[run]
        self._row_numbers = {}
        for url in list(contents.pages)[pages:]:
            del contents.pages[url]
        for url in list(contents.resources)[resources:]:
            del contents.resources[url]
        # A page that has since differed only by noise may name later rows.
        for url, page in contents.pages.items():
            contents.pages[url] = page._replace(
                links=tuple(link for link in page.links if link.url in contents.pages),
                references=tuple(named for named in page.references if named.url in contents.pages),
                resources=tuple(filter(contents.resources.__contains__, page.resources)),
            )
        MemoryFiles(contents).keep_only(lambda _, at: at <= run)
        self._keep_runs(range(1, run + 1))
        for key in [key for key in self._versions if key[1] > run]:
            del self._versions[key]

    def drop_before(self, run: int) -> None:
        contents = self._contents
        self._keep_runs(range(run, contents.runs[-1].number + 1))
        files = contents.files
        MemoryFiles(contents).keep_only(lambda url, at: not any(at < n <= run for n in files[url]))
        for url, replaced_in in list(self._versions):
            if replaced_in <= run and replaced_in != contents.pages[url].trace.last_good_until:
                del self._versions[url, replaced_in]

    def _keep_runs(self, numbers: range) -> None:
        contents = self._contents
        contents.runs = [run for run in contents.runs if run.number in numbers]
        contents.events = [event for event in contents.events if event.run in numbers]


class MemorySitemap:
    """The SitemapRepository port, on dictionaries."""

    def __init__(self, contents: MemoryTables) -> None:
        self._lastmods = contents.sitemap
        self._alternates = contents.alternates
        self._visited = contents.visited

    def urls(self) -> Iterator[str]:
        return iter(list(self._lastmods))

    def entries(self) -> dict[str, SitemapEntry]:
        visited = self._visited.get
        return {url: SitemapEntry(lastmod, visited(url)) for url, lastmod in self._lastmods.items()}

    def update(self, lastmods: Mapping[str, str | None], left: Collection[str] = ()) -> None:
        for url in left:
            self._lastmods.pop(url, None)
            self._alternates.pop(url, None)
        self._lastmods.update(lastmods)

    def alternates(self) -> dict[str, tuple[Alternate, ...]]:
        return {url: named for url, named in self._alternates.items() if named}

    def save_alternates(self, alternates: Mapping[str, tuple[Alternate, ...]]) -> None:
        self._alternates.update(alternates)


class MemoryLedger:
    """The LedgerRepository port, in memory."""

    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents

    def load(self) -> Ledger:
        return deepcopy(self._contents.ledger)

    def save(self, ledger: Ledger) -> None:
        self._contents.ledger = deepcopy(ledger)


class MemoryProperties:
    """The ArchiveProperties port, in memory.

    Its values can be edited, so each is copied on the way in and out.
    """

    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents

    def options(self) -> SavedOptions:
        return deepcopy(self._contents.options)

    def save_options(self, options: SavedOptions) -> None:
        self._contents.options = deepcopy(options)

    def inventory(self) -> dict[str, bool]:
        return dict(self._contents.inventory)

    def save_inventory(self, inventory: Mapping[str, bool]) -> None:
        self._contents.inventory = dict(inventory)

    def deliveries(self) -> Deliveries:
        return deepcopy(self._contents.deliveries)

    def save_deliveries(self, deliveries: Deliveries) -> None:
        self._contents.deliveries = deepcopy(deliveries)

    def latest_changes(self) -> LatestChanges:
        return deepcopy(self._contents.latest_changes)

    def save_latest_changes(self, changes: LatestChanges) -> None:
        self._contents.latest_changes = deepcopy(changes)

    def unfinished_run(self) -> RunState | None:
        return deepcopy(self._contents.unfinished_run)

    def save_unfinished_run(self, state: RunState | None) -> None:
        self._contents.unfinished_run = deepcopy(state)


class MemoryFiles:
    """The FileHistory port, which keeps each state of a file by its run."""

    def __init__(self, contents: MemoryTables) -> None:
        self._files = contents.files

    def load(self, urls: Collection[str], run: int | None = None) -> dict[str, File]:
        return {
            url: self._files[url][max(runs)]
            for url in urls
            if (runs := [at for at in self._files.get(url, ()) if run is None or at <= run])
        }

    def save(self, run: int, files: Sequence[File]) -> None:
        for file in files:
            self._files[file.url] = self._files.get(file.url, {}) | {run: file}

    def loads(self) -> dict[str, Sequence[str]]:
        return {url: file.loads for url, file in self.load(self._files).items() if file.loads}

    def changed_since(self, run: int) -> list[str]:
        return [url for url, states in self._files.items() if max(states, default=0) > run]

    def forget(self, run: int, urls: Collection[str]) -> None:
        self.keep_only(lambda url, at: at != run or url not in urls)

    def keep_only(self, is_kept: Callable[[str, int], bool]) -> None:
        for url, states in self._files.items():
            self._files[url] = {at: file for at, file in states.items() if is_kept(url, at)}


class MemoryLooks:
    """The LookRepository port, in memory."""

    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents

    def all(self) -> list[Look]:
        return [look for look, _ in self._contents.looks]

    def sight(self, look: Look) -> PageFacts | None:
        return next(sight for one, sight in self._contents.looks if one == look)

    def picture(self, digest: str) -> bytes:
        return self._contents.pictures.get(digest, b"")

    def add(self, looks: Sequence[tuple[Look, PageFacts]], pictures: Mapping[str, bytes]) -> None:
        self._contents.looks += looks
        self._contents.pictures |= pictures

    def keep_only(self, looks: Collection[Look]) -> None:
        contents = self._contents
        contents.looks = [pair for pair in contents.looks if pair[0] in looks]
        used = {look.picture.digest for look in self.all()}
        contents.pictures = {key: data for key, data in contents.pictures.items() if key in used}
