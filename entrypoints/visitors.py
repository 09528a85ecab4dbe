"""Builds the fetcher, reader and visitor that a run's options ask for."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from nitpicker.application.visiting import HttpVisitor
from nitpicker.domain.dom import PageReader
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Fetcher, Resolver, Visitor
from nitpicker.domain.settings import Options, Parser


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
        return None

    @asynccontextmanager
    async def open_visitor(self, plan: Plan) -> AsyncIterator[Visitor]:
        async with self._open_fetcher(plan.options) as fetcher:
            yield HttpVisitor(fetcher, self.reader_for(plan.options.parser))

    def _open_fetcher(self, options: Options) -> AbstractAsyncContextManager[Fetcher]:
        if self._fetcher is not None:
            return nullcontext(self._fetcher)
        from nitpicker.adapters.http.fetcher import HttpxFetcher

        return HttpxFetcher(options.insecure, options.ca_bundle)
