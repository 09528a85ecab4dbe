"""Each state of a stored row against each thing that a run can learn of it."""

import pytest

from nitpicker import Change
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.archive.page import Answer, Link, Metadata, Page, Redirect, Snapshot, Version
from nitpicker.domain.changes.reconcile import EarlierVersions, Observation, Unlinked, reconcile
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.fetching.visits import Failed, Fetched, OverLimit, Reading, Skipped

URL, THERE, ELSEWHERE = "https://a.test/p", "https://a.test/there", "https://a.test/elsewhere"
LINKS = (Link(THERE, None, "There"),)


def fetched(title, status=200):
    reading = Reading(Metadata(title=title), LINKS)
    return Fetched(Answer(status, "", "text/html"), reading, Snapshot.of(f"<title>{title}</title>"))


OUTCOMES = {
    "same": fetched("Tea"),
    "edited": fetched("Coffee"),
    "403": fetched("No", 403),
    "404": fetched("Lost", 404),
    "500": fetched("Oops", 500),
    "silence": Failed("timed out"),
    "redirect": Redirect(THERE, THERE, 301),
    "repointed": Redirect(ELSEWHERE, ELSEWHERE, 301),
    "excluded": Skipped("excluded"),
    "keyword": Skipped("keyword", fetched=True),
    "limit": OverLimit("too long"),
    "unreached": Unlinked(),
}
STATE_AFTER = {
    **dict.fromkeys(["same", "edited", "403"], "present"),
    **dict.fromkeys(["500", "silence"], "failed"),
    **dict.fromkeys(["redirect", "repointed"], "redirecting"),
    **dict.fromkeys(["excluded", "keyword", "limit"], "skipped"),
    "404": "gone",
    "unreached": "unlinked",
}
# How a row comes to be in each state.
PASTS = {
    "new": [],
    "present": ["same"],
    "redirecting": ["redirect"],
    "gone": ["same", "404"],
    "failed": ["same", "silence"],
    "skipped": ["same", "excluded"],
    "unlinked": ["same", "unreached"],
}
EVENTS = """
           new    present     redirecting  gone       failed     skipped    unlinked
same       added  -           redirected   recovered  recovered  recovered  recovered
edited     added  changed     redirected   recovered  recovered  recovered  recovered
403        added  changed     redirected   changed    changed    changed    changed
404        added  gone        gone         -          gone       gone       gone
500        added  failed      failed       failed     -          failed     failed
silence    added  failed      failed       failed     -          failed     failed
redirect   added  redirected  -            recovered  recovered  recovered  recovered
repointed  added  redirected  redirected   recovered  recovered  recovered  recovered
excluded   -      skipped     skipped      skipped    skipped    -          skipped
keyword    added  skipped     skipped      skipped    skipped    -          skipped
limit      -      skipped     skipped      skipped    skipped    -          skipped
unreached  -      unlinked    unlinked     unlinked   unlinked   unlinked   -
"""
STATES, *ROWS = map(str.split, EVENTS.strip().splitlines())
CASES = [(state, row[0], kind) for row in ROWS for state, kind in zip(STATES, row[1:], strict=True)]


def live(*outcomes):
    """Take a new row through one run for each outcome. Return its last version and transition."""
    versions, step = [Version(Page(URL))], None
    earlier = EarlierVersions(lambda _: versions[-1].snapshot, lambda _, run: versions[run - 1])
    for run, name in enumerate(outcomes, 1):
        seen = Observation(URL, OUTCOMES[name], is_external=False, is_target=True)
        step = reconcile(versions[-1].page, seen, run, earlier, ContentReader(LexborReader()))
        versions.append(Version(step.page, step.snapshot or versions[-1].snapshot))
    return versions[-1], step


def test_the_table_is_whole():
    assert (STATES, [row[0] for row in ROWS]) == (list(PASTS), list(OUTCOMES))
    assert [live(*past)[0].page.state for past in PASTS.values()] == STATES


@pytest.mark.parametrize(("state", "outcome", "kind"), CASES)
def test_each_state_against_each_outcome(state, outcome, kind):
    _, step = live(*PASTS[state], outcome)
    stays_new = (state, outcome) == ("new", "unreached")
    assert step.page.state == ("new" if stays_new else STATE_AFTER[outcome])
    assert (step.kind or "-") == kind
    assert step.supersedes or kind == "-"


@pytest.mark.parametrize(
    ("outcome", "title", "links"),
    [
        ("404", "Lost", LINKS),
        ("500", "Tea", LINKS),
        ("silence", "Tea", LINKS),
        ("redirect", None, ()),
        ("excluded", "Tea", ()),
        ("unreached", "Tea", ()),
    ],
)
def test_what_a_present_page_keeps(outcome, title, links):
    page = live("same", outcome)[0].page
    assert (page.meta.title, page.links) == (title, links)


@pytest.mark.parametrize("state", ["gone", "failed", "skipped", "unlinked"])
def test_a_recovery_is_measured_from_the_last_good_state(state):
    assert live(*PASTS[state], "same")[1].changes == []
    assert live(*PASTS[state], "edited")[1].changes == [Change("title", "Tea", "Coffee")]
