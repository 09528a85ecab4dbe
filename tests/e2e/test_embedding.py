"""An embedder's own event loop, httpx objects and adapters."""

import logging

import anyio
import httpx
import pytest

from nitpicker import (
    AnalysisOptions,
    Credentials,
    Options,
    Rendering,
    UsageError,
    create_service,
)
from tests.support.archives import Stored
from tests.support.browser import needs_browser
from tests.support.server import Reply, html, redirect, text

FILE = "site.nitpicker"
BACKENDS = pytest.mark.parametrize("backend", ["asyncio", "trio"])


@BACKENDS
def test_a_crawl_an_update_and_an_analysis(backend, serve, tmp_path):
    pages = {f"/{number}": html(f"Page {number}") for number in range(300)}
    site, service = serve({"/": html("Home", "", *pages), **pages}), create_service()

    async def main():
        crawled = await service.crawl(site.url, tmp_path / FILE)
        site.routes["/7"] = html("Seven", "", "/missing")
        updated = await service.update(tmp_path / FILE)
        analyzed = await service.analyze_async(tmp_path / FILE, AnalysisOptions(plugins=["links"]))
        return crawled, updated, analyzed

    crawled, updated, analyzed = anyio.run(main, backend=backend)
    assert crawled.counts.added == 301
    assert Stored(updated.path, site.url).kinds() == {"/7": "changed", "/missing": "added"}
    assert [violation.rule for violation in analyzed.violations] == ["broken-link"]


@needs_browser
@BACKENDS
def test_rendering_and_axe_use_the_embedders_client_on_its_own_loop(backend, serve, tmp_path):
    head = '<link rel="stylesheet" href="/s.css"><script src="/s.js" defer></script>'
    site = serve(
        {
            "/": html("Home", "<h1>Tea</h1><p>Pale</p>", head=head),
            "/s.js": text("document.title = 'Scripted'", "text/javascript"),
            "/s.css": text("p { color: #eee }", "text/css"),
        }
    )

    async def main():
        async with httpx.AsyncClient(headers={"x-mine": "1"}) as client:
            return await create_service(client=client).pipeline(
                site.url,
                tmp_path / FILE,
                options=Options(render="always"),
                analysis=AnalysisOptions(plugins=["axe"]),
            )

    result = anyio.run(main, backend=backend)
    assert Stored(tmp_path / FILE, site.url).pages["/"]["title"] == "Scripted"
    assert "color-contrast" in {violation.rule for violation in result.analysis.violations}
    assert all(seen.headers["x-mine"] == "1" for seen in site.seen)


@BACKENDS
def test_a_transport_of_ones_own(backend, tmp_path):
    def answer(request):
        pages = {"/": html("Home", "", "/a"), "/a": html("茶")}
        return httpx.Response(
            200 if request.url.path in pages else 404, html=pages.get(request.url.path, "")
        )

    service = create_service(transport=httpx.MockTransport(answer))
    anyio.run(service.crawl, "https://a.test", tmp_path / FILE, backend=backend)
    assert Stored(tmp_path / FILE).pages["https://a.test/a"]["title"] == "茶"


def test_a_client_keeps_its_auth_and_cookies_follows_no_redirect_and_stays_open(serve, tmp_path):
    home = Reply(html("Home", "", "/old"), headers={"Set-Cookie": "theirs=2"})
    site = serve({"/": home, "/old": redirect("/new"), "/new": html("New")})

    async def main():
        settings = {"auth": ("me", "pw"), "cookies": {"mine": "1"}, "follow_redirects": True}
        async with httpx.AsyncClient(**settings) as client:
            await create_service(client=client).crawl(site.url, tmp_path / FILE)
            assert not client.is_closed

    anyio.run(main)
    assert Stored(tmp_path / FILE, site.url).destination("/old") == "/new"
    sent = site.seen[-1].headers
    assert (sent["authorization"], sent["cookie"]) == ("Basic bWU6cHc=", "mine=1; theirs=2")


def test_a_browser_a_cache_and_a_report_format_of_ones_own(serve, tmp_path):
    class Painter:
        async def render(self, job):
            return Rendering(html("Painted"))

    class Cache(dict):
        put = dict.__setitem__

    class Titles:
        def write(self, tables, output):
            output.write_text(" ".join(table.title for table in tables))

    site, cache = serve({"/": html("Home")}), Cache(seed=b"")
    service = create_service(
        browser=Painter(), result_cache=cache, table_writers={".txt": Titles()}
    )
    service.pipeline_sync(
        site.url,
        tmp_path / FILE,
        options=Options(render="always"),
        analysis=AnalysisOptions(plugins=["seo"]),
        report=tmp_path / "r.txt",
    )
    assert Stored(tmp_path / FILE, site.url).pages["/"]["title"] == "Painted"
    assert (tmp_path / "r.txt").read_text().startswith("Summary Changes")
    assert len(cache) == 2


@BACKENDS
def test_a_sync_method_inside_a_loop_says_what_to_call(backend):
    async def main():
        create_service().update_sync(FILE)

    with pytest.raises(UsageError, match="await service.update"):
        anyio.run(main, backend=backend)


def test_the_log_tells_each_step_and_no_secret(serve, tmp_path, caplog):
    home = Reply(html("Home", "", "/old?token=hunter2"), headers={"Set-Cookie": "s=hunter2"})
    site = serve({"/": home, "/old": redirect("/new?key=hunter2")})
    secrets = Credentials(headers={"X-Key": "hunter2"}, cookies=["c=hunter2"])
    with caplog.at_level(logging.DEBUG, "nitpicker"):
        start = site.url.replace("//", "//me:hunter2@")
        create_service().crawl_sync(start, tmp_path / FILE, options=Options(credentials=secrets))
    assert f"{site.url}/old?token=… 301 to {site.url}/new?key=…" in caplog.text
    assert "saved" in caplog.text and "hunter2" not in caplog.text
    assert max(record.levelno for record in caplog.records) < logging.WARNING


def test_the_command_logs_only_with_debug(serve, cli):
    site = serve({"/": html("Home")})
    assert cli("crawl", site.url, "-o", FILE).stderr == ""
    assert f"{site.url} 304" in cli("crawl", "-U", FILE, "--debug").stderr
    assert "opened" in cli("--debug", "history", FILE).stderr
