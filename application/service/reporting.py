"""The methods of the service that show what an archive holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nitpicker.application.history.lookup import Since
from nitpicker.application.service.base import (
    ServiceBase,
    StrPath,
    optional_path,
)
from nitpicker.domain.archive.file_names import is_site_file

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.application.reporting.querying import PageDetails
    from nitpicker.domain.reporting.query import Query, Record


def _language_of(archive: StrPath) -> str:
    if is_site_file(file := Path(archive)):
        from nitpicker.application.workflows.site_parts import language_of

        return language_of(file)
    return "en"


class ReportMethods(ServiceBase):
    """Writes reports, and answers queries on their tables and on single pages."""

    def report(
        self,
        archive: StrPath,
        output: StrPath,
        *,
        table: str | None = None,
        lang: str | None = None,
        since: Since | None = None,
    ) -> Path:
        """Write a report on the latest full update and what followed, or on runs after `since`.

        The extension chooses HTML, XLSX, JUnit or CSV. A CSV file holds one `table`.
        """
        lang = lang or _language_of(archive)
        self._write_report(archive, Path(output), table, lang, since, None, None)
        return Path(output)

    def report_to_sheet(
        self,
        archive: StrPath,
        url: str,
        credentials: StrPath | None = None,
        *,
        table: str | None = None,
        lang: str | None = None,
        since: Since | None = None,
    ) -> None:
        """Write the workbook's tables, or one of them, to the tabs of a Google spreadsheet."""
        lang = lang or _language_of(archive)
        self._write_report(archive, None, table, lang, since, url, optional_path(credentials))

    def query(
        self, archive: StrPath, table: str, query: "Query | None" = None
    ) -> "Iterator[Record]":
        """Yield the rows of one of the report's tables. The archive is open until they end."""
        from nitpicker.application.reporting.querying import query_table
        from nitpicker.domain.reporting.query import Query

        reader, now = self._environment.reader_for("lexbor"), self._environment.clock.now()
        with self._read(archive) as opened:
            yield from query_table(opened, table, query or Query(), reader, now)

    def page(self, archive: StrPath, url: str) -> "PageDetails":
        """Return one page or file in full, with the pages that link to it or load it."""
        from nitpicker.application.reporting.querying import page_details

        with self._read(archive) as opened:
            return page_details(opened, url)

    def html(self, archive: StrPath, url: str, *, run: int | None = None) -> str:
        """Return a page's snapshot, as it stands or as it stood after a run."""
        from nitpicker.application.reporting.querying import page_html

        with self._read(archive) as opened:
            return page_html(opened, url, run)

    def _write_report(self, archive: StrPath, *asked: Any) -> None:
        from nitpicker.application.reporting import use_case

        use_case.check_report_request(request := use_case.ReportRequest(*asked), self._environment)
        with self._read(archive) as opened:
            use_case.write_report(opened, request, self._environment)
