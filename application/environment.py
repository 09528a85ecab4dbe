"""The adapters that the use cases run on."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from nitpicker.application.analysis.ports import AnalysisTools
from nitpicker.application.reporting.ports import ReportWriter
from nitpicker.domain.dom import PageReader
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Clock, Resolver, Visitor
from nitpicker.domain.settings import Parser
from nitpicker.domain.storage import ArchiveStore


@dataclass(frozen=True, slots=True, kw_only=True)
class Environment:
    """The callables build what depends on a run's options.

    `find_browser` takes the `browser_path` option and returns a program's path, if there is one.
    """

    store: ArchiveStore
    resolver: Resolver
    clock: Clock
    reader_for: Callable[[Parser], PageReader]
    open_visitor: Callable[[Plan], AbstractAsyncContextManager[Visitor]]
    find_browser: Callable[[str | None], str | None]
    report_writer_for: Callable[[str], ReportWriter]
    analysis_tools: Callable[[], AnalysisTools]
