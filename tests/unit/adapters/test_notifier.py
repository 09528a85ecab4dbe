"""A message fits the service that it goes to."""

import pytest
from apprise import Apprise

from nitpicker.adapters.notifier import AppriseNotifier

SERVICES = [
    "discord://1234567890/abcdefghijklmnopqrstuvwxyz",
    "gchat://workspace/key/token",
    "line://token/user",
    "mastodon://token@a.test",
    f"pover://{'a' * 30}@{'b' * 30}",
    f"twilio://AC{'a' * 32}:{'b' * 32}@15555555555/15555555556",
    "workflow://a.test:443/workflow/signature",
]


@pytest.mark.parametrize("url", SERVICES)
@pytest.mark.parametrize("words", ["the_old (title) ", "お知らせ🍵"])
def test_a_long_message_is_cut_from_its_end(monkeypatch, url, words):
    [service], sent = Apprise(url), []
    monkeypatch.setattr(type(service), "send", lambda _, **message: sent.append(message) or True)
    lines = ["! gone /prices", *(f"changed /{n} {words * 60}"[:300] for n in range(25))]
    assert AppriseNotifier().send(url, "tea: 1 harmful change", "\n".join(lines), True)
    [message] = sent
    counted = message["body"] + message["title"] * service.overflow_amalgamate_title
    assert len(counted) <= service.body_maxlen and "gone /prices" in counted
    assert "harmful change" in message["title"] + message["body"]
