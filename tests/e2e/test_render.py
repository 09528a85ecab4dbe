"""What a real browser adds to an archive, and how rendered archives are updated."""

import json
import shutil
import subprocess
import sys

from examples.sample_site import png
from tests.support.archives import FIXTURES, Stored, fixture_copy
from tests.support.browser import needs_browser
from tests.support.server import Reply, html, text

ALWAYS = ("--render", "always", "--parallels", "2", "--retry", "0", "-o", "site")
SAMPLE_FLAGS = ("--exclude", "/drafts/**", "--exclude-keyword", "RETIRED-CONTENT")
APP = """fetch("/data.json").then((answer) => answer.json()).then((data) => {
  document.querySelector("main").innerHTML = `<a href="${data.link}">${data.text}</a>`;
})"""
PROSE = "<p>" + "Tea is poured daily by the river. " * 10 + "</p>"


def image(width, height):
    return Reply(png(width, height).body, content_type="image/png")


def script(code):
    return f"<script>{code}</script>"


def data(words):
    return text(json.dumps({"text": words, "link": "/found"}), "application/json")


def app_routes():
    return {
        "/": html("App", head='<script src="/app.js" defer></script>'),
        "/app.js": text(APP, "text/javascript"),
        "/data.json": data("Sencha"),
        "/found": html("Found", PROSE),
    }


def without_browser(tmp_path):
    return {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}


@needs_browser
def test_the_sample_site_agrees_with_the_originals_archive(cli, tmp_path, sample_edition):
    fixture_copy("sample-full.nitpicker", tmp_path)
    with sample_edition(1) as url:
        cli("crawl", url, *ALWAYS, *SAMPLE_FLAGS)
        update = cli("crawl", "-U", "sample-full.nitpicker", "--parallels", 2, "--retry", 0)
    ours = Stored(tmp_path / "site.nitpicker", url).picture()
    theirs = Stored(FIXTURES / "sample-full.nitpicker", url).picture()
    # The original doubles the anchors of a page that it also reaches through a redirect.
    for path in ("/news/", "/news/item-2.html"):
        for rows in (theirs[path]["links"], theirs[path]["anchors"]):
            half = len(rows) // 2
            if rows[:half] == rows[half:]:
                del rows[half:]

    def internal(picture):
        compared = ("status", "title", "destination", "isSkipped", "links", "anchors", "images")
        return {
            path: {name: page[name] or None for name in compared}
            for path, page in picture.items()
            if path.startswith("/")
        }

    assert internal(ours) == internal(theirs)
    assert len(ours["/gallery.html"]["images"]) == 10
    assert {*ours["/gallery.html"]["resources"], "/favicon.ico"} == {
        *theirs["/gallery.html"]["resources"]
    }
    assert ours["/"]["snapshot"].startswith("<!DOCTYPE html>")
    assert "Added by script" in ours["/"]["snapshot"]

    assert "rendering in a browser" in update.stderr
    kinds = Stored(tmp_path / "sample-full.nitpicker", url).kinds()
    assert {path: kind for path, kind in kinds.items() if path.startswith("/")} == {}


@needs_browser
def test_data_whose_304_lies_is_seen_on_the_rendered_page(cli, tmp_path, serve):
    site = serve(app_routes())
    for tea, command in (("Sencha", (site.url, *ALWAYS)), ("Matcha", ("-U", "site.nitpicker"))):
        site.routes["/data.json"] = data(tea)
        site.routes["/data.json"].headers["ETag"] = '"1"'
        done = cli("crawl", *command)
    stored = Stored(tmp_path / "site.nitpicker", site.url)
    assert stored.events()["/"][1]["text"] == ["Sencha", "Matcha"]
    assert f"in full: {site.url} .json files" in done.stderr


