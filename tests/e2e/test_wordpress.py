"""Weeks in the life of a real WordPress site, read as its owner would read them."""

import json
import re
import shutil
from pathlib import Path

import pytest

from nitpicker import Options, create_service
from tests.support.mcp import conversation
from tests.support.wordpress import WordPress

pytestmark = [pytest.mark.wordpress, pytest.mark.own_process]

FILE = "site.nitpicker"
# What names each edit, and whether it is harmful.
EDITS = {
    "new-post": ("Autumn Tasting", False),
    "delete-post": ("Brewing Genmaicha", False),
    "site-title": ("Example Tea House", False),
    "menu-item": ("Wholesale", False),
    "price": ("煎茶: ¥1,200 -> ¥1,350", False),
    "jsonld-price": ('offers.price: "4800" -> "5280"', False),
    "analytics-script": ("tracker.example/pixel.js", False),
    "css-edit": ("#8a2d34", False),
    "image-replaced": ("teapot.png", False),
    "pdf-same-size": ("catalogue.pdf", False),
    "stylesheet-404": ("custom.css", True),
    "image-404": ("teapot.png", True),
    "site-noindex": ("noindex: off -> on", True),
    "dead-link": ("/old-campaign/", True),
    "comment": ("cold water", False),
    "guest-comments": ("Thanks.", False),
}


@pytest.fixture(scope="module")
def first_crawl(running_wordpress, tmp_path_factory):
    running_wordpress.do("reset")
    archive, options = tmp_path_factory.mktemp("first") / FILE, Options(fetch_external=False)
    return create_service().crawl_sync(running_wordpress.url, archive, options=options).path


@pytest.fixture
def site(first_crawl, wordpress, tmp_path):
    shutil.copyfile(first_crawl, tmp_path / FILE)
    return wordpress


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_named_at_once_and_only_once(edit, site, cli):
    words, is_harmful = EDITS[edit]
    site.edit(edit)
    cli("crawl", "-U", FILE, "--fail-on", "harmful", code=3 if is_harmful else 0)
    lines = cli("changes", FILE).stdout.splitlines()
    assert len(lines) <= 12 and words in "\n".join(lines[:5])
    cli("crawl", "-U", FILE, "--fail-on", "harmful")
    assert cli("changes", FILE).stdout == "No changes.\n"


@pytest.mark.parametrize(
    "edits",
    [
        ("new-post", "site-title", "price"),
        ("new-post", "delete-post", "menu-item"),
        ("stylesheet-404", "comment", "analytics-script"),
        ("dead-link", "guest-comments", "image-replaced"),
    ],
)
def test_three_edits_are_three_causes(edits, site, cli):
    site.edit(*edits)
    cli("crawl", "-U", FILE)
    causes = list(map(json.loads, cli("changes", FILE, "--by-cause", "--json").stdout.splitlines()))
    assert len(causes) == 3
    assert causes[0]["harmful"] == EDITS[edits[0]][1]
    assert all(any(EDITS[edit][0] in cause["summary"] for cause in causes) for edit in edits)


def test_its_login_is_a_wall(site, cli, tmp_path):
    before = (tmp_path / FILE).read_bytes()
    site.do("lock")
    assert "--force" in cli("crawl", "-U", FILE, code=1).stderr
    assert (tmp_path / FILE).read_bytes() == before


def test_a_broken_link_is_one_new_finding_and_then_one_fixed(site, cli):
    week = ("pipeline", "-U", FILE, "--plugin", "links", "seo", "--fail-on", "new-error")
    cli("analyze", FILE, "--plugin", "links", "seo")
    assert len(cli("findings", FILE).stdout.splitlines()) <= 24
    site.edit("dead-link")
    assert cli(*week, code=3).stdout.startswith("1 new, 0 fixed")
    assert cli(*week).stdout.startswith("0 new, 0 fixed")
    site.do("reset")
    assert cli(*week).stdout.startswith("0 new, 1 fixed")


def test_two_runs_behind_the_login_send_one_message(wordpress, receiver, cli, tmp_path):
    wordpress.do("lock")
    cli("init", wordpress.url, "--output", "client.toml")
    text = (tmp_path / "client.toml").read_text().replace("# notify", "notify")
    text = text.replace("[crawl]", "[crawl]\nfetch-external = false").replace("# axe", "axe")
    login = f'url = "{wordpress.url}/wp-login.php"\nfields = {{ log = "editor", pwd = "${{PW}}" }}'
    (tmp_path / "client.toml").write_text(f"{text}[login]\n{login}")
    env = {"SLACK_URL": receiver.url, "PW": "editor"}
    assert "password" in cli("run", "client.toml", env=env | {"PW": "no"}, code=1).stderr
    receiver.messages.clear()
    cli("run", "client.toml", env=env)
    wordpress.edit("price")
    cli("run", "client.toml", env=env)
    [message] = receiver.messages
    assert message["title"] == "client: 1 change"
    assert message["message"].splitlines() == [
        f"changed {wordpress.url}/prices/: 煎茶: ¥1,200 → ¥1,350",
        "Nothing needs urgent action.",
    ]


def test_two_copies_differ_by_the_edit_made_to_one(site, cli):
    stage = WordPress()
    try:
        stage.edit("price")
        cli("crawl", stage.url, "-o", "stage", "--no-fetch-external")
    finally:
        stage.do("stop")
    done = cli("crawl", "--diff", FILE, "stage.nitpicker", "--same-site", "--fail-on", "harmful")
    assert done.stdout.split() == f"changed {stage.url}/prices/ 煎茶: ¥1,200 -> ¥1,350".split()


def test_an_assistant_asks_what_changed_and_gets_the_edit(site, cli, tmp_path):
    site.edit("price")
    cli("crawl", "-U", FILE)
    _, [answer] = conversation([tmp_path / FILE], ("changes", {}))
    [cause] = answer.structured_content["site_content"]
    assert EDITS["price"][0] in cause["summary"]


def test_the_readme_shows_what_three_edits_print(site, cli):
    site.edit("stylesheet-404", "new-post", "price")
    cli("crawl", "-U", FILE)
    printed = cli("changes", FILE).stdout.replace(site.url, "http://127.0.0.1:8601")
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    # The time and WordPress's version move on.
    printed, readme = (re.sub(r"Run 2, .{16}|ver=[\d.]+", "", text) for text in (printed, readme))
    assert printed in readme
