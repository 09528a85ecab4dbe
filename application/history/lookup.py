"""Finds the runs and pages that a user names."""

from collections.abc import Sequence
from datetime import date

from nitpicker.domain.archive.page import Page, Version
from nitpicker.domain.crawling.targets import normalised
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.ports.site_content import PageRepository
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.urls import host_of
from nitpicker.domain.urls.site import are_twins
from nitpicker.domain.urls.suggestions import not_in_archive
from nitpicker.domain.urls.typed_urls import is_url, typed_address

Since = int | date | str  # a run or a day, or either as it was typed
_LONGEST_RUN_NUMBER = 7  # 20260131 is a day


def run_numbers(archive: Archive) -> range:
    """Return the numbers of the runs.

    An archive that only the original has written counts as its baseline, run 1.
    """
    runs = archive.log.runs()
    return range(runs[0].number, runs[-1].number + 1) if runs else range(1, 2)


def checked_run(archive: Archive, run: int) -> int:
    numbers = run_numbers(archive)
    if run not in numbers:
        held = f"runs {numbers[0]} to {numbers[-1]}" if len(numbers) > 1 else f"run {numbers[0]}"
        raise UsageError(f"{archive.path} has no run {run}; it holds {held}")
    return run


def checked_since(archive: Archive, since: Since) -> int:
    """Return the last run to leave out. The one before the first stands for the whole history.

    A day keeps the runs that began on it, in local time.
    """
    since, numbers = _typed_since(since) if isinstance(since, str) else since, run_numbers(archive)
    if isinstance(since, int):
        return since if since == numbers[0] - 1 else checked_run(archive, since)
    day = since.toordinal()
    kept = (r.number for r in archive.log.runs() if r.started.astimezone().toordinal() >= day)
    return min(kept, default=numbers[-1] + 1) - 1


def _typed_since(text: str) -> int | date:
    try:
        return int(text) if len(text) <= _LONGEST_RUN_NUMBER else date.fromisoformat(text)
    except ValueError:
        raise UsageError(f"--since takes a run or a date as YYYY-MM-DD, not {text!r}") from None


def starts_of(archive: Archive) -> list[str]:
    settings = archive.settings
    typed = (text for text in (settings.base_url, *settings.roots) if is_url(text))
    first = [typed_address(text).url for text in typed]
    return archive.properties.options().starts or list(dict.fromkeys(first))


def first_start(archive: Archive) -> str:
    """Return the URL that a typed path is relative to. A site file may have changed it."""
    starts = starts_of(archive)
    return starts[0] if starts else typed_address(archive.settings.base_url).url


def stored_url(archive: Archive, text: str) -> str:
    settings = archive.properties.options().settings_over(archive.settings)
    base_url = first_start(archive)
    [url] = named_rows(archive.pages, [text], base_url, settings.disable_queries)
    asset = typed_address(text, base_url).url  # it keeps its query
    if archive.files.load([asset]) or archive.resources.load([asset]):
        return asset
    if not archive.pages.summaries([url]):
        raise NitpickerError(not_in_archive(url, archive.pages.urls()))
    return url


def current_version(archive: Archive, page: Page) -> Version:
    return Version(page, archive.pages.snapshot(page.url) if page.has_snapshot else None)


def version_after(archive: Archive, url: str, run: int) -> Version:
    """Return a page as a run left it: a placeholder if it had not been seen by then."""
    if not archive.history.existed_after(url, run):
        return Version(Page(url))
    replaced = archive.history.version_after(url, run)
    return replaced or current_version(archive, archive.pages.load([url])[url])


def named_rows(
    pages: PageRepository, typed: Sequence[str], base_url: str, drop_query: bool
) -> list[str]:
    """Return the rows that typed URLs stand for.

    A path is looked up at `base_url`, then at the `www.` or https twin that it redirects to.
    """
    urls = normalised(typed, base_url, drop_query)
    start = pages.load([base_url]).get(base_url)
    home = start.redirect.destination if start and start.redirect else base_url
    if home != base_url and are_twins(host_of(home), host_of(base_url)):
        at_twin, known = normalised(typed, home, drop_query), pages.summaries(urls)
        urls = [url if url in known else other for url, other in zip(urls, at_twin, strict=True)]
    return list(dict.fromkeys(urls))
