"""A fetcher that alone knows the secrets of the start URLs."""

from nitpicker.domain.config.url_secrets import Masking
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.fetching.visits import Request, Response
from nitpicker.domain.ports.network import Fetcher


class MaskingFetcher:
    """Fills secrets into requests to the site, and takes them out of every answer.

    What is never stored cannot be shown, by whatever reads the archive later.
    """

    def __init__(self, fetcher: Fetcher, plan: Plan) -> None:
        self._fetcher, self._site = fetcher, plan.site
        self._masking = Masking(plan.options.credentials.url_secrets)

    async def fetch(self, request: Request) -> Response:
        masking = self._masking
        if not self._site.is_external(request.url) or self._site.is_twin(request.url):
            request = request._replace(
                url=masking.unmasked(request.url),
                headers={name: masking.unmasked(text) for name, text in request.headers.items()},
                body=masking.unmasked_bytes(request.body),
            )
        try:
            response = await self._fetcher.fetch(request)
        except FetchError as error:
            raise FetchError(masking.masked(str(error)), error.retry) from None
        return response._replace(
            headers={name: masking.masked(text) for name, text in response.headers.items()},
            body=masking.masked_bytes(response.body),
        )
