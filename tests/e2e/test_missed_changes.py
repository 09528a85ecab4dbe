"""What a status hides: a 304 that lies, and a web page in a file's place."""

from tests.support.server import Reply, html, redirect, text

FILE = "site.nitpicker"


def test_noindex_for_a_folder_is_seen_though_304s_leave_it_out(serve, cli):
    paths = [f"/{folder}/{n}" for folder in ("shop", "blog") for n in range(10)]

    def page(handler):
        if handler.headers.get("If-None-Match"):
            return Reply(status=304)
        added = {"X-Robots-Tag": "noindex"} if handler.path.startswith(hidden) else {}
        return Reply(html(handler.path, "", *paths), headers=added)

    hidden, site = "/nothing", serve(dict.fromkeys(["/", *paths], page))
    cli("crawl", site.url, "-o", FILE)
    hidden = "/shop/"
    assert "HTTP 304" in cli("crawl", "-U", FILE).stderr
    assert "! changed    10 pages" in cli("changes", FILE).stdout
    site.seen.clear()
    assert "HTTP 304" not in cli("crawl", "-U", FILE).stderr
    assert 304 not in {seen.status for seen in site.seen}


def test_deleted_files_that_answer_with_the_site_are_harmful_and_broken(serve, cli, tmp_path):
    home = html("Home", '<script src="/app.js"></script><img src="/logo.png">', "/prices.pdf")
    kinds = {
        "/app.js": "text/javascript",
        "/logo.png": "image/png",
        "/prices.pdf": "application/pdf",
    }
    site = serve({"/": home} | {path: text("bytes", kind) for path, kind in kinds.items()})
    cli("crawl", site.url, "-o", FILE)
    site.routes |= {"/app.js": home, "/logo.png": redirect("/"), "/prices.pdf": home}
    cli("crawl", "-U", FILE)
    told = cli("changes", FILE).stdout
    assert all(path in told for path in kinds) and told.count("! failed") == 3
    found = cli("analyze", FILE, "--plugin", "links").stdout
    assert "2  error     links/broken-resource\n1  error     links/broken-link" in found
    cli("report", FILE, "-o", "report.xml")
    assert "a web page instead of the file (HTTP 301)" in (tmp_path / "report.xml").read_text()
