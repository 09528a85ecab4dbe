"""Benchmark what reads large archives: `python benchmarks/reports.py html|workbook|status`."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Bench, check, measure, medians
from playwright.sync_api import sync_playwright

from nitpicker.adapters.browser.launch import find_browser

FILE = "site.nitpicker"
NITPICKER = (sys.executable, "-m", "nitpicker")


def html(bench: Bench, options: argparse.Namespace) -> None:
    folder, pages = bench.folder / "audit", bench.site.pages
    with bench.serving():
        crawl = measure((*NITPICKER, "crawl", "--silent", bench.origin, "-o", FILE), folder)
        print(f"crawl: {crawl.wall:.1f} s, {crawl.megabytes:.0f} MB")
        for name in ("report", "report after 1% was rewritten"):
            if name != "report":
                edited = ("-U", FILE, "--urls", *bench.edit())
                measure((*NITPICKER, "crawl", "--silent", *edited), folder)
            measure((*NITPICKER, "analyze", "--silent", FILE, "--plugin", "links", "seo"), folder)
            report = measure((*NITPICKER, "report", FILE, "-o", "r.html"), folder)
            size = (folder / "r.html").stat().st_size / 2**20
            print(
                f"{name}: {report.wall:.1f} s, {report.wall / crawl.wall:.2f}x the crawl, "
                f"{report.megabytes:.0f} MB, a file of {size:.0f} MB"
            )
    for flags, rows in ((("--status", "404"), 0), (("--url", "/section-7/page-10?7.html"), 2)):
        command, began = (*NITPICKER, "query", FILE, "pages", "--json", *flags), time.perf_counter()
        lines = subprocess.check_output(command, cwd=folder).splitlines()
        took = time.perf_counter() - began
        check([json.loads(line)["status"] for line in lines] == [200] * rows, "wrong rows")
        print(f"query {flags[0]}: {took:.2f} s, {took / report.wall:.3f}x the report")

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=find_browser(None)).new_page()

        def timed(name: str, action: Callable[[], object], shows: str) -> None:
            began = time.perf_counter()
            action()
            shown = "text => document.querySelector('.view:not([hidden])').innerText.includes(text)"
            page.wait_for_function(shown, arg=shows)
            print(f"{name}: {time.perf_counter() - began:.2f} s")

        timed("load", lambda: page.goto((folder / "r.html").as_uri()), f"{pages:,}")
        timed("open the pages", page.locator("nav [href='#pages']").click, f"of {pages:,}")
        for number in (pages - 1, pages // 2):
            words = f"page-{number}.html"
            timed("search", lambda words=words: page.fill("#pages input", words), words)


def workbook(bench: Bench, options: argparse.Namespace) -> None:
    """The other checkout crawls, since it may not read our format."""
    folder = bench.folder / "audit"
    other = ("env", f"PYTHONPATH={options.against.absolute()}") if options.against else ()
    with bench.serving():
        measure((*other, *NITPICKER, "crawl", "--silent", bench.origin, "-o", FILE), folder)
    for name, prefix in {"ours": (), **({"the other": other} if other else {})}.items():
        sample = measure((*prefix, *NITPICKER, "report", FILE, "-o", "r.xlsx"), folder)
        with zipfile.ZipFile(folder / "r.xlsx") as book:
            rows = book.read("xl/worksheets/sheet3.xml").count(b"<row ")
        check(rows == bench.site.pages + 1, "the page list is not whole")
        print(f"{name}: {sample.wall:.1f} s, {sample.megabytes:.0f} MB", flush=True)


def status(bench: Bench, options: argparse.Namespace) -> None:
    """Each site is a copy of one that has had a crawl and a week of edits."""
    first = bench.folder / "client-0"
    first.mkdir()
    (first / "site.toml").write_text(
        f'url = "{bench.origin}"\nvisual = false\n[analyze]\naxe = false\n'
    )
    with bench.serving():
        for _week in range(2):
            measure((*NITPICKER, "run", "site.toml", "--silent", "--fail-on", "incomplete"), first)
            bench.edit()
    copies = [shutil.copytree(first, bench.folder / f"client-{n}") for n in range(1, 20)]
    command = (*NITPICKER, "status", "--json", *(f / "site.toml" for f in (first, *copies)))
    sites = list(map(json.loads, subprocess.check_output(command).splitlines()))
    check(len(sites) == 20 and all(site["changes"] for site in sites), "sites were not read")
    rounds = [(measure(command[:-19], first), measure(command, first)) for _ in range(7)]
    one, twenty = map(medians, zip(*rounds, strict=True))
    for name, sample in (("one site", one), ("twenty sites", twenty)):
        print(f"{name}: {sample.wall:.2f} s, {sample.cpu:.2f} s of CPU")
    print(f"{twenty.wall / one.wall:.2f}x the time, {twenty.cpu / one.cpu:.2f}x the CPU")


CASES = {"html": (html, 50_000), "workbook": (workbook, 20_000), "status": (status, 5_000)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--pages", type=int)
    parser.add_argument("--against", type=Path, help="another checkout, to time its workbook too")
    options = parser.parse_args()
    case, pages = CASES[options.case]
    with TemporaryDirectory(prefix="nitpicker-benchmark-") as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        case(Bench(Path(folder), options.pages or pages), options)


if __name__ == "__main__":
    main()
