"""The new site as it was read, and the rules that would mend its redirects."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence

from nitpicker.domain.relaunch.results import CheckedUrl, Problem
from nitpicker.domain.relaunch.rules import RedirectRule
from nitpicker.domain.relaunch.sites import RedirectTrail, Stops, UrlAnswer, trail_of
from nitpicker.domain.relaunch.staging import Staging
from nitpicker.domain.urls import host_of, origin_of
from nitpicker.domain.urls.site import are_twins, nearest_root

# A redirect from such a URL would hide a page that the new site has there.
_OF_A_PAGE_IN_ITS_PLACE = (Problem.WRONG_PAGE, Problem.WEAK_MATCH)


class NewSite:
    """Where each URL of the new site leads.

    `roots` are the old site's start URLs, and `absent` are URLs that no site has.
    """

    def __init__(
        self, stops: Stops, roots: Sequence[str], absent: Iterable[str], staging: Staging | None
    ) -> None:
        self.stops, self._roots, self._staging = stops, roots, staging
        self.homes = self._ends_of((*roots, *map(origin_of, roots)))
        self.for_absent_urls = self._ends_of(absent)
        pages = [stop for stop in stops.values() if stop.is_served and stop.is_html]
        is_staged = staging is not None and bool(pages)
        self._hides_in_html = is_staged and all(page.noindex_in_html for page in pages)
        self._hides_in_header = is_staged and all(page.noindex_in_header for page in pages)

    @property
    def is_hidden(self) -> bool:
        return self._hides_in_html or self._hides_in_header

    def asked(self, url: str) -> str:
        return self._staging.staged(url) if self._staging else url

    def live(self, url: str) -> str:
        return self._staging.live(url) if self._staging else url

    def trail(self, url: str) -> RedirectTrail:
        return trail_of(self.asked(url), self.stops)

    def home_for(self, url: str) -> str | None:
        trail = self.trail(nearest_root(url, self._roots))
        return trail.url if trail.end.is_served else None

    def is_noindex(self, stop: UrlAnswer) -> bool:
        """Whether a page is kept out of search.

        The way in which a staging site hides all its pages does not count.
        """
        in_header = stop.noindex_in_header and not self._hides_in_header
        return in_header or (stop.noindex_in_html and not self._hides_in_html)

    def other_canonical(self, url: str) -> str | None:
        canonical = self.stops[url].canonical
        return canonical if canonical and self.asked(canonical) != url else None

    def preference(self, url: str) -> tuple[object, ...]:
        """Return a key that sorts copies.

        Of several copies of a page, the one that search engines would show comes first.
        """
        is_copy = self.other_canonical(url) is not None
        return is_copy, self.is_noindex(self.stops[url]), "?" in url, len(url), url

    def rules(
        self, rows: Collection[CheckedUrl], spelled: Callable[[str], str]
    ) -> Iterator[RedirectRule]:
        """Yield the redirects that are missing or wrong.

        The rules name the live site. `spelled` gives a URL as it is requested.
        """
        live, in_use = self.live, {row.target for row in rows if row.redirects}
        with_query = (*(row.url for row in rows), *map(live, self.stops))
        queried = {url.partition("?")[0].rstrip("/") for url in with_query if "?" in url}
        for row in (row for row in rows if _needs_a_rule(row, in_use)):
            source = spelled(row.url)
            target = live(spelled(row.suggestion)) if row.suggestion else None
            if not (target and _is_same_place(source, target)):
                any_query = "?" not in source and row.url.rstrip("/") not in queried
                yield RedirectRule(source, target, any_query)

    def _ends_of(self, urls: Iterable[str]) -> set[str]:
        return {trail.url for trail in map(self.trail, urls) if trail.end.is_served}


def _needs_a_rule(row: CheckedUrl, in_use: Container[str]) -> bool:
    first = row.problems[0] if row.problems else None
    if first in (None, Problem.DOUBTFUL_MAP, Problem.NOT_CHECKED):
        return False
    is_a_page = first is Problem.CATCH_ALL and row.target in in_use
    is_taken = (is_a_page or first in _OF_A_PAGE_IN_ITS_PLACE) and not row.redirects
    return row.is_removed or (row.suggestion is not None and not is_taken)


def _is_same_place(source: str, target: str) -> bool:
    """Whether two URLs differ only in scheme or `www.`.

    One server often answers for http, https and www, where such a rule would loop.
    """
    paths = {url[len(origin_of(url)) :] or "/" for url in (source, target)}
    return len(paths) == 1 and are_twins(host_of(source), host_of(target))
