"""A wall or an outage is never saved, and a real change always is."""

import secrets
from itertools import count
from unittest.mock import patch

import anyio
import pytest

from nitpicker import Options, RunRefusedError, Selection
from nitpicker.application.crawling import engine
from tests.support.memory import SITE, World, dropped, full, moved, response, short
from tests.support.server import html

LOGIN = html("Sign in", '<form><input type="password"></form>', "/register", "/lost", "/terms")
BESIDE_THE_LOGIN = {path: html(path[1:]) for path in ("/register", "/lost", "/terms")}


def paths(pages):
    return [f"/{number}" for number in range(1, pages)]


def shop(pages, name="Shop", folder=""):
    own = {
        folder + path: html(f"Tea {path[1:]} | {name}", f"<p>About tea {path[1:]}</p>")
        for path in paths(pages)
    }
    return {"/": html(name, "<p>Welcome</p>", *own)} | own


def back_soon(request):
    return response(
        html("Back soon", f"<p>{short(request.url)} is closed. Id: {secrets.token_hex(8)}1</p>")
    )


def to_login(request):
    return moved(f"/login?next={short(request.url)}", 302)


def logins(pages):
    return {
        f"/login?next={path}": LOGIN + f"<p>{path}</p>" for path in ("/", *paths(pages))
    } | BESIDE_THE_LOGIN


WALLS = {
    "answer 401.*--auth": response("", 401),
    "answer 403": response("", 403),
    "answer 503": response("", 503),
    "answer 404": response("", 404),
    "fail .the connection was dropped": dropped,
    "lead to one place .https://a.test/login": to_login,
    "lead to one place .https://a.test/wait": moved("/wait", 302),
    "lead to one place .https://sso.test/in": lambda request: moved(
        f"https://sso.test/in?from={request.url}"
    ),
    "show one and the same page .'Back soon'": back_soon,
    "fail .bot challenge": html("Just a moment...", "<p>Enable JavaScript</p>"),
}


def walled_world(pages):
    return World(shop(pages) | logins(pages) | {"/wait": html("Wait")}).crawl(fetch_external=False)


def refused(world, cause, *arguments, **options):
    before = world.store.archives[world.archive]
    with pytest.raises(RunRefusedError, match=f"{cause}.*--force") as caught:
        world.update(*arguments, **options)
    assert (world.store.archives[world.archive], world.store.unfinished) == (before, {})
    return str(caught.value)


@pytest.mark.parametrize("cause", WALLS)
@pytest.mark.parametrize("pages", [8, 30])
def test_four_pages_in_five_behind_a_wall(cause, pages):
    world = walled_world(pages)
    edit = {path: WALLS[cause] for number, path in enumerate(paths(pages), 1) if number % 5}
    assert f"such as {SITE}/" in refused(world, cause, edit)
    assert set(edit) <= set(world.update(force=True))


@pytest.mark.parametrize("cause", WALLS)
@pytest.mark.parametrize("pages", [4, 12])
def test_a_whole_small_site_behind_a_wall(cause, pages):
    refused(walled_world(pages), "", dict.fromkeys(["/", *paths(pages)], WALLS[cause]))


@pytest.mark.parametrize("cause", WALLS)
def test_a_list_behind_a_wall(cause):
    world = World(shop(11) | logins(11) | {"/wait": html("Wait")})
    world.crawl([SITE + path for path in paths(11)], fetch_external=False)
    refused(
        world, f"10 of 10 pages that were fine now {cause}", dict.fromkeys(paths(11), WALLS[cause])
    )


@pytest.mark.parametrize("cause", [cause for cause in WALLS if "404" not in cause])
@pytest.mark.parametrize("still_open", [16, 25])
def test_a_wall_that_comes_up_during_the_run(cause, still_open):
    world, answered = walled_world(30), count()

    def until_the_wall(page):
        def answer(request):
            reply = page if next(answered) < still_open else WALLS[cause]
            reply = reply(request) if callable(reply) else reply
            return response(reply) if isinstance(reply, str) else reply

        return answer

    refused(world, cause, {path: until_the_wall(page) for path, page in shop(30).items()})


