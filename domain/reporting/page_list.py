"""The Page List table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from nitpicker.domain.archive.page import Page
from nitpicker.domain.reporting.inventory import Inventory
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.results import Results
from nitpicker.domain.reporting.table import Cell, Row, Table
from nitpicker.domain.reporting.targets import Condition
from nitpicker.domain.reporting.text import shown_url
from nitpicker.domain.urls import host_of, origin_of, path_of

_PATH_COLUMNS = 10
_COLUMNS = (
    *("Title", "Full Title", "URL", "Protocol", "Domain"),
    *(f"path{level}" for level in range(1, _PATH_COLUMNS + 1)),
    *("Status Code", "Redirect From", "Language"),
    *("Internal Links", "Internal Bad Links", "External Links", "External Bad Links"),
    *("Internal Referrers", "description", "keywords", "noindex", "nofollow", "noarchive"),
    *("canonical", "alternate", "twitter:card"),
    *("og:site_name", "og:url", "og:title", "og:description", "og:type", "og:image"),
)
_LAST_PART = re.compile(r"(?:\s{0,3}[|｜]|\s[-–—]\s)(?:(?!\s[-–—]\s)[^|｜])+$")


def page_list(report: Report) -> Table:
    results = report.results or Results()
    columns = (*_COLUMNS, *results.columns)
    return Table("Page List", columns, _rows(report, results), "URL", "Status Code")


def _rows(report: Report, results: Results) -> Iterator[Row]:
    inventory, site_name = report.inventory, _shared_ending(report.source.titles())
    for page in report.source.whole_pages([page.url for page in report.pages], children=False):
        meta, target = page.meta, inventory.target(page.url)
        yield (
            target.title.removesuffix(site_name),
            target.title,
            shown_url(page.url),
            page.url.partition("//")[0],
            host_of(page.url),
            *_path_levels(page.url),
            page.status,
            "\n".join(map(shown_url, target.redirected_from)),
            meta.lang,
            *_link_counts(page, inventory),
            len(target.referrers),
            *(meta.description, meta.keywords, meta.noindex, meta.nofollow, meta.noarchive),
            shown_url(meta.canonical or ""),
            shown_url(meta.alternate or ""),
            meta.twitter_card,
            meta.og_site_name,
            shown_url(meta.og_url or ""),
            *(meta.og_title, meta.og_description, meta.og_type),
            shown_url(meta.og_image or ""),
            *results.cells_of(page.url, report.words),
        )


def _shared_ending(titles: Sequence[str]) -> str:
    """Return what most titles end in, such as " | Heron Tea House"."""
    endings = Counter(found[0] for title in titles if (found := _LAST_PART.search(title[-200:])))
    ending, count = endings.most_common(1)[0] if endings else ("", 0)
    return ending if count > max(1, len(titles) // 2) else ""


def _path_levels(url: str) -> list[Cell]:
    """Return a URL's path as one cell for each level.

    The last column takes the rest of a deeper path, and the last level takes the query.
    """
    path = path_of(url)
    levels = [f"/{name}" for name in path[1:].split("/", _PATH_COLUMNS - 1)]
    levels[-1] += url[len(origin_of(url) + path) :]
    return [*map(shown_url, levels), *[None] * (_PATH_COLUMNS - len(levels))]


def _link_counts(page: Page, inventory: Inventory) -> Iterator[int]:
    targets = inventory.links_of(page.url)
    for is_external in (False, True):
        side = [target for target in targets if target.is_external == is_external]
        yield len(side)
        yield sum(target.condition is Condition.BROKEN for target in side)
