"""Which event each change of a site gives, and which changes give none."""

import pytest

from nitpicker import Response, RunRefusedError
from tests.support.memory import SITE, World, dropped, moved, response
from tests.support.server import html

KIDS = [f"/kid{number}" for number in range(5)]
HUB = html("Hub", '<img src="/i.png" alt="I">', *KIDS)


@pytest.fixture
def world():
    pages = {"/": html("Home", "", "/hub"), "/hub": response(HUB, etag='"1"')}
    return World(pages | {kid: html(kid) for kid in KIDS}).crawl()


def test_a_first_crawl_is_run_1_and_adds_every_page(world):
    assert {(event.run, event.kind) for event in world.result.events} == {(1, "added")}
    assert world.result.counts.added == world.result.counts.pages == 7


def test_an_unchanged_site_has_no_event_and_its_resources_are_checked(world):
    assert world.update() == {}
    assert world.result.counts.unchanged == 7
    assert "/i.png" in world.requested()


def test_the_child_of_an_unchanged_page_is_still_visited(world):
    kinds = world.update({"/kid0": html("Edited", "", "/new"), "/new": html("New")})
    assert kinds == {"/kid0": "changed", "/new": "added"}
    assert world.changes("/kid0")["title"] == ["/kid0", "Edited"]
    assert world.changes("/kid0")["links"] == [[], [{"url": f"{SITE}/new", "text": "to /new"}]]


def test_an_unlinked_page_is_not_requested_and_keeps_only_its_content(world):
    kinds = world.update({"/": html("Home")})
    assert kinds == {"/": "changed", **dict.fromkeys(["/hub", *KIDS], "unlinked")}
    hub = world.pages()["/hub"]
    assert (hub.scraped, hub.meta.title, world.snapshot("/hub")) == (False, "Hub", HUB)
    assert (hub.links, hub.images, hub.resources, hub.validators.etag) == ((), (), (), None)
    assert world.requested() == ["/", "/hub"]  # the hub was drawn for a spot check
    assert (world.update(), world.requested()) == ({}, ["/"])
    assert world.update({"/": html("Home", "", "/hub")})["/hub"] == "recovered"
    assert world.changes("/hub") == {}


@pytest.mark.parametrize("status", [-1, 408, 429, 500, 503])
def test_a_failure_is_not_a_change(world, status):
    failing = dropped if status == -1 else response("<title>Oops</title>", status)
    assert world.update({"/hub": failing}) == {"/hub": "failed"}
    hub = world.pages()["/hub"]
    assert (hub.status, hub.meta.title, world.snapshot("/hub")) == (status, "Hub", HUB)
    assert set(KIDS) < set(world.requested())
    assert (world.update(), world.result.counts.failed) == ({}, 1)
    assert world.update({"/hub": response(HUB, etag='"1"')}) == {"/hub": "recovered"}
    assert (world.changes("/hub"), world.pages()["/hub"].status) == ({}, 200)


@pytest.mark.parametrize(("status", "kind"), [(404, "gone"), (410, "gone"), (400, "changed")])
def test_other_client_errors_overwrite_the_page(world, status, kind):
    assert world.update({"/kid0": response("<title>No</title>", status)}) == {"/kid0": kind}
    assert world.changes("/kid0")["status"] == [200, status]
    assert (world.pages()["/kid0"].meta.title, world.snapshot("/kid0")) == (
        "No",
        "<title>No</title>",
    )


def test_recovery_is_measured_from_the_last_good_state_even_after_a_prune(world):
    world.update({"/kid0": None})
    world.update({"/kid0": dropped})
    world.service.prune(world.archive, keep=1)
    assert world.update({"/kid0": html("Back")}) == {"/kid0": "recovered"}
    assert world.changes("/kid0") == {"title": ["/kid0", "Back"]}


