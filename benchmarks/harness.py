"""Serves the generated site with nginx, and measures whole processes against it."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from gen_site import Site, page_url

# An install compiles the peers' code. A checkout's must not be compiled anew at every start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

LATENCY = 0.05
_FOUND_SOMETHING = 3
_CONFIG = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{ worker_connections 1024; }}
http {{
    types {{ text/html html; text/css css; text/javascript js; image/png png; text/xml xml; }}
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    log_format seen '$status $request_uri';
    access_log access.log seen;
    keepalive_requests 1000000;
    sendfile on;
    server {{
        {listen}
        root site;
        add_header Cache-Control max-age=0;
        # The `index` directive would redirect internally, and so be delayed twice.
        rewrite ^(.*/)$ $1index.html break;
        {delay}
        location = /delay {{ internal; echo_sleep {latency}; echo ""; }}
    }}
}}
"""


@dataclass
class Sample:
    wall: float
    cpu: float
    megabytes: float
    requests: int = 0
    page_requests: int = 0
    pages_seen: int = 0


def medians(samples: Sequence[Sample]) -> Sample:
    return Sample(*map(median, zip(*(vars(sample).values() for sample in samples), strict=True)))


def check(holds: bool, failure: str) -> None:
    if not holds:
        raise SystemExit(f"check failed: {failure}")


def measure(command: Sequence[object], folder: Path) -> Sample:
    """CPU time and peak memory are summed over the process and its children."""
    folder.mkdir(exist_ok=True)
    peaks: dict[int, int] = {}
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL)
    watched, next_look = psutil.Process(process.pid), 0.0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if time.perf_counter() > next_look:
            next_look = time.perf_counter() + 0.2
            with suppress(psutil.Error, OSError, IndexError):
                for member in (watched, *watched.children(recursive=True)):
                    status = Path(f"/proc/{member.pid}/status").read_text()
                    peaks[member.pid] = int(status.split("VmHWM:")[1].split()[0])
        time.sleep(0.004)
    wall = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode not in (0, _FOUND_SOMETHING):
        raise SystemExit(f"{command} exited with {process.returncode}")
    return Sample(wall, ended[2].ru_utime + ended[2].ru_stime, sum(peaks.values()) / 1024)


class Bench:
    """One generated site, and a folder for the tools that crawl it."""

    def __init__(self, folder: Path, pages: int, scheme: str = "http") -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder = folder
        self.origin = f"{scheme}://127.0.0.1:{self.port}"
        self.site = Site(folder / "site", pages, 1, self.origin)
        self.site.build()
        self._paths = set(map(page_url, range(pages)))
        self._revision = 0

    def edit(self) -> set[str]:
        """Give 1% of the pages new text, and return their URLs."""
        self._revision += 1
        self.site.rewrite(1, self._revision)
        return {(self.origin + page_url(n)).removesuffix("/") for n in self.site.rewritten(1)}

    def edit_header(self) -> None:
        self._revision += 1
        self.site.rewrite_header(self._revision)

    def add_menu_link(self) -> None:
        self._revision += 1
        self.site.add_menu_link(self._revision)

    @contextmanager
    def serving(self, slow: bool = False, listen: str = "") -> Iterator[None]:
        delay = "auth_request /delay;" if slow else ""
        listen = listen or f"listen 127.0.0.1:{self.port};"
        config = _CONFIG.format(listen=listen, delay=delay, latency=LATENCY)
        (self.folder / "nginx.conf").write_text(config)
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        nginx = subprocess.Popen([program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        try:
            while nginx.poll() is None and not self._is_listening():
                time.sleep(0.02)
            yield
        finally:
            nginx.terminate()
            nginx.wait()

    def run(self, tool: str, command: Sequence[object]) -> Sample:
        log = self.folder / "access.log"
        os.sync()  # so that no tool pays for writing out another's files
        log.write_text("")
        sample = measure(command, self.folder / tool)
        answers = [line.split() for line in log.read_text().splitlines()]
        pages = [
            path for status, path in answers if path in self._paths and status in ("200", "304")
        ]
        sample.requests, sample.page_requests = len(answers), len(pages)
        sample.pages_seen = len(set(pages))
        return sample

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
