"""The rules of `links` that are about the site, not about what a page holds."""

from collections.abc import Container, Iterator
from datetime import timedelta

from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.rules import link_rules as rules
from nitpicker.domain.archive.page import State, is_stale
from nitpicker.domain.fetching.link_health import Health, is_refused
from nitpicker.domain.urls import origin_of, readable

_TIME_TO_RENEW = timedelta(days=14)


def of_sitemap(site: CrawledSite, linked: Container[str] | None) -> Iterator[PageFinding]:
    """Yield the findings about the sitemap's members.

    Without `linked`, the crawl does not know every link.
    """
    for url in site.sitemap:
        route, (health, cause) = site.route(url), site.diagnose(url)
        if health in (Health.BROKEN, Health.LOOPING):
            yield url, rules.BROKEN_SITEMAP_ENTRY.found(url, cause=cause)
        elif len(route) > 1:
            yield url, rules.REDIRECTED_SITEMAP_ENTRY.found(end=readable(route[-1]))
        elif linked is None or url in linked or url in site.resources:
            continue
        elif not _is_out_of_sight(site, url):
            yield url, rules.ORPHAN_SITEMAP_ENTRY.found()


def _is_out_of_sight(site: CrawledSite, url: str) -> bool:
    """Whether it is excluded, or lies under a page that was not read and may well link to it."""
    folders = (url[:at] for at in range(len(origin_of(url)), len(url)) if url[at] == "/")
    above = (site.pages.get(folder + end) for folder in folders for end in ("", "/"))
    return site.is_excluded(url) or any(
        page and (page.state is State.SKIPPED or (is_refused(page) and not is_stale(page)))
        for page in above
    )


def of_inventory(site: CrawledSite) -> Iterator[PageFinding]:
    for url in site.orphans:
        is_served = site.diagnose(url).health is Health.FINE and len(site.route(url)) == 1
        if is_served and url not in site.sitemap:
            yield url, rules.ORPHAN_FILE.found(url)


def of_certificates(site: CrawledSite) -> Iterator[PageFinding]:
    """Yield the findings about certificates that expire soon.

    Time is counted from the latest run, since a certificate may have been renewed since.
    """
    for origin, expires in site.certificates.items():
        if site.visited and expires - site.visited <= _TIME_TO_RENEW:
            date = expires.date().isoformat()
            yield origin, rules.CERTIFICATE_EXPIRING.found(origin, origin=origin, date=date)
