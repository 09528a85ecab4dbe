"""Whether all is well with a site. The terminal, the message and the report say what this says."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.archive.looks import VISUAL
from nitpicker.domain.archive.reach import Reach
from nitpicker.domain.reporting.gaps import gaps_in
from nitpicker.domain.text.words import Words

# These only count, or follow what an update has found. None looks for a page's faults.
NOT_JUDGING = ("main-contents", "search", "harm")


class VerdictLevel(StrEnum):
    """Whether a site needs action, was not fully checked, or is fine."""

    ACTION = "action"
    INCOMPLETE = "incomplete"
    OK = "ok"


class Situation(NamedTuple):
    """What is known of a site now. `reach` is None if there is no archive to tell.

    `ran` are the analyzers that have seen the latest run, `expected` those that have run before,
    and `named` those that the site file asks for. `error` says why the job could not finish.
    `broken` and `harmful` count the broken URLs and harmful changes that no analysis has judged.
    """

    reach: Reach | None = None
    findings: Sequence[TrackedFinding] = ()
    ran: Collection[str] = ()
    expected: Collection[str] = ()
    named: Collection[str] = ()
    error: str | None = None
    broken: int = 0
    harmful: int = 0
    in_part: Collection[str] = ()  # the checks that have missed some of their pages


class Verdict(NamedTuple):
    """The answer to "is all well?", with its reasons.

    `faults` name what needs action. `gaps` are sentences on what is not known. `nothing_read` is
    the gap which says that no page could be read, and why.
    """

    level: VerdictLevel
    headline: str
    faults: Sequence[str] = ()
    gaps: Sequence[str] = ()
    nothing_read: str | None = None

    @property
    def reasons(self) -> list[str]:
        """Sentences that say why it is not `ok`."""
        return [*([self.headline] if self.faults else []), *self.gaps]

    def as_json(self) -> dict[str, Any]:
        return {"verdict": self.level.value, "reasons": self.reasons}


def verdict_of(situation: Situation, _: Words) -> Verdict:
    reach, faults = situation.reach, list(_faults(situation, _))
    gaps = list(gaps_in(reach, _)) if reach else []
    nothing_read = gaps[0] if reach and not reach.read else None
    if situation.error:
        gaps.append(_("The job could not finish: {error}", error=situation.error))
    if reach and reach.read:
        gaps += _missing_checks(situation, _)
    if not (reach or gaps):
        gaps.append(_("The site has not been crawled."))
    if faults:
        headline = _("Action is needed: {what}.", what=_(", ").join(faults))
        return Verdict(VerdictLevel.ACTION, headline, faults, gaps, nothing_read)
    if gaps:
        headline = _("The site was not fully checked.")
        return Verdict(VerdictLevel.INCOMPLETE, headline, faults, gaps, nothing_read)
    return Verdict(VerdictLevel.OK, _("Nothing needs urgent action."))


def check_name(analyzer: str, _: Words) -> str:
    names = {"links": _("links"), "seo": _("SEO"), "axe": _("accessibility"), VISUAL: _("visual")}
    return names.get(analyzer, analyzer)


def _faults(situation: Situation, _: Words) -> Iterator[str]:
    errors = [found for found in situation.findings if found.needs_action and found.is_error]
    if situation.harmful:
        yield _.plural("{n} harmful change", "{n} harmful changes", situation.harmful)
    if errors:
        said = _.plural("{n} error", "{n} errors", len(errors))
        new = sum(found.state is FindingState.NEW for found in errors)
        yield _("{errors} ({n} new)", errors=said, n=f"{new:,}") if new else said
    elif situation.broken and not situation.harmful:
        yield _.plural("{n} broken URL", "{n} broken URLs", situation.broken)


def _missing_checks(situation: Situation, _: Words) -> Iterator[str]:
    expected = (name for name in situation.expected if name not in NOT_JUDGING)
    wanted = dict.fromkeys((*situation.named, *expected))
    if not (situation.named or set(situation.ran).difference(NOT_JUDGING, [VISUAL])):
        yield _("The pages of the latest run were not analyzed.")
    elif missing := [check_name(name, _) for name in wanted if name not in situation.ran]:
        yield _("These checks did not run: {what}.", what=_(", ").join(missing))
    if in_part := [check_name(name, _) for name in situation.in_part if name in situation.ran]:
        yield _("These checks could not see all their pages: {what}.", what=_(", ").join(in_part))
