"""Benchmark crawls and updates beside wget2 and Scrapy: `python benchmarks/run.py [CASE]...`.

It needs Linux, Debian's nginx-light and wget2, and the extra `benchmark`.
"""

import argparse
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import trustme
from harness import LATENCY, Bench, Sample, check, measure, medians

import nitpicker

CONNECTIONS = 16
NITPICKER = Path(sys.executable).with_name("nitpicker")
FILE = "site.nitpicker"
UPDATE = (NITPICKER, "crawl", "--silent", "--update", FILE)
SYNCED_COPY = ("of=copy", "bs=1M", "conv=fsync", "status=none")
BARE_APP = "import cyclopts; app = cyclopts.App(); app.command(lambda: None, name='a'); app()"
ANALYZE = (NITPICKER, "analyze", "--silent", FILE, "--plugin", "links", "seo", "main-contents")
EMBEDDED_UPDATE = (
    "import sys, anyio, nitpicker;"
    "anyio.run(nitpicker.create_service().update, sys.argv[1], backend=sys.argv[2])"
)

Results = dict[tuple[str, str], Sample]


def commands(bench: Bench, job: str, scrapy_python: str) -> dict[str, Sequence[object]]:
    start = f"{bench.origin}/"
    crawl = (NITPICKER, "crawl", "--silent", start, "-o", FILE, "-P", CONNECTIONS)
    return {
        "nitpicker": crawl if job == "crawl" else UPDATE,
        "wget2": ("wget2", "-q", "-r", "-N", "--level=0", f"--max-threads={CONNECTIONS}", start),
        "scrapy": (scrapy_python, Path(__file__).with_name("scrapy_peer.py").absolute(), start),
    }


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
    """One run on the site, and one on a site of ten times the size."""
    large, samples = Bench(bench.folder / "large", bench.site.pages * 10), defaultdict(list)
    for each in (bench, large):
        shutil.rmtree(each.folder / "nitpicker", ignore_errors=True)
        with each.serving():
            for job, command, has_edits in (
                ("crawl", commands(each, "crawl", "")["nitpicker"], False),
                ("update without edits", UPDATE, False),
                ("update that prints its causes", (NITPICKER, "crawl", "--update", FILE), True),
            ):
                edited = each.edit() if has_edits else set()
                sample = each.run("nitpicker", command)
                check(sample.pages_seen == each.site.pages, f"the {job} missed pages")
                if job != "crawl":
                    check_events(each, edited)
                samples[job].append(sample)
    for job, (small, big) in samples.items():
        print(
            f"{job}: {small.wall:.0f} s and {small.megabytes:.0f} MB, then {big.wall:.0f} s and "
            f"{big.megabytes:.0f} MB: {big.wall / small.wall:.1f}x the time"
        )


def one_page(bench: Bench, options: argparse.Namespace) -> None:
    """An update of one page, against start-up and a copy of the archive."""
    archive, single = bench.folder / "nitpicker" / FILE, (*UPDATE[:3], "--single")
    start_ups, copies, updates = [], [], []
    archive.unlink(missing_ok=True)
    with bench.serving():
        bench.run("nitpicker", commands(bench, "crawl", "")["nitpicker"])
        for _ in range(options.repeat):
            page = min(bench.edit())
            # Start-up is all that an update of a one-page archive consists of.
            bench.run("tiny", (*single, page, "-o", FILE, "--force"))
            start_ups.append(bench.run("tiny", (*UPDATE, "--urls", page)).wall)
            copies.append(bench.run("copy", ("dd", f"if={archive}", *SYNCED_COPY)).wall)
            (bench.folder / "copy" / "copy").unlink()
            updates.append(bench.run("nitpicker", (*UPDATE, "--urls", page)).wall)
            check_events(bench, {page})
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


