"""Time `nitpicker run` with and without axe: `python benchmarks/accessibility.py [--faulty]`.

It fails unless the last run's findings are those of judging every page whole.
"""

import argparse
import json
import os
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from gen_site import page_url
from harness import Bench, check

NITPICKER = (sys.executable, "-m", "nitpicker")
JOBS = {
    "without axe": "visual = false\n[analyze]\naxe = false",
    "with axe": "visual = false",
    "default": "",
}
# Each page then has contrast faults in its template, and in text of its own.
FAULTY_STYLES = """
body { margin: 0 auto; max-width: 60rem; color: #222; background: #fff }
header, footer { background: #123; padding: 1rem }
header a { color: #fff }
footer a { color: #567 }
nav li { display: inline-block; padding: .5rem }
figcaption { color: #999 }
"""


def violations(archive: Path) -> list[tuple[str, str, str]]:
    with tarfile.open(archive) as tar:
        [name] = (name for name in tar.getnames() if name.endswith("violations.json"))
        found = json.load(tar.extractfile(name))
    return sorted((v["url"], v["rule"], v["code"]) for v in found if v["validator"] == "axe")


def edit_template(bench: Bench) -> None:
    """Every page gains a link, and one page alone an image without a text."""
    bench.add_menu_link()
    page = bench.site.root / page_url(bench.site.pages // 3).lstrip("/")
    page.write_text(page.read_text().replace("</h1>", '</h1><img src="/img/1.png">'))


def run(bench: Bench, job: str, *command: object) -> float:
    os.environ["XDG_CACHE_HOME"] = str(bench.folder / job / "cache")
    return bench.run(job, (*NITPICKER, *command, "--silent")).wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--faulty", action="store_true", help="give every page contrast faults")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="nitpicker-benchmark-") as temporary:
        bench = Bench(Path(temporary), options.pages)
        if options.faulty:
            (bench.site.root / "assets/site.css").write_text(FAULTY_STYLES)
        for job, settings in JOBS.items():
            (bench.folder / job).mkdir()
            (bench.folder / job / "site.toml").write_text(f'url = "{bench.origin}/"\n{settings}')
        weeks = {
            "first run": lambda: None,
            "no edit": lambda: None,
            "1% rewritten": bench.edit,
            "a link on every page": lambda: edit_template(bench),
        }
        with bench.serving():
            print(f"{'seconds':22}" + "".join(f"{job:>13}" for job in JOBS) + "   axe's factor")
            for week, edit in weeks.items():
                edit()
                walls = [run(bench, job, "run", "site.toml") for job in JOBS]
                seconds = "".join(f"{wall:13.1f}" for wall in walls)
                print(f"{week:22}{seconds}{walls[1] / walls[0]:14.1f}x", flush=True)
            archive = bench.folder / "with axe" / "site.nitpicker"
            found = violations(archive)
            whole = run(bench, "with axe", "analyze", archive, "--axe-every-page")
        check(any(rule == "image-alt" for _, rule, _ in found), "the new fault was missed")
        check(found == violations(archive), "judging every page finds something else")
        print(f"judging every page: {whole:.1f} s, and the same {len(found):,} violations")


if __name__ == "__main__":
    main()
