"""Crawl edition 1 of the sample site, update against edition 2, and show what changed."""

import shlex
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sample_site

OUT = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("out")


@contextmanager
def serving(edition: int) -> Iterator[None]:
    try:
        server = sample_site.make_server(edition)
    except OSError as error:
        sys.exit(f"the sample site needs port {sample_site.PORT}: {error.strerror}")
    print(f"\n# Serving edition {edition} on {sample_site.INTERNAL}/")
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


def nitpicker(arguments: str) -> None:
    print(f"\n$ nitpicker {arguments}", flush=True)
    done = subprocess.run([sys.executable, "-m", "nitpicker", *shlex.split(arguments)], cwd=OUT)
    if done.returncode:
        sys.exit(done.returncode)


OUT.mkdir(exist_ok=True)
with serving(1):
    nitpicker(f"crawl {sample_site.INTERNAL}/ --output tea.nitpicker --retry 0 --force")
with serving(2):
    nitpicker("crawl --update tea.nitpicker")
nitpicker("changes tea.nitpicker")
nitpicker("report tea.nitpicker --output tea.html")
print(f"\n# The archive and its report are in {OUT}")
