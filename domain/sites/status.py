"""How a site stands, as far as its archive and the end of its last job can tell."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import (
    FINDING_CONDITIONS,
    TrackedFinding,
    findings_meet,
)
from nitpicker.domain.archive.events import Run, RunMode
from nitpicker.domain.archive.job_records import FailedJob, LatestChange, LatestChanges
from nitpicker.domain.changes.causes.cause import Cause, summary_of
from nitpicker.domain.changes.gate import HARMFUL
from nitpicker.domain.reporting.report import Report, is_update
from nitpicker.domain.reporting.text import shortened, shown_day
from nitpicker.domain.reporting.verdict import Situation, Verdict, VerdictLevel, verdict_of
from nitpicker.domain.text.words import Words

OVERDUE_AFTER_DAYS = 8  # a weekly job, and a day for one that is late or slow
CONDITIONS = (VerdictLevel.ACTION, VerdictLevel.INCOMPLETE, HARMFUL, *FINDING_CONDITIONS)
_LONGEST_SUMMARY = 300
_DAY = timedelta(days=1)


@dataclass(kw_only=True)
class SiteFacts:
    """What could be read of a site. `troubles` say what could not, such as a damaged archive.

    `unmended` are the harmful changes that are not over, if no analysis has judged them.
    A site that `is_partial` asks for only some of its pages in each run.
    """

    file: Path
    name: str
    archive: Path | None = None
    report: Path | None = None
    lang: str = "en"
    url: str | None = None
    overdue_after_days: float = OVERDUE_AFTER_DAYS
    is_partial: bool = False
    situation: Situation = field(default_factory=Situation)
    runs: Sequence[Run] = ()
    changes: Mapping[str, Sequence[LatestChange]] = field(default_factory=dict)  # by language
    unmended: Sequence[Cause] = ()
    failure: FailedJob | None = None
    troubles: list[str] = field(default_factory=list)


class OpenError(NamedTuple):
    """An error that is not mended.

    `since` is None if the run that did it was pruned. `urls` are the pages that show it.
    """

    message: str
    since: datetime | None
    urls: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        return {"message": self.message, "since": _iso(self.since), "urls": list(self.urls)}


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteStatus:
    """One site's line in `status`.

    `harm` has the oldest first. `errors` are the other open errors, in words. `changes` are those
    of the latest update. The last good run read the site, and was no mere check of chosen pages.
    `report` is None if there is none yet.
    """

    file: Path
    name: str
    url: str | None
    archive: Path | None
    report: Path | None
    verdict: Verdict
    harm: Sequence[OpenError]
    errors: Sequence[OpenError]
    changes: Sequence[LatestChange]
    last_good_run: datetime | None
    age: timedelta | None
    is_overdue: bool
    is_updated: bool
    job_failed: bool
    findings: Sequence[TrackedFinding] = field(repr=False)

    def meets(self, conditions: Collection[str]) -> bool:
        """Whether it meets a condition of `--fail-on`.

        A site that needs action meets `incomplete` too if something about it is not known.
        """
        holds: dict[str, object] = {
            VerdictLevel.ACTION: self.verdict.faults,
            VerdictLevel.INCOMPLETE: self.verdict.gaps,
            HARMFUL: self.harm,
        }
        return any(map(holds.get, conditions)) or findings_meet(self.findings, conditions)

    def as_json(self) -> dict[str, Any]:
        return {
            "site": str(self.file),
            **self.verdict.as_json(),
            "name": self.name,
            "url": self.url,
            "archive": self.archive and str(self.archive),
            "report": self.report and str(self.report),
            "open_harm": [harm.as_json() for harm in self.harm],
            "other_errors": [error.as_json() for error in self.errors],
            "changes": [change._asdict() for change in self.changes],
            "last_good_run": _iso(self.last_good_run),
            "age_days": None if self.age is None else round(self.age / _DAY, 2),
            "overdue": self.is_overdue,
            "job_failed": self.job_failed,
        }


def latest_changes(
    report: Report, languages: Iterable[Words], kept: LatestChanges | None = None
) -> LatestChanges:
    """Word the latest update's causes in each language.

    Those that were `kept` are used as far as they still hold.
    """
    period = " ".join(f"{run.number}@{run.finished.timestamp():.0f}" for run in report.period)
    known = dict(kept.by_language) if kept and kept.period == period else {}
    for _ in languages:
        if _.language not in known:
            known[_.language] = [
                LatestChange(str(shortened(summary_of(cause, _), _LONGEST_SUMMARY)), cause.harmful)
                for cause in report.causes
            ]
    return LatestChanges(period, known)


def statuses_of(sites: Sequence[SiteFacts], now: datetime, _: Words) -> list[SiteStatus]:
    """Return each site's status. The worst come first."""
    return sorted((_status_of(site, now, _) for site in sites), key=_rank)


