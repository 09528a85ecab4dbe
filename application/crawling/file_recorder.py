"""Writes what a run learned of files: their rows, their versions and their events."""

from collections.abc import Collection, Mapping, Sequence

from nitpicker.domain import urls
from nitpicker.domain.archive.events import Subject, new_event
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import UNANSWERED, Answer, Resource, is_failure
from nitpicker.domain.changes.file_comparison import (
    content_of,
    file_event,
    is_new_version,
    next_record,
)
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.extraction.file_loads import loads_of
from nitpicker.domain.fetching.headers import CERTIFICATE_EXPIRES
from nitpicker.domain.fetching.visits import Failed, Fetched, Outcome
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.storage import Workspace

_TEXT = Answer(200, "OK", "text/plain")


class FileRecorder:
    """Compares each fetched file with its last state, and stores what differs."""

    def __init__(self, work: Workspace, plan: Plan, clock: Clock) -> None:
        self._work = work
        self._plan = plan
        self._clock = clock
        self._run = plan.state.number

    def record(self, loaded: Sequence[File], linked: Sequence[File]) -> None:
        """Store the files of one batch.

        A file that is `linked` has a row in `pages` too, which tells when it breaks.
        """
        work, run = self._work, self._run
        if not (loaded or linked):
            return
        stored = work.files.load([file.url for file in (*loaded, *linked)])
        rows = work.resources.load([file.url for file in loaded if file.url not in stored]).values()
        inherited = [File(row.url, row.answer, inherited=True) for row in rows if row.answer]
        work.files.save(run - 1, inherited)
        stored |= {file.url: file for file in inherited}
        self._write((*loaded, *linked), stored, Subject.FILE)
        is_external = self._plan.site.is_external
        work.resources.save([Resource(f.url, is_external(f.url), f.answer) for f in loaded])

    def follow_loads(self, checked: Collection[str]) -> list[RowSummary]:
        """Add to the frontier what these stylesheets and manifests load."""
        work, is_external = self._work, self._plan.site.is_external
        if self._plan.state.has_newer_rules:
            self._read_again(checked)
        requests = (url for file in work.files.load(checked).values() for url in file.loads)
        spellings = {a.url: a.request for a in map(urls.parse, requests) if a}
        if not spellings:
            return []
        work.pages.save([], is_external, {u: s for u, s in spellings.items() if u != s})
        return work.frontier.add_resources(spellings, is_external)

    def copy_answers(self, framed: Collection[str]) -> None:
        """Give framed pages' answers to their resource rows.

        A page in a frame is requested once, as a page, and is a resource too.
        """
        work = self._work
        for url, page in work.pages.load(framed).items():
            end = page.redirect.destination if page.redirect else url
            page = work.pages.load([end])[end]
            answer = page.answer if page.is_reached else None
            work.resources.save([Resource(url, self._plan.site.is_external(url), answer)])
        work.frontier.finish_resources(framed)

    def record_robots(self, outcomes: Mapping[str, Outcome]) -> None:
        """Store each robots.txt as a file. A site without a robots.txt has an empty one."""
        files = []
        for origin, outcome in outcomes.items():
            url = f"{origin}/robots.txt"
            if isinstance(outcome, Failed):
                files.append(File(url, UNANSWERED, error=outcome.error))
            elif isinstance(outcome, Fetched) and is_failure(outcome.answer.status):
                files.append(File(url, outcome.answer))
            elif isinstance(outcome, Fetched):
                is_served = outcome.answer.is_success and not outcome.answer.is_html
                body = (outcome.body if is_served else b"") or b"\n"
                files.append(File(url, _TEXT, content_of(_TEXT, body)))
        self._note_certificates(outcomes)
        stored = self._work.files.load([file.url for file in files])
        self._work.files.save(self._run, [file for file in files if file.url not in stored])
        self._write([file for file in files if file.url in stored], stored, Subject.SITE)

    def _read_again(self, checked: Collection[str]) -> None:
        """Take the loads of stored stylesheets anew.

        Older rules may have taken other loads from a stylesheet that has not changed.
        """
        files = (file for file in self._work.files.load(checked).values() if file.loads)
        now = ((file, loads_of(file)) for file in files)
        self._work.files.save(self._run, [f._replace(loads=to) for f, to in now if to != f.loads])

    def _note_certificates(self, outcomes: Mapping[str, Outcome]) -> None:
        saved = self._work.properties.options()
        known = {} if self._plan.state.is_complete else saved.certificates
        for origin, outcome in outcomes.items():
            headers = outcome.answer.headers if isinstance(outcome, Fetched) else {}
            if CERTIFICATE_EXPIRES in headers and origin.startswith("https:"):
                known[origin] = headers[CERTIFICATE_EXPIRES]
            elif origin in saved.certificates and not headers:
                known[origin] = saved.certificates[origin]
        saved.certificates = known
        self._work.properties.save_options(saved)

    def _write(self, seen: Sequence[File], stored: dict[str, File], subject: Subject) -> None:
        versions, events = [], []
        for file in seen:
            old = stored.get(file.url)
            stored[file.url] = new = next_record(old, file)
            kind, changes = file_event(old, new)
            if old is None or kind or is_new_version(old, new):
                versions.append(new)
            if kind and self._run > 1:
                now = self._clock.now().replace(microsecond=0)
                events.append(new_event(self._run, now, new.url, kind, subject, changes))
        self._work.files.save(self._run, versions)
        self._work.log.append(events)
