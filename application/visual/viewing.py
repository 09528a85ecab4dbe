"""Shows a live page to the browser under the rules of a crawl, and notes what it loaded."""

import re
from hashlib import sha256

import anyio

from nitpicker.application.rendering.gateway import Gateway
from nitpicker.application.rendering.page_loads import PageLoads
from nitpicker.domain import urls
from nitpicker.domain.archive.looks import PageFacts, digest_of
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.extraction.parsing import decode
from nitpicker.domain.fetching.visits import Purpose, Response
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.rendering import traffic
from nitpicker.domain.rendering.browser import Departure, PageRequest, RenderJob, Use, Viewport
from nitpicker.domain.rendering.need import can_be_rendered
from nitpicker.domain.visual.viewer import Viewer, Viewing

_MOST_SILENCES = 4
_STYLE = re.compile(r"<style\b[^<>]*>([^<]*)", re.IGNORECASE)
_TOKEN = re.compile(r"[\w+/=-]{8,}")


class LivePages:
    """Fetches a page, and has the viewer open it."""

    def __init__(self, plan: Plan, fetcher: Fetcher, gateway: Gateway, viewer: Viewer) -> None:
        self._plan, self._fetcher, self._gateway, self._viewer = plan, fetcher, gateway, viewer
        self._silences = 0

    async def view(self, url: str, window: Viewport) -> Viewing:
        """Raise FetchError if the page cannot be seen."""
        url, response = await self._document(url)
        encoding, html = decode(response.headers.get("content-type"), response.body)
        loads, uses = PageLoads(self._gateway, first_visit=True), dict[str, Use]()

        async def load(asked: PageRequest) -> Response | None:
            is_style = asked.headers.get("accept", "").startswith("text/css")
            if (is_style or asked.use is Use.SCRIPT) and (address := urls.parse(asked.url)):
                uses[address.request] = asked.use
            return await loads.load(asked)

        document = traffic.as_document(response, encoding)
        job = RenderJob(url, document, load, False, self._plan.limits.timeout)
        viewing = await self._viewer.view(job, window)
        if isinstance(viewing, Departure):
            raise FetchError(f"it leads to {urls.readable(viewing.url)}", retry=False)
        sight = self._with_files(viewing.sight, loads, uses)
        inline = {url: _digest("".join(_STYLE.findall(html)))}
        sight = sight._replace(
            styles={**sight.styles, **inline},
            markup=_digest(html),
            pixels=digest_of(viewing.screenshot),
        )
        return viewing._replace(sight=sight)

    def _with_files(self, sight: PageFacts, loads: PageLoads, uses: dict[str, Use]) -> PageFacts:
        styles, scripts, failing = {}, {}, []
        loaded, lacking = list[str](), list[str]()
        for file in (file for file in loads.dependencies if file.url in uses):
            has_come = traffic.was_answered(file)
            if self._plan.site.is_external(file.url) or file.digest == traffic.REFUSED:
                (loaded if has_come else lacking).append(file.url)
            elif not has_come:
                failing.append(file.url)
            elif uses[file.url] is Use.SCRIPT:
                scripts[file.url] = str(file.digest)
            else:
                styles[file.url] = str(file.digest)
        return sight._replace(
            styles=styles, scripts=scripts, loaded=loaded, lacking=lacking, failing=failing
        )

    async def _document(self, url: str) -> tuple[str, Response]:
        """Fetch a page's document. Only a redirect to another spelling of the page is followed."""
        page = urls.parse(url)
        for _ in range(2):
            response = await self._fetch(url)
            target = urls.parse(response.headers.get("location", url), url)
            if not (300 <= response.status < 400 and page and target and target.url == page.url):
                break
            url = target.request
        if response.status != 200:
            raise FetchError(f"it answers {response.status}", retry=response.status >= 429)
        if not can_be_rendered(response):
            raise FetchError("it is no web page", retry=False)
        return url, response

    async def _fetch(self, url: str) -> Response:
        if self._silences >= _MOST_SILENCES:
            raise FetchError("the site does not answer", retry=False)
        await anyio.sleep(self._plan.settings.interval / 1000)
        request = self._plan.request(url, Purpose.PAGE)._replace(first_visit=True)
        try:
            response = await self._fetcher.fetch(request)
        except FetchError:
            self._silences += 1
            raise
        self._silences = 0
        return response


def _digest(text: str) -> str:
    """Digest a page's markup or code.

    It leaves out the nonces and ids that differ in each response.
    """
    steady = _TOKEN.sub(lambda word: "" if re.search(r"\d", word[0]) else word[0], text)
    return sha256(steady.encode(errors="replace")).hexdigest()[:16]
