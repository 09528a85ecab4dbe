"""A fault that both `seo` and axe find is listed once, and nothing else is lost by it."""

from datetime import UTC, date, datetime
from itertools import product
from unittest.mock import Mock

import pytest

from nitpicker.domain.analysis.findings.tracked import current_findings
from nitpicker.domain.archive.events import Run, RunMode
from nitpicker.domain.archive.ledger import Acceptance, Analysed, Ledger, LedgerEntry, Outcome
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.trend import trend_of
from nitpicker.domain.text.words import ENGLISH

IMAGE = '<img src="/a.png">'
SEO = LedgerEntry("seo", "seo", "missing-alt", "", "warning", "", IMAGE, ["/a"], 2, 2, False)
AXE = SEO._replace(id="axe", analyzer="axe", rule="image-alt", severity="critical")


def listed(*entries, accepted=(), analyzers=("seo", "axe")):
    ledger = Ledger(list(entries), acceptances=dict.fromkeys(accepted, Acceptance("Known")))
    return {found.id for found in current_findings(ledger, 2, date(2026, 1, 1), analyzers)}


@pytest.mark.parametrize(("severity", "kept"), [("info", "axe"), ("critical", "seo")])
def test_the_more_severe_one_is_listed_and_ours_wins_a_tie(severity, kept):
    assert listed(SEO._replace(severity=severity), AXE) == {kept}


@pytest.mark.parametrize(
    "difference",
    [
        {"code": '<img src="/data.png">'},
        {"urls": ["/b"]},
        {"rule": "link-name"},
        {"first_run": 1},
        {"is_baseline": True},
        {"outcome": Outcome.FIXED, "closed_in": 2},
    ],
    ids=lambda difference: next(iter(difference)),
)
def test_both_are_listed_unless_one_tells_all_that_the_other_does(difference):
    assert listed(SEO, AXE._replace(**difference)) == {"seo", "axe"}


def test_several_findings_can_tell_another_between_them():
    both, other = AXE._replace(severity="minor", urls=["/a", "/b"]), SEO._replace(id="b")
    assert listed(both, SEO) == {"seo", "axe"}
    assert listed(both, SEO, other._replace(urls=["/b"])) == {"seo", "b"}


def test_accepting_the_listed_one_does_not_bring_up_the_other():
    assert listed(SEO, AXE, accepted=["axe"]) == {"axe"}
    assert listed(SEO, AXE, accepted=["seo"]) == {"seo", "axe"}


def test_a_finding_is_listed_when_the_other_analyzer_has_not_run():
    assert listed(SEO, AXE, analyzers=["seo"]) == {"seo"}


def trend_in(*entries):
    now, analysed = datetime(2026, 1, 1, tzinfo=UTC), product((1, 2, 3), ("seo", "axe"))
    entries = [entry._replace(last_run=3) for entry in entries]
    source = Mock(
        ledger=lambda: Ledger(entries, [Analysed(*done) for done in analysed]),
        analysis=lambda: None,
        inventory=lambda: Mock(broken=[]),
    )
    runs = [Run(number=n, mode=RunMode.FULL, started=now, finished=now) for n in (1, 2, 3)]
    return trend_of(Report(starts=["/"], written=now, runs=runs, source=source, words=ENGLISH))


def test_the_trend_counts_a_fault_once_in_every_run():
    trend = trend_in(SEO, AXE)
    assert [sum(levels.values()) for _, levels in trend.findings.figures] == [0, 1, 1]
    assert trend.findings.direction == "same"


@pytest.mark.parametrize(
    ("earlier", "counts"), [([SEO], [0, 1, 2]), ([], [0, 1, 1])], ids=["told then", "not told then"]
)
def test_a_fault_that_spreads_leaves_the_earlier_counts_as_they_were(earlier, counts):
    spread = AXE._replace(severity="minor", urls=[*(entry.urls[0] for entry in earlier), "/b"])
    trend = trend_in(*earlier, spread, SEO._replace(id="b", urls=["/b"], first_run=3))
    assert [sum(levels.values()) for _, levels in trend.findings.figures] == counts
