"""Which URLs an update starts from."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from nitpicker.domain.archive.page import Page
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import UsageError
from nitpicker.domain.fetching.visits import Purpose
from nitpicker.domain.urls.exclusions import PathGlobs
from nitpicker.domain.urls.typed_urls import typed_address

Selector = Literal["failed", "sitemap"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """The pages to update: all that any field chooses. An empty selection chooses none."""

    urls: Sequence[str] = ()
    match: Sequence[str] = ()
    select: Sequence[Selector] = ()

    def __post_init__(self) -> None:
        for name in ("urls", "match", "select"):
            values = getattr(self, name)
            object.__setattr__(self, name, (values,) if isinstance(values, str) else tuple(values))
        if not set(self.select) <= set(get_args(Selector)):
            raise UsageError(f"--select must be one of {', '.join(get_args(Selector))}")

    def summary(self) -> dict[str, object]:
        """Describe it for the run log.

        The URLs are only counted: they may be many, or hold a password.
        """
        values = {"urls": len(self.urls), "match": list(self.match), "select": list(self.select)}
        return {name: value for name, value in values.items() if value}


class SelectedUrls(NamedTuple):
    """The given URLs that have a row, and those that have none."""

    chosen: list[str]
    unknown: list[str]


def normalised(given: Iterable[str], base_url: str, drop_query: bool) -> list[str]:
    """Spell given URLs as their rows are spelled."""
    return [typed_address(text, base_url, drop_query).url for text in given]


def choose_targets(
    starts: Sequence[str], given: Sequence[str] | None, stored: Collection[str]
) -> SelectedUrls:
    """Return the URLs that an update starts from.

    Without `given`, the whole site from its start URLs. Else those given that have a row.
    """
    if given is None:
        return SelectedUrls(list(starts), [])
    return SelectedUrls(
        [url for url in given if url in stored], [u for u in given if u not in stored]
    )


def matching(patterns: Sequence[str], candidates: Iterable[str], plan: Plan) -> list[str]:
    """Return the site's own URLs whose path matches a glob."""
    globs = PathGlobs(patterns)
    return [url for url in candidates if globs.match(url) and not plan.site.is_external(url)]


def purpose_of_selected(summary: RowSummary, plan: Plan, listed: Collection[str]) -> Purpose | None:
    """Say how much of a selected URL is read.

    A selected URL is read as fully as a full update would read it.
    """
    in_scope = plan.settings.recursive and plan.site.in_scope(summary.url)
    if summary.is_target or in_scope or summary.url in listed:
        return Purpose.PAGE
    return Purpose.TITLE if plan.may_request(summary.url) else None


def recover_list(pages: Iterable[Page]) -> list[str]:
    """Return the start URLs of a list crawl.

    The original does not store a list: it was the targets and the redirects into them.
    """
    rows = list(pages)
    targets = {page.url for page in rows if page.is_target}
    return [
        page.url
        for page in rows
        if page.is_target or (page.redirect and page.redirect.destination in targets)
    ]
