"""Cuts an archive's history: off the end for an export, off the beginning for a prune."""

from nitpicker.application.past.lookup import checked_run, run_numbers
from nitpicker.domain.errors import UsageError
from nitpicker.domain.storage import Workspace

_PAGES_AT_A_TIME = 256


def rewind(work: Workspace, run: int) -> None:
    """Make a copy stand as it did after `run`."""
    if checked_run(work, run) < run_numbers(work)[-1]:
        urls = work.history.replaced_since(run)
        for start in range(0, len(urls), _PAGES_AT_A_TIME):
            kept = (work.history.version_after(url, run) for url in urls[start:][:_PAGES_AT_A_TIME])
            # All that these versions name had a row already, so no placeholder is made.
            work.pages.save([version for version in kept if version], lambda _: False)
        work.history.drop_after(run)
        work.pages.forget_validators()
        work.sitemap.update({}, left=list(work.sitemap.entries()))
        work.pages.number_in_order()
        work.set_analysis({})
        work.compact()
    work.publish()


def prune(work: Workspace, keep: int) -> int:
    """Drop all but the last `keep` runs, and return how many were dropped."""
    if keep < 1:
        raise UsageError(f"--keep must be 1 or more, not {keep}")
    dropped = run_numbers(work)[:-keep]
    if dropped:
        work.history.drop_before(dropped[-1] + 1)
        work.compact()
        work.publish()
    return len(dropped)