def transports(bench: Bench, options: argparse.Namespace) -> None:
    """asyncio gets our transport, and trio gets httpx's own."""
    (bench.folder / "nitpicker" / FILE).unlink(missing_ok=True)
    walls = defaultdict(list)
    with bench.serving():
        bench.run("nitpicker", commands(bench, "crawl", options.scrapy_python)["nitpicker"])
        for backend in ("asyncio", "trio") * options.repeat:
            edited = bench.edit()
            command = (sys.executable, "-c", EMBEDDED_UPDATE, FILE, backend)
            walls[backend].append(bench.run("nitpicker", command).wall)
            check_events(bench, edited)
    fast, stock = map(median, walls.values())
    print(f"update: {fast:.2f} s under asyncio, {stock:.2f} s under trio, {stock / fast:.2f}x")


def tables(bench: Bench, options: argparse.Namespace) -> None:
    """One page with a table, in which every second row goes from vacant to booked."""
    last = None
    for rows in (500, 5_000, 50_000):
        took = median(_update_table(rows) for _ in range(options.repeat))
        growth = f", {took / last:.1f}x the last" if last else ""
        print(f"{rows:,} rows, {len(_table(rows, 0)) / 1e6:.2f} MB: {took:.3f} s{growth}")
        last = took


def _table(rows: int, booked: int) -> bytes:
    states = ("booked" if row % 2 < booked else "vacant" for row in range(rows))
    cells = (f"<tr><td>No. {row}</td><td>{state}</td></tr>" for row, state in enumerate(states))
    return f"<title>Rooms</title><table>{''.join(cells)}</table>".encode()


def _update_table(rows: int) -> float:
    class Rooms:
        body = _table(rows, 0)

        async def fetch(self, request: nitpicker.Request) -> nitpicker.Response:
            return nitpicker.Response(200, "OK", {"content-type": "text/html"}, self.body)

    site, options = Rooms(), nitpicker.Options(ignore_robots=True, recursive=False)
    service = nitpicker.create_service(fetcher=site, store=nitpicker.MemoryArchiveStore())
    service.crawl_sync("http://127.0.0.1/", FILE, options=options)
    site.body = _table(rows, 1)
    began = time.process_time()
    [event] = service.update_sync(FILE).events
    took = time.process_time() - began
    check("booked" in event.changes["text"][1], "the edit to the table was not seen")
    return took


def template(bench: Bench, options: argparse.Namespace) -> None:
    """An edit to the header of every page, against the first crawl."""
    archive, walls = bench.folder / "nitpicker" / FILE, []
    with bench.serving():
        for _ in range(options.repeat):
            archive.unlink(missing_ok=True)
            crawl = bench.run("nitpicker", commands(bench, "crawl", "")["nitpicker"])
            bench.edit_header()
            update = bench.run("nitpicker", UPDATE)
            [cause] = nitpicker.create_service().changes(archive).causes()
            check(len(cause.urls) == bench.site.pages, "the edit was not seen on every page")
            walls.append((crawl.wall, update.wall, update.wall / crawl.wall))
    print("crawl {:.2f} s, update {:.2f} s: {:.2f}x".format(*map(median, zip(*walls, strict=True))))


def grouping(bench: Bench, options: argparse.Namespace) -> None:
    """A new post, a new site title and a shifted list on every page."""
    last = None
    for pages in (500, 5_000, 50_000):
        report, times = nitpicker.ChangeReport(events=list(_week_of_events(pages))), []
        for _ in range(options.repeat):
            began = time.process_time()
            check(len(report.causes()) == 2, "two edits are not two causes")
            times.append(time.process_time() - began)
        took = median(times)
        print(f"{pages:,} pages: {took:.3f} s" + (f", {took / last:.1f}x the last" if last else ""))
        last = took


def _week_of_events(pages: int) -> Iterator[nitpicker.Event]:
    now, change = datetime.now(UTC), nitpicker.Change
    yield nitpicker.Event(2, now, "/post/0", nitpicker.EventKind.ADDED, title="Post")
    for n in range(pages):
        came, went = f"/post/{n}", f"/post/{n + 1}"
        items = (
            change("title", f"Page {n} | Tea Shop", f"Page {n} | Tea House"),
            change("links", None, (came, "Post"), region="main>ul", about=came, edge="start"),
            change("links", (went, "Post"), None, region="main>ul", about=went, edge="end"),
        )
        yield nitpicker.Event(2, now, f"/page/{n}", nitpicker.EventKind.CHANGED).with_items(items)


