"""News is owed until it is delivered, and silence means that all is well."""

from datetime import timedelta

import pytest

from nitpicker.domain.sites.news import destination_key
from tests.support.jobs import HOOK, Client
from tests.support.memory import SITE, dropped, response
from tests.support.server import html

PAGES = {
    "/": html("Home", "", *(f"/{name}" for name in "abcdefgh")),
    **{f"/{name}": html(f"Page {name}") for name in "abcdefgh"},
}
OTHER, THIRD = "json://other", "json://third"


@pytest.fixture
def client(tmp_path):
    client = Client(tmp_path, PAGES)
    assert client.run().verdict.level == "ok" and not client.outbox
    return client


def harm_in(messages):
    return [line for _, body in messages for line in body.splitlines() if line.startswith("!")]


def is_quiet(client):
    result = client.week()
    return not (result.error or result.gate_is_met or any(client.outbox.to.values()))


def test_a_failed_delivery_is_an_error_and_is_made_up_for(client):
    client.outbox.down = {HOOK}
    assert "not delivered to value 1" in client.week({"/a": None}).error
    client.outbox.down = set()
    result = client.week()
    assert result.error is None and result.met == ["harmful", "new-error"]
    [line] = harm_in(client.outbox.take())
    assert line.startswith("! 2026-03-09 gone") and is_quiet(client)


def test_each_destination_is_told_once(client):
    client.notify, client.outbox.down = [HOOK, OTHER], {OTHER}
    assert "value 2" in client.week({"/a": None}).error
    client.notify, client.outbox.down = [THIRD, OTHER, HOOK], set()
    client.week()
    assert [len(harm_in(client.outbox.take(url))) for url in client.notify] == [1, 1, 1]
    client.notify.append("json://late")
    assert is_quiet(client)


def test_the_archive_holds_nothing_that_comes_from_a_secret_in_a_variable(client, monkeypatch):
    monkeypatch.setenv("HOOK", "json://s3cret")
    client.notify, client.outbox.down = ["${HOOK}", OTHER], {OTHER}
    client.week({"/a": None})
    stored = client.world.store.archives[client.archive].deliveries
    assert list(stored.destinations) == [destination_key("${HOOK}", SITE)]
    client.outbox.down = set()
    client.week()
    assert not client.world.store.archives[client.archive].deliveries.destinations


@pytest.mark.parametrize("step", [3, "save", "saved", "send", "sent"])
def test_a_killed_job_loses_no_news(client, step):
    assert client.week({"/a": None}, killed_at=step) is None
    result = client.week({"/h": html("Page h, renewed")})
    assert result.gate_is_met and not client.world.store.unfinished
    title, body = client.outbox.take()[-1]
    assert "1 harmful change" in title and "/a" in body and "renewed" in body
    assert is_quiet(client)


def test_news_that_was_found_by_hand_is_told(client):
    client.world.update({"/a": None})
    assert client.week().met == ["harmful", "new-error"] and harm_in(client.outbox.take())
    assert is_quiet(client)


def test_harm_that_was_mended_before_it_was_told(client):
    client.world.update({"/a": None})
    result = client.week({"/a": PAGES["/a"]})
    assert result.met == ["harmful"] and result.verdict.level == "ok"
    [(_, body)] = client.outbox
    assert body.startswith("! 2026-03-02 gone") and body.endswith("Nothing needs urgent action.")


def test_an_error_that_was_not_delivered_is_told_later(client):
    client.outbox.down = {HOOK}
    assert "dropped" in client.week({"/": dropped}).error
    client.outbox.down = set()
    assert client.week({"/": PAGES["/"]}).error is None
    [(title, body)] = client.outbox.take()
    assert "earlier run" in title and "On 2026-03-09" in body and "dropped" in body
    assert is_quiet(client)


def test_a_job_that_fails_tells_what_is_owed_and_leaves_the_gate_for_later(client):
    client.report = "tea.html"
    client.world.update({"/a": None})
    assert client.week({"/": dropped}).error and harm_in(client.outbox.take())
    assert "The job could not finish" in (client.folder / "tea.html").read_text()
    assert client.week({"/": PAGES["/"]}).gate_is_met and not client.outbox


