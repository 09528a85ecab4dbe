"""A visit whose HTML goes through a browser. The document itself is fetched as ever."""

from html import escape

from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.fetching.visiting import (
    HttpVisitor,
    read_html,
    read_response,
    result_without_parsing,
    revalidate,
)
from nitpicker.application.rendering.gateway import Gateway
from nitpicker.application.rendering.page_loads import PageLoads
from nitpicker.domain import urls
from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.looks import as_lines
from nitpicker.domain.archive.page import Validators
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.extraction.reading import read_page
from nitpicker.domain.fetching.visits import (
    Failed,
    Fetched,
    NotModified,
    Purpose,
    Reading,
    Redirected,
    Response,
    Visit,
    VisitResult,
)
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.rendering.browser import Browser, Departure, Rendering, RenderJob
from nitpicker.domain.rendering.need import can_be_rendered, needs_browser
from nitpicker.domain.rendering.traffic import as_document


class RenderingVisitor:
    """A Visitor that renders the pages which need it."""

    def __init__(
        self,
        plan: Plan,
        fetcher: Fetcher,
        reader: PageReader,
        browser: Browser,
        guard: AddressGuard,
    ) -> None:
        self._plan = plan
        self._fetcher = fetcher
        self._reader = reader
        self._browser = browser
        self._gateway = Gateway(plan, fetcher, guard)
        self._plain = HttpVisitor(fetcher, reader)

    async def visit(self, visit: Visit) -> VisitResult:
        if visit.request.purpose is not Purpose.PAGE:
            return await self._plain.visit(visit)
        try:
            return await self._visit_page(visit)
        except FetchError as error:
            return Failed(str(error), error.retry)

    async def _visit_page(self, visit: Visit) -> VisitResult:
        response = await revalidate(self._fetcher, visit.request, visit.validators)
        result = result_without_parsing(visit, response)
        loaded = visit.validators.loaded
        if isinstance(result, NotModified) and not await self._gateway.all_unchanged(loaded):
            if response.status == 304:
                response = await self._fetcher.fetch(visit.request)
            result = result_without_parsing(visit._replace(validators=Validators()), response)
        if result is not None:
            return result
        source = read_response(visit, response, self._reader)
        if isinstance(source, Fetched) and self._is_for_browser(response, source):
            return await self._render(visit, response, source)
        return source

    def _is_for_browser(self, response: Response, source: Fetched) -> bool:
        if not (source.snapshot and can_be_rendered(response)):
            return False
        always = self._plan.state.render == "always"
        return always or needs_browser(parse_document(self._reader, source.snapshot.html()))

    async def _render(self, visit: Visit, response: Response, source: Fetched) -> VisitResult:
        request, loads = visit.request, PageLoads(self._gateway, visit.request.first_visit)
        document = as_document(response, source.encoding)
        job = RenderJob(request.url, document, loads.load, visit.rules.images, request.timeout)
        rendering = await self._browser.render(job)
        for url in loads.newly_failing(visit.validators.loaded, isinstance(rendering, Departure)):
            # What the page shows without them is an outage, not an edit.
            if not self._plan.site.is_external(url):
                return Failed(f"the page needs {urls.readable(url)}, which fails", retry=True)
        if isinstance(rendering, Departure):
            return _redirect(visit, rendering, source)
        if len(rendering.html) > request.max_bytes:
            return Failed(
                f"{failure_codes.TOO_LARGE}: over {request.max_bytes:,} bytes (--max-body-size)"
            )
        result = read_html(visit, response, self._reader, rendering.html, source.encoding)
        if not isinstance(result, Fetched):
            return result
        if rendering.shadow_links:
            result = result._replace(reading=self._with_shadow_links(visit, rendering, result))
        spelled = result.reading.spellings
        loads.mention(
            [*rendering.mentioned, *(spelled.get(u, u) for u in result.reading.resources)]
        )
        resources = loads.resources
        respelled = {url: spelling for url, spelling in resources.items() if spelling != url}
        reading = result.reading._replace(
            images=rendering.images,
            exceptions=as_lines(rendering.errors),
            resources=tuple(resources),
            spellings={**respelled, **result.reading.spellings},
        )
        validators = result.validators._replace(loaded=loads.dependencies)
        return result._replace(reading=reading, validators=validators, source=source.snapshot)

    def _with_shadow_links(self, visit: Visit, rendering: Rendering, page: Fetched) -> Reading:
        """Add the links of shadow trees to a reading.

        They are read as if they stood at the end of the page.
        """
        links = (
            f'<a href="{escape(to)}">{escape(text)}</a>' for to, text in rendering.shadow_links
        )
        root = parse_document(self._reader, rendering.html + "".join(links))
        whole = read_page(root, visit.request.url, page.encoding, visit.rules)
        return page.reading._replace(
            links=whole.links,
            references=tuple(dict.fromkeys(page.reading.references + whole.references)),
            spellings={**whole.spellings, **page.reading.spellings},
        )


def _redirect(visit: Visit, departure: Departure, source: Fetched) -> VisitResult:
    """Return the result of a page that sent the browser elsewhere.

    An error page that sends people home is still an error, and no page is its own target.
    """
    here, target = (
        urls.parse(url, None, visit.rules.drop_query) for url in (visit.request.url, departure.url)
    )
    if source.answer.is_success and here and target and target.url != here.url:
        return Redirected(source.answer.status, target.request, target.fragment)
    return source