def weekly(bench: Bench, options: argparse.Namespace) -> None:
    """The first analysis and the weekly job, both without axe, against the first crawl."""
    folder, rounds = bench.folder / "nitpicker", []
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    job = (NITPICKER, "pipeline", "--update", *ANALYZE[3:], "--silent", "--report", "site.html")
    with bench.serving():
        for _ in range(options.repeat):
            shutil.rmtree(folder, ignore_errors=True)
            crawl = bench.run("nitpicker", commands(bench, "crawl", "")["nitpicker"]).wall
            analysis = bench.run("nitpicker", ANALYZE).wall
            edited = bench.edit()
            week = bench.run("nitpicker", job).wall
            check_events(bench, edited)
            check(nitpicker.create_service().findings(folder / FILE) is not None, "no analysis")
            check(f"<strong>{len(edited)}<" in (folder / "site.html").read_text(), "no edits shown")
            rounds.append((crawl, analysis, analysis / crawl, week, week / crawl))
    line = "crawl {:.2f} s, first analysis {:.2f} s ({:.2f}x), weekly job {:.2f} s ({:.2f}x)"
    print(line.format(*map(median, zip(*rounds, strict=True))))


def web(bench: Bench, options: argparse.Namespace) -> None:
    """TLS, latency, and 500 links to 100 other hosts. Then one more link, which hangs."""
    small = Bench(bench.folder / "web", bench.site.pages // 5, "https")
    hosts, authority = [f"127.0.0.{number}" for number in range(1, 102)], trustme.CA()
    authority.cert_pem.write_to_path(trusted := small.folder / "ca.pem")
    authority.issue_cert(*hosts).private_key_and_cert_chain_pem.write_to_path(small.folder / "pem")
    listen = "".join(f"listen {host}:{small.port} ssl;" for host in hosts)
    listen += "ssl_certificate pem; ssl_certificate_key pem; location = /hang { echo_sleep 999; }"
    links = [f"https://{host}:{small.port}/img/{n}.png" for host in hosts[1:] for n in range(5)]
    crawl = (*commands(small, "crawl", "")["nitpicker"], "--ca-bundle", trusted, "--force")
    with small.serving(slow=True, listen=listen):
        for name, added in (("crawl", links), ("with one hanging", [f"{links[0][:-10]}/hang"])):
            with (small.folder / "site/index.html").open("a") as home:
                home.writelines(f'<a href="{url}">more</a>' for url in added)
            sample = small.run("nitpicker", crawl)
            counts = nitpicker.create_service().history(small.folder / "nitpicker" / FILE)[0].counts
            check(counts.pages >= small.site.pages + len(links), "links were missed")
            check(counts.failed == (added is not links), "only the hanging link may fail")
            print(f"{name}: {sample.wall:.1f} s")
    print(f"floor {small.site.pages * LATENCY / CONNECTIONS:.1f} s")


def start_up(bench: Bench, options: argparse.Namespace) -> None:
    """The archive has a tenth of the pages, and one update."""
    small = Bench(bench.folder / "start", bench.site.pages // 10)
    with small.serving():
        small.run("nitpicker", commands(small, "crawl", "")["nitpicker"])
        small.edit()
        small.run("nitpicker", UPDATE)
    ours = (("--help",), ("history", FILE), ("changes", FILE))
    every = [(sys.executable, "-c", BARE_APP, "--help"), *((NITPICKER, *one) for one in ours)]
    rounds = [[measure(one, small.folder / "nitpicker").wall for one in every] for _ in range(15)]
    bare, *walls = map(median, zip(*rounds, strict=True))
    for (name, *_), wall in zip(ours, walls, strict=True):
        print(f"{name}: {wall:.3f} s, {wall / bare:.2f}x a bare cyclopts app ({bare:.3f} s)")


def megabytes(file: Path) -> float:
    return file.stat().st_size / 2**20


CASES: dict[str, Callable[[Bench, argparse.Namespace], None]] = {
    "peers": peers,
    "latency": latency,
    "scale": scale,
    "one-page": one_page,
    "growth": growth,
    "template": template,
    "grouping": grouping,
    "transports": transports,
    "tables": tables,
    "weekly": weekly,
    "web": web,
    "start": start_up,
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
