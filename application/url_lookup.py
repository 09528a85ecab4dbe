"""Which rows the URLs that a user types stand for."""

from collections.abc import Sequence

from nitpicker.domain.crawling.targets import normalised
from nitpicker.domain.ports.storage import PageRepository
from nitpicker.domain.urls import host_of
from nitpicker.domain.urls.site import are_twins


def named_rows(
    pages: PageRepository, typed: Sequence[str], base_url: str, drop_query: bool
) -> list[str]:
    """A path is looked up at `base_url`, then at the `www.` or https twin that it redirects to."""
    urls = normalised(typed, base_url, drop_query)
    start = pages.load([base_url]).get(base_url)
    home = start.redirect.destination if start and start.redirect else base_url
    if home != base_url and are_twins(host_of(home), host_of(base_url)):
        at_twin, known = normalised(typed, home, drop_query), pages.summaries(urls)
        urls = [url if url in known else other for url, other in zip(urls, at_twin, strict=True)]
    return list(dict.fromkeys(urls))