@pytest.mark.parametrize("cause", WALLS)
def test_a_run_stops_early(cause):
    world = walled_world(1500)
    refused(world, cause, dict.fromkeys(paths(1500), WALLS[cause]))
    assert len(world.requested()) < 200


def test_retries_do_not_keep_a_run_asking_a_site_that_is_down():
    world = walled_world(1500)
    refused(world, "dropped", dict.fromkeys(paths(1500), dropped), retry=1)
    assert len(set(world.requested())) < 300


def test_several_symptoms_add_up():
    walls = [response("", 403), to_login, dropped]
    edit = {path: walls[number % 3] for number, path in enumerate(paths(19))}
    refused(walled_world(19), "18 of 19 pages", edit)


def test_chosen_pages_behind_a_login():
    world = walled_world(30)
    refused(world, "one place", dict.fromkeys(paths(30), to_login), Selection(urls=paths(9)))
    assert {path.partition("?")[0] for path in world.requested()} == {*paths(9), "/login"}


def test_a_narrowed_run_behind_a_wall():
    refused(walled_world(12), "Back soon", {"/": back_soon}, excludes=["/3"])


def test_a_large_site_whose_start_page_has_lost_its_links():
    refused(walled_world(30), "29 of 30 pages.*cannot be reached", {"/": html("Shop")})


SOME = paths(30)[:9]
REAL_CHANGES = {
    "a redesign": (shop(30, "New name"), {"changed"}),
    "a move": (
        dict.fromkeys(paths(30)) | shop(30, "New name", "/tea"),
        {"changed", "added", "unlinked"},
    ),
    "a move to a smaller site": (shop(10, "New name", "/tea"), {"changed", "added", "unlinked"}),
    "a move by redirects": (
        shop(30, "New name", "/tea")
        | {"/": shop(30)["/"]}
        | {p: moved(f"/tea{p}") for p in paths(30)},
        {"redirected", "added"},
    ),
    "a move into queries": (
        {p: moved(f"/index?p={p[1:]}") for p in paths(30)}
        | {f"/index?p={p[1:]}": shop(30)[p] for p in paths(30)},
        {"redirected", "added"},
    ),
    "pages merged in fives": (
        {p: moved(f"/kind{int(p[1:]) % 6}") for p in paths(30)}
        | {f"/kind{n}": html(f"Kind {'abcdef'[n]}") for n in range(6)},
        {"redirected", "added"},
    ),
    "titles lost": (
        {
            path: page.replace("<title>", "<title></title><!--").replace(
                "</title></head>", "--></head>"
            )
            for path, page in shop(30).items()
        },
        {"changed"},
    ),
    "a few 403s": (dict.fromkeys(SOME, response("", 403)), {"changed"}),
    "a few 404s": (dict.fromkeys(SOME), {"gone"}),
    "a few failures": (dict.fromkeys(SOME, dropped), {"failed"}),
    "a few sent home": (dict.fromkeys(SOME, moved("/")), {"redirected"}),
}


@pytest.mark.parametrize("change", REAL_CHANGES)
def test_a_real_change_is_saved(change):
    edit, kinds = REAL_CHANGES[change]
    assert set(walled_world(30).update(edit).values()) == kinds


def test_a_closed_section_is_saved_though_it_comes_first():
    closed = dict.fromkeys(paths(100), response("", 403))
    assert walled_world(400).update(closed) == dict.fromkeys(closed, "changed")


def test_pages_that_were_copies_may_change_together():
    world = World({"/": html("Home", "", *paths(9))} | dict.fromkeys(paths(9), html("App"))).crawl()
    assert len(world.update(dict.fromkeys(paths(9), html("New app")))) == 8


def test_chosen_pages_may_all_be_gone():
    assert len(walled_world(30).update(dict.fromkeys(paths(30)), paths(30))) == 29


@pytest.mark.parametrize(
    "challenge",
    [
        html("Just a moment..."),
        response(html("Just a moment..."), 403),
        response("<p>Wait</p>", 403, cf_mitigated="challenge"),
        response("", 202, x_amzn_waf_action="challenge"),
    ],
)
def test_a_challenge_on_one_page_is_a_failure_that_keeps_its_last_good_state(challenge):
    world = walled_world(8)
    assert world.update({"/1": challenge}) == {"/1": "failed"}
    assert "bot challenge" in world.changes("/1")["error"][1]
    assert world.snapshot("/1") == shop(8)["/1"]