@needs_browser
def test_the_links_in_open_shadow_roots_are_followed(cli, tmp_path, serve):
    menu = """const inside = (host, html) =>
      Object.assign(host.attachShadow({mode: "open"}), {innerHTML: html});
    const outer = inside(document.querySelector("nav"), "<a href='/a'><slot></slot></a><p></p>");
    inside(outer.querySelector("p"), "<a href='/b'>Deep</a>")"""
    site = serve(
        {"/": html("Home", "<nav>Tea</nav>" + script(menu)), "/a": html("A"), "/b": html("B")}
    )
    cli("crawl", site.url, *ALWAYS)
    stored = Stored(tmp_path / "site.nitpicker", site.url)
    assert set(stored.kinds()) >= {"/", "/a", "/b"}
    assert [row["textContent"] for row in stored.rows("SELECT textContent FROM anchors")] == [
        "Tea",
        "Deep",
    ]


@needs_browser
def test_new_data_behind_an_unchanged_shell_is_a_change(cli, tmp_path, serve):
    site = serve(app_routes())
    cli("crawl", site.url, *ALWAYS)

    site.seen.clear()
    cli("crawl", "-U", "site.nitpicker")
    assert Stored(tmp_path / "site.nitpicker", site.url).events() == {}
    assert {seen.path for seen in site.seen if seen.status == 304} >= {"/", "/data.json"}

    site.routes["/data.json"] = data("Matcha")
    cli("crawl", "-U", "site.nitpicker")
    stored = Stored(tmp_path / "site.nitpicker", site.url)
    assert stored.kinds() == {"/": "changed", "/data.json": "changed"}
    assert stored.events()["/"][1]["text"] == ["Sencha", "Matcha"]

    before = (tmp_path / "site.nitpicker").read_bytes()
    done = cli("crawl", "-U", "site.nitpicker", code=1, env=without_browser(tmp_path))
    assert "install Chromium" in done.stderr and "--render never" in done.stderr
    assert (tmp_path / "site.nitpicker").read_bytes() == before


@needs_browser
def test_what_scripts_do_late_or_on_scrolling_is_stored(cli, tmp_path, serve):
    gap = '<div style="height: 3000px"></div>'
    watch = """new IntersectionObserver(([seen]) => {
      if (seen.isIntersecting) seen.target.src = seen.target.dataset.src;
    }).observe(document.images[0])"""
    lazy = '<img data-src="/watched.png" width="9" height="9">'
    store = "localStorage.a = sessionStorage.a = name = 'kept'; document.cookie = 'a=kept';"
    recall = "document.title = [localStorage.a, sessionStorage.a, name, document.cookie].join('');"
    post = """fetch("/graphql", {method: "POST", body: "query"}).then((answer) => answer.text())
      .then((words) => document.title = words)"""
    reload = "if (sessionStorage.again) document.title = 'again';"
    reload += "else { sessionStorage.again = 1; location.reload() }"
    routes = {
        "/timer": html("", script("setTimeout(() => document.title = 'late', 700)")),
        "/leaves": html("", script("location.replace('/arrival')")),
        "/leaves-late": html("", script("setTimeout(() => location = '/arrival', 300)")),
        "/reloads": html("", script(reload)),
        "/watched": html("", gap + lazy + gap + script(watch)),
        "/pane": html(
            "", f'<div style="height:99px;overflow:auto">{gap}{lazy}</div>{script(watch)}'
        ),
        "/native": html("", gap * 4 + '<img src="/native.png" loading="lazy">'),
        "/clipped": html(
            "",
            '<div style="height:0;overflow:clip"><p style="height:50px"></p>'
            '<img src="/clipped.png" loading="LAZY" width="9" height="9"></div>',
        ),
        "/stores": html("", script(recall + store)),
        "/stores-too": html("", script(recall + store)),
        "/submits": "<form method=post></form><script>document.forms[0].submit()</script>"
        + "<title>stays</title>",
        "/posts": html("", script(post)),
        "/moved-module": html("", '<script type="module" src="/latest.js"></script>'),
        "/no-charset": Reply(html("緑茶"), content_type="text/html"),
    }
    site = serve(routes | {"/": html("Home", "", *routes), "/arrival": html("Arrival")})
    site.routes |= {
        "/watched.png": image(7, 5),
        "/native.png": image(8, 6),
        "/clipped.png": image(9, 7),
        "/graphql": lambda asked: text(asked.rfile.read(int(asked.headers["Content-Length"]))),
        "/latest.js": Reply(status=302, headers={"Location": "/v2/main.js"}),
        "/v2/main.js": text("import './part.js'", "text/javascript"),
        "/v2/part.js": text("document.title = 'v2'", "text/javascript"),
    }
    handler = site._http.RequestHandlerClass
    site._http.RequestHandlerClass = type("Posting", (handler,), {"do_POST": handler.do_GET})

    cli("crawl", site.url, "--render", "always", "--parallels", 1, "-o", "site")

    stored = Stored(tmp_path / "site.nitpicker", site.url)
    titles = {"/timer": "late", "/reloads": "again", "/posts": "query", "/moved-module": "v2"}
    titles |= {"/stores": "", "/stores-too": "", "/no-charset": "緑茶", "/submits": "stays"}
    assert {path: stored.pages[path]["title"] for path in titles} == titles
    assert stored.destination("/leaves") == stored.destination("/leaves-late") == "/arrival"
    for path, width in (("/watched", 7), ("/pane", 7), ("/native", 8), ("/clipped", 9)):
        rows = stored.children("images", path)
        sizes = [(row["viewportWidth"], row["naturalWidth"]) for row in rows]
        assert sizes == [(1280, width), (320, width)], path
    [clipped, _] = stored.children("images", "/clipped")
    assert clipped["isLazy"] and 'loading="LAZY"' in clipped["sourceCode"]


