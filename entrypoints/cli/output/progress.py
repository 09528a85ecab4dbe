"""A live bar on a terminal, and sparse plain lines elsewhere. All of it goes to stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from nitpicker.application.results import Progress, ProgressListener
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.output.terminal import complain, inert

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress(verbose: bool, silent: bool, unit: str = "URLs") -> Iterator[ProgressListener]:
    """Show progress for the length of the block. Warnings are shown in every mode."""
    if verbose and silent:
        raise UsageError("--verbose and --silent cannot be used together")
    if sys.stderr.isatty() and not (verbose or silent):
        yield from _bar(unit)
        return
    next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    def show(progress: Progress) -> None:
        nonlocal next_line
        if progress.warning:
            complain("warning", progress.warning)
        elif verbose:
            url = inert(readable(progress.url or ""))
            print(f"[{progress.done}/{progress.total}] {url}", file=sys.stderr)
        elif not silent and time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            print(f"{progress.done:,} of {progress.total:,} {unit}", file=sys.stderr, flush=True)

    yield show


def _bar(unit: str) -> Iterator[ProgressListener]:
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), unit, bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def show(progress: Progress) -> None:
            if progress.warning:
                bar.console.out(f"warning: {inert(progress.warning)}", highlight=False)
            else:
                bar.update(task, completed=progress.done, total=progress.total)

        yield show
