"""Stored messages in the reader's language, with their URLs as values."""

import ast

import pytest

from nitpicker.adapters.languages import words_in
from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.failure_wording import cause_in
from nitpicker.domain.changes.wording import described
from nitpicker.domain.config.limits import Limits
from nitpicker.domain.crawling.left_out import LeftOutReason
from nitpicker.domain.fetching.robots import BLOCKED, PRIVATE_ADDRESS
from nitpicker.domain.reporting.diffs import side_of
from nitpicker.domain.text.sentences import urls_in
from nitpicker.domain.text.words import ENGLISH
from nitpicker.domain.urls import readable
from nitpicker.domain.urls.actions import LOGIN_PAGE, LOGOUT_LINK
from tests.support.messages import ROOT

JAPANESE = words_in("ja")


def spelled(node):
    """The text of a literal, with a figure for each value that is filled in."""
    if isinstance(node, ast.JoinedStr):
        return "".join(spelled(getattr(part, "value", part)) for part in node.values)
    if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "failure_codes":
        return getattr(failure_codes, node.attr)
    return node if isinstance(node, str) else node.value if isinstance(node, ast.Constant) else "7"


def causes_in_the_source():
    files = (
        f for layer in ("domain", "application", "adapters") for f in (ROOT / layer).rglob("*.py")
    )
    # The visual check only warns of its failures in the terminal.
    files = [file for file in files if file.parent.name != "visual"]
    for node in (n for file in files for n in ast.walk(ast.parse(file.read_text("utf-8")))):
        name = isinstance(node, ast.Call) and node.args and ast.unparse(node.func)
        if name in ("Failed", "FetchError", "Skipped", "OverLimit"):
            yield spelled(node.args[0])


def test_every_cause_that_we_word_has_its_japanese():
    refusals = (Limits().refusal(f"https://a.test{path}") for path in ("/a" * 50, "/" + "a" * 9000))
    causes = {*causes_in_the_source(), *refusals, *(why.reason("/x") for why in LeftOutReason)}
    causes |= {BLOCKED, PRIVATE_ADDRESS, LOGIN_PAGE, LOGOUT_LINK}
    assert len(causes) > 25
    assert [cause for cause in causes - {"7"} if cause_in(JAPANESE, cause) == cause] == []
    assert [cause for cause in causes if cause_in(ENGLISH, cause) != cause] == []


def test_a_change_is_told_in_japanese():
    assert "dropped" not in described(Change("error", None, "the connection was dropped"), JAPANESE)
    assert side_of("structuredData", ("(not JSON)", "{"), JAPANESE) == "{ （JSON として不正）"


@pytest.mark.parametrize("text", ["Go", "https://b.test/", 'Say "no" to it', "It is broken: see"])
@pytest.mark.parametrize(
    "url", ["https://a.test/menu(1)", "https://a.test/a,b.", "https://a.test/会　社"]
)
def test_a_message_knows_its_urls_and_takes_no_text_for_one(text, url):
    message = f'The link "{text}" to {url} is broken: 404 Not Found at https://a.test/end'
    assert message_in(ENGLISH, "links", "broken-link", message) == message
    for words in (ENGLISH, JAPANESE):
        found = urls_in(message_in(words, "links", "broken-link", message))
        assert sorted(found) == sorted([url, "https://a.test/end"])


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("%E8%8C%B6%E3%80%80a", "茶\u3000a"),
        ("%E8%8C%B6%E3%80%80", "茶%E3%80%80"),
        ("%E8%8C%B6%E2%80%AE%E8%8C%B6", "茶%E2%80%AE茶"),
    ],
)
def test_only_what_would_not_show_stays_encoded(path, shown):
    assert readable(f"https://a.test/{path}") == f"https://a.test/{shown}"
