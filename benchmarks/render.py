#!/usr/bin/env python3
"""Measure `--render always` on generated pages, against a browser for each page.

The baseline is the same command with one change: each page gets a newly started Chromium. CPU
time covers the command and every process under it, and leaves out the web server.

    python benchmarks/render.py                    # 200 pages; the baseline crawls the first 40
    python benchmarks/render.py --scroll-listener  # pages are scrolled a screen at a time
"""

import argparse
import os
import platform
import sqlite3
import subprocess
import sys
import tarfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from gen_site import IMAGES_PER_PAGE, Site

VIEWPORTS = 2
SECONDS_PER_SAMPLE = 0.25
NITPICKER = "from nitpicker.entrypoints.cli import main; main()"
BASELINE = f"""
from nitpicker.adapters.browser.chromium import Chromium
Chromium.render = Chromium.render_in_new_browser
{NITPICKER}
"""


class Measure(NamedTuple):
    pages: int
    seconds: float
    cpu_seconds: float

    @property
    def speed(self) -> float:
        return self.pages / self.seconds

    def __str__(self) -> str:
        return (
            f"{self.pages} pages in {self.seconds:.1f} s: {self.speed:.2f} pages a second, "
            f"{self.cpu_seconds / self.pages:.3f} CPU seconds a page"
        )


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(root: Path) -> Iterator[str]:
    with Server(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def cpu_seconds_of(command: list[str]) -> float:
    """Sample the process tree, since Chromium does not hand its children's times up."""
    used: dict[psutil.Process, float] = {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    times = member.cpu_times()
                    used[member] = times.user + times.system
        time.sleep(SECONDS_PER_SAMPLE)
    if process.returncode:
        sys.exit(f"the crawl ended with code {process.returncode}")
    return sum(used.values())


def loaded_images(archive: Path) -> int:
    with tarfile.open(archive) as tar:
        database = tar.extractfile(f"{archive.stem}/db.sqlite")
        assert database
        archive.with_suffix(".sqlite").write_bytes(database.read())
    with closing(sqlite3.connect(archive.with_suffix(".sqlite"))) as db:
        return db.execute("SELECT count(*) FROM images WHERE naturalWidth > 0").fetchone()[0]


def measure(program: str, url: str, archive: Path, pages: int, flags: list[str]) -> Measure:
    crawl = ["crawl", url, "-o", str(archive), "--render", "always", "--max-pages", str(pages)]
    started = time.perf_counter()
    cpu_seconds = cpu_seconds_of([sys.executable, "-c", program, *crawl, *flags])
    seconds = time.perf_counter() - started
    found, expected = loaded_images(archive), pages * IMAGES_PER_PAGE * VIEWPORTS
    if found != expected:
        sys.exit(f"{archive.stem}: {found} loaded images were measured, not {expected}")
    return Measure(pages, seconds, cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--baseline-pages", type=int, default=40, help="0 leaves the baseline out")
    parser.add_argument("--parallels", default="10")
    parser.add_argument("--browser-path")
    parser.add_argument(
        "--scroll-listener", action="store_true", help="have every page watch for scrolling"
    )
    args = parser.parse_args()
    if args.pages < 1 or args.baseline_pages < 0:
        parser.error("--pages must be at least 1, and --baseline-pages at least 0")
    flags = ["--parallels", args.parallels]
    flags += ["--browser-path", args.browser_path] if args.browser_path else []

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with TemporaryDirectory() as name, serving(Path(name, "site")) as url:
        folder = Path(name)
        Site(folder / "site", args.pages, seed=1).build()
        if args.scroll_listener:
            with open(folder / "site/assets/site.js", "a") as script:
                script.write("addEventListener('scroll', () => {});\n")
        ours = measure(NITPICKER, url, folder / "ours.nitpicker", args.pages, flags)
        print(f"one browser:          {ours}", flush=True)
        if sample := min(args.baseline_pages, args.pages):
            baseline = measure(BASELINE, url, folder / "baseline.nitpicker", sample, flags)
            print(f"a browser each page:  {baseline}")
            print(f"{ours.speed / baseline.speed:.1f} times the baseline's speed")


if __name__ == "__main__":
    main()
