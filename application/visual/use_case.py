"""Runs a visual check, and saves its looks and findings in the archive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from nitpicker.application.crawling.planning import plan_outside_a_run
from nitpicker.application.environment import Environment
from nitpicker.application.fetching.address_guard import AddressGuard
from nitpicker.application.history.lookup import run_numbers
from nitpicker.application.rendering.gateway import Gateway
from nitpicker.application.results import ProgressListener, Reporter
from nitpicker.application.threads import entered_in_thread, in_thread
from nitpicker.application.visual.choosing import choose
from nitpicker.application.visual.inspecting import Inspection, PageInspector
from nitpicker.application.visual.viewing import LivePages
from nitpicker.domain.analysis.findings.tracked import (
    FindingState,
    TrackedFinding,
    current_findings,
)
from nitpicker.domain.analysis.rule_settings import RuleSettings
from nitpicker.domain.archive.job_records import LatestChanges
from nitpicker.domain.archive.ledger import Absence
from nitpicker.domain.archive.looks import VISUAL, Look
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import NEEDS_BROWSER, FetchError, NitpickerError
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.urls import readable
from nitpicker.domain.visual import findings
from nitpicker.domain.visual.blame import blamed_events
from nitpicker.domain.visual.look_history import LookHistory
from nitpicker.domain.visual.sample import VisualOptions
from nitpicker.domain.visual.viewer import WINDOWS

_TABS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class VisualResult:
    """What a visual check found.

    `pages` were seen at both widths, and `missed` says why others were not. `pictures` counts the
    new ones. `arisen` are the ids of the findings that this check added. It `is_whole` unless it
    missed a page that it has seen before or was asked for.
    """

    path: Path
    pages: Sequence[str] = ()
    missed: Mapping[str, str] = field(default_factory=dict)
    pictures: int = 0
    findings: Sequence[TrackedFinding] = ()
    arisen: Sequence[str] = ()
    is_baseline: bool = False
    is_whole: bool = True

    @property
    def found_harm(self) -> bool:
        new = (f for f in self.findings if f.id in self.arisen and f.state is FindingState.NEW)
        return any(found.is_error for found in new)

    def as_json(self) -> dict[str, Any]:
        return {
            "file": str(self.path),
            "pages": list(self.pages),
            "missed": dict(self.missed),
            "pictures": self.pictures,
            "baseline": self.is_baseline,
            "whole": self.is_whole,
            "findings": [found.as_json() for found in self.findings],
        }


class VisualCheck:
    """One check, from the choice of its pages to its findings."""

    def __init__(
        self,
        environment: Environment,
        visual: VisualOptions,
        options: Options,
        rules: Mapping[str, Any],
        listener: ProgressListener | None,
    ) -> None:
        self._environment, self._visual, self._options = environment, visual, options
        self._rules, self._reporter = RuleSettings(rules), Reporter(listener)

    async def run(self, path: Path) -> VisualResult:
        if not self._environment.can_view(self._options):
            raise NitpickerError(f"the visual check {NEEDS_BROWSER}")
        editing = self._environment.store.edit(
            path, in_bytes(self._options.limits.max_archive_size)
        )
        async with entered_in_thread(editing) as work:
            result = await self._check(work, is_doubted=False)
            await in_thread(work.publish)
            return result

    async def run_in(self, work: Workspace, is_doubted: bool) -> VisualResult | None:
        """Run as a step of a job, whose workspace the caller publishes.

        The site `is_doubted` if its crawl was refused.
        """
        ledger = work.ledger.load()
        if self._visual.is_on is False:
            if VISUAL in ledger.expected():
                ledger.entries = [findings.set_aside(entry) for entry in ledger.entries]
                ledger.absences[VISUAL] = Absence.OFF
                work.ledger.save(ledger)
            return None
        if self._environment.can_view(self._options):
            return await self._check(work, is_doubted)
        is_missed = bool(self._visual.is_on) or VISUAL in ledger.expected()
        if is_missed or VISUAL not in ledger.absences:
            self._reporter.warn(f"the visual check is skipped: it {NEEDS_BROWSER}")
            _note(work, Absence.FAILED if is_missed else Absence.OFF)
        return None

    @property
    def warnings(self) -> Sequence[str]:
        return self._reporter.warnings

    async def _check(self, work: Workspace, is_doubted: bool) -> VisualResult:
        environment, run = self._environment, run_numbers(work)[-1]
        _note(work, Absence.FAILED)  # until it has succeeded
        plan = plan_outside_a_run(work, self._options, environment)
        latest, reader = LookHistory(work.looks.all()).latest(), environment.reader_for("lexbor")
        chosen = await in_thread(
            partial(choose, work, plan, self._visual.pages, latest, reader, self._reporter)
        )
        if not chosen.requests:
            return VisualResult(path=work.path, is_whole=False)
        async with (
            environment.open_fetcher(plan) as fetcher,
            environment.open_viewer(plan) as viewer,
        ):
            gateway = Gateway(plan, fetcher, AddressGuard(plan, environment.resolver))
            looker = PageInspector(
                check=max((look.check for look in latest), default=0) + 1,
                run=run,
                plan=plan,
                pages=LivePages(plan, fetcher, gateway, viewer),
                image_processor=environment.image_processor(),
                stored=work.looks,
                latest={look.view: look for look in latest},
                edited=_edited(work, [look for look in latest if look.url in chosen.requests]),
                is_doubted=is_doubted,
            )
            seen, missed = await self._look_at_all(looker, chosen.requests)
        for url, cause in missed.items():
            self._reporter.warn(f"the visual check could not see {readable(url)}: {cause}", cause)
        if not seen:
            return VisualResult(path=work.path, missed=missed, is_whole=False)

        pictures = {one.look.picture.digest: one.data for one in seen if one.data}
        work.looks.add([one[:2] for one in seen], pictures)
        fresh, ledger = [one.look for one in seen], work.ledger.load()
        current = {look.view: look for look in latest if look.url in chosen.waiting}
        current |= {look.view: look for look in fresh}
        were_open = {entry.id for entry in ledger.entries if entry.closed_in is None}
        findings.enter(ledger, run, list(current.values()), fresh, self._rules)
        ledger.absences.pop(VISUAL)
        if not (is_whole := chosen.due.isdisjoint(missed)):
            ledger.absences[VISUAL] = Absence.IN_PART
        work.ledger.save(ledger)
        today = environment.clock.now().astimezone().date()
        found = [one for one in current_findings(ledger, run, today) if one.analyzer == VISUAL]
        arisen = [one for one in found if one.id not in were_open and one.needs_action]
        # Of a run that was checked before, the edits are known to have done no such harm.
        if all(look.run < run for look in latest):
            _blame(
                work, run, fresh, [one.id for one in arisen if one.is_open_harm and one.is_error]
            )
        return VisualResult(
            path=work.path,
            pages=[url for url in chosen.requests if url not in missed],
            missed=missed,
            pictures=len(pictures),
            findings=found,
            arisen=[one.id for one in arisen],
            is_baseline=not latest,
            is_whole=is_whole,
        )

    async def _look_at_all(
        self, looker: PageInspector, requests: Mapping[str, str]
    ) -> tuple[list[Inspection], dict[str, str]]:
        views = [(url, window) for url in requests for window in WINDOWS]
        waiting, seen, missed, errors = iter(views), {}, {}, []
        self._reporter.total = len(views)

        async def look_at_some() -> None:
            for url, window in waiting:
                try:
                    seen[url, window] = await looker.look(url, requests[url], window)
                except FetchError as error:
                    missed[url] = str(error)
                except Exception as error:  # the task group would wrap it
                    errors.append(error)
                    tabs.cancel_scope.cancel()
                self._reporter.advance(url)

        settings = looker.plan.settings
        async with anyio.create_task_group() as tabs:
            for _ in range(1 if settings.interval else min(_TABS, settings.parallels or _TABS)):
                tabs.start_soon(look_at_some)
        for error in errors:
            raise error
        return [seen[view] for view in views if view in seen], missed


def _note(work: Workspace, why: Absence) -> None:
    ledger = work.ledger.load()
    ledger.absences[VISUAL] = why
    work.ledger.save(ledger)


def _edited(archive: Archive, latest: Sequence[Look]) -> set[str]:
    """The pages that have changed since their last look, or that load a file which has."""
    since = {look.url: look.run for look in latest}
    loads = archive.pages.uses(since).resources if since else {}
    events = archive.log.events(min(since.values()) + 1) if since else []
    changed_in = {event.url: event.run for event in events if not event.minor}
    return {
        page
        for page, run in since.items()
        if any(changed_in.get(url, 0) > run for url in (page, *loads.get(page, ())))
    }


def _blame(work: Workspace, run: int, looks: Sequence[Look], ids: Sequence[str]) -> None:
    spots = findings.by_finding(looks)
    if ids and (blamed := blamed_events(work.log.events(run), [spots[key] for key in ids])):
        work.log.remove(run, {event.url for event in blamed})
        work.log.append(blamed)
        work.properties.save_latest_changes(LatestChanges())  # their words no longer hold
