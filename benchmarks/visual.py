"""Time the visual check on a site of many templates: `python benchmarks/visual.py --pages 2000`."""

import argparse
import sqlite3
import sys
import tarfile
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Bench, check, measure
from render import cpu_seconds_of

NITPICKER = (sys.executable, "-m", "nitpicker")
TEMPLATES = "abcdefghijklmnopqrst"


def pictures_in(archive: Path) -> int:
    with tarfile.open(archive) as tar, closing(sqlite3.connect(":memory:")) as db:
        [name] = (name for name in tar.getnames() if name.endswith(".sqlite"))
        copy = archive.with_suffix(".sqlite")
        copy.write_bytes(tar.extractfile(name).read())
        db.execute("ATTACH ? AS archive", [str(copy)])
        return db.execute("SELECT count(*) FROM archive.pictures").fetchone()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    options = parser.parse_args()
    with TemporaryDirectory(prefix="nitpicker-benchmark-") as temporary:
        bench, folder = Bench(Path(temporary), options.pages), Path(temporary, "audit")
        for number, page in enumerate(sorted(bench.site.root.rglob("*.html"))):
            body = f'<body class="template-{TEMPLATES[number % len(TEMPLATES)] * 3}">'
            page.write_text(page.read_text().replace("<body>", body))
        archive, counts = folder / "site.nitpicker", []
        with bench.serving():
            crawl = (*NITPICKER, "crawl", "--silent", "--no-fetch-external")
            for week, start in (("first", (bench.origin, "-o")), ("quiet", ("--update",))):
                measure((*crawl, *start, archive), folder)
                began = time.perf_counter()
                cpu = cpu_seconds_of([*NITPICKER, "visual", str(archive), "--silent"])
                wall = time.perf_counter() - began
                counts.append(pictures_in(archive))
                print(f"{week}: {wall:.1f} s, {cpu:.1f} s of CPU, {counts[-1]} pictures")
        measure((*NITPICKER, "report", archive, "-o", "report.html"), folder)
        print(f"report: {(folder / 'report.html').stat().st_size / 1e6:.1f} MB")
    check(counts[0] == counts[1] > 0, "a quiet week has added a picture")


if __name__ == "__main__":
    main()
