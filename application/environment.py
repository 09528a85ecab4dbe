"""The adapters that the use cases run on."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from nitpicker.domain.config.settings import Options, Parser
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.ports.analysis import AnalysisTools
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.jobs import JobLog
from nitpicker.domain.ports.network import Fetcher, Resolver, Visitor
from nitpicker.domain.ports.notifier import Notifier
from nitpicker.domain.ports.reporting import (
    IndexWriter,
    RelaunchWriter,
    ReportWriter,
    Spreadsheets,
    TableWriter,
)
from nitpicker.domain.ports.storage import ArchiveStore
from nitpicker.domain.text.words import Words
from nitpicker.domain.visual.viewer import ImageProcessor, Viewer


@dataclass(frozen=True, slots=True, kw_only=True)
class Environment:
    """All ports, as one value.

    The callables build what depends on a run's options, or is slow to import. `find_browser` takes
    the `browser_path` option and returns a program's path, if there is one. `can_render` says
    whether a run with these options has a browser to render in, and `can_view` whether it has all
    that the visual check needs. The writers are keyed by extension, and one of tables wins.
    `no_more_open_than` takes an archive and the file that is written from it meanwhile.
    """

    store: ArchiveStore
    resolver: Resolver
    clock: Clock
    reader_for: Callable[[Parser], PageReader]
    open_fetcher: Callable[[Plan], AbstractAsyncContextManager[Fetcher]]
    open_visitor: Callable[[Plan], AbstractAsyncContextManager[Visitor]]
    find_browser: Callable[[str | None], str | None]
    can_render: Callable[[Options], bool]
    can_view: Callable[[Options], bool]
    open_viewer: Callable[[Plan], AbstractAsyncContextManager[Viewer]]
    image_processor: Callable[[], ImageProcessor]
    report_writers: Mapping[str, Callable[[], ReportWriter]]
    table_writers: Mapping[str, Callable[[], TableWriter]]
    relaunch_writer: Callable[[], RelaunchWriter]
    read_workbook: Callable[[bytes, str], Sequence[tuple[int, Sequence[str]]]]
    no_more_open_than: Callable[[Path, Path], AbstractContextManager[None]]
    analysis_tools: Callable[[], AnalysisTools]
    sheets: Callable[[], Spreadsheets]
    words_in: Callable[[str], Words]
    notifier: Callable[[], Notifier]
    jobs: JobLog
    index_writer: Callable[[], IndexWriter]
