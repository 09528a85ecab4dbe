"""Reads the map, asks the new site for every old URL, judges each, and writes the report."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nitpicker.application.crawling.planning import plan_outside_a_run, with_auth_from
from nitpicker.application.environment import Environment
from nitpicker.application.history.lookup import checked_run, run_numbers
from nitpicker.application.inputs import read_bytes
from nitpicker.application.relaunch.new_site import crawled, plan_of
from nitpicker.application.relaunch.stored_sites import EarlierTexts, StoredTexts
from nitpicker.application.reporting.use_case import check_writable
from nitpicker.application.results import ProgressListener, Reporter
from nitpicker.application.threads import entered_in_thread, in_thread, reporting_in_thread
from nitpicker.domain import urls
from nitpicker.domain.config.limits import in_bytes
from nitpicker.domain.config.settings import Options
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.extraction.parsing import decode
from nitpicker.domain.fetching.soft_404s import absent_sibling
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.relaunch.judging import RelaunchJudge
from nitpicker.domain.relaunch.main_text import SiteFrame
from nitpicker.domain.relaunch.matching import PageMatcher
from nitpicker.domain.relaunch.new_site import NewSite
from nitpicker.domain.relaunch.redirect_map import MapRow, RedirectMap, parse_map, rows_of_text
from nitpicker.domain.relaunch.results import Arrival, CheckedUrl, RelaunchResult
from nitpicker.domain.relaunch.sites import trail_of
from nitpicker.domain.relaunch.staging import Staging
from nitpicker.domain.relaunch.wording import tables_of
from nitpicker.domain.urls.ordering import natural_key
from nitpicker.domain.urls.site import folder_of
from nitpicker.domain.urls.typed_urls import typed_address

_URLS_AT_A_TIME = 2000
_CUT_SHORT = "a limit cut the crawl of the new site short, so a better match may have been missed"
_WORKBOOK = b"PK\x03\x04"


class RelaunchRequest(NamedTuple):
    """The arguments of one relaunch check."""

    archive: Path
    run: int | None
    to: str | None
    map: Path | None
    output: Path | None
    language: str


async def check_relaunch(
    environment: Environment,
    request: RelaunchRequest,
    options: Options,
    listener: ProgressListener | None,
) -> RelaunchResult:
    check_output(request.output, request.language, (request.archive, request.map), environment)
    reading = environment.store.read(request.archive, in_bytes(options.limits.max_archive_size))
    async with entered_in_thread(reading) as archive:
        job = await in_thread(partial(_Relaunch, environment, archive, request, options))
        reporter = Reporter(listener)
        async with crawled(job.plan, job.asked(), job.staging, environment, reporter) as new:
            result = await reporting_in_thread(partial(job.judge, new, reporter), listener)
    if output := request.output:
        with environment.no_more_open_than(request.archive, output):
            await in_thread(partial(write_result, result, output, request.language, environment))
    return result


class _Relaunch:
    """One check in progress: the old site, the map, and the URLs to ask for."""

    def __init__(
        self, environment: Environment, archive: Archive, request: RelaunchRequest, options: Options
    ) -> None:
        self._environment, self._archive = environment, archive
        self._run = run_numbers(archive)[-1] if request.run is None else request.run
        checked_run(archive, self._run)
        old_plan = plan_outside_a_run(archive, options, environment)
        self._roots = old_plan.roots
        self._to = None if request.to is None else typed_address(request.to).url
        self.staging = None
        if request.to and self._to:
            self.staging = Staging(self._roots[0], self._to)
            options = with_auth_from([request.to], self._to, options)
        self.plan = plan_of(archive, self.staging, options, environment)
        self._reader = environment.reader_for(options.parser)
        self._old = EarlierTexts(archive, self._reader, self._run)
        self._urls = _spellings(archive, list(self._old_urls(old_plan)))
        self._mapped = self._read_map(request.map, old_plan) if request.map else {}
        self._urls = {url: row.old.request for url, row in self._mapped.items()} | self._urls
        if not self._urls:
            raise NitpickerError(f"{archive.path} had no working page after run {self._run}")
        self._absent = [absent_sibling(folder_of(root).rstrip("/") + "/") for root in self._roots]

    def asked(self) -> dict[str, str]:
        """Each URL to ask the new site for, as it is requested."""
        staged = self.staging.staged if self.staging else str
        targets = {row.new.url: row.new.request for row in self._mapped.values() if row.new}
        plain = {url: url for url in (*self._roots, *self._absent)}
        return {staged(url): staged(how) for url, how in (plain | targets | self._urls).items()}

    def judge(self, work: Archive, crawl: Reporter, listener: ProgressListener) -> RelaunchResult:
        old, new = self._old, StoredTexts(work, self._reader)
        new.take(work.pages.scan(children=False))
        reporter = Reporter(listener)
        reporter.done = crawl.done
        reporter.total = crawl.done + len(old.pages) + len(new.pages) + len(self._urls)
        if self.plan.state.cut_short:
            reporter.warn(_CUT_SHORT)
        site = NewSite(new.stops, self._roots, self._absent, self.staging)
        frame = SiteFrame(old.sample(), new.sample())
        corpora = (texts.corpus(frame, reporter.advance) for texts in (old, new))
        matcher = PageMatcher(next(corpora), next(corpora), site.preference)
        starts = map(urls.origin_of, self._roots) if self.plan.settings.from_list else self._roots
        homes = {trail_of(url, old.stops).url for url in starts}
        judge = RelaunchJudge(self._urls, old.stops, homes, site, matcher, self._mapped)
        rows = []
        for url in sorted(self._urls, key=natural_key):
            rows.append(judge.check(url))
            reporter.advance(url)
        spelled = _spellings(work, [row.suggestion for row in rows if row.suggestion]) | self._urls
        return RelaunchResult(
            start=self._roots[0],
            run=self._run,
            to=self._to,
            checked_at=self.plan.state.started,
            urls=sorted(rows, key=_urgency),
            rules=list(site.rules(rows, lambda url: spelled.get(url, url))),
            is_hidden=site.is_hidden,
            warnings=(*crawl.warnings, *reporter.warnings),
        )

    def _old_urls(self, plan: Plan) -> Iterator[str]:
        """The pages, documents and working redirects, but for those that the user excludes."""
        for url in self._old.stops:
            is_own = not plan.site.is_external(url)
            is_working = is_own and trail_of(url, self._old.stops).end.is_served
            if is_working and plan.skip_reason(url) != "excluded":
                yield url

    def _read_map(self, path: Path, plan: Plan) -> Mapping[str, MapRow]:
        rows = read_map(path, self._roots[0], plan.rules.drop_query, self._environment).values()
        # People write http for https, add www, or name the staging site.
        same_site = Staging(self._roots[0], urls.origin_of(self._roots[0]))

        def known(row: MapRow) -> str:
            url = self.staging.live(row.old.url) if self.staging else row.old.url
            staged = same_site.staged(url)
            return staged if url not in self._urls and staged in self._urls else url

        return {known(row): row for row in rows}


def _spellings(archive: Archive, wanted: Collection[str]) -> dict[str, str]:
    listed, found = list(wanted), dict[str, str]()
    for start in range(0, len(listed), _URLS_AT_A_TIME):
        some = listed[start : start + _URLS_AT_A_TIME]
        rows = archive.pages.summaries(some)
        found |= {url: rows[url].request if url in rows else url for url in some}
    return found


def _urgency(row: CheckedUrl) -> tuple[int, bool]:
    return list(Arrival).index(row.arrival), not row.has_error


def read_map(path: Path, start: str, drop_query: bool, environment: Environment) -> RedirectMap:
    data, name = read_bytes(path), str(path)
    if data.startswith(_WORKBOOK):
        rows = environment.read_workbook(data, name)
    else:
        rows = rows_of_text(decode(None, data)[1], name)
    return parse_map(rows, name, start, drop_query)


def check_output(
    output: Path | None, language: str, inputs: Iterable[Path | None], environment: Environment
) -> None:
    """Refuse what cannot be written, before any request."""
    environment.words_in(language)
    if output is None:
        return
    *others, last = suffixes = list(dict.fromkeys((".html", *environment.table_writers)))
    if output.suffix.lower() not in suffixes:
        raise UsageError(f"a report's name must end in {', '.join(others)} or {last}, not {output}")
    check_writable(output)
    if os.path.realpath(output) in (os.path.realpath(path) for path in inputs if path):
        raise UsageError(f"the report must not replace {output}, which it reads")


def write_result(
    result: RelaunchResult, output: Path, language: str, environment: Environment
) -> None:
    words, suffix = environment.words_in(language), output.suffix.lower()
    if suffix in environment.table_writers:
        tables = tables_of(result, words)
        environment.table_writers[suffix]().write(tables[suffix == ".csv" :], output)
    else:
        environment.relaunch_writer().write(result, words, output)
