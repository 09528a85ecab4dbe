"""Wires the adapters to the application service. Heavy adapters are imported when first used."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from dependency_injector import containers, providers

from nitpicker.adapters.system import SystemClock, SystemResolver
from nitpicker.application.analysis.ports import AnalysisTools, Factory
from nitpicker.application.environment import Environment
from nitpicker.application.reporting.ports import ReportWriter
from nitpicker.application.service import NitpickerService
from nitpicker.domain.dom import PageReader
from nitpicker.domain.limits import Limits
from nitpicker.domain.ports import Clock, Fetcher, Resolver
from nitpicker.domain.storage import ArchiveStore
from nitpicker.entrypoints import visitors

if TYPE_CHECKING:
    from nitpicker.domain.analysis.analyzer import Analyzer


def _file_store() -> ArchiveStore:
    from nitpicker.adapters.files.store import TarArchiveStore

    return TarArchiveStore()


def _report_writer_for(suffix: str) -> ReportWriter:
    from nitpicker.adapters.reports import writer_for

    return writer_for(suffix)


def _analysis_tools(fetcher: Fetcher | None, analyzers: Mapping[str, Factory]) -> AnalysisTools:
    from nitpicker.adapters.analysis.tools import InstalledTools

    return InstalledTools(fetcher, analyzers)


class Container(containers.DeclarativeContainer):
    # None lets each run's options choose the fetcher and the reader.
    fetcher: providers.Provider[Fetcher | None] = providers.Object(None)
    reader: providers.Provider[PageReader | None] = providers.Object(None)
    limits: providers.Provider[Limits] = providers.Factory(Limits)
    analyzers: providers.Provider[Mapping[str, Factory]] = providers.Object({})
    store = providers.Singleton(_file_store)
    resolver = providers.Singleton(SystemResolver)
    clock = providers.Singleton(SystemClock)

    visitor_factory = providers.Singleton(visitors.VisitorFactory, fetcher, reader, resolver)
    analysis_tools = providers.Singleton(_analysis_tools, fetcher, analyzers)
    environment = providers.Factory(
        Environment,
        store=store,
        resolver=resolver,
        clock=clock,
        reader_for=visitor_factory.provided.reader_for,
        open_visitor=visitor_factory.provided.open_visitor,
        find_browser=visitor_factory.provided.find_browser,
        report_writer_for=providers.Object(_report_writer_for),
        analysis_tools=analysis_tools.provider,
    )
    service = providers.Factory(NitpickerService, environment, limits)


def create_service(
    *,
    fetcher: Fetcher | None = None,
    store: ArchiveStore | None = None,
    reader: PageReader | None = None,
    resolver: Resolver | None = None,
    clock: Clock | None = None,
    limits: Limits | None = None,
    analyzers: Mapping[str, "type[Analyzer]"] | None = None,
) -> NitpickerService:
    """Return the service. Each argument replaces one adapter, which stays the caller's to close.

    `analyzers` adds analyzers by name, as an entry point would.
    """
    container = Container()
    given = {
        "fetcher": fetcher,
        "store": store,
        "reader": reader,
        "resolver": resolver,
        "clock": clock,
        "limits": limits,
        "analyzers": analyzers,
    }
    for name, adapter in given.items():
        if adapter is not None:
            container.providers[name].override(providers.Object(adapter))
    return container.service()
