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
    from nitpicker.application.history.changes import ChangeReport as ChangeReport
    from nitpicker.application.history.page_diff import PageDiff as PageDiff
    from nitpicker.application.reporting.querying import PageDetails as PageDetails
    from nitpicker.application.results import Progress as Progress
    from nitpicker.application.results import RunResult as RunResult
    from nitpicker.application.service import NitpickerService as NitpickerService
    from nitpicker.application.visual.use_case import VisualResult as VisualResult
    from nitpicker.application.workflows.site_run import SiteResult as SiteResult
    from nitpicker.domain.analysis.analyzer import Analyzer as Analyzer
    from nitpicker.domain.analysis.analyzer import Cell as Cell
    from nitpicker.domain.analysis.analyzer import Finding as Finding
    from nitpicker.domain.analysis.analyzer import PageResult as PageResult
    from nitpicker.domain.analysis.analyzer import Severity as Severity
    from nitpicker.domain.analysis.findings.tracked import Fault as Fault
    from nitpicker.domain.analysis.findings.tracked import FindingState as FindingState
    from nitpicker.domain.analysis.findings.tracked import TrackedFinding as TrackedFinding
    from nitpicker.domain.analysis.options import AnalysisOptions as AnalysisOptions
    from nitpicker.domain.analysis.stored import Violation as Violation
    from nitpicker.domain.archive.changes import Change as Change
    from nitpicker.domain.archive.deliveries import Reminder as Reminder
    from nitpicker.domain.archive.events import Counts as Counts
    from nitpicker.domain.archive.events import Event as Event
    from nitpicker.domain.archive.events import EventKind as EventKind
    from nitpicker.domain.archive.events import Ignored as Ignored
    from nitpicker.domain.archive.events import Run as Run
    from nitpicker.domain.archive.events import RunMode as RunMode
    from nitpicker.domain.archive.events import Subject as Subject
    from nitpicker.domain.archive.harms import Harm as Harm
    from nitpicker.domain.archive.latest_changes import LatestChange as LatestChange
    from nitpicker.domain.archive.looks import Box as Box
    from nitpicker.domain.archive.looks import Part as Part
    from nitpicker.domain.archive.looks import Sight as Sight
    from nitpicker.domain.archive.looks import Thrown as Thrown
    from nitpicker.domain.archive.page import Image as Image
    from nitpicker.domain.archive.page import Link as Link
    from nitpicker.domain.archive.reach import Reach as Reach
    from nitpicker.domain.archive.uses import Referrer as Referrer
    from nitpicker.domain.changes.causes.cause import Cause as Cause
    from nitpicker.domain.config.credentials import Credentials as Credentials
    from nitpicker.domain.config.credentials import Login as Login
    from nitpicker.domain.config.limits import Limits as Limits
    from nitpicker.domain.config.settings import Options as Options
    from nitpicker.domain.config.url_secrets import UrlSecret as UrlSecret
    from nitpicker.domain.crawling.targets import Selection as Selection
    from nitpicker.domain.errors import ArchiveError as ArchiveError
    from nitpicker.domain.errors import ArchiveLockedError as ArchiveLockedError
    from nitpicker.domain.errors import FetchError as FetchError
    from nitpicker.domain.errors import NitpickerError as NitpickerError
    from nitpicker.domain.errors import RunRefusedError as RunRefusedError
    from nitpicker.domain.errors import UsageError as UsageError
    from nitpicker.domain.extraction.dom import Element as Element
    from nitpicker.domain.extraction.dom import PageReader as PageReader
    from nitpicker.domain.fetching.redirects import Hop as Hop
    from nitpicker.domain.fetching.visits import Purpose as Purpose
    from nitpicker.domain.fetching.visits import Request as Request
    from nitpicker.domain.fetching.visits import Response as Response
    from nitpicker.domain.ports.analysis import ResultCache as ResultCache
    from nitpicker.domain.ports.clock import Clock as Clock
    from nitpicker.domain.ports.network import Fetcher as Fetcher
    from nitpicker.domain.ports.network import Resolver as Resolver
    from nitpicker.domain.ports.notifier import LimitedNotifier as LimitedNotifier
    from nitpicker.domain.ports.notifier import Notifier as Notifier
    from nitpicker.domain.ports.reporting import TableWriter as TableWriter
    from nitpicker.domain.ports.storage import ArchiveStore as ArchiveStore
    from nitpicker.domain.ports.storage import PageRepository as PageRepository
    from nitpicker.domain.relaunch.results import Arrival as Arrival
    from nitpicker.domain.relaunch.results import CheckedUrl as CheckedUrl
    from nitpicker.domain.relaunch.results import Problem as Problem
    from nitpicker.domain.relaunch.results import RelaunchResult as RelaunchResult
    from nitpicker.domain.relaunch.rules import RedirectRule as RedirectRule
    from nitpicker.domain.rendering.browser import Browser as Browser
    from nitpicker.domain.rendering.browser import Departure as Departure
    from nitpicker.domain.rendering.browser import PageRequest as PageRequest
    from nitpicker.domain.rendering.browser import Rendering as Rendering
    from nitpicker.domain.rendering.browser import RenderJob as RenderJob
    from nitpicker.domain.rendering.browser import Use as Use
    from nitpicker.domain.rendering.browser import Viewport as Viewport
    from nitpicker.domain.reporting.query import Query as Query
    from nitpicker.domain.reporting.query import Record as Record
    from nitpicker.domain.reporting.table import Table as Table
    from nitpicker.domain.reporting.verdict import Verdict as Verdict
    from nitpicker.domain.reporting.verdict import VerdictLevel as VerdictLevel
    from nitpicker.domain.sites.news import News as News
    from nitpicker.domain.sites.site_file import Destination as Destination
    from nitpicker.domain.sites.site_file import SiteFile as SiteFile
    from nitpicker.domain.sites.site_file import WrongFile as WrongFile
    from nitpicker.domain.sites.status import OpenError as OpenError
    from nitpicker.domain.sites.status import SiteStatus as SiteStatus
    from nitpicker.domain.text.diff import DiffLine as DiffLine
    from nitpicker.domain.text.diff import Span as Span
    from nitpicker.domain.urls.url_lists import UrlList as UrlList
    from nitpicker.domain.visual.sample import VisualOptions as VisualOptions
    from nitpicker.domain.visual.viewer import Viewer as Viewer
    from nitpicker.domain.visual.viewer import Viewing as Viewing
    from nitpicker.entrypoints.container import create_service as create_service

