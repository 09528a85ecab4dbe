"""The methods of the service that work on site files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nitpicker.application.results import ProgressListener
from nitpicker.application.service.base import (
    ServiceBase,
    StrPath,
    blocking,
    optional_path,
)

if TYPE_CHECKING:  # each command imports only the use cases that it runs
    from nitpicker.application.workflows.site_run import SiteResult
    from nitpicker.domain.sites.site_file import SiteFile, WrongFile
    from nitpicker.domain.sites.status import SiteStatus


class SiteMethods(ServiceBase):
    """Writes, reads and runs site files, and says how their sites stand."""

    def init(self, url: str, output: StrPath | None = None) -> Path:
        """Write a short site file. An existing one is never replaced."""
        from nitpicker.application.workflows.site_files import write_site_file

        return write_site_file(url, optional_path(output))

    def read_site_file(self, path: StrPath, flags: Mapping[str, Any] | None = None) -> "SiteFile":
        """Read and check a site file. `flags` win over it, as in `{"max-pages": 9}`."""
        from nitpicker.application.workflows.site_files import read_site_file

        return read_site_file(Path(path), flags or {}, self._environment)

    def read_site_files(
        self, paths: Sequence[StrPath], flags: Mapping[str, Any] | None = None
    ) -> "list[SiteFile | WrongFile]":
        """Read and check the files of several jobs. A wrong one does not raise."""
        from nitpicker.application.workflows.site_files import read_site_files

        return read_site_files(map(Path, paths), flags or {}, self._environment)

    async def run(
        self, site: "StrPath | SiteFile | WrongFile", *, on_progress: ProgressListener | None = None
    ) -> "SiteResult":
        """Do a site file's whole job. Only a wrong file's path raises; trouble is in the result.

        The job of a `WrongFile` is to tell its destinations what is wrong.
        """
        site = self.read_site_file(site) if isinstance(site, str | Path) else site
        return (await self.run_all([site], on_progress=on_progress))[0]

    async def run_all(
        self,
        sites: "Sequence[StrPath | SiteFile | WrongFile]",
        *,
        digest: bool = False,
        index: StrPath | None = None,
        lang: str | None = None,
        on_progress: ProgressListener | None = None,
        on_start: Callable[[Path], None] | None = None,
        on_result: "Callable[[SiteResult], None] | None" = None,
    ) -> "list[SiteResult]":
        """Do several jobs in turn, and then write the `index` in `lang`, as `status` does.

        With `digest`, sites that share a destination send it one message, after the last job.
        `on_result` is called as each job is over, so after that message for a site that is in it.
        """
        from nitpicker.application.threads import in_thread
        from nitpicker.application.workflows.batch import run_sites
        from nitpicker.domain.sites.site_file import SiteFile

        paths = [site for site in sites if isinstance(site, str | Path)]
        files = [site for site in sites if not isinstance(site, str | Path)]
        files = [
            replace(file, options=self._options(file.options))
            if isinstance(file, SiteFile)
            else file
            for file in (*files, *self.read_site_files(paths))
        ]
        environment, output = self._environment, optional_path(index)
        reports = {file.path: file.report for file in files if isinstance(file, SiteFile)}
        if output:
            from nitpicker.application.workflows.status import check_index, read_status

            check_index(output, list(reports.values()), environment)
        results = await run_sites(environment, files, digest, on_progress, on_start, on_result)
        if output:
            asked = ([file.path for file in files], self._max_size, output, lang, reports)
            await in_thread(partial(read_status, environment, *asked))
        return results

    def status(
        self,
        sites: StrPath | Sequence[StrPath],
        *,
        output: StrPath | None = None,
        lang: str | None = None,
    ) -> "list[SiteStatus]":
        """Say how each site stands, the worst first, with no request and none of its secrets.

        A wrong file or a damaged archive makes its site `incomplete`. `output` is an HTML index to
        write. Without `lang`, the list is in English and the index in that of most site files.
        """
        from nitpicker.application.workflows.status import read_status

        paths = [Path(sites)] if isinstance(sites, str | Path) else list(map(Path, sites))
        return read_status(
            self._environment, paths, self._max_size, optional_path(output), lang, {}
        )

    run_sync = blocking(run)
    run_all_sync = blocking(run_all)
