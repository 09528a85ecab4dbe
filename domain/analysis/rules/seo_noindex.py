"""Whether a site is kept out of search by mistake."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.rules import seo_rules as rules
from nitpicker.domain.urls import origin_of

_END_OF_A_SECTION = re.compile(r"[/:](?=.)")
_DEEPEST_SECTION = 4


def site_noindex(
    site: CrawledSite, read: Collection[str], is_noindex: Callable[[str], bool]
) -> Iterator[PageFinding]:
    """Yield a finding if most of the site says `noindex`.

    URLs with a query are left out of the count, since sites hide those on purpose.
    """
    plain = [url for url in read if "?" not in url]
    hidden = list(filter(is_noindex, plain))
    starts = [url for start in site.roots if (url := site.route(start)[-1]) in read]
    hidden_starts = list(filter(is_noindex, starts))
    shown = set(plain).difference(hidden)
    if len(hidden) > max(1, len(shown)) and (
        hidden_starts or shown <= set(starts) or not _is_on_purpose(hidden, shown, site.sitemap)
    ):
        found = rules.SITE_NOINDEX.found(form=1, count=f"{len(hidden):,}", total=f"{len(plain):,}")
        yield from ((url, found) for url in hidden)
    else:
        yield from ((url, rules.SITE_NOINDEX.found()) for url in hidden_starts)


def _is_on_purpose(hidden: list[str], shown: set[str], sitemap: Collection[str]) -> bool:
    """Whether the hidden pages seem to be meant so.

    One section may outnumber the rest, as a wiki's special pages or a blog's tags do.
    """
    if sum(url in sitemap for url in hidden) > sum(url in sitemap for url in shown):
        return False
    mixed = {section for url in shown for section in _sections(url)}
    sizes = Counter(section for url in hidden for section in _sections(url) if section not in mixed)
    return len(hidden) - max(sizes.values(), default=0) <= len(shown)


def _sections(url: str) -> list[str]:
    """The folders and namespaces that a URL lies in."""
    ends = _END_OF_A_SECTION.finditer(url, len(origin_of(url)))
    return [url[: end.end()] for end in ends][:_DEEPEST_SECTION]
