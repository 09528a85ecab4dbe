"""Builds the adapters that nobody has replaced. Each is imported only when it is first needed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from nitpicker.domain.config.settings import Options, Parser
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import REINSTALL, NitpickerError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.ports.analysis import AnalysisTools, Factory, ResultCache
from nitpicker.domain.ports.network import Destinations, Fetcher, Visitor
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
from nitpicker.domain.visual.viewer import ImageProcessor, ViewingBrowser

if TYPE_CHECKING:
    import httpx

_OR_DO_WITHOUT = "; --render never does without"


def store() -> ArchiveStore:
    from nitpicker.adapters.archive.store import TarArchiveStore

    return TarArchiveStore()


def reader_for(parser: Parser) -> PageReader:
    if parser == "soup":
        from nitpicker.adapters.readers.soup import SoupReader

        return SoupReader()
    from nitpicker.adapters.readers.lexbor import LexborReader

    return LexborReader()


def html_writer() -> ReportWriter:
    from nitpicker.adapters.reports.html.writer import HtmlWriter

    return HtmlWriter()


def index_writer() -> IndexWriter:
    from nitpicker.adapters.reports.html.index import HtmlIndexWriter

    return HtmlIndexWriter()


def relaunch_writer() -> RelaunchWriter:
    from nitpicker.adapters.reports.html.relaunch import RelaunchHtmlWriter

    return RelaunchHtmlWriter()


def read_workbook(data: bytes, name: str) -> Sequence[tuple[int, Sequence[str]]]:
    from nitpicker.adapters import workbook

    return workbook.read_workbook(data, name)


def junit_writer() -> ReportWriter:
    from nitpicker.adapters.reports.junit import JunitWriter

    return JunitWriter()


def xlsx_writer() -> TableWriter:
    from nitpicker.adapters.reports.xlsx import XlsxWriter

    return XlsxWriter()


def csv_writer() -> TableWriter:
    from nitpicker.adapters.reports.csv import CsvWriter

    return CsvWriter()


def analysis_tools(analyzers: Mapping[str, Factory], cache: ResultCache | None) -> AnalysisTools:
    from nitpicker.adapters.analysis.tools import InstalledTools

    return InstalledTools(analyzers, cache)


def words_in(language: str) -> Words:
    from nitpicker.adapters import languages

    return languages.words_in(language)


def sheets() -> Spreadsheets:
    require_extra("sheets", "gspread", "--sheet")
    from nitpicker.adapters.sheets.google import GoogleSheets

    return GoogleSheets()


def notifier() -> Notifier:
    require_extra("notify", "apprise", "notify")
    from nitpicker.adapters.notifier import AppriseNotifier

    return AppriseNotifier()


def open_fetcher(
    transport: "httpx.AsyncBaseTransport | httpx.AsyncClient | None",
    options: Options,
    destinations: Destinations,
) -> AbstractAsyncContextManager[Fetcher]:
    from nitpicker.adapters.http.fetcher import open_httpx_fetcher

    return open_httpx_fetcher(transport, options, destinations)


def open_browser(plan: Plan) -> AbstractAsyncContextManager[ViewingBrowser]:
    program = _required_browser(plan.options.browser_path)
    from nitpicker.adapters.asyncio_thread import is_on_asyncio
    from nitpicker.adapters.browser.chromium import open_chromium
    from nitpicker.adapters.browser.threaded import on_a_thread

    chromium = open_chromium(program, plan.settings.user_agent)
    return chromium if is_on_asyncio() else on_a_thread(chromium)


def open_cluster(
    open_on_worker: Callable[[Plan], AbstractAsyncContextManager[Visitor]], plan: Plan
) -> AbstractAsyncContextManager[Visitor]:
    require_extra("cluster", "distributed", "--cluster")
    from nitpicker.adapters.asyncio_thread import is_on_asyncio
    from nitpicker.adapters.cluster import client
    from nitpicker.adapters.cluster.threaded import on_a_thread

    cluster = client.open_cluster(plan.options.cluster or "", plan, open_on_worker)
    return cluster if is_on_asyncio() else on_a_thread(cluster)


def find_browser(browser_path: str | None) -> str | None:
    """Return the program that would render, or None without one or without Playwright."""
    from nitpicker.adapters.browser import launch

    # A wrong path is the user's to hear of, not a reason to do without a browser for good.
    if browser_path:
        return _required_browser(browser_path)
    return launch.find_browser(None) if find_spec("playwright") else None


def can_render(options: Options) -> bool:
    return bool(options.cluster or find_browser(options.browser_path))


def can_view(options: Options) -> bool:
    return bool(find_spec("PIL") and find_browser(options.browser_path))


def image_processor() -> ImageProcessor:
    from nitpicker.adapters.pictures import PillowImageProcessor

    return PillowImageProcessor()


def _required_browser(browser_path: str | None) -> str:
    from nitpicker.adapters.browser import launch

    require_extra("browser", "playwright", "rendering", _OR_DO_WITHOUT)
    if program := launch.find_browser(browser_path):
        return program
    if browser_path:
        raise NitpickerError(f"--browser-path {browser_path} is not a program")
    raise NitpickerError(
        "rendering needs a browser and none was found: install Chromium or Chrome, run "
        f"`pipx run playwright install chromium`, or name one with --browser-path{_OR_DO_WITHOUT}"
    )


def require_extra(extra: str, module: str, feature: str, alternative: str = "") -> None:
    if find_spec(module) is None:
        raise NitpickerError(f"{feature} needs the extra `{extra}`: {REINSTALL}{alternative}")