def test_an_article_with_the_title_of_a_challenge_is_a_page():
    article = html("Just a moment", "<p>On patience</p>", *paths(8))
    assert walled_world(8).update({"/1": article}) == {"/1": "changed"}


def stop_at(world, run, requests):
    """Let a run commit its first answers, then cancel it."""
    fetch, answered = world.fetcher.fetch, count()

    async def slow_down(request):
        if next(answered) >= requests:
            await anyio.sleep_forever()
        return await fetch(request)

    def committed():
        work = world.store.unfinished.get(world.archive)
        return set(work.results if work else ())

    async def main():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(run)
            with anyio.move_on_after(30):
                while len(committed()) < requests - 1:
                    await anyio.sleep(0.01)
            tasks.cancel_scope.cancel()

    world.fetcher.fetch = slow_down
    with patch.object(engine, "_SECONDS_PER_COMMIT", 0.02):
        anyio.run(main)
    del world.fetcher.fetch
    return committed()


@pytest.mark.parametrize("is_update", [True, False])
@pytest.mark.parametrize("down", ["pages", "everything"])
@pytest.mark.parametrize("answered", [15, 30])
def test_a_resume_during_an_outage_keeps_the_finished_work(is_update, down, answered):
    world, site = World(shop(30)), shop(30, "New name")
    service, archive = world.service, world.archive
    if is_update:
        world.crawl()
        site = {path: page + "<p>New</p>" for path, page in shop(30).items()}
    world.edit(site)
    start = (
        (lambda: service.update(archive))
        if is_update
        else lambda: service.crawl(SITE, archive, options=Options(retry=0))
    )
    finished = stop_at(world, start, answered)
    assert len(finished) == answered - 1

    world.edit(dict.fromkeys([*site, *(["/robots.txt"] if down == "everything" else [])], dropped))
    with pytest.raises(RunRefusedError, match="kept for --resume"):
        service.resume_sync(archive)
    world.edit(site | {"/robots.txt": None})
    world.fetcher.requests.clear()
    result = service.resume_sync(archive)
    assert {full(path).removesuffix("/") for path in world.requested()}.isdisjoint(finished)
    assert [event.kind for event in result.events] == ["changed" if is_update else "added"] * 30


def gallery(title, body="<h1>{title}</h1><p>Taken by us.</p>"):
    titles = {f"/photo/{number}": title.format(number) for number in range(150)}
    pages = {path: html(name, body.format(title=name)) for path, name in titles.items()}
    return {"/": html("Gallery", "", *pages)} | pages


@pytest.mark.parametrize("body", ["", "<p>See {title} here.</p>", "<h1>{title}</h1><p>Ours</p>"])
@pytest.mark.parametrize("title", ["Picture-{}", "IMG{}", "Photo no.{} | Gallery", "写真-{}"])
def test_pages_that_differ_by_a_code_may_all_be_retitled(title, body):
    world = World(gallery("Photo-{}", body)).crawl()
    assert list(world.update(gallery(title, body)).values()) == ["changed"] * 150


@pytest.mark.parametrize("title", ["Gallery", "Picture-7{}", "{}"])
def test_pages_that_keep_all_their_text_are_no_wall(title):
    world = World(gallery("Photo-{}")).crawl()
    assert len(world.update(gallery(title))) == 150


@pytest.mark.parametrize("echo", ["{url}", "{path}", "{step}", "Ray-{ray}", "?from={step}"])
def test_a_wall_is_refused_though_its_title_has_the_code_of_each_page(echo):
    def wall(request):
        path = short(request.url)
        said = echo.format(
            url=request.url, path=path, step=path.rpartition("/")[2], ray=f"7{secrets.token_hex(8)}"
        )
        return response(html(f"Blocked {said}", f"<p>You may not see {said}</p>"))

    pages = gallery("Photo-{}")
    world = World(pages).crawl()
    refused(world, "show one and the same page", dict.fromkeys(list(pages)[1:], wall))