def test_without_a_good_state_the_error_page_is_stored():
    world = World({"/": html("Home", "", "/e"), "/e": response("first", 500)}).crawl()
    assert world.update({"/e": response("second", 503)}) == {}
    assert world.snapshot("/e") == "second"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '<script nonce="1">var nonce="a81f03"</script><p>A</p>',
            '<script nonce="2">var nonce="77c0de"</script><p>A</p>',
        ),
        ('<input type="hidden" value="1">', '<input type="hidden" value="2">'),
        ('<link rel="stylesheet" href="/s.css?v=1">', '<link rel="stylesheet" href="/s.css?v=2">'),
        ('<img src="/i.png?1712">', '<img src="/i.png?1799">'),
        (
            '<meta property="og:image" content="/i?t=1">',
            '<meta property="og:image" content="/i?t=2">',
        ),
        ('<a href="/out?_wpnonce=a1">Out</a>', '<a href="/out?_wpnonce=b2">Out</a>'),
        ('<a href="/menu.pdf?v=1">Menu</a>', '<a href="/menu.pdf?v=2">Menu</a>'),
        ("<p>A  b</p><!-- 1 -->", '<p class="x">A\n<b>b</b></p><!-- 2 -->'),
    ],
)
def test_noise_is_no_change(before, after):
    world = World({"/": response(before, etag='"1"', date="Mon")}).crawl()
    assert world.update({"/": response(after, etag='"2"', date="Tue")}) == {}
    assert world.snapshot("/") == after


@pytest.mark.parametrize(
    ("before", "after", "field"),
    [
        ("", '<meta name="robots" content="noindex">', "noindex"),
        ("<p>¥500</p>", "<p>¥600</p>", "text"),
        ("<p>A</p><p>B</p>", "<p>B</p><p>A</p>", "text"),
        ('<img src="/i?id=1">', '<img src="/i?id=2">', "images"),
        ('<img src="/i" alt="a">', '<img src="/i" alt="b">', "images"),
        ('<a href="/#a">x</a>', '<a href="/#b">x</a>', "links"),
        (response("", etag='"1"'), response("", etag='"2"', x_robots_tag="noindex"), "xRobotsTag"),
        (
            response("", 200, "application/pdf", content_length="1"),
            response("", 200, "application/pdf", content_length="2"),
            "contentLength",
        ),
    ],
)
def test_a_small_real_change_is_seen(before, after, field):
    world = World({"/": before}).crawl()
    assert world.update({"/": after}) == {"/": "changed"}
    assert list(world.changes("/")) == [field]


def test_noindex_turned_on_behind_a_304_is_seen(world):
    def hidden(request):
        if "if-none-match" in request.headers:
            return Response(304, "", {"x-robots-tag": "noindex"})
        return response(HUB, etag='"1"', x_robots_tag="noindex")

    assert world.update({"/hub": hidden}) == {"/hub": "changed"}


def test_noindex_turned_off_behind_a_304_is_seen(world):
    world.update({"/hub": response(HUB, etag='"2"', x_robots_tag="noindex")})
    assert world.update({"/hub": response(HUB, etag='"2"')}) == {"/hub": "changed"}
    assert world.changes("/hub") == {"xRobotsTag": ["noindex", None]}
    world.update()
    sent = [r.headers.get("if-none-match") for r in world.fetcher.requests if "hub" in r.url]
    assert sent == [None, '"2"']  # a spot check, and the visit


def test_an_etag_with_apaches_suffix_is_matched(world):
    answers = []

    def apache(body):
        def answer(request):
            etag = f'"{len(body)}'
            is_same = f'{etag}"' in request.headers.get("if-none-match", "").split(", ")
            answers.append(304 if is_same else 200)
            return (
                Response(304, "", {"etag": f'{etag}"'})
                if is_same
                else response(body, etag=f'{etag}-gzip"')
            )

        return answer

    for body, kinds in ((HUB, {}), (HUB, {}), (HUB + "more", {"/hub": "changed"})):
        assert world.update({"/hub": apache(body)}) == kinds
    assert answers.count(304) == 1


