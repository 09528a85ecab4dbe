#!/usr/bin/env python3
"""Measure `nitpicker relaunch` beside a crawl of the old site.

Every page moves into a new design and is lightly reworded. Of the redirects, 1% are missing and 1%
lead to the wrong page. It fails unless exactly those are found, each with the right suggestion.

    python benchmarks/relaunch.py               # 50,000 old URLs
    python benchmarks/relaunch.py --pages 5000
    python benchmarks/relaunch.py --no-redirects
"""

import argparse
import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from gen_site import page_url
from harness import Bench, Sample, check, measure

ARCHIVE = "old.nitpicker"
FAULTS = """
rewrite ^/section-\\d+/page-\\d*07\\.html$ /missing break;
rewrite ^/section-\\d+/page-\\d*13\\.html$ /topic-1/page-1.html permanent;
rewrite ^/section-(.*)$ /topic-$1 permanent;
"""
REDESIGN = (
    (b"/section-", b"/topic-"),
    (b"</title>", b" | The new site</title>"),
    (b'<a class="nav-link" href=', b'<a class="menu" href='),
    (b"<main>", b'<main><p class="notice">Welcome to our new site.</p>'),
    (b"</strong>", b"</strong> indeed"),
)


def nitpicker(folder: Path, *arguments: str) -> Sample:
    flags = ("--silent", "--parallels", "16")
    return measure([sys.executable, "-m", "nitpicker", *arguments, *flags], folder)


def relaunch_site(root: Path) -> None:
    for file in (*root.rglob("*.html"), *root.glob("*.xml")):
        data = file.read_bytes()
        for old, new in REDESIGN:
            data = data.replace(old, new)
        file.write_bytes(data)
    for folder in list(root.glob("section-*")):
        folder.rename(root / folder.name.replace("section", "topic"))


def show(name: str, sample: Sample) -> None:
    figures = f"{sample.wall:7.1f} s {sample.cpu:7.1f} CPU s {sample.megabytes:6.0f} MB"
    print(f"{name:10}{figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pages", type=int, default=50_000)
    parser.add_argument("--no-redirects", action="store_true", help="leave out every redirect")
    given = parser.parse_args()
    with TemporaryDirectory() as temporary:
        bench, folder = Bench(Path(temporary), given.pages), Path(temporary, "audit")
        with bench.serving():
            show("crawl", crawl := nitpicker(folder, "crawl", bench.origin, "--output", ARCHIVE))
        relaunch_site(bench.site.root)
        rules = "" if given.no_redirects else FAULTS
        with bench.serving(listen=f"listen 127.0.0.1:{bench.port}; {rules}"):
            show("relaunch", asked := nitpicker(folder, "relaunch", ARCHIVE, "-o", "urls.csv"))
        with (folder / "urls.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    numbers = range(1, given.pages)
    faulty = (n for n in numbers if given.no_redirects or str(n).endswith(("07", "13")))
    planted = (bench.origin + page_url(number) for number in faulty)
    found = {row["Old URL"]: row["Should lead to"] for row in rows if row["Problems"]}
    check(len(rows) == given.pages, f"{len(rows):,} old URLs")
    check(found == {url: url.replace("section", "topic") for url in planted}, "other faults")
    print(f"{len(found):,} faults found, for {asked.cpu / crawl.cpu:.2f} crawls (wanted: 2)")


if __name__ == "__main__":
    main()
