"""Kills real runs at random moments. `python -m tests.support.kills 200` does it at length."""

import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from nitpicker import create_service
from tests.support.archives import Stored
from tests.support.server import Server, html

FILE = "site.nitpicker"
PAGES = 120
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM)


def edition(number):
    def page(index):
        links = [
            f"/{child}" for child in range(index * 4 + 1, index * 4 + 5) if child < PAGES + number
        ]
        words = random.Random(f"{index}/{number if index % 3 else 0}").randbytes(8000).hex()
        return html(f"Page {index}", f"<p>{words}</p>", *links)

    return {f"/{index or ''}": page(index) for index in range(PAGES + number)}


def start(folder, *arguments):
    command = [sys.executable, "-m", "nitpicker", "crawl", *arguments, "--silent"]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)


def wait_for_work(process, folder):
    while process.poll() is None and not (folder / f".{FILE}.work").exists():
        time.sleep(0.002)


def outcome(folder, site):
    stored = Stored(folder / FILE, site.url)
    return stored.picture(), stored.events(2)


def kill_updates(kills, seed=0):
    """After each kill the archive is the old or the new one, and resuming gives the new one."""
    rng, site, tally = random.Random(seed), Server(edition(1)), Counter()
    with TemporaryDirectory() as name:
        folder = Path(name)
        archive, first = folder / FILE, folder / "first"
        assert start(folder, site.url, "-o", FILE).wait() == 0
        shutil.copyfile(archive, first)
        site.routes = edition(2)
        process = start(folder, "-U", FILE)
        wait_for_work(process, folder)
        began = time.monotonic()
        while process.poll() is None and (folder / f".{FILE}.work").exists():
            time.sleep(0.002)
        duration = time.monotonic() - began
        assert process.wait() == 0
        expected = outcome(folder, site)

        while tally.total() < kills:
            shutil.copyfile(first, archive)
            is_old = True
            while is_old:
                resumable = (folder / f".{FILE}.work" / "unfinished.json").exists()
                process = start(folder, "--resume" if resumable else "-U", FILE)
                requests = len(site.seen)
                wait_for_work(process, folder)
                while resumable and process.poll() is None and len(site.seen) == requests:
                    time.sleep(0.002)
                if tally.total() < kills:
                    time.sleep(rng.uniform(0, duration * (0.7 if resumable else 1.1)))
                    process.send_signal(rng.choice(SIGNALS))
                code = process.wait()
                assert code <= 0 or code == 130, f"a run failed with exit code {code}"
                is_old = archive.read_bytes() == first.read_bytes()
                if code:
                    tally["old archive" if is_old else "new archive"] += 1
            assert create_service().verify(archive) == []
            assert outcome(folder, site) == expected
            shutil.rmtree(folder / f".{FILE}.work", ignore_errors=True)
    site.close()
    return tally


if __name__ == "__main__":
    print("kills that left a whole archive:", dict(kill_updates(int(sys.argv[1]))))
