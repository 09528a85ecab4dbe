"""Time axe beside another checkout's: `python benchmarks/accessibility.py --against FOLDER`.

The site has three templates, each with faults of its own. Both must find the same.
"""

import argparse
import json
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Bench, check, measure

NITPICKER = (sys.executable, "-m", "nitpicker")
STYLES = """
body { margin: 0 auto; max-width: 60rem; color: #222; background: #fff }
header, footer { background: #123; padding: 1rem }
header a, footer a { color: #fff }
nav li { display: inline-block; padding: .5rem }
.template-0 figcaption { color: #999 }
.template-1 footer a { color: #567 }
.template-2 section { background: #f4f0e6; padding: 1rem }
.template-2 #s0 a { color: #333; text-decoration: none }
"""


def violations(archive: Path) -> list[tuple[str, str, str]]:
    with tarfile.open(archive) as tar:
        [name] = (name for name in tar.getnames() if name.endswith("violations.json"))
        return sorted((v["url"], v["rule"], v["code"]) for v in json.load(tar.extractfile(name)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=300)
    options = parser.parse_args()
    other = ("env", f"PYTHONPATH={options.against.absolute()}")
    with TemporaryDirectory(prefix="nitpicker-benchmark-") as temporary:
        bench, folder = Bench(Path(temporary), options.pages), Path(temporary, "audit")
        (bench.site.root / "assets/site.css").write_text(STYLES)
        for number, page in enumerate(sorted(bench.site.root.rglob("*.html"))):
            body = f'<body class="template-{number % 3}">'
            page.write_text(page.read_text().replace("<body>", body))
        walls, found = [], []
        with bench.serving():
            # The other checkout crawls, since it may not read our format.
            measure((*other, *NITPICKER, "crawl", "--silent", bench.origin, "-o", "site"), folder)
            for prefix in ((), other):
                archive = shutil.copy(folder / "site.nitpicker", folder / "copy.nitpicker")
                analyze = ("analyze", archive, "--silent", "--no-cache", "--plugin", "axe")
                walls.append(measure((*prefix, *NITPICKER, *analyze), folder).wall)
                found.append(violations(archive))
    check(len(found[0]) >= options.pages and found[0] == found[1], "the findings differ")
    print(f"ours {walls[0]:.1f} s, the other {walls[1]:.1f} s: {walls[1] / walls[0]:.1f}x faster")


if __name__ == "__main__":
    main()
