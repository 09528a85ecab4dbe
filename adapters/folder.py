"""A Fetcher that serves a static build as a host would, and reads nothing outside its folder."""

import os
from http.client import responses
from mimetypes import MimeTypes
from pathlib import Path
from urllib.parse import unquote

import anyio.lowlevel

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.errors import FetchError, NitpickerError
from nitpicker.domain.fetching.host_rules import Headers, Redirects, Route
from nitpicker.domain.fetching.visits import Purpose, Request, Response
from nitpicker.domain.ports.network import Fetcher
from nitpicker.domain.urls import host_of, origin_of, parse, path_of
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
_RULE_FILES = ("/_redirects", "/_headers")
_ONLY_CLOUDFLARES = ("_routes.json", "_worker.js")
_FUNCTIONS = "/.netlify/"
_ABOUT_THE_BODY = ("content-length", "content-encoding", "transfer-encoding")


class FolderFetcher:
    """Answers requests from the files of a folder.

    Requests for what lies outside `base_url` go to `others`.
    """

    def __init__(self, folder: str, base_url: str, others: Fetcher) -> None:
        if not os.path.isdir(folder):
            raise NitpickerError(f"cannot read {folder}: it is not a folder")
        self._folder = Path(os.path.realpath(folder))
        self._host = host_of(base_url)
        self._prefix = path_of(folder_of(base_url)).rstrip("/")
        self._others = others
        is_cloudflare = any((self._folder / name).exists() for name in _ONLY_CLOUDFLARES)
        self._redirects = Redirects(self._text("_redirects"), is_cloudflare)
        self._headers = Headers(self._text("_headers"))
        home = f"{origin_of(base_url)}{self._prefix}/"
        if not (self._page(path_of(home)) or self._route(home)):
            raise NitpickerError(
                f"{folder} has no index.html; name the folder that the site is built into"
            )

    async def fetch(self, request: Request) -> Response:
        # The build is judged by its own robots.txt and sitemap, not by those of the live site.
        is_ours = self._holds(path_of(request.url)) or request.purpose is Purpose.DOWNLOAD
        if host_of(request.url) != self._host or not is_ours:
            return await self._others.fetch(request)
        await anyio.lowlevel.checkpoint()
        try:
            response = self._answer(request)
        except OSError as error:
            raise FetchError(str(error.strerror).lower(), retry=False) from None
        added = self._headers.of(self._unprefixed(request.url)) | self._headers.of(request.url)
        added = {name: value for name, value in added.items() if name not in _ABOUT_THE_BODY}
        return response._replace(headers={**response.headers, **added})

    def _answer(self, request: Request) -> Response:
        path = path_of(request.url)
        file, route = self._page(path), self._route(request.url)
        is_folder = not file and not path.endswith("/") and self._page(f"{path}/")
        if route and (route.is_forced or not (file or is_folder)):
            return self._routed(route, request)
        if file:
            return _served(file, request)
        if is_folder:
            address, mark, query = request.url.partition("?")
            return _moved(302, f"{address}/{mark}{query}")
        return self._not_found(path, request)

    def _routed(self, route: Route, request: Request) -> Response:
        target = parse(route.target, request.url)
        if 300 <= route.status < 400:
            return _moved(route.status, route.target)
        if target and host_of(target.url) != self._host:
            return _moved(307, route.target)  # a proxy, whose target is checked as any other host
        path = path_of(target.request) if target else ""
        if file := self._page(path) or self._page(f"{path}/"):
            reason = responses.get(route.status, "")
            return _served(file, request)._replace(status=route.status, reason=reason)
        if route.status >= 400:
            return Response(route.status, responses.get(route.status, ""), {})
        return self._not_found(path, request)

    def _not_found(self, path: str, request: Request) -> Response:
        if _FUNCTIONS in path:
            raise FetchError(failure_codes.NOT_IN_THE_BUILD, retry=False)
        if error_page := self._file("404.html"):
            return _served(error_page, request)._replace(status=404, reason="Not Found")
        return Response(404, "Not Found", {"content-type": "text/html"})

    def _route(self, url: str) -> Route | None:
        """Return the redirect rule that applies to a URL.

        Under a base path, a rule may name a page with that path or without it.
        """
        inside = self._redirects.route(self._unprefixed(url)) if self._prefix else None
        if not inside or (route := self._redirects.route(url)) and self._holds(route.target):
            return self._redirects.route(url)
        is_relative = inside.target.startswith("/") and not self._holds(inside.target)
        return inside._replace(target=self._prefix + inside.target) if is_relative else inside

    def _holds(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self._prefix}/")

    def _unprefixed(self, url: str) -> str:
        origin = origin_of(url)
        return (
            origin + url.removeprefix(origin + self._prefix) if self._holds(path_of(url)) else url
        )

    def _page(self, path: str) -> Path | None:
        """Return the file that is served at a path."""
        name = unquote(path.removeprefix(self._prefix), errors="surrogateescape")
        if not self._holds(path) or name in _RULE_FILES:
            return None
        if path.endswith("/"):
            return self._file(f"{name}index.html") or self._file(f"{name}index.htm")
        return self._file(name) or self._file(f"{name}.html")

    def _text(self, name: str) -> str:
        try:
            file = self._file(name)
            return file.read_text("utf-8-sig", errors="replace") if file else ""
        except OSError as error:
            raise NitpickerError(f"cannot read {self._folder / name}: {error.strerror}") from None

    def _file(self, name: str) -> Path | None:
        """Return the file of that name inside the folder.

        Neither an encoded `..` nor a symlink leads out of the folder.
        """
        try:
            named = self._folder / name.lstrip("/")
            real = Path(os.path.realpath(named))
        except ValueError:
            return None
        return named if real.is_relative_to(self._folder) and os.path.isfile(real) else None


def _moved(status: int, location: str) -> Response:
    return Response(status, responses.get(status, ""), {"location": location})


def _served(file: Path, request: Request) -> Response:
    suffix, size = file.suffix.lower(), file.stat().st_size
    kind = _MORE_TYPES.get(suffix) or _TYPES.types_map[True].get(suffix, "application/octet-stream")
    headers = {"content-type": kind, "content-length": str(size)}
    if not (kind.endswith(("html", "html+xml")) or request.purpose is Purpose.DOWNLOAD):
        return Response(
            200, "OK", headers, file.read_bytes() if size <= request.file_bytes else b""
        )
    if size > request.max_bytes:
        cause = f"{failure_codes.TOO_LARGE}: over {request.max_bytes:,} bytes (--max-body-size)"
        raise FetchError(cause, retry=False)
    return Response(200, "OK", headers, file.read_bytes())
