"""The weekly job asks a newly unlinked page what has become of it."""

import pytest

from tests.support.jobs import Client
from tests.support.memory import SITE, moved, response, short

TEXTS = {
    "Brewing": "Warm the pot first, and let the water cool to seventy degrees before you pour it.",
    "Harvest": "We pick the first leaves in early May, by hand, on the slopes above the river.",
    "Storage": "Keep the tin closed and away from light. Opened tea stays fresh for one month.",
}


def post(name, text=None):
    return f"<title>{name} | Tea</title><main><h1>{name}</h1><p>{text or TEXTS[name]}</p></main>"


def home(*paths):
    links = "".join(f'<li><a href="{p}">{p}</a></li>' for p in ("/harvest", "/storage", *paths))
    return f"<title>Tea</title><main><p>Tea from small farms.</p><ul>{links}</ul></main>"


@pytest.fixture
def client(tmp_path):
    client = Client(tmp_path, {f"/{n.lower()}": post(n) for n in TEXTS} | {"/": home("/brewing")})
    client.run()
    return client


def told(result):
    return [(cause.harmful, cause.summary.replace(SITE, "")) for cause in result.run.causes]


def open_harm(client):
    found = client.service.findings(client.archive, rule="moved-without-redirect")
    return [finding.state for finding in found]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (None, "deleted (404)"),
        (moved("/storage"), "moved to /storage"),
        (post("Brewing"), "still there, but not linked"),
        (response("", 403), '"Brewing | Tea": no longer linked'),
    ],
)
def test_the_fates_are_told_apart_and_none_is_harm(client, reply, words):
    [(harmful, summary)] = told(client.week({"/": home(), "/brewing": reply}))
    assert words in summary and not harmful
    row = client.world.pages()["/brewing"]
    assert (row.scraped, row.status) == (False, 200)
    assert client.world.snapshot("/brewing") == post("Brewing")
    client.week()
    assert "/brewing" not in client.world.requested()


def test_a_plain_update_does_not_ask(client):
    assert client.world.update({"/": home(), "/brewing": None})["/brewing"] == "unlinked"
    assert "/brewing" not in client.world.requested()


@pytest.mark.parametrize("name", ["Brewing", "How to make tea"])
@pytest.mark.parametrize("reply", [None, moved("/"), moved("/brewing")])
def test_a_move_without_a_redirect_is_harm_until_the_redirect_exists(client, name, reply):
    edits = {"/": home("/guide"), "/guide": post(name, TEXTS["Brewing"]), "/brewing": reply}
    (harmful, summary), *renaming = told(client.week(edits))
    assert len(renaming) == (name != "Brewing")
    assert harmful and "no redirect leads to it: /brewing -> /guide" in summary
    assert open_harm(client) == ["new"]
    for edits in ({}, {"/brewing": response("", 503)}):
        assert told(client.week(edits)) == [] and open_harm(client) == ["open"]
    client.week({"/brewing": moved("/guide")})
    assert open_harm(client) == ["fixed"]


def test_a_move_with_a_redirect_is_one_harmless_edit(client):
    edits = {"/": home("/guide"), "/guide": post("Brewing"), "/brewing": moved("/guide")}
    [(harmful, summary)] = told(client.week(edits))
    assert not harmful and "moved from /brewing" in summary


def test_the_harm_is_found_when_the_last_broken_link_is_corrected(client):
    client.week({"/": home("/brewing", "/new"), "/new": post("Brewing"), "/brewing": None})
    client.week({"/": home("/new")})
    assert open_harm(client) == ["new"]


def test_a_deleted_post_beside_a_new_one_of_its_title_or_its_range_is_no_harm(tmp_path):
    def cup(colour):
        return post(f"{colour} cup", f"{TEXTS['Storage']} {TEXTS['Harvest']} It is {colour}.")

    pages = {"/red": cup("Red"), "/harvest": cup("Blue"), "/storage": post("Storage")}
    client = Client(tmp_path, pages | {"/": home("/red", "/1"), "/1": post("News", "We are shut.")})
    client.run()
    edits = {"/red": None, "/green": cup("Green"), "/1": None, "/2": post("News", TEXTS["Brewing"])}
    result = client.week(edits | {"/": home("/green", "/2")})
    assert not any(harmful for harmful, _ in told(result))


@pytest.mark.parametrize("url", ["/brewing", "/guide"])
@pytest.mark.parametrize("reply", [None, moved("/guide")])
def test_diff_compares_a_moved_page_with_its_new_url(client, url, reply):
    edited = post("Brewing").replace("seventy", "eighty")
    client.week({"/": home("/guide"), "/guide": edited, "/brewing": reply})
    diff = client.service.diff(client.archive, url)
    assert [short(side) for side in diff.changes["url"]] == ["/brewing", "/guide"]
    assert "seventy" in repr(diff.lines) and "eighty" in repr(diff.lines)