def _status_of(site: SiteFacts, now: datetime, _: Words) -> SiteStatus:
    last_good = max((run.finished for run in site.runs if _is_good(run, site)), default=None)
    age = max(now - last_good, timedelta()) if last_good else None
    is_overdue = age is not None and age / _DAY > site.overdue_after_days
    started = {run.number: run.started for run in site.runs}
    errors = [found for found in site.situation.findings if found.needs_action and found.is_error]

    def dated(found: TrackedFinding) -> OpenError:
        message = message_in(_, found.analyzer, found.rule, found.message)
        return OpenError(message, started.get(found.harm_since or found.first_run), found.urls)

    harmed = sorted((f for f in errors if f.is_open_harm), key=lambda f: f.harm_since or 0)
    harm = list(map(dated, harmed))
    harm += (OpenError(summary_of(cause, _), started[cause.run]) for cause in site.unmended)
    return SiteStatus(
        file=site.file,
        name=site.name,
        url=site.url,
        archive=site.archive,
        report=site.report,
        verdict=_verdict(site, list(_gaps(site, age, is_overdue, _)), _),
        harm=harm,
        errors=[dated(found) for found in errors if not found.is_open_harm],
        changes=site.changes.get(_.language, ()),
        last_good_run=last_good,
        age=age,
        is_overdue=is_overdue,
        is_updated=any(map(is_update, site.runs)),
        job_failed=site.failure is not None,
        findings=site.situation.findings,
    )


def _is_good(run: Run, site: SiteFacts) -> bool:
    is_whole = run.mode in (RunMode.CRAWL, RunMode.FULL)
    is_wanted = is_whole or (site.is_partial and run.mode is RunMode.SELECTED)
    return is_wanted and (run.reach is None or run.reach.read > 0)


def _gaps(site: SiteFacts, age: timedelta | None, is_overdue: bool, _: Words) -> Iterator[str]:
    for trouble in site.troubles:
        yield _("A file is wrong or unreadable: {error}", error=trouble)
    if (failure := site.failure) and failure.error not in site.troubles:
        day = shown_day(failure.started)
        if failure.error:
            yield _("On {day} the job could not finish: {error}", day=day, error=failure.error)
        else:
            yield _("On {day} the job was stopped before it finished.", day=day)
    if is_overdue:
        days = site.overdue_after_days
        yield _.plural(
            "A run is overdue: the limit is {days} day.",
            "A run is overdue: the limit is {days} days.",
            1 if days == 1 else 2,
            days=f"{days:g}",
        )
    elif age is None and site.situation.reach and site.situation.reach.read:
        yield _("No run of the whole site is on record.")


def _verdict(site: SiteFacts, gaps: list[str], _: Words) -> Verdict:
    """Return the archive's verdict, with what only the job and the calendar can add."""
    verdict = verdict_of(site.situation, _)
    if site.troubles and not site.situation.reach:  # it may well have been crawled
        verdict = verdict._replace(gaps=())
    if gaps and verdict.level is VerdictLevel.OK:
        verdict = verdict_of(Situation(), _)._replace(gaps=())
    return verdict._replace(gaps=[*gaps, *verdict.gaps])


def _rank(site: SiteStatus) -> tuple[Any, ...]:
    age = timedelta.max if site.age is None else site.age
    return (
        list(VerdictLevel).index(site.verdict.level),
        -len(site.harm),
        -len(site.errors),
        not site.job_failed,
        -age.days if site.verdict.gaps else 1,
        -len(site.changes),
        site.name,
    )


def _iso(time: datetime | None) -> str | None:
    return None if time is None else time.isoformat(timespec="seconds")


def names_of(files: Sequence[Path]) -> list[str]:
    """Return a short name for each site file.

    Files that share a name are told apart by their folders, or else by their whole paths.
    """
    short = [file.stem for file in files]
    for longer in (lambda file: f"{file.parent.name}/{file.stem}".lstrip("/"), str):
        counts = Counter(short)
        short = [longer(f) if counts[n] > 1 else n for f, n in zip(files, short, strict=True)]
    return short