_EXPORTS = {
    "adapters.memory.fetcher": ("MemoryFetcher",),
    "adapters.memory.store": ("MemoryArchiveStore",),
    "adapters.readers.soup": ("SoupReader",),
    "application.analysis.results": ("AnalysisResult", "PipelineResult"),
    "application.history.changes": ("ChangeReport",),
    "application.history.page_diff": ("PageDiff",),
    "application.reporting.querying": ("PageDetails",),
    "application.results": ("Progress", "RunResult"),
    "application.service": ("NitpickerService",),
    "application.workflows.site_run": ("SiteResult",),
    "domain.analysis.analyzer": ("Analyzer", "Cell", "Finding", "PageResult", "Severity"),
    "domain.analysis.findings.tracked": ("Fault", "FindingState", "TrackedFinding"),
    "domain.analysis.options": ("AnalysisOptions",),
    "domain.analysis.stored": ("Violation",),
    "domain.archive.changes": ("Change",),
    "domain.archive.deliveries": ("Reminder",),
    "domain.archive.events": (
        "Counts",
        "Event",
        "EventKind",
        "Ignored",
        "Run",
        "RunMode",
        "Subject",
    ),
    "domain.archive.page": ("Image", "Link"),
    "domain.archive.reach": ("Reach",),
    "domain.archive.uses": ("Referrer",),
    "domain.changes.causes.cause": ("Cause",),
    "domain.config.credentials": ("Credentials", "Login"),
    "domain.config.limits": ("Limits",),
    "domain.config.settings": ("Options",),
    "domain.config.url_secrets": ("UrlSecret",),
    "domain.crawling.targets": ("Selection",),
    "domain.errors": (
        "ArchiveError",
        "ArchiveLockedError",
        "FetchError",
        "NitpickerError",
        "RunRefusedError",
        "UsageError",
    ),
    "domain.extraction.dom": ("Element", "PageReader"),
    "domain.fetching.redirects": ("Hop",),
    "domain.fetching.visits": ("Purpose", "Request", "Response"),
    "domain.ports.analysis": ("ResultCache",),
    "domain.ports.clock": ("Clock",),
    "domain.ports.network": ("Fetcher", "Resolver"),
    "domain.ports.notifier": ("LimitedNotifier", "Notifier"),
    "domain.archive.latest_changes": ("LatestChange",),
    "domain.sites.status": ("OpenError", "SiteStatus"),
    "domain.ports.reporting": ("TableWriter",),
    "domain.ports.storage": ("ArchiveStore", "PageRepository"),
    "domain.rendering.browser": (
        "Browser",
        "Departure",
        "PageRequest",
        "RenderJob",
        "Rendering",
        "Use",
        "Viewport",
    ),
    "domain.relaunch.results": ("Arrival", "CheckedUrl", "Problem", "RelaunchResult"),
    "domain.relaunch.rules": ("RedirectRule",),
    "domain.reporting.query": ("Query", "Record"),
    "domain.archive.harms": ("Harm",),
    "domain.reporting.table": ("Table",),
    "domain.reporting.verdict": ("Standing", "Verdict"),
    "domain.sites.news": ("News",),
    "domain.sites.site_file": ("Destination", "SiteFile", "WrongFile"),
    "domain.text.diff": ("DiffLine", "Span"),
    "domain.urls.url_lists": ("UrlList",),
    "application.visual.use_case": ("VisualResult",),
    "domain.archive.looks": ("Box", "Part", "Sight", "Thrown"),
    "domain.visual.sample": ("VisualOptions",),
    "domain.visual.viewer": ("Viewer", "Viewing"),
    "entrypoints.container": ("create_service",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'nitpicker' has no attribute {name!r}")
        return getattr(import_module(f"nitpicker.{_MODULE_OF[name]}"), name)
