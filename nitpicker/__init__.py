"""Crawl a web site into one archive, update it in place, and see what changed.

The names in `__all__` are the whole public API. Each is imported on first use,
so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nitpicker.adapters.memory.fetcher import MemoryFetcher as MemoryFetcher
    from nitpicker.adapters.memory.store import MemoryArchiveStore as MemoryArchiveStore
    from nitpicker.adapters.readers.soup import SoupReader as SoupReader
    from nitpicker.application.analysis.results import AnalysisResult as AnalysisResult
    from nitpicker.application.analysis.results import PipelineResult as PipelineResult
    from nitpicker.application.past.changes import ChangeReport as ChangeReport
    from nitpicker.application.past.page_diff import PageDiff as PageDiff
    from nitpicker.application.results import Progress as Progress
    from nitpicker.application.results import RunResult as RunResult
    from nitpicker.application.service import NitpickerService as NitpickerService
    from nitpicker.domain.analysis.analyzer import Analyzer as Analyzer
    from nitpicker.domain.analysis.analyzer import Cell as Cell
    from nitpicker.domain.analysis.analyzer import Finding as Finding
    from nitpicker.domain.analysis.analyzer import PageResult as PageResult
    from nitpicker.domain.analysis.analyzer import Severity as Severity
    from nitpicker.domain.analysis.options import AnalysisOptions as AnalysisOptions
    from nitpicker.domain.analysis.stored import Violation as Violation
    from nitpicker.domain.credentials import Credentials as Credentials
    from nitpicker.domain.dom import PageReader as PageReader
    from nitpicker.domain.errors import ArchiveError as ArchiveError
    from nitpicker.domain.errors import ArchiveLockedError as ArchiveLockedError
    from nitpicker.domain.errors import FetchError as FetchError
    from nitpicker.domain.errors import NitpickerError as NitpickerError
    from nitpicker.domain.errors import RunRefusedError as RunRefusedError
    from nitpicker.domain.errors import UsageError as UsageError
    from nitpicker.domain.events import Counts as Counts
    from nitpicker.domain.events import Event as Event
    from nitpicker.domain.events import EventKind as EventKind
    from nitpicker.domain.events import Run as Run
    from nitpicker.domain.events import RunMode as RunMode
    from nitpicker.domain.limits import Limits as Limits
    from nitpicker.domain.ports import Fetcher as Fetcher
    from nitpicker.domain.settings import Options as Options
    from nitpicker.domain.storage import ArchiveStore as ArchiveStore
    from nitpicker.domain.storage import PageRepository as PageRepository
    from nitpicker.domain.targets import Selection as Selection
    from nitpicker.domain.visits import Request as Request
    from nitpicker.domain.visits import Response as Response
    from nitpicker.entrypoints.container import create_service as create_service

_EXPORTS = {
    "adapters.memory.fetcher": ("MemoryFetcher",),
    "adapters.memory.store": ("MemoryArchiveStore",),
    "adapters.readers.soup": ("SoupReader",),
    "application.analysis.results": ("AnalysisResult", "PipelineResult"),
    "application.past.changes": ("ChangeReport",),
    "application.past.page_diff": ("PageDiff",),
    "application.results": ("Progress", "RunResult"),
    "application.service": ("NitpickerService",),
    "domain.analysis.analyzer": ("Analyzer", "Cell", "Finding", "PageResult", "Severity"),
    "domain.analysis.options": ("AnalysisOptions",),
    "domain.analysis.stored": ("Violation",),
    "domain.credentials": ("Credentials",),
    "domain.dom": ("PageReader",),
    "domain.errors": (
        "ArchiveError",
        "ArchiveLockedError",
        "FetchError",
        "NitpickerError",
        "RunRefusedError",
        "UsageError",
    ),
    "domain.events": ("Counts", "Event", "EventKind", "Run", "RunMode"),
    "domain.limits": ("Limits",),
    "domain.ports": ("Fetcher",),
    "domain.settings": ("Options",),
    "domain.storage": ("ArchiveStore", "PageRepository"),
    "domain.targets": ("Selection",),
    "domain.visits": ("Request", "Response"),
    "entrypoints.container": ("create_service",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'nitpicker' has no attribute {name!r}")
        return getattr(import_module(f"nitpicker.{_MODULE_OF[name]}"), name)
