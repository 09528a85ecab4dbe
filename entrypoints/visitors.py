"""Builds the fetcher, reader and visitor that a run's options ask for."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from importlib.util import find_spec

from nitpicker.adapters.system import SystemResolver
from nitpicker.application.address_guard import AddressGuard
from nitpicker.application.visiting import HttpVisitor, PipelinedVisitor
from nitpicker.domain.dom import PageReader
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Fetcher, Resolver, Visitor
from nitpicker.domain.settings import Options, Parser

_OR_DO_WITHOUT = "; --render never does without"


class VisitorFactory:
    """A fetcher or reader given here is used whatever the options say."""

    def __init__(
        self, fetcher: Fetcher | None, reader: PageReader | None, resolver: Resolver
    ) -> None:
        self._fetcher = fetcher
        self._reader = reader
        self._resolver = resolver

    def reader_for(self, parser: Parser) -> PageReader:
        if self._reader:
            return self._reader
        if parser == "soup":
            from nitpicker.adapters.readers.soup import SoupReader

            return SoupReader()
        from nitpicker.adapters.readers.lexbor import LexborReader

        return LexborReader()

    def find_browser(self, browser_path: str | None) -> str | None:
        """Return the program that would render, or None without one or without Playwright."""
        from nitpicker.adapters.browser.launch import find_browser

        # A wrong path is the user's to hear of, not a reason to do without a browser for good.
        if browser_path:
            return _required_browser(browser_path)
        return find_browser(None) if find_spec("playwright") else None

    def open_visitor(self, plan: Plan) -> AbstractAsyncContextManager[Visitor]:
        if plan.options.cluster is None:
            return self.open_local_visitor(plan)
        if self._fetcher is not None or self._reader is not None:
            raise UsageError("a cluster's workers cannot use a fetcher or reader of your own")
        _require_extra("cluster", "distributed", "--cluster")
        from nitpicker.adapters.cluster.client import open_cluster

        return open_cluster(plan.options.cluster, plan, _open_on_worker)

    @asynccontextmanager
    async def open_local_visitor(self, plan: Plan) -> AsyncIterator[Visitor]:
        reader = self.reader_for(plan.options.parser)
        async with self._open_fetcher(plan.options) as fetcher:
            if plan.state.render == "never":
                async with self._open_plain_visitor(plan, fetcher, reader) as visitor:
                    yield visitor
                return
            program = _required_browser(plan.options.browser_path)
            from nitpicker.adapters.browser.chromium import open_chromium
            from nitpicker.application.rendering.visitor import RenderingVisitor

            async with open_chromium(program, plan.settings.user_agent) as browser:
                guard = AddressGuard(plan, self._resolver)
                yield RenderingVisitor(plan, fetcher, reader, browser, guard)

    @asynccontextmanager
    async def _open_plain_visitor(
        self, plan: Plan, fetcher: Fetcher, reader: PageReader
    ) -> AsyncIterator[Visitor]:
        # An embedder's adapters may need this process or event loop; Dask's workers fill the cores.
        if self._reader or self._fetcher or plan.options.cluster:
            yield HttpVisitor(fetcher, reader)
            return
        from nitpicker.adapters.readers.second_core import SecondCore

        async with SecondCore(reader) as core:
            yield PipelinedVisitor(fetcher, core.read)

    def _open_fetcher(self, options: Options) -> AbstractAsyncContextManager[Fetcher]:
        if self._fetcher is not None:
            return nullcontext(self._fetcher)
        from nitpicker.adapters.http.fetcher import HttpxFetcher

        return HttpxFetcher(options.insecure, options.ca_bundle)


def _open_on_worker(plan: Plan) -> AbstractAsyncContextManager[Visitor]:
    return VisitorFactory(None, None, SystemResolver()).open_local_visitor(plan)


def _required_browser(browser_path: str | None) -> str:
    from nitpicker.adapters.browser.launch import find_browser

    _require_extra("browser", "playwright", "rendering", _OR_DO_WITHOUT)
    if program := find_browser(browser_path):
        return program
    if browser_path:
        raise NitpickerError(f"--browser-path {browser_path} is not a program")
    raise NitpickerError(
        "rendering needs a browser and none was found: install Chromium or Chrome, run "
        f"`playwright install chromium`, or name one with --browser-path{_OR_DO_WITHOUT}"
    )


def _require_extra(extra: str, module: str, feature: str, alternative: str = "") -> None:
    if find_spec(module) is None:
        raise NitpickerError(
            f"{feature} needs the extra `{extra}`: run `pip install '.[{extra}]'` "
            f"in Nitpicker's folder{alternative}"
        )
