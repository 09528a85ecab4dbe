#!/usr/bin/env python3
"""Measure `nitpicker analyze` with an empty cache, and again after 1% of the pages changed.

Each time is that of the whole command, and memory is the sum of the peaks of its processes. It
fails unless the second result is, byte for byte, that of a run without the cache.

    python benchmarks/analysis.py               # 5,000 pages; every built-in analyzer but axe
    python benchmarks/analysis.py --pages 50000 --plugin links seo
"""

import argparse
import os
import platform
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Bench, Sample, measure

ARCHIVE = "site.nitpicker"
NITPICKER = (sys.executable, "-m", "nitpicker")
ANALYZERS = ("links", "seo", "main-contents", "search")


def nitpicker(folder: Path, *arguments: str) -> Sample:
    return measure([*NITPICKER, *arguments, "--silent"], folder)


def results(folder: Path) -> dict[str, bytes]:
    with tarfile.open(folder / ARCHIVE) as tar:
        return {info.name: tar.extractfile(info).read() for info in tar if ".json" in info.name}


def show(name: str, sample: Sample) -> None:
    print(f"{name:32}{sample.wall:7.2f} s {sample.megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--plugin", nargs="+", choices=ANALYZERS, default=ANALYZERS)
    arguments = parser.parse_args()
    pages, analyzers = arguments.pages, arguments.plugin
    keywords = ("--search-keywords", "tea") if "search" in analyzers else ()
    print(f"{pages:,} pages, {os.cpu_count()} cores, Python {platform.python_version()}")
    with TemporaryDirectory() as temporary:
        bench, folder = Bench(Path(temporary), pages), Path(temporary, "audit")
        os.environ["XDG_CACHE_HOME"] = str(Path(temporary, "cache"))
        analyze = ("analyze", ARCHIVE, "--plugin", *analyzers, *keywords)
        with bench.serving():
            nitpicker(folder, "crawl", bench.origin, "--output", ARCHIVE)
            show("empty cache", first := nitpicker(folder, *analyze))
            before, edited = results(folder), bench.edit()
            nitpicker(folder, "crawl", "--update", ARCHIVE)
        show(f"after {len(edited)} pages changed", second := nitpicker(folder, *analyze))
        cached = results(folder)
        show("the same with --no-cache", nitpicker(folder, *analyze, "--no-cache"))
        if cached != results(folder):
            raise SystemExit("the results from the cache differ")
        if edited and "main-contents" in analyzers and cached == before:
            raise SystemExit("the edits did not show in the results")
    print(f"equal results; {first.wall / second.wall:.1f} times faster")


if __name__ == "__main__":
    main()
