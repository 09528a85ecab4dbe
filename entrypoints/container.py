"""Wires the adapters to the application service."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from dependency_injector import containers, providers

from nitpicker.adapters.job_log import FileJobLog
from nitpicker.adapters.permissions import no_more_open_than
from nitpicker.adapters.system import SystemClock, SystemResolver
from nitpicker.application.environment import Environment
from nitpicker.application.service import NitpickerService
from nitpicker.domain.config.limits import Limits
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.ports.analysis import ResultCache
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.network import Fetcher, Resolver, Visitor
from nitpicker.domain.ports.notifier import Notifier
from nitpicker.domain.ports.reporting import TableWriter
from nitpicker.domain.ports.storage import ArchiveStore
from nitpicker.domain.rendering.browser import Browser
from nitpicker.domain.visual.viewer import Viewer
from nitpicker.entrypoints import default_adapters as default
from nitpicker.entrypoints.visitors import VisitorFactory

if TYPE_CHECKING:
    import httpx

    from nitpicker.domain.analysis.analyzer import Analyzer


def _open_on_worker(plan: Plan) -> AbstractAsyncContextManager[Visitor]:
    return Container().visitors().open_local_visitor(plan)


class Container(containers.DeclarativeContainer):
    """The providers of all adapters, which `create_service` may override."""

    limits = providers.Factory(Limits)
    replaced: providers.Provider[Any] = providers.Object(())
    store = providers.Singleton(default.store)
    resolver = providers.Singleton(SystemResolver)
    clock = providers.Singleton(SystemClock)
    reader_for = providers.Callable(default.reader_for)

    transport: providers.Provider[Any] = providers.Object(None)
    open_fetcher = providers.Callable(default.open_fetcher, transport)
    open_browser = providers.Callable(default.open_browser)
    open_cluster = providers.Callable(default.open_cluster, _open_on_worker)
    find_browser = providers.Callable(default.find_browser)
    can_render = providers.Callable(default.can_render)
    can_view = providers.Callable(default.can_view)
    open_viewer = providers.Callable(default.open_browser)
    visitors = providers.Singleton(
        VisitorFactory,
        reader_for=reader_for.provider,
        open_fetcher=open_fetcher.provider,
        open_browser=open_browser.provider,
        open_cluster=open_cluster.provider,
        resolver=resolver,
        replaced=replaced,
    )

    analyzers: providers.Provider[Any] = providers.Object({})
    result_cache: providers.Provider[Any] = providers.Object(None)
    analysis_tools = providers.Singleton(default.analysis_tools, analyzers, result_cache)

    report_writers = providers.Object({".html": default.html_writer, ".xml": default.junit_writer})
    table_writers = providers.Object({".xlsx": default.xlsx_writer, ".csv": default.csv_writer})

    sheets = providers.Singleton(default.sheets)
    notifier = providers.Singleton(default.notifier)

    environment = providers.Factory(
        Environment,
        store=store,
        resolver=resolver,
        clock=clock,
        reader_for=reader_for.provider,
        open_fetcher=visitors.provided.open_site_fetcher,
        open_visitor=visitors.provided.open_visitor,
        find_browser=find_browser.provider,
        can_render=can_render.provider,
        can_view=can_view.provider,
        open_viewer=open_viewer.provider,
        image_processor=providers.Object(default.image_processor),
        report_writers=report_writers,
        table_writers=table_writers,
        relaunch_writer=providers.Object(default.relaunch_writer),
        read_workbook=providers.Object(default.read_workbook),
        no_more_open_than=providers.Object(no_more_open_than),
        analysis_tools=analysis_tools.provider,
        sheets=sheets.provider,
        words_in=providers.Object(default.words_in),
        notifier=notifier.provider,
        jobs=providers.Factory(FileJobLog),
        index_writer=providers.Object(default.index_writer),
    )
    service = providers.Factory(NitpickerService, environment, limits)


def create_service(
    *,
    fetcher: Fetcher | None = None,
    transport: "httpx.AsyncBaseTransport | None" = None,
    client: "httpx.AsyncClient | None" = None,
    store: ArchiveStore | None = None,
    reader: PageReader | None = None,
    browser: Browser | None = None,
    viewer: Viewer | None = None,
    resolver: Resolver | None = None,
    clock: Clock | None = None,
    limits: Limits | None = None,
    analyzers: Mapping[str, "type[Analyzer]"] | None = None,
    result_cache: ResultCache | None = None,
    table_writers: Mapping[str, TableWriter] | None = None,
    notifier: Notifier | None = None,
) -> NitpickerService:
    """Return the service. Each argument replaces one adapter, which stays the caller's to close.

    `transport` or `client` carries the default fetcher's requests. `limits` holds for every call
    that does not set them itself. `analyzers` adds analyzers by name, as an entry point would, and
    `table_writers` adds or replaces report formats by extension.
    """
    senders = {"fetcher": fetcher, "transport": transport, "client": client}
    if sum(sender is not None for sender in senders.values()) > 1:
        raise UsageError("give only one of fetcher, transport and client")
    adapters = senders | {"reader": reader, "browser": browser}
    container = Container()
    writers = {
        suffix.lower(): partial(_itself, writer) for suffix, writer in (table_writers or {}).items()
    }
    # An Object provider ignores the arguments of a call, such as a run's options.
    overrides = {
        "replaced": [name for name, adapter in adapters.items() if adapter is not None],
        "open_fetcher": None if fetcher is None else nullcontext(fetcher),
        "transport": transport or client,
        "store": store,
        "reader_for": reader,
        "open_browser": None if browser is None else nullcontext(browser),
        "can_render": None if browser is None else True,
        "open_viewer": None if viewer is None else nullcontext(viewer),
        "can_view": None if viewer is None else True,
        "resolver": resolver,
        "clock": clock,
        "limits": limits,
        "notifier": notifier,
        "analyzers": analyzers,
        "result_cache": result_cache,
        "table_writers": container.table_writers() | writers,
    }
    for name, value in overrides.items():
        if value is not None:
            container.providers[name].override(providers.Object(value))
    return container.service()


def _itself(writer: TableWriter) -> TableWriter:
    return writer
