"""The flags that say what is crawled: a URL, a list, or an archive and a selection in it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from nitpicker.domain.crawling.targets import Selection, Selector
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls.typed_urls import is_url
from nitpicker.entrypoints.cli.output.terminal import complain

if TYPE_CHECKING:
    from nitpicker.application.service import NitpickerService

Strings = list[str] | None


@Parameter(name="*", group=Group("What to crawl", sort_key=1))
@dataclass(kw_only=True)
class TargetFlags:
    """The flags that `crawl` and `pipeline` share for naming their pages."""

    output: Annotated[Path | None, Parameter(alias="-o")] = None
    """The new archive. Default: HOST-TIMESTAMP.nitpicker."""
    listed: Annotated[Strings, Parameter(name="--list", consume_multiple=True)] = None
    """Crawl just these pages. Repeatable."""
    list_file: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Crawl just the pages in a text, CSV or TSV file; - is standard input."""
    update: Annotated[Path | None, Parameter(alias="-U")] = None
    """Visit an archive's site again and save over the archive."""
    append: Annotated[Strings, Parameter(alias="-A")] = None
    """Add a start URL to the archive for good. Repeatable."""
    inventory: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """A list of what the server holds. What no link leads to is checked and reported."""
    urls: Annotated[Strings, Parameter(consume_multiple=True)] = None
    """Update only these pages. A value that starts with / is a path on the site. Repeatable."""
    urls_file: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Update only the pages in a text, CSV or TSV file; - is standard input."""
    match: Strings = None
    """Update only pages whose path matches a glob. Repeatable."""
    select: list[Selector] | None = None
    """Update only pages whose last answer was an error, or that the sitemap says changed."""
    encoding: str | None = None
    """The encoding of a list file, such as cp932. Default: detected."""

    @property
    def has_list(self) -> bool:
        return self.listed is not None or self.list_file is not None

    def check(self, has_url: bool, others: dict[str, bool]) -> None:
        """Refuse flags that conflict.

        `others` are the command's own alternatives to a URL, by flag.
        """
        modes = {"a URL": has_url, "--list": self.has_list, "--update": bool(self.update), **others}
        given = [name for name, is_given in modes.items() if is_given]
        if len(given) > 1:
            raise UsageError(f"{given[0]} and {given[1]} cannot be used together")
        if self._selecting and not self.update:
            raise UsageError(f"{self._selecting[0]} needs --update")
        if self.append and not self.update:
            raise UsageError("--append needs --update; a new crawl takes several start URLs")
        if self.inventory and given and given[0] not in ("a URL", "--update"):
            raise UsageError(f"--inventory and {given[0]} cannot be used together")
        if not given:
            raise UsageError(f"give one of: {', '.join(modes)}")
        if self.output and given[0] not in ("a URL", "--list"):
            raise UsageError(f"--output and {given[0]} cannot be used together")

    def new_folder(self, urls: Sequence[str]) -> str | None:
        """Return the folder that an update is to read.

        An update may be told where the build now is.
        """
        is_folder = len(urls) == 1 and not is_url(urls[0]) and Path(urls[0]).is_dir()
        return urls[0] if self.update and is_folder else None

    def start(self, url: str | None, service: "NitpickerService") -> str | list[str]:
        return url or [*(self.listed or ()), *self._read(self.list_file, service, paths=False)]

    def inventory_urls(self, service: "NitpickerService") -> list[str] | None:
        return None if self.inventory is None else self._read(self.inventory, service, paths=True)

    def selection(self, service: "NitpickerService") -> Selection | None:
        if not self._selecting:
            return None
        urls = [*(self.urls or ()), *self._read(self.urls_file, service, paths=True)]
        return Selection(urls=urls, match=self.match or (), select=self.select or ())

    @property
    def _selecting(self) -> list[str]:
        flags = {
            "--urls": self.urls,
            "--urls-file": self.urls_file,
            "--match": self.match,
            "--select": self.select,
        }
        return [flag for flag, value in flags.items() if value is not None]

    def _read(self, file: str | None, service: "NitpickerService", paths: bool) -> list[str]:
        if file is None:
            return []
        from nitpicker.application.inputs import read_bytes

        data = sys.stdin.buffer.read() if file == "-" else read_bytes(file)
        name = "standard input" if file == "-" else file
        found = service.read_url_list(data, name, encoding=self.encoding, paths=paths)
        for warning in found.warnings:
            complain("warning", warning)
        return found.urls