@needs_browser
def test_auto_renders_the_app_and_not_the_article(cli, tmp_path, serve):
    article = html("Article", PROSE + script("document.title = 'ran'"), "/")
    site = serve(app_routes() | {"/found": article})
    cli("crawl", site.url, "--render", "auto", "-o", "site")
    stored = Stored(tmp_path / "site.nitpicker", site.url)
    assert "Sencha" in stored.snapshot("/")
    assert stored.snapshot("/found") == article


def test_an_originals_archive_is_updated_without_a_browser(cli, tmp_path, sample_edition):
    archive = fixture_copy("sample-full.nitpicker", tmp_path)
    with sample_edition(1):
        done = cli("crawl", "-U", archive, "--retry", 0, env=without_browser(tmp_path))
    assert "no browser was found" in done.stderr


def test_a_browser_path_that_is_no_browser_is_named(cli, serve):
    site = serve({"/": html("Home")})
    done = cli("crawl", site.url, *ALWAYS, "--browser-path", "/no/chrome", code=1)
    assert "--browser-path /no/chrome is not a program" in done.stderr
    done = cli("crawl", site.url, *ALWAYS, "--browser-path", shutil.which("false"), code=1)
    assert "does not start as Chromium" in done.stderr
    assert site.seen == []


def test_the_extras_are_needed_only_when_asked_for(tmp_path, serve):
    site = serve({"/": html("Home")})
    program = "import sys; sys.modules.update(playwright=None, distributed=None, dask=None);"
    program += "from nitpicker.entrypoints.cli import main; main()"

    def crawl(*flags):
        command = [sys.executable, "-c", program, "crawl", site.url, *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    assert crawl("-o", "plain").returncode == 0
    for flags, extra in (
        (("--render", "auto"), "browser"),
        (("--cluster", "127.0.0.1:1"), "cluster"),
    ):
        done = crawl("-o", extra, *flags)
        assert done.returncode == 1
        [line] = done.stderr.splitlines()
        assert f"the extra `{extra}`: run `pipx install --force '.[all]'`" in line
