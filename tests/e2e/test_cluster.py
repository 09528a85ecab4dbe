"""Runs on a real Dask scheduler with worker processes, all on loopback."""

import json
import os
import socket
import subprocess
import sys
from functools import partial

import anyio
import psutil
import pytest
import trustme

from examples.sample_site import png
from nitpicker import Options, create_service
from tests.support.archives import Stored
from tests.support.browser import browsers_under, eventually, is_alive, needs_browser
from tests.support.server import Reply, html, redirect

pytestmark = [pytest.mark.slow, pytest.mark.own_process]

DASK = (sys.executable, "-m", "dask")
ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
PAGES = [f"/page-{number}" for number in range(8)]


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self.processes = []

    def start_scheduler(self, *flags, env=None):
        file = self._folder / "scheduler.json"
        file.unlink(missing_ok=True)
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--scheduler-file", file, *flags, env=env
        )
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, count, *flags, env=None):
        flags += ("--no-nanny", "--nthreads", "2", "--local-directory", self._folder)
        expected = self.log().count("Registered to") + count
        workers = [self._start("worker", self.address, *flags, env=env) for _ in range(count)]
        eventually(lambda: self.log().count("Registered to") == expected)
        return workers

    def log(self):
        return (self._folder / "log").read_text()

    def _start(self, *arguments, env):
        with open(self._folder / "log", "a") as log:
            command = [*DASK, *map(str, arguments), *ON_LOOPBACK]
            options = {"cwd": self._folder, "env": os.environ | (env or {})}
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, **options))
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def scripted_site():
    add_link = "<script>document.body.innerHTML += '<a href=/moved>scripted</a>'</script>"
    routes = {path: html(path, '<img src="/tea.png" alt="Tea">' + add_link) for path in PAGES}
    return routes | {
        "/": html("Home", "", *PAGES, "/missing"),
        "/moved": redirect("/arrival"),
        "/arrival": html("Arrival"),
        "/tea.png": Reply(png(4, 3).body, content_type="image/png"),
    }


def process_asking(handler, processes):
    """The process at the other end of a request's connection."""
    return next(
        process
        for process in processes
        for connection in psutil.Process(process.pid).net_connections()
        if tuple(connection.laddr) == handler.client_address
    )


def last_line(done):
    return done.stderr.splitlines()[-1]


@needs_browser
def test_the_archive_equals_a_local_runs_though_a_worker_is_killed(cli, tmp_path, serve, cluster):
    site = serve(scripted_site())
    flags = ("--render", "always", "--parallels", 3, "--auth", "ann:green-tea")
    cli("crawl", site.url, *flags, "-o", "local")
    cluster.start_scheduler()
    workers = cluster.start_workers(2)
    browsers = []

    def kill_the_worker_that_asks(handler):
        site.routes["/page-4"] = scripted_site()["/page-4"]
        browsers.extend(browser for worker in workers for browser in browsers_under(worker.pid))
        process_asking(handler, workers).kill()

    site.routes["/page-4"] = kill_the_worker_that_asks
    site.seen.clear()
    cli("crawl", site.url, *flags, "-o", "spread", "--cluster", cluster.address)

    assert sorted(worker.poll() is None for worker in workers) == [False, True]
    assert site.paths().count("/page-4") == 2
    assert all("authorization" in seen.headers for seen in site.seen)
    local, spread = (Stored(tmp_path / f"{n}.nitpicker", site.url) for n in ("local", "spread"))
    assert spread.pages["/arrival"]["title"] == "Arrival"
    assert spread.picture() == local.picture()
    assert spread.events() == local.events()
    assert spread.resources().keys() == local.resources().keys()
    assert browsers
    eventually(lambda: not any(map(is_alive, browsers)))