def test_pruning_keeps_what_is_owed(client):
    client.world.update({"/a": None})
    client.world.update({"/a": PAGES["/a"]})
    client.world.update()
    assert client.service.prune(client.archive, 1) == 3
    assert client.week().met == ["harmful"]
    [line] = harm_in(client.outbox.take())
    assert "/a" in line and is_quiet(client)


def test_an_export_of_an_earlier_run_owes_the_news_of_its_own_later_runs(client):
    client.week(), client.week()
    copy = client.service.export(client.archive, 1, client.folder / "copy.nitpicker")
    client.top = f'archive = "{copy.name}"'
    assert client.week({"/a": None}).gate_is_met and harm_in(client.outbox)


def test_telling_the_news_takes_no_extra_writing(client):
    archives = client.world.store.archives
    for pages, writes in (({}, 2), ({"/a": None}, 2), ({"/": dropped}, 0)):
        archives.writes = 0
        client.week(pages)
        assert archives.writes == writes


def test_a_minor_change_sends_no_message(client):
    def page(build):
        return html("Page a", f'<script type="application/json">{{"buildId": "{build}"}}</script>')

    client.week({"/a": page("k3J9xQ2mZp7LwV1a")})
    client.outbox.take()
    events = client.week({"/a": page("Zr8Tn4Bc6YhD0sEu")}).run.events
    assert [event.minor for event in events] == [True] and not client.outbox


def test_a_message_says_what_is_still_open_and_since_when(client):
    client.week({"/a": None})
    client.outbox.take()
    assert is_quiet(client) and client.result.verdict.level == "action"
    client.week({"/b": html("Page b, renewed")})
    [line] = [x for x in client.outbox[0][1].splitlines() if x.startswith("Still open")]
    assert "since 2026-03-09" in line and "/a" in line


def test_harm_is_told_once_and_then_named_as_still_open(client):
    client.week({"/a": None})
    client.week({"/b": response(PAGES["/b"], x_robots_tag="noindex")})
    client.week({"/a": PAGES["/a"]})
    _, (title, body), (_, later) = client.outbox
    assert title == "tea: 1 harmful change" and body.count("hidden from search") == 1
    assert "Still open: since 2026-03-16, Newly hidden from search" in later


def test_an_error_whose_acceptance_has_ended_is_told_again(client):
    [found] = client.week({"/a": None}).news.new
    until = client.world.clock.time.date() + timedelta(days=10)
    client.service.accept(client.archive, [found.id], "soon", until=until)
    client.outbox.take()
    assert is_quiet(client)
    client.week()
    assert [title for title, _ in client.outbox] == ["tea: 1 error"]


def test_a_first_run_tells_its_errors(tmp_path):
    client = Client(tmp_path, PAGES | {"/a": html("A", "", "/dead")})
    assert client.run().met == ["harmful"]
    [(title, body)] = client.outbox.take()
    assert title == "tea: 1 error" and "/dead" in body and is_quiet(client)


@pytest.mark.parametrize(("lang", "words"), [("en", "No page"), ("ja", "ページ")])
@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        *(({"/": response("No", status)}, str(status)) for status in (401, 403, 404, 500, 503)),
        ({"/robots.txt": response("User-agent: *\nDisallow: /", 200, "text/plain")}, "robots.txt"),
    ],
)
def test_a_site_that_was_never_read_fails_in_every_run(tmp_path, pages, cause, lang, words):
    client = Client(tmp_path, PAGES | pages)
    client.top = f'lang = "{lang}"'
    for _ in range(3):
        result = client.week()
        [(_, body)] = client.outbox.take()
        assert cause in result.error and result.verdict.level != "ok"
        assert cause in body.splitlines()[0] and words in body


def test_a_site_that_was_not_fully_read_is_told_in_every_run(tmp_path):
    client = Client(tmp_path, PAGES | {f"/{name}": response("No", 403) for name in "abcdef"})
    for _ in range(2):
        assert client.week().as_json()["verdict"] == "incomplete"
        [(title, body)] = client.outbox.take()
        assert title == "tea: not fully checked" and "3 of 9" in body
    assert client.run(flags={"fail-on": ["incomplete"]}).met == ["incomplete"]
