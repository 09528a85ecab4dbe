"""A page can neither hold up the run, nor escape its rules, nor leave a browser behind."""

import os
import select
import signal
import socket
import subprocess
import threading
from contextlib import suppress

import psutil
import pytest

from tests.conftest import COMMAND
from tests.support.archives import Stored
from tests.support.browser import browsers_under, eventually, is_alive, needs_browser
from tests.support.server import Reply, html, redirect, text

pytestmark = [needs_browser, pytest.mark.slow, pytest.mark.own_process]

ALWAYS = ("--render", "always", "--retry", "0", "-o", "site")


def scripted(code, title="Page"):
    return html(title, f"<script>{code}</script>")


@pytest.fixture
def start(tmp_path):
    started = []

    def start_crawl(*arguments):
        command = [*COMMAND, "crawl", *arguments, *ALWAYS]
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, cwd=tmp_path, **options))
        return started[-1]

    yield start_crawl
    for process in started:
        process.kill()
        process.communicate()


def test_an_unruly_page_costs_itself_at_most(cli, tmp_path, serve):
    save = "const a = document.createElement('a'); a.href = '/file.zip'; a.download = ''; a.click()"
    routes = {
        "/endless": scripted("for (;;);"),
        "/dialogs": scripted("alert(1); confirm(2); prompt(3); onbeforeunload = () => 'stay'"),
        "/download": scripted(save),
        "/popup": scripted("open('/file.zip'); history.back()"),
        "/restless": scripted("setInterval(() => document.body.append('.'), 5)"),
        "/long-poll": scripted("fetch('/never')"),
        "/held-up": '<script src="/never"></script><title>Page</title>',
        "/attachment": Reply(html("Page"), headers={"Content-Disposition": "attachment"}),
        "/last": html("Page"),
    }
    site = serve(routes | {"/": html("Home", "", *routes)})
    site.routes["/file.zip"] = text("PK", "application/zip")
    site.routes["/never"] = lambda _: site.closing.wait() and None

    cli("crawl", site.url, *ALWAYS, "--parallels", 3, "--timeout", 8)

    stored = Stored(tmp_path / "site.nitpicker", site.url)
    assert [path for path in routes if stored.pages[path]["title"] != "Page"] == ["/endless"]
    assert "--timeout" in stored.events()["/endless"][1]["error"][1]
    assert [path.name for path in tmp_path.iterdir()] == ["site.nitpicker"]


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "--type=renderer"])
def test_a_page_is_rendered_again_after_a_crash(start, tmp_path, serve, victim):
    killed = threading.Event()
    waits = scripted("fetch('/wait').then(() => document.title = 'Done')")
    site = serve({"/": html("Home", "", "/waits"), "/after": html("After")})
    site.routes["/waits"] = waits.replace("<ul>", '<ul><a href="/after">next</a>')
    site.routes["/wait"] = lambda _: killed.wait(60) and text("go")
    crawl = start(site.url)
    eventually(lambda: "/wait" in site.paths())
    for process in browsers_under(crawl.pid):
        with suppress(psutil.Error):
            if victim in " ".join(process.cmdline()):
                process.kill()
    killed.set()

    assert crawl.wait(90) == 0, crawl.stderr.read()
    pages = Stored(tmp_path / "site.nitpicker", site.url).pages
    assert (pages["/waits"]["title"], pages["/after"]["title"]) == ("Done", "After")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_browser_outlives_the_crawl(start, serve, ending):
    site = serve({"/": scripted("fetch('/running'); setTimeout(() => { for (;;); }, 20)")})
    crawl = start(site.url)
    eventually(lambda: "/running" in site.paths())
    browsers = browsers_under(crawl.pid)
    assert len(browsers) > 2

    # A terminal sends Ctrl-C to the whole process group.
    (os.killpg if ending == signal.SIGINT else os.kill)(crawl.pid, ending)

    assert crawl.wait(60) == (-ending if ending == signal.SIGKILL else 130)
    eventually(lambda: not any(map(is_alive, browsers)))
    assert "Traceback" not in crawl.stderr.read()


def test_credentials_reach_the_site_alone(cli, serve):
    site = serve()
    body = f'<img src="/own.png"><img src="/away.png"><iframe src="{site.external}/frame"></iframe>'
    site.routes |= {
        "/": html("Home", body + "<script>fetch('/data'); new Worker('/worker.js')</script>"),
        "/away.png": redirect(f"{site.external}/arrived.png"),
        "/frame": scripted("fetch('/from-frame')"),
        "/worker.js": text("fetch('/from-worker')", "text/javascript"),
    }
    site.routes["/"] += "<script>setTimeout(() => {}, 500)</script>"

    cli("crawl", site.url, *ALWAYS, "--auth", "ann:tea", "--cookie", "id=7", "--user-agent", "Me")

    expected = {"/own.png", "/data", "/arrived.png", "/from-frame", "/from-worker"}
    assert expected <= set(site.paths())
    for seen in site.seen:
        secrets = (seen.headers.get("authorization"), seen.headers.get("cookie"))
        assert secrets == (
            ("Basic YW5uOnRlYQ==", "id=7") if seen.host == "127.0.0.1" else (None,) * 2
        )
        assert seen.headers["user-agent"] == "Me"


def test_nothing_reaches_an_excluded_or_external_address(cli, tmp_path, serve):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        port, udp_port = tcp.getsockname()[1], udp.getsockname()[1]
        away = f"http://localhost:{port}"
        code = f"""
          fetch("/secret/data"); fetch("{away}/data"); navigator.sendBeacon("{away}/beacon");
          new WebSocket("ws://localhost:{port}"); new WebSocket("ws://127.0.0.1:{port}/secret/");
          new EventSource("{away}/events"); new Worker("/worker.js");
          new SharedWorker("/worker.js");
          navigator.serviceWorker.register("/worker.js"); document.querySelector("a").click();
          const iceServers = [{{urls: "stun:127.0.0.1:{udp_port}"}}];
          const peer = new RTCPeerConnection({{iceServers}});
          peer.createDataChannel("x"); peer.setLocalDescription();
          setTimeout(() => document.title = "Ran", 1000);"""
        head = "".join(
            f'<link rel="{rel}" href="{away}/{rel}">'
            for rel in ("preconnect", "prefetch", "prerender", "stylesheet", "icon")
        )
        body = f'<a href="{away}/popup" target="_blank">x</a><iframe src="{away}/frame"></iframe>'
        body += f'<img src="/hop"><img src="/hop-inside"><script>{code}</script>'
        site = serve({"/": html("Home", body, head=head), "/hop": redirect(f"{away}/hop")})
        site.routes["/hop-inside"] = redirect("/secret/image")
        site.routes["/worker.js"] = text(f"fetch('{away}/worker')", "text/javascript")

        cli("crawl", site.url, *ALWAYS, "--no-fetch-external", "--exclude", "/secret/**")

        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert Stored(tmp_path / "site.nitpicker", site.url).pages["/"]["title"] == "Ran"
    assert {"/hop", "/hop-inside"} <= set(site.paths())
    assert [path for path in site.paths() if "secret" in path] == []
