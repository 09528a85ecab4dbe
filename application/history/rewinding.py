"""Cuts an archive's history: off the end for an export, off the beginning for a prune."""

from collections.abc import Callable

from nitpicker.application.history.lookup import checked_run, run_numbers
from nitpicker.application.history.owed_news import keep_owed_changes
from nitpicker.domain.analysis.harm.following import keep_harms
from nitpicker.domain.archive.job_records import LatestChanges
from nitpicker.domain.errors import UsageError
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.text.words import Words
from nitpicker.domain.visual.look_history import LookHistory

_PAGES_AT_A_TIME = 256


def rewind(work: Workspace, run: int) -> None:
    """Make a copy stand as it did after `run`."""
    if checked_run(work, run) < run_numbers(work)[-1]:
        urls = work.history.replaced_since(run)
        for start in range(0, len(urls), _PAGES_AT_A_TIME):
            batch = urls[start : start + _PAGES_AT_A_TIME]
            kept = (work.history.version_after(url, run) for url in batch)
            # All that these versions name had a row already, so no placeholder is made.
            work.pages.save([version for version in kept if version], lambda _: False)
        files = work.files.load(work.files.changed_since(run), run)
        rows = work.resources.load(files).values()
        work.resources.save([row._replace(answer=files[row.url].answer) for row in rows])
        work.history.drop_after(run)
        work.looks.keep_only([look for look in work.looks.all() if look.run <= run])
        work.log.forget_ignored()
        work.pages.forget_validators()
        work.sitemap.update({}, left=list(work.sitemap.urls()))
        work.pages.number_in_order()
        work.set_analysis({})
        ledger = work.ledger.load()
        ledger.drop_after(run)
        work.ledger.save(ledger)
        work.properties.save_deliveries(work.properties.deliveries().until(run))
        work.properties.save_latest_changes(LatestChanges())
        work.compact()
    work.publish()


def prune(work: Workspace, keep: int, words_in: Callable[[str], Words]) -> int:
    """Drop all but the last `keep` runs, and return how many were dropped."""
    if keep < 1:
        raise UsageError(f"--keep must be 1 or more, not {keep}")
    dropped = run_numbers(work)[:-keep]
    if dropped:
        keep_owed_changes(work, dropped[-1], words_in)
        ledger = work.ledger.load()
        keep_harms(ledger, work.log.events(2, dropped[-1]), run_numbers(work)[-1])
        work.history.drop_before(dropped[-1] + 1)
        work.looks.keep_only(LookHistory(work.looks.all()).needed_from(dropped[-1] + 1))
        ledger.drop_before(dropped[-1] + 1)
        work.ledger.save(ledger)
        work.compact()
        work.publish()
    return len(dropped)
