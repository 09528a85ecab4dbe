"""The searchable tables of what changed: by cause, and by URL."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from nitpicker.adapters.reports.html.packing import Column, pack
from nitpicker.adapters.reports.html.pictures import Pictures
from nitpicker.domain.archive.changes import ANSWERS, Change, without_implied
from nitpicker.domain.archive.events import Subject
from nitpicker.domain.changes import wording
from nitpicker.domain.changes.causes.cause import Cause, effects, moved_section
from nitpicker.domain.changes.causes.passages import first_distinct
from nitpicker.domain.reporting.diffs import MOST_CHANGES, Differ
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.text import shortened, shown_day, shown_url
from nitpicker.domain.reporting.titles import Titles
from nitpicker.domain.text.sentences import joined

_LONGEST_TITLE = 200


class ChangeGrids:
    """Builds the grids of causes and events. `parts` has the templates' macros."""

    def __init__(self, report: Report, parts: Any, pictures: Pictures) -> None:
        self._pictures = pictures
        self._report = report
        self._parts = parts
        # Many pages take the same edit.
        self._diff = lru_cache(maxsize=512)(Differ(report.words).diff)
        self._drawn = lru_cache(maxsize=32)(self._draw)
        _ = report.words
        self._effects = ("", _("Harmful"))
        self._days = {run.number: shown_day(run.started) for run in report.runs}
        self._run = (
            Column("run", _("Run"), "number", filter=True),
            Column("day", _("Date"), "badge"),
        )
        self._titles = Titles((*report.earlier_events, *report.events), report.inventory.title_of)
        tones = {_("Harmful"): "alarm", _("Broken and mended"): "good"}
        self._verdict = (
            Column("kind", _("Change"), "badge", filter=True),
            Column("effect", _("Effect"), "badge", filter=True, tones=tones),
        )

    def diff(self, changes: Sequence[Change], most: int = MOST_CHANGES) -> str:
        # One edit can show in several places of a page, and reads the same in each.
        first, count = first_distinct((c for c in changes if c[:3] != ANSWERS[:3]), most)
        return self._drawn(tuple(first), count)

    def told(self, cause: Cause, most: int = MOST_CHANGES) -> str:
        """A cause's differences. Those of a moved section are its old and its new address."""
        section = moved_section(cause)
        return self.diff(
            [Change("url", *section), *cause.changes] if section else cause.changes, most
        )

    def reach_of(self, cause: Cause) -> str:
        """How many URLs it is about. It may have touched more, such as the pages that list them."""
        _, count = self._report.words, len(cause.events or cause.edited)
        if cause.subject is Subject.PAGE:
            return _.plural("{n} page", "{n} pages", count)
        return _.plural("{n} URL", "{n} URLs", count)

    def kind_of(self, cause: Cause) -> str:
        _ = self._report.words
        return _("moved") if moved_section(cause) else wording.kind_name(cause.kind, _)

    def causes(self, causes: Iterable[Cause]) -> str:
        _ = self._report.words
        columns = (
            Column("url", _("URL"), "url"),
            *self._verdict,
            Column("title", _("Title")),
            Column("count", _("URLs changed"), "number"),
            *self._run,
            Column("diff", _("Differences"), "markup", detail=True),
            Column("effects", _("Effects"), detail=True),
            Column("urls", _("All URLs"), "urls", detail=True),
        )
        rows = (
            (
                shown_url(cause.urls[0]),
                self.kind_of(cause),
                _("Broken and mended")
                if self._report.is_mended(cause)
                else self._effects[cause.harmful],
                self.title_of(cause.urls[0], cause.run)
                if len(cause.events) == 1
                else self.reach_of(cause),
                len(cause.urls),
                *(cause.run, self._days[cause.run]),
                self.told(cause) + str(self._pictures.of_cause(cause)),
                joined(effects(cause, _), _("; ")),
                "\n".join(map(shown_url, cause.urls)) if len(cause.urls) > 1 else "",
            )
            for cause in causes
        )
        return pack(columns, rows)

    def events(self) -> str:
        report, _ = self._report, self._report.words
        columns = (
            Column("url", _("URL"), "url"),
            *self._verdict,
            Column("title", _("Title")),
            *self._run,
            Column("diff", _("Differences"), "markup", detail=True),
        )
        events = (*report.events, *report.earlier_events)
        kinds = {kind: wording.kind_name(kind, _) for kind in {event.kind for event in events}}
        rows = (
            (
                shown_url(event.url),
                kinds[event.kind],
                self._effects[event.harmful],
                self.title_of(event.url, event.run),
                *(event.run, self._days[event.run]),
                self.diff(without_implied(event.items)),
            )
            for event in sorted(events, key=lambda event: (-event.run, not event.harmful))
        )
        return pack(columns, rows)

    def title_of(self, url: str, run: int) -> str:
        return shortened(self._titles.after(run, url), _LONGEST_TITLE)

    def _draw(self, changes: Sequence[Change], count: int) -> str:
        diffs = list(map(self._diff, changes))
        return str(self._parts.diff(diffs, count - len(diffs))) if diffs else ""
