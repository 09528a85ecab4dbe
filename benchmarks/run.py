"""Benchmark crawls and updates beside wget2 and Scrapy: `python benchmarks/run.py [CASE]...`.

It needs Linux, Debian's nginx-light and wget2, and the extra `benchmark`.
"""

import argparse
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import LATENCY, Bench, Sample, measure, medians

import nitpicker

CONNECTIONS = 16
NITPICKER = Path(sys.executable).with_name("nitpicker")
FILE = "site.nitpicker"
UPDATE = (NITPICKER, "crawl", "--silent", "--update", FILE)
SYNCED_COPY = ("of=copy", "bs=1M", "conv=fsync", "status=none")
BARE_APP = "import cyclopts; app = cyclopts.App(); app.command(lambda: None, name='a'); app()"

Results = dict[tuple[str, str], Sample]


def commands(bench: Bench, job: str, scrapy_python: str) -> dict[str, Sequence[object]]:
    start = f"{bench.origin}/"
    crawl = (NITPICKER, "crawl", "--silent", start, "-o", FILE, "-P", CONNECTIONS)
    return {
        "nitpicker": crawl if job == "crawl" else UPDATE,
        "wget2": ("wget2", "-q", "-r", "-N", "--level=0", f"--max-threads={CONNECTIONS}", start),
        "scrapy": (scrapy_python, Path(__file__).with_name("scrapy_peer.py").absolute(), start),
    }


def check(holds: bool, failure: str) -> None:
    if not holds:
        raise SystemExit(f"check failed: {failure}")


def check_events(bench: Bench, edited: set[str]) -> None:
    events = nitpicker.create_service().changes(bench.folder / "nitpicker" / FILE).events
    found = {(event.url, event.kind) for event in events}
    check(found == {(url, "changed") for url in edited}, "the events are not the edited pages")


def race(bench: Bench, tools: Sequence[str], options: argparse.Namespace) -> Results:
    """Crawl, edit 1% and update with each tool in turn. Then update by sitemap."""
    samples = defaultdict(list)
    for _ in range(options.repeat):
        for tool in tools:
            shutil.rmtree(bench.folder / tool, ignore_errors=True)
        for job in ("crawl", "update"):
            edited = bench.edit() if job == "update" else set()
            for tool in tools:
                sample = bench.run(tool, commands(bench, job, options.scrapy_python)[tool])
                check(sample.pages_seen == bench.site.pages, f"{tool} missed pages in its {job}")
                samples[job, tool].append(sample)
        check_events(bench, edited)
        edited = bench.edit()
        samples["sitemap", "nitpicker"].append(
            bench.run("nitpicker", (*UPDATE, "--select", "sitemap"))
        )
        check_events(bench, edited)
    results = {key: medians(values) for key, values in samples.items()}
    print(f"{'':20}{'wall s':>8}{'CPU s':>8}{'MB':>6}{'requests':>10}{'our speed':>11}")
    for (job, tool), sample in results.items():
        ratio = (
            f"{sample.wall / results[job, 'nitpicker'].wall:.2f}x" if tool != "nitpicker" else ""
        )
        print(
            f"{job:9}{tool:11}{sample.wall:8.2f}{sample.cpu:8.2f}{sample.megabytes:6.0f}"
            f"{sample.requests:10,.0f}{ratio:>11}"
        )
    return results


def peers(bench: Bench, options: argparse.Namespace) -> None:
    with bench.serving():
        race(bench, ("nitpicker", "wget2", "scrapy"), options)


def latency(bench: Bench, options: argparse.Namespace) -> None:
    with bench.serving(slow=True):
        results = race(bench, ("nitpicker", "wget2", "scrapy"), options)
    floor = bench.site.pages * LATENCY / CONNECTIONS
    crawl, update, sitemap = (results[job, "nitpicker"] for job in ("crawl", "update", "sitemap"))
    print(
        f"floor {floor:.2f} s: crawl {crawl.wall / floor:.2f}x, update {update.wall / floor:.2f}x"
    )
    share = sitemap.page_requests / update.page_requests
    print(f"by sitemap: {update.wall / sitemap.wall:.1f}x faster, {share:.1%} of the page requests")


def scale(bench: Bench, options: argparse.Namespace) -> None:
    large = Bench(bench.folder / "large", bench.site.pages * 10)
    results = []
    for each in (bench, large):
        print(f"{each.site.pages:,} pages")
        with each.serving():
            results.append(race(each, ("nitpicker",), options))
    for job in ("crawl", "update"):
        small, big = (result[job, "nitpicker"] for result in results)
        print(f"{job}: {big.wall / small.wall:.1f}x the time, {big.megabytes:.0f} MB")

    archive, single = (
        large.folder / "nitpicker" / FILE,
        (NITPICKER, "crawl", "--silent", "--single"),
    )
    start_ups, copies, updates = [], [], []
    with large.serving():
        for _ in range(options.repeat):
            page = min(large.edit())
            # Start-up is all that an update of a one-page archive consists of.
            large.run("tiny", (*single, page, "-o", FILE, "--force"))
            start_ups.append(large.run("tiny", (*UPDATE, "--urls", page)).wall)
            copies.append(large.run("copy", ("dd", f"if={archive}", *SYNCED_COPY)).wall)
            (large.folder / "copy" / "copy").unlink()
            updates.append(large.run("nitpicker", (*UPDATE, "--urls", page)).wall)
            check_events(large, {page})
    start_up, copy, update = map(median, (start_ups, copies, updates))
    print(
        f"--urls with one page: {update:.2f} s = start-up {start_up:.2f} s + "
        f"{(update - start_up) / copy:.1f}x a synced copy "
        f"({copy:.2f} s, {megabytes(archive):.0f} MB)"
    )


def growth(bench: Bench, options: argparse.Namespace) -> None:
    archive = bench.folder / "nitpicker" / FILE
    archive.unlink(missing_ok=True)
    with bench.serving():
        bench.run("nitpicker", commands(bench, "crawl", options.scrapy_python)["nitpicker"])
        first = megabytes(archive)
        for _ in range(52):
            edited = bench.edit()
            bench.run("nitpicker", UPDATE)
    check_events(bench, edited)
    last = megabytes(archive)
    print(f"52 updates: {first:.1f} MB -> {last:.1f} MB, {last / first:.2f}x")


def start_up(bench: Bench, options: argparse.Namespace) -> None:
    pair = ((NITPICKER, "--help"), (sys.executable, "-c", BARE_APP, "--help"))
    rounds = [[measure(command, bench.folder).wall for command in pair] for _ in range(15)]
    ours, bare = map(median, zip(*rounds, strict=True))
    print(f"--help: {ours:.3f} s, {ours / bare:.2f}x a bare cyclopts app ({bare:.3f} s)")


def megabytes(file: Path) -> float:
    return file.stat().st_size / 2**20


CASES: dict[str, Callable[[Bench, argparse.Namespace], None]] = {
    "peers": peers,
    "latency": latency,
    "scale": scale,
    "growth": growth,
    "help": start_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(CASES)}")
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--scrapy-python", default=sys.executable, help="a Python that has Scrapy")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown case: {', '.join(unknown)}")
    with TemporaryDirectory(prefix="nitpicker-benchmark-") as folder:
        bench = Bench(Path(folder), options.pages)
        for name in options.cases or CASES:
            began = time.monotonic()
            print(f"\n== {name}", flush=True)
            CASES[name](bench, options)
            print(f"({time.monotonic() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