def test_a_chosen_page_is_fetched_without_validators(world):
    edited = response(HUB.replace("Hub", "New"), etag='"1"')
    chosen = ["not a url", "ftp://me:pw@x/", "/hub"]
    assert world.update({"/hub": edited}, chosen) == {"/hub": "changed"}
    assert world.result.warnings[:2] == (
        "'ftp://x/' is not in the archive: it is not a URL",
        "'not a url' is not in the archive: it is not a URL",
    )


def test_two_edits_far_apart_in_a_long_text_are_both_in_the_event():
    world = World({"/": f"<p>緑茶{'あ' * 2000}500円</p>"}).crawl()
    world.update({"/": f"<p>紅茶{'あ' * 2000}600円</p>"})
    assert world.changes("/")["text"] == [f"緑茶{'あ' * 2000}500円", f"紅茶{'あ' * 2000}600円"]


def test_an_ignored_selector_is_remembered_until_it_is_cleared():
    world = World({"/": '<p id="now">1</p>'}).crawl()
    assert world.update({"/": '<p id="now">2</p>'}, ignore_selectors=["#now"]) == {}
    assert world.update({"/": '<p id="now">3</p>'}) == {}
    assert world.update({"/": '<p id="now">4</p>'}, ignore_selectors=[""]) == {"/": "changed"}


@pytest.mark.parametrize("option", [{"parser": "soup"}, {"image": False}, {"conditional": False}])
def test_another_way_of_reading_asks_for_every_body_and_changes_nothing(world, option):
    assert world.update(**option) == {}
    assert not any("if-none-match" in request.headers for request in world.fetcher.requests)
    assert world.update() == {}


def test_only_the_status_and_redirect_of_an_external_link_count():
    away = "https://b.test/x"
    world = World({"/": html("Home", "", away), away: html("One", "", "/never")}).crawl()
    assert world.update({away: html("Two")}) == {}
    assert (world.pages()[away].meta.title, world.snapshot(away)) == ("Two", None)
    assert world.update({away: response("", 403)}) == {away: "changed"}
    assert world.update({away: moved("/y")})[away] == "redirected"


def test_a_newly_skipped_page_keeps_its_content(world):
    robots = response("\ufeffUser-agent: nitpicker\nDisallow: /kid0", 200, "text/plain")
    assert world.update({"/robots.txt": robots}) == {"/kid0": "skipped", "/robots.txt": "changed"}
    kid = world.pages()["/kid0"]
    assert (kid.scraped, kid.skip_reason, kid.meta.title) == (
        True,
        "blocked by robots.txt",
        "/kid0",
    )
    assert "/kid0" not in world.requested()
    assert world.update(ignore_robots=True) == {"/kid0": "recovered"}


@pytest.mark.parametrize(
    "option",
    [
        {"recursive": False},
        {"scope": [f"{SITE}/hub"]},
        {"excludes": ["/hub"]},
        {"exclude_keywords": ["Hub"]},
    ],
)
def test_a_narrowed_run_marks_nothing_unlinked(world, option):
    assert "unlinked" not in world.update(**option).values()
    assert not world.result.complete
    assert world.snapshot("/hub") == HUB


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"/": dropped}, "dropped"),
        ({"/": None}, "answers 404"),
        ({"/": response("", 401)}, "--auth"),
        ({"/": moved("https://login.test/")}, "login.test"),
        ({"/robots.txt": response("", 503)}, "robots.txt is unreachable"),
    ],
)
def test_an_update_stops_when_the_start_is_no_longer_a_page(world, edit, cause):
    before = world.pages()
    with pytest.raises(RunRefusedError, match=cause):
        world.update(edit)
    assert (world.pages(), world.store.unfinished) == (before, {})
    assert "/" in world.update(force=True)


def test_an_unreachable_robots_txt_removes_nothing(world):
    assert set(world.update({"/robots.txt": response("", 503)}, force=True).values()) == {"failed"}
    assert (world.requested(), world.snapshot("/hub")) == ([], HUB)


def test_a_dry_run_has_the_events_and_saves_nothing(world):
    assert world.update({"/kid0": None}, dry_run=True) == {"/kid0": "gone"}
    assert (world.result.saved, world.pages()["/kid0"].status) == (False, 200)
