"""Puts together the visitor that a run's plan asks for."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass

from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.fetching.visiting import HttpVisitor, PipelinedVisitor
from nitpicker.domain.config.settings import Options, Parser
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.ports.network import Destinations, Fetcher, Resolver, Visitor
from nitpicker.domain.rendering.browser import Browser


@dataclass(frozen=True, slots=True, kw_only=True)
class VisitorFactory:
    """Opens a run's visitor.

    `replaced` names the embedder's own adapters, which cannot leave this process.
    """

    reader_for: Callable[[Parser], PageReader]
    open_fetcher: Callable[[Options, Destinations], AbstractAsyncContextManager[Fetcher]]
    open_browser: Callable[[Plan], AbstractAsyncContextManager[Browser]]
    open_cluster: Callable[[Plan], AbstractAsyncContextManager[Visitor]]
    resolver: Resolver
    replaced: Collection[str]

    def open_visitor(self, plan: Plan) -> AbstractAsyncContextManager[Visitor]:
        if plan.options.cluster is None:
            return self.open_local_visitor(plan)
        for name in ("fetcher", "transport", "client", "reader", "browser"):
            if name in self.replaced:
                raise UsageError(f"a cluster's workers cannot use a {name} of your own")
        if plan.options.folder:
            raise UsageError("a cluster's workers cannot read a folder of this machine")
        return self.open_cluster(plan)

    @asynccontextmanager
    async def open_site_fetcher(self, plan: Plan) -> AsyncIterator[Fetcher]:
        """Open the fetcher, read from the plan's folder if it has one, and log in."""
        options = plan.options
        guard = AddressGuard(plan, self.resolver)
        async with self.open_fetcher(options, guard.destinations) as fetcher:
            if options.folder:
                from nitpicker.adapters.folder import FolderFetcher

                fetcher = FolderFetcher(options.folder, plan.roots[0], fetcher)
            if options.credentials.url_secrets:
                from nitpicker.application.fetching.masking import MaskingFetcher

                fetcher = MaskingFetcher(fetcher, plan)
            if login := options.credentials.login:
                from nitpicker.application.fetching.session import Session

                fetcher = Session(fetcher, plan, login, self.reader_for("lexbor"))
                await fetcher.start()
            yield fetcher

    @asynccontextmanager
    async def open_local_visitor(self, plan: Plan) -> AsyncIterator[Visitor]:
        reader = self.reader_for(plan.options.parser)
        async with self.open_site_fetcher(plan) as fetcher:
            if plan.state.render != "never":
                from nitpicker.application.rendering.visitor import RenderingVisitor

                async with self.open_browser(plan) as browser:
                    guard = AddressGuard(plan, self.resolver)
                    yield RenderingVisitor(plan, fetcher, reader, browser, guard)
            elif "reader" in self.replaced or "fetcher" in self.replaced or plan.options.cluster:
                # An embedder's adapters may need this process; Dask's workers fill the cores.
                yield HttpVisitor(fetcher, reader)
            else:
                from nitpicker.adapters.readers.parser_process import open_parser_processes

                async with open_parser_processes(reader) as parser:
                    yield PipelinedVisitor(fetcher, parser.read)