def test_a_late_worker_joins_and_a_lost_cluster_leaves_work_to_resume(
    cli, tmp_path, serve, cluster
):
    site = serve({"/": html("Home", "", "/second"), "/third": html("Third")})
    cluster.start_scheduler()
    flags = ("-o", "site", "--cluster", cluster.address)
    assert "has no workers" in last_line(cli("crawl", site.url, *flags, "--timeout", 0.5, code=1))
    [first] = cluster.start_workers(1, env={"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)})
    done = cli("crawl", site.url, *flags, "--render", "always", code=1)
    assert "worker tcp://127.0.0.1:" in last_line(done) and "needs a browser" in last_line(done)

    def replace_the_worker(_):
        site.routes["/second"] = html("Second", "", "/third")
        first.kill()
        cluster.start_workers(1)

    def kill_the_scheduler(_):
        site.routes["/third"] = html("Third")
        cluster.scheduler.kill()
        site.closing.wait()

    site.routes |= {"/second": replace_the_worker, "/third": kill_the_scheduler}
    done = cli("crawl", site.url, *flags, code=1)
    assert f"lost the Dask scheduler at {cluster.address}" in last_line(done)

    port = cluster.address.rpartition(":")[2]
    cluster.start_scheduler("--port", port)
    cluster.start_workers(1)
    cli("crawl", "--resume", "site.nitpicker")
    pages = Stored(tmp_path / "site.nitpicker", site.url).pages
    assert [page["title"] for page in pages.values()] == ["Home", "Second", "Third"]


def test_a_cluster_is_reached_over_tls(cli, tmp_path, serve, cluster):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    prefix = "DASK_DISTRIBUTED__COMM__TLS__"
    env = {
        f"{prefix}{role}__CERT": str(tmp_path / "pem") for role in ("SCHEDULER", "WORKER", "CLIENT")
    }
    env[f"{prefix}CA_FILE"] = str(tmp_path / "ca.pem")
    cluster.start_scheduler("--protocol", "tls", env=env)
    cluster.start_workers(1, "--protocol", "tls", env=env)
    site = serve({"/": html("Home")})
    flags = ("-o", "site", "--cluster", cluster.address)

    assert cluster.address in last_line(cli("crawl", site.url, *flags, code=2))
    cli("crawl", site.url, *flags, env=env)

    assert cluster.address.startswith("tls://")
    assert Stored(tmp_path / "site.nitpicker", site.url).pages["/"]["title"] == "Home"


def test_an_unreachable_scheduler_is_a_one_line_error(cli, serve):
    site = serve()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = cli("crawl", site.url, "--cluster", address, "--timeout", 1, code=1)
    [line] = done.stderr.splitlines()
    assert f"cannot reach a Dask scheduler at {address}" in line
    [line] = cli("crawl", site.url, "--cluster", "tea://127.0.0.1:1", code=2).stderr.splitlines()
    assert "--cluster tea://127.0.0.1:1" in line
    assert site.seen == []


def test_an_embedder_under_trio_crawls_on_a_cluster(cluster, serve, tmp_path):
    cluster.start_scheduler()
    cluster.start_workers(1)
    site = serve({"/": html("Home", "", "/a"), "/a": html("A")})
    crawl = partial(create_service().crawl, options=Options(cluster=cluster.address))
    assert anyio.run(crawl, site.url, tmp_path / "site", backend="trio").counts.added == 2


def test_workers_fetch_in_full_once_a_304_has_lied(cli, serve, cluster):
    def pages(menu):
        return {p: Reply(html(p, menu, *PAGES), headers={"ETag": '"1"'}) for p in ("/", *PAGES)}

    site = serve(pages("Teas"))
    cli("crawl", site.url, "-o", "site")
    cluster.start_scheduler()
    cluster.start_workers(2)
    site.routes |= pages("Teas and pots")
    done = cli("crawl", "-U", "site.nitpicker", "--cluster", cluster.address)
    assert f"{len(site.routes)} changed" in done.stdout and "HTTP 304" in done.stderr
