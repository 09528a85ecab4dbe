"""axe in a real browser."""

import json
import select
import socket

from tests.support.archives import Stored
from tests.support.browser import needs_browser
from tests.support.server import html, text

pytestmark = needs_browser

ARCHIVE = "site.nitpicker"
STYLED = '<link rel="stylesheet" href="/site.css?v=1">'


def analyze(cli, tmp_path, server, *flags):
    done = cli("analyze", ARCHIVE, "--plugin", "axe", "--workers", 1, "--json", *flags)
    stored = Stored(tmp_path / ARCHIVE, server.url)
    violations = json.loads(stored.files["analysis/violations.json"])
    return json.loads(done.stdout), {(stored.short(v["url"]), v["rule"]): v for v in violations}


def test_axe_judges_the_snapshot_with_the_current_stylesheets(cli, serve, tmp_path):
    body = '<h1>Tea</h1><p>Faint</p><img src="/a.png"><img src="/b.png" class="unseen">'
    script = "<script>document.querySelector('h1').remove()</script>"
    server = serve(
        {
            "/": html("Home", body + script, head=STYLED),
            "/site.css": text('/* @import "old.css"; */ @import url(theme.css);', "text/css"),
            "/theme.css": text("p { color: #ddd } .unseen { display: none }", "text/css"),
        }
    )
    cli("crawl", server.url, "-o", ARCHIVE)
    server.seen.clear()
    summary, found = analyze(cli, tmp_path, server, "--header", "X-Key: secret")
    assert found.keys() == {("/", "color-contrast"), ("/", "image-alt")}
    assert found["/", "image-alt"]["severity"] == "critical"
    assert found["/", "image-alt"]["code"] == '<img src="/a.png">'
    assert "on the stored HTML and the live stylesheets" in summary["notes"][0]
    assert server.paths() == ["/site.css?v=1", "/theme.css"]
    assert {seen.headers["x-key"] for seen in server.seen} == {"secret"}

    assert analyze(cli, tmp_path, server)[0]["reused"] == 1
    server.routes["/theme.css"] = text(".unseen { display: none }", "text/css")
    assert analyze(cli, tmp_path, server)[1].keys() == {("/", "image-alt")}


def test_the_browser_connects_to_nothing(cli, serve, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        port = bystander.getsockname()[1]
        other = f"http://localhost:{port}"
        head = (
            f'<link rel="preconnect" href="http://127.0.0.1:{port}">'
            f'<link rel="prefetch" href="{other}/next"><link rel="stylesheet" href="{other}/a.css">'
            f'<meta http-equiv="refresh" content="0;url={other}/away">{STYLED}'
        )
        body = (
            f'<h1 style="color: #eee">Tea</h1><img src="{other}/a.png">'
            f'<iframe title="Map" src="{other}/map"></iframe><script src="{other}/a.js"></script>'
        )
        server = serve({"/site.css": text(f'@import "{other}/b.css";', "text/css")})
        server.routes["/"] = html("Home", "<h1>Tea</h1>", "/refreshing")
        # A `Refresh` to the page itself keeps the crawl from following the meta element.
        server.routes["/refreshing"] = text(html("Busy", body, head=head), "text/html")
        server.routes["/refreshing"].headers["Refresh"] = "0;url=/refreshing"
        cli("crawl", server.url, "-o", ARCHIVE, "--no-fetch-external")
        locale = {"lang": "ja", "rules": {"image-alt": {"help": "画像に代替テキストがありません"}}}
        (tmp_path / "ja.json").write_text(json.dumps(locale))
        summary, found = analyze(cli, tmp_path, server, "--axe-lang", "ja.json")
        assert select.select([bystander], [], [], 0)[0] == []
    assert found["/refreshing", "image-alt"]["message"].startswith("画像に代替テキスト")
    assert ("/refreshing", "color-contrast") not in found
    assert "colours are not judged on 1 of 2 pages" in summary["notes"][-1]


def test_a_browser_that_does_not_start_is_reported(cli, serve, tmp_path):
    cli("crawl", serve({"/": html("Home")}).url, "-o", ARCHIVE)
    browser = tmp_path / "browser"
    browser.write_text("#!/bin/sh\nexit 1\n")
    browser.chmod(0o755)
    done = cli("analyze", ARCHIVE, "--browser-path", browser, code=1)
    assert "axe gave no results" in done.stderr and "did not start" in done.stderr
    assert "by links, seo, main-contents" in done.stdout


def shop(path, body="<h1>Tea</h1>", title=None, lang=' lang="en"'):
    title = f"Page {path}" if title is None else title
    return (
        f'<!doctype html><html{lang}><title>{title}</title><meta name="description" '
        f'content="On {path}"><main>{body}<p><a href="/a">A</a> <a href="/b">B</a></p></main>'
    )


def week(cli, *flags, code=0):
    run = ("pipeline", "--update", ARCHIVE, "--plugin", "seo", "axe", "--workers", 1)
    cli(*run, "--report", "r.xml", *flags, code=code)
    return findings(cli)


def findings(cli, *flags):
    lines = map(json.loads, cli("findings", ARCHIVE, "--json", *flags).stdout.splitlines())
    return sorted((found["state"], found["analyzer"], found["rule"]) for found in lines)


def test_a_fault_that_seo_finds_too_is_one_finding(cli, serve, tmp_path):
    sound = {path: shop(path) for path in ("/", "/a", "/b")}
    server = serve(sound | {"/t.png?v=1&w=2": text("picture", "image/png")})
    cli("crawl", server.url, "-o", ARCHIVE)
    assert week(cli) == []

    body = '<h1>Tea</h1><h3>Green</h3><h2 class="teaser"></h2><img src="/t.png?v=1&amp;w=2">'
    server.routes |= {"/a": shop("/a", body), "/b": shop("/b", "Tea", title="", lang="")}
    listed = [
        *(("axe", rule) for rule in ("heading-order", "html-has-lang", "image-alt")),
        *(("seo", rule) for rule in ("empty-heading", "missing-h1", "missing-title")),
    ]
    assert week(cli, "--fail-on", "new-critical", code=3) == [("new", *one) for one in listed]
    assert findings(cli, "--rule", "missing-alt") == [("new", "seo", "missing-alt")]
    assert 'name="missing-alt"' not in (tmp_path / "r.xml").read_text()

    server.routes |= sound
    week(cli)
    assert findings(cli, "--fixed") == [("fixed", *one) for one in listed]
