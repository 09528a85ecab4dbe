"""The methods of the service that judge an archive."""

from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from nitpicker.application.results import ProgressListener, Reporter
from nitpicker.application.service.base import (
    ServiceBase,
    StrPath,
    blocking,
    listed,
    with_access,
)
from nitpicker.domain.config.settings import Options
from nitpicker.domain.errors import NitpickerError

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.application.analysis.results import AnalysisResult
    from nitpicker.application.analysis.use_case import Analysis
    from nitpicker.application.visual.use_case import VisualResult
    from nitpicker.domain.analysis.findings.tracked import TrackedFinding
    from nitpicker.domain.analysis.options import AnalysisOptions
    from nitpicker.domain.reporting.verdict import Verdict


class AnalysisMethods(ServiceBase):
    """Runs the analyzers and the visual check, and keeps the findings."""

    def analyze(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None" = None,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "AnalysisResult":
        """Run analyzers and save their results. axe takes its browser and access from `options`."""
        prepared = self._analysis(archive, analysis, options, on_progress)
        return prepared.run(self.archive_of(archive), on_progress)

    async def analyze_async(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None" = None,
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "AnalysisResult":
        """Run `analyze` from async code. It leaves the event loop free, and can be cancelled."""
        prepared = self._analysis(archive, analysis, options, on_progress)
        return await prepared.run_async(self.archive_of(archive), on_progress)

    async def visual(
        self,
        archive: StrPath,
        pages: Sequence[str] = (),
        *,
        options: Options | None = None,
        on_progress: ProgressListener | None = None,
    ) -> "VisualResult":
        """Open a sample of the live pages, and `pages`, and compare them with their last check."""
        from nitpicker.application.visual.use_case import VisualCheck
        from nitpicker.domain.visual.sample import VisualOptions

        pages, options = listed(pages), self._options(with_access(archive, options))
        if analysis := self.analysis_of(archive):
            from nitpicker.application.workflows.site_parts import visual_pages_of

            pages = [*pages, *visual_pages_of(Path(archive))]
        visual, rules = VisualOptions(True, pages), analysis.rules if analysis else {}
        check = VisualCheck(self._environment, visual, options, rules, on_progress)
        return await check.run(self.archive_of(archive))

    def save_pictures(
        self, archive: StrPath, folder: StrPath, run: int | None = None
    ) -> list[Path]:
        """Write the pictures of a run's visual check to a folder. The default is the latest."""
        from nitpicker.application.visual.saving import save_pictures

        with self._read(archive) as opened:
            return save_pictures(opened, run, Path(folder))

    def findings(
        self, archive: StrPath, *, rule: str | None = None, url: str | None = None
    ) -> "list[TrackedFinding] | None":
        """List the findings in every state. Return None if the latest run is not analyzed."""
        from nitpicker.application.analysis.findings import list_findings

        with self._read(archive) as opened:
            return list_findings(opened, self._today(), rule, url)

    def verdict(
        self,
        archive: StrPath,
        *,
        error: str | None = None,
        checks: Collection[str] = (),
        lang: str = "en",
    ) -> "Verdict":
        """Say from the archive alone whether all is well, and why not.

        `error` says why a job could not finish. `checks` are the analyzers that must have run.
        """
        from nitpicker.application.reporting.judging import judge

        words, now = self._environment.words_in(lang), self._environment.clock.now()
        with self._read(archive) as opened:
            return judge(opened, now, words, error, checks)

    def accept(
        self, archive: StrPath, ids: Sequence[str], reason: str, *, until: date | None = None
    ) -> None:
        """Let findings pass the gate, for good or until the end of a day."""
        from nitpicker.application.analysis.findings import accept

        with self._store.edit(self.archive_of(archive), self._max_size) as work:
            accept(work, ids, reason, until, self._today())

    def reopen(self, archive: StrPath, ids: Sequence[str]) -> None:
        """Undo `accept`."""
        from nitpicker.application.analysis.findings import reopen

        with self._store.edit(self.archive_of(archive), self._max_size) as work:
            reopen(work, ids, self._today())

    def _analysis(
        self,
        archive: StrPath,
        analysis: "AnalysisOptions | None",
        options: Options | None,
        on_progress: ProgressListener | None,
    ) -> "Analysis":
        from nitpicker.application.analysis.use_case import Analysis

        analysis = analysis or self.analysis_of(archive)
        try:
            options = with_access(archive, options)
        except NitpickerError as error:  # only axe sends requests, and only for stylesheets
            Reporter(on_progress).warn(f"the analysis has no login to the site: {error}")
        return Analysis(self._environment, analysis, self._options(options))

    def _today(self) -> date:
        return self._environment.clock.now().astimezone().date()

    visual_sync = blocking(visual)
