"""A shop with a wiki and a calendar is crawled without configuration."""

import json

from tests.support.server import html
from tests.support.traps import Wiki, calendar

FILE = "site.nitpicker"
BUTTON = '<a rel="nofollow" href="/?add-to-cart=7">Add to cart</a>'


def shop(serve):
    wiki, months = Wiki(), calendar(events=[4, 20])
    home = html("Shop", BUTTON, "/calendar/2026/01", *(f"/wiki/{name}" for name in wiki.revisions))

    def page(handler):
        return home if handler.path.startswith("/?") else wiki(handler.path) or months(handler.path)

    paths = [f"/calendar/{year}/{month:02}" for year in range(2000, 2100) for month in range(1, 13)]
    paths += [f"/wiki/{folder}{name}" for name in wiki.revisions for folder in ("", "Backlinks/")]
    return serve(dict.fromkeys([*paths, "/w.php", "/?add-to-cart=7"], page) | {"/": home})


def test_actions_and_traps_are_named_once_and_are_neither_changes_nor_findings(serve, cli):
    site = shop(serve)
    told = cli("crawl", site.url, "-o", FILE).stderr
    for pattern in ("/?add-to-cart=*", "/calendar/*/*", "/w.php?action=*&title=*"):
        assert f"--include '{pattern}'" in told
    assert "/calendar/2027/09" in site.paths() and len(site.paths()) < 150
    update = json.loads(cli("crawl", "-U", FILE, "--json").stdout)
    assert (update["complete"], update["causes"], update["warnings"]) == (True, [], [])
    assert "/?add-to-cart=7" not in site.paths()
    assert "links/" not in cli("analyze", FILE, "--plugin", "links").stdout


def test_a_site_file_includes_a_pattern(serve, cli, tmp_path):
    site = shop(serve)
    settings = f'url = "{site.url}"\n[crawl]\ninclude = ["/?add-to-cart=*"]\n'
    (tmp_path / "site.toml").write_text(settings + '[analyze]\nplugin = ["links"]\n')
    cli("run", "site.toml", "--no-visual")
    assert "/?add-to-cart=7" in site.paths()
