"""One message for the sites that share a destination."""

from contextlib import suppress

import pytest

from nitpicker.adapters.notifier import AppriseNotifier
from nitpicker.domain.sites.digest import digest_of
from nitpicker.domain.sites.message import Message, size_of
from nitpicker.domain.text.words import ENGLISH
from tests.support.agency import Agency, page
from tests.support.jobs import HOOK, Killed


def week(folder):
    agency = Agency(folder, ["ale", "bun", "tea"])
    agency.run()
    agency.outbox.take()
    agency.wait(7)
    agency.edit("ale", {"/b": page("B", "New prices")})
    agency.edit("tea", {"/a": None, "/b": page("B", "New hours")})
    return agency


def test_it_has_the_harm_first_and_is_told_once(tmp_path):
    agency = week(tmp_path)
    assert [result.gate_is_met for result in agency.run(digest=True)] == [False, False, True]
    [(title, body)] = agency.outbox.take()
    assert title == "News from 2 sites, 1 with harmful changes" and "bun" not in body
    assert body.startswith("tea: 1 harmful change")
    assert body.index("tea.example/a") < min(body.index(f"{n}.example/b") for n in ("tea", "ale"))
    assert not any(result.gate_is_met for result in agency.run(digest=True))
    assert agency.outbox.take() == []


def test_a_destination_of_one_site_gets_only_that_site(tmp_path):
    agency = week(tmp_path)
    agency.write("ale", 'lang = "ja"', [HOOK, "json://client"])
    agency.write("tea", 'lang = "ja"')
    agency.write("bun", "misspelt = 1")
    agency.outbox.down = {HOOK}
    agency.run(digest=True)
    [(_, own)] = agency.outbox.take("json://client")
    agency.outbox.down = set()
    agency.run(digest=True)
    [(title, body)] = agency.outbox.take()
    assert "tea" not in own and agency.outbox.take("json://client") == []
    assert title.startswith("3 サイトから") and "misspelt" in body and "ale.example/b" in body


def test_a_failed_digest_leaves_all_news_owed(tmp_path):
    agency = week(tmp_path)
    agency.outbox.down = {HOOK}
    assert [bool(result.error) for result in agency.run(digest=True)] == [True, False, True]
    agency.outbox.down = set()
    assert agency.run(digest=True)[2].gate_is_met
    [(_, body)] = agency.outbox.take()
    assert "tea.example/a" in body and "ale.example/b" in body


@pytest.mark.parametrize("step", range(1, 19))
def test_a_kill_at_any_step_loses_no_news(tmp_path, step):
    agency = week(tmp_path)
    agency.steps.left = step
    with suppress(Killed):
        agency.run(digest=True)
    agency.steps.left = None
    agency.run(digest=True)
    told = "".join(body for _, body in agency.outbox.take())
    assert all(url in told for url in ("tea.example/a", "tea.example/b", "ale.example/b"))


def test_a_site_that_finds_no_room_stays_owed(tmp_path):
    agency = week(tmp_path)
    agency.outbox.fits = lambda url, title, body: len(body) < 70
    ale, *_ = agency.run(digest=True)
    [(_, body)] = agency.outbox.take()
    assert body.endswith("1 more site next time") and "no room" in ale.warnings[0]
    agency.run(digest=True)
    [(title, _)] = agency.outbox.take()
    assert title.startswith("ale:")


@pytest.mark.parametrize(
    ("url", "limit", "named"),
    [
        (f"discord://{'1' * 18}/{'t' * 64}", 2000, 20),
        (f"pover://{'u' * 30}@{'a' * 30}", 1024, 20),
        (f"twilio://AC{'a' * 32}:{'b' * 32}@15551234567/15557654321", 160, 1),
    ],
)
def test_twenty_sites_share_a_service_s_room(url, limit, named):
    harm, edits = ([f"{kind} {n} " + "茶" * 200 for n in range(10)] for kind in ("! gone", "edit"))
    messages = [Message(f"site{n}", "10 changes", [], edits, [], 0) for n in range(17)]
    messages += [Message(f"hurt{n}", "10 harmful changes", harm, edits, [], 10) for n in range(3)]
    digest = digest_of(messages, lambda *said: AppriseNotifier().fits(url, *said), ENGLISH)
    assert size_of(digest.body) <= limit and digest.body.startswith("hurt0")
    assert len(digest.told) >= named and "edit" not in digest.body
    assert digest.body.count("! gone 0") == (3 if named == 20 else 0)
