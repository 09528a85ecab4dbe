"""Show that ten times an awkward input costs ten times as much: `python benchmarks/scaling.py`.

Each case crawls and analyzes a site in memory, edits it, updates, analyzes again and words the
causes. Give the names of cases to run only those.
"""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import nitpicker

SITE = "https://bench.test"
Pages = dict[str, str]


def dead_links(count: int) -> tuple[Pages, Pages]:
    """Every link of one page is dead, and is then mended."""
    old, new = (
        "".join(f'<p><a href="/{folder}/{n}">Link {n}</a></p>' for n in range(count))
        for folder in ("dead", "live")
    )
    return {"": old}, {"": new} | {f"/live/{n}": f"<title>{n}</title>" for n in range(count)}


def many_hosts(count: int) -> tuple[Pages, Pages]:
    """A parameter is edited in the links to as many hosts."""
    old, new = (
        "".join(f'<p><a href="https://h{n}.test/?ref={ref}">{n}</a></p>' for n in range(count))
        for ref in ("spring-2026", "autumn-2026")
    )
    return {"": old}, {"": new}


def unclosed_rows(count: int) -> tuple[Pages, Pages]:
    """No row closes its `<div>`, and each is edited."""
    old, new = (
        "".join(f'<div class="row"><a href="/#{n}">{word} {n}</a>' for n in range(count))
        for word in ("Tea", "Cup")
    )
    return {"": old}, {"": new}


def long_number(count: int) -> tuple[Pages, Pages]:
    """A number of as many digits stands in edited text."""
    old, new = (f"<p>{word} 3 days ago on 2026-01-01: {'7' * count}</p>" for word in ("Old", "New"))
    return {"": old}, {"": new}


def large_table(count: int) -> tuple[Pages, Pages]:
    """One cell is edited in a table of as many rows, each of about 100 bytes."""
    rows = [f"<tr><td>Item {n:08}<td>{n % 997} yen<td>In stock<td>{'x' * 50}" for n in range(count)]
    old = f"<table>{''.join(rows)}</table>"
    return {"": old}, {"": old.replace(f"Item {count // 2:08}<td>", f"Item {count // 2:08}<td>1")}


CASES: dict[Callable[[int], tuple[Pages, Pages]], int] = {
    dead_links: 500,
    many_hosts: 600,
    unclosed_rows: 400,
    long_number: 80_000,
    large_table: 7_700,
}


def cost(case: Callable[[int], tuple[Pages, Pages]], count: int) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a process that does nothing else."""
    fetcher = nitpicker.MemoryFetcher()
    service = nitpicker.create_service(fetcher=fetcher, store=nitpicker.MemoryArchiveStore())
    options = nitpicker.Options(fetch_external=False, retry=0, render="never")
    analysis = nitpicker.AnalysisOptions(plugins=["links"], cache=False)

    def week(pages: Pages) -> None:
        fetcher.replies |= {
            SITE + path: f"<title>Tea</title>{html}" for path, html in pages.items()
        }

    for size in (1, count):  # the first pays for the imports
        start, archive, (old, new) = time.process_time(), f"{size}.nitpicker", case(size)
        week(old)
        service.crawl_sync(SITE, archive, options=options)
        service.analyze(archive, analysis)
        week(new)
        summaries = [cause.summary for cause in service.update_sync(archive).causes]
        service.analyze(archive, analysis)
        assert summaries, "the edit was not told"
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    print(
        "| Case | Size | CPU seconds | At ten times the size | Ratio | Peak MB |\n"
        + "|---" * 6
        + "|"
    )
    for case, count in CASES.items():
        if sys.argv[1:] and case.__name__ not in sys.argv[1:]:
            continue
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            (small, _), (large, peak) = pool.map(cost, (case, case), (count, 10 * count))
        figures = f"{small:.2f} | {large:.2f} | {large / small:.1f} | {peak:.0f}"
        print(f"| {case.__name__} | {count:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
