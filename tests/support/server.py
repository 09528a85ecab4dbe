"""A real HTTP server on loopback whose pages a test edits as it goes."""

import hashlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from urllib.parse import parse_qsl, unquote

HTML = "text/html; charset=utf-8"


def html(title="", body="", *links, head=""):
    anchors = "".join(f'<li><a href="{link}">to {link}</a></li>' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head>'
        f"<body><main>{body}</main><ul>{anchors}</ul></body></html>"
    )


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = HTML


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers}, content_type=None)


def text(body, content_type="text/plain", status=200):
    return Reply(body, status, content_type=content_type)


def drop(handler):
    """A route that closes the connection without an answer."""
    handler.close_connection = True


@dataclass
class Seen:
    path: str
    headers: dict
    at: float
    status: int | None = None

    @property
    def host(self):
        return self.headers["host"].rpartition(":")[0]


class Server:
    """`routes` maps a path, with or without its query, to HTML, a Reply, or a function.

    A function gets the handler and returns either of the others, or None if it has answered.
    `url` reaches the server as 127.0.0.1, and `external` as another host, localhost.
    """

    def __init__(self, routes=None, tls=None, etags=True):
        self.routes = dict(routes or {})
        self.etags = etags
        self.seen = []
        self.closing = threading.Event()
        self._http = _QuietServer(("127.0.0.1", 0), _Handler)
        self._http.site = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        scheme = "https" if tls else "http"
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self.external = f"{scheme}://localhost:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def paths(self):
        """The paths requested, apart from robots.txt and the sitemap."""
        return [seen.path for seen in self.seen if seen.path not in ("/robots.txt", "/sitemap.xml")]

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _QuietServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    form = None

    def do_GET(self):
        site = self.server.site
        seen = Seen(self.path, {k.lower(): v for k, v in self.headers.items()}, monotonic())
        site.seen.append(seen)
        keys = (self.path, unquote(self.path.partition("?")[0]), "*")
        missing = Reply(html("Not found"), 404)
        reply = next((site.routes[key] for key in keys if key in site.routes), missing)
        reply = reply(self) if callable(reply) else reply
        if reply is not None:
            seen.status = self._send(Reply(reply) if isinstance(reply, str) else reply, site.etags)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.form = dict(parse_qsl(self.body.decode(errors="replace")))
        self.do_GET()

    def _send(self, reply, etags):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        status, headers = reply.status, dict(reply.headers)
        if etags and status == 200:
            etag = headers.setdefault("ETag", f'"{hashlib.sha256(body).hexdigest()[:16]}"')
            if self.headers.get("If-None-Match") == etag:
                status, body = 304, b""
        if status != 304:
            headers.setdefault("Content-Length", str(len(body)))
            if reply.content_type:
                headers["Content-Type"] = reply.content_type
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return status

    def log_message(self, *_):
        pass
