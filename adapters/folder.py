"""A Fetcher that serves a static build as a host would, and reads nothing outside its folder."""

import os
from mimetypes import MimeTypes
from pathlib import Path
from urllib.parse import unquote

import anyio.lowlevel

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.errors import FetchError, NitpickerError
from nitpicker.domain.fetching.visits import Purpose, Request, Response
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.urls import host_of, path_of
from nitpicker.domain.urls.site import folder_of

# Python's own table, not the machine's, so that two machines see the same site.
_TYPES = MimeTypes()
_MORE_TYPES = {
    **dict.fromkeys((".js", ".mjs"), "text/javascript"),
    **{f".{name}": f"image/{name}" for name in ("webp", "avif")},
    **{f".{name}": f"font/{name}" for name in ("woff", "woff2", "ttf", "otf")},
    ".xhtml": "application/xhtml+xml",
    ".xml": "application/xml",
}


class FolderFetcher:
    """Requests for other hosts than that of `base_url` go to `others`."""

    def __init__(self, folder: str, base_url: str, others: Fetcher) -> None:
        if not os.path.isdir(folder):
            raise NitpickerError(f"cannot read {folder}: it is not a folder")
        self._folder = Path(os.path.realpath(folder))
        self._host = host_of(base_url)
        self._prefix = path_of(folder_of(base_url)).rstrip("/")
        self._others = others

    async def fetch(self, request: Request) -> Response:
        if host_of(request.url) != self._host:
            return await self._others.fetch(request)
        await anyio.lowlevel.checkpoint()
        try:
            return self._answer(request)
        except OSError as error:
            raise FetchError(str(error.strerror).lower(), retry=False) from None

    def _answer(self, request: Request) -> Response:
        path = path_of(request.url)
        if f"{path}/".startswith(f"{self._prefix}/"):
            name = unquote(path.removeprefix(self._prefix), errors="surrogateescape")
            index = self._file(f"{name}/index.html") or self._file(f"{name}/index.htm")
            if path.endswith("/") and index:
                return _served(index, request)
            if not path.endswith("/") and (file := self._file(name) or self._file(f"{name}.html")):
                return _served(file, request)
            if index:
                address, mark, query = request.url.partition("?")
                return Response(302, "Found", {"location": f"{address}/{mark}{query}"})
        if error_page := self._file("404.html"):
            return _served(error_page, request)._replace(status=404, reason="Not Found")
        return Response(404, "Not Found", {"content-type": "text/html"})

    def _file(self, name: str) -> Path | None:
        """Neither an encoded `..` nor a symlink leads out of the folder."""
        try:
            named = self._folder / name.lstrip("/")
            real = Path(os.path.realpath(named))
        except ValueError:
            return None
        return named if real.is_relative_to(self._folder) and os.path.isfile(real) else None


def _served(file: Path, request: Request) -> Response:
    suffix, size = file.suffix.lower(), file.stat().st_size
    kind = _MORE_TYPES.get(suffix) or _TYPES.types_map[True].get(suffix, "application/octet-stream")
    headers = {"content-type": kind, "content-length": str(size)}
    if not (kind.endswith(("html", "html+xml")) or request.purpose is Purpose.FILE):
        return Response(
            200, "OK", headers, file.read_bytes() if size <= request.file_bytes else b""
        )
    if size > request.max_bytes:
        cause = f"{failure_codes.TOO_LARGE}: over {request.max_bytes:,} bytes (--max-body-size)"
        raise FetchError(cause, retry=False)
    return Response(200, "OK", headers, file.read_bytes())
