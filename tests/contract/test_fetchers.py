"""One contract for the fetcher on our transport, under asyncio, and on httpcore, under trio."""

import gzip
import json
import random
import select
import socket
import socketserver
import ssl
import subprocess
import threading
import time
import zlib
from email.utils import formatdate
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import anyio
import brotli
import pytest
import trustme

from nitpicker import AnalysisOptions, Credentials, Limits, Options, RunRefusedError, create_service
from nitpicker.adapters.http.codings import zstd
from nitpicker.adapters.http.messages import Framing
from tests.support.archives import Stored
from tests.support.server import Reply, drop, html, redirect, text

FILE = "site.nitpicker"
HTML_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
PAGE = html("緑茶").encode()


@pytest.fixture(params=["asyncio", "trio"])
def crawl(request, tmp_path):
    def run(site, **options):
        options = Options(**{"retry": 0} | options)
        work = partial(create_service().crawl, site.url, tmp_path / FILE, options=options)
        run.result = anyio.run(work, backend=request.param)
        return Stored(tmp_path / FILE, site.url)

    return run


@pytest.fixture
def fetch(serve, crawl):
    """Crawl a site whose one link gets this reply. Return its row, with any error."""

    def run(reply, **options):
        run.site = serve({"/": html("Home", "", "/p"), "/p": reply})
        stored = crawl(run.site, **options)
        return stored.pages["/p"] | {"error": stored.events()["/p"][1].get("error", [0, None])[1]}

    return run


def raw(data):
    def answer(handler):
        handler.wfile.write(data)
        handler.close_connection = True

    return answer


def in_turn(*replies):
    waiting = list(replies)

    def answer(handler):
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return reply(handler) if callable(reply) else reply

    return answer


CODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "Deflate": lambda data: zlib.compress(data, wbits=-15),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:]),
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}


@pytest.mark.parametrize("coding", CODINGS)
def test_content_codings(fetch, coding):
    page = fetch(Reply(CODINGS[coding](PAGE), headers={"Content-Encoding": coding}))
    assert page["title"] == "緑茶"


@pytest.mark.parametrize("coding", CODINGS)
def test_a_small_body_that_expands_past_the_limit_is_stopped(fetch, coding):
    bomb = Reply(CODINGS[coding](bytes(20_000_000)), headers={"Content-Encoding": coding})
    page = fetch(bomb, limits=Limits(max_body_size=1), retry=2)
    assert (page["status"], page["error"][:9]) == (-1, "too large")
    assert fetch.site.paths().count("/p") == 1


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_a_cut_coded_body_fails(fetch, coding):
    page = fetch(Reply(CODINGS[coding](PAGE)[:-12], headers={"Content-Encoding": coding}))
    assert page["error"] == "the body is cut off"


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html; charset=Shift_JIS", "<title>①髙</title>".encode("cp932")),
        ('Text/HTML; charset="Windows-31J"', "<title>①髙</title>".encode("cp932")),
        ("text/html", '<meta charset="x-sjis"><title>①髙</title>'.encode("cp932")),
        ("text/html; charset=Shift_JIS", "<title>①髙</title>".encode("utf-8-sig")),
        ("text/html; charset=nonsense", '<meta charset="utf-8"><title>①髙</title>'.encode()),
        ("text/html; charset=EUC-JP", b"<title>\xad\xa1\xfc\xe2</title>"),
        ("application/xhtml+xml", "<title>①髙</title>".encode("utf-16")),
    ],
)
def test_encodings(fetch, content_type, body):
    assert fetch(Reply(body, content_type=content_type))["title"] == "①髙"


@pytest.mark.parametrize(
    "reply",
    [
        drop,
        raw(b"SSH-2.0\r\n\r\n"),
        raw(HTML_HEAD + b"Content-Length: 1000\r\n\r\nhalf"),
        raw(HTML_HEAD + b"Transfer-Encoding: chunked\r\n\r\n5\r\nab"),
        raw(HTML_HEAD + b"Transfer-Encoding: chunked\r\n\r\n1\r\nab\r\n0\r\n\r\n"),
        raw(HTML_HEAD + b"Transfer-Encoding: chunked\r\n\r\n0x2\r\nab\r\n0\r\n\r\n"),
        raw(HTML_HEAD + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"),
        Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
        redirect("http://[bad"),
        Reply(status=304),
    ],
)
def test_a_broken_answer_fails_that_page_alone(fetch, reply):
    page = fetch(reply)
    assert page["status"] == -1 and page["error"]


def test_a_cut_off_body_keeps_the_old_snapshot(fetch, tmp_path):
    fetch(html("Whole"))
    cut = HTML_HEAD + b"Content-Length: 1000\r\n\r\n<title>Ha"
    fetch.site.routes["/p"] = raw(cut)
    create_service().update_sync(tmp_path / FILE)
    stored = Stored(tmp_path / FILE, fetch.site.url)
    assert (stored.kinds(), stored.snapshot("/p")) == ({"/p": "failed"}, html("Whole"))


def test_odd_but_readable_heads_are_read(fetch):
    head = b"HTTP/1.0 200 Tr\xe8s bien\r\nContent-Type: text/html\r\nX: \x93\r\nETag: \xff\r\n"
    page = fetch(raw(head + b"Content-Security-Policy: " + b"a" * 30_000 + b"\r\n\r\n" + PAGE))
    assert (page["status"], page["title"]) == (200, "緑茶")


@pytest.mark.parametrize(
    "lines",
    [
        b"X-Powered-By : PHP",
        b"X Frame: deny",
        b"no colon here",
        b": no name",
        b"X-Folded: one\r\n two",
        b"X-Control: a\x00b\x7f",
        b"\xe8\x8c\xb6: tea",
        b"\r\n".join(b"X-%d: %d" % (n, n) for n in range(150)),
        b"Content-Length: many",
        b"Content-Length: %d\r\nContent-Length: %d" % (len(PAGE), len(PAGE)),
        b"Transfer-Encoding: identity",
    ],
    ids=lambda lines: repr(lines[:20]),
)
def test_sloppy_header_lines_are_read_as_in_a_browser(fetch, lines):
    page = fetch(raw(HTML_HEAD + lines + b"\r\nX-After : yes\r\n\r\n" + PAGE))
    assert (page["title"], json.loads(page["responseHeaders"])["x-after"]) == ("緑茶", "yes")


CHUNKS = b"\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE)


@pytest.mark.parametrize(
    "message",
    [
        b"\r\n" + HTML_HEAD + b"\r\n" + PAGE,
        b"HTTP/1.1 200\nContent-Type: text/html\n\n" + PAGE,
        b"HTTP/1.1 103 Early Hints\r\nLink : </s.css>\r\n\r\n" + HTML_HEAD + b"A b\r\n\r\n" + PAGE,
        HTML_HEAD + b"Content-Length: 5\r\nTransfer-Encoding: chunked" + CHUNKS,
        HTML_HEAD + b"Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked" + CHUNKS,
        HTML_HEAD + b"Content-Length: %d\r\n\r\n%b and a warning" % (len(PAGE), PAGE),
        HTML_HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:-8],
        HTML_HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:-3],
        HTML_HEAD
        + b"Content-Encoding: gzip\r\n" * 2
        + b"\r\n"
        + gzip.compress(gzip.compress(PAGE)),
        HTML_HEAD + b"Content-Encoding: gzip\r\n" * 2 + b"\r\n" + gzip.compress(PAGE),
    ],
    ids=range(10),
)
def test_sloppy_messages_are_read_as_in_a_browser(fetch, message):
    assert fetch(raw(message))["title"] == "緑茶"


@pytest.mark.parametrize(
    "value", ["太郎".encode(), "太郎".encode("cp932"), "だ".encode(), b'"a b"']
)
def test_a_cookie_is_sent_back_byte_for_byte(serve, crawl, value):
    home = b"Connection: close\r\nSet-Cookie: name=%b\r\n\r\n<a href=/p>p</a>" % value
    site = serve({"/": raw(HTML_HEAD + home), "/p": html("P")})
    assert crawl(site).pages["/p"]["title"] == "P"
    assert site.seen[-1].headers["cookie"].encode("latin-1") == b"name=" + value


def test_a_cookie_without_a_domain_is_for_its_host_alone(serve, crawl, monkeypatch):
    lines = b"Set-Cookie: own=1\r\nSet-Cookie: wide=2; Domain=site.test\r\nConnection: close\r\n"
    links = b"<a href=/p>p</a><a href=//sub.site.test/p>p</a>"
    proxy = serve({"http://site.test/": raw(HTML_HEAD + lines + b"\r\n" + links)})
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    crawl(SimpleNamespace(url="http://site.test"), scope=["http://sub.site.test/"])
    sent = {seen.path: set(seen.headers.get("cookie", "").split("; ")) for seen in proxy.seen}
    assert sent["http://site.test/p"] == {"own=1", "wide=2"}
    assert sent["http://sub.site.test/p"] == {"wide=2"}


def test_a_location_in_raw_bytes_is_followed_as_it_is(fetch):
    fetch(raw(b"HTTP/1.1 302 Found\r\nLocation: /\xe8\x8c\xb6?q=\x93\xfa|[]#x\r\n\r\n"))
    assert "/%E8%8C%B6?q=%93%FA|[]" in fetch.site.paths()


def endless(content_type, pause):
    def answer(handler):
        handler.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n\r\n".encode())
        while not handler.server.site.closing.wait(pause):
            handler.wfile.write(b"x" * (1 if pause else 65536))

    return answer


def test_one_deadline_covers_a_response_that_trickles(fetch):
    assert "timed out" in fetch(endless("text/html", 0.2), limits=Limits(timeout=2))["error"]


def test_an_endless_page_stops_at_the_size_limit(fetch):
    assert "too large" in fetch(endless("text/html", 0), limits=Limits(max_body_size=1))["error"]


def test_only_the_start_of_an_external_page_is_read(serve, crawl):
    huge = gzip.compress(PAGE + random.Random(0).randbytes(3_000_000))
    site = serve({"/huge": Reply(huge, headers={"Content-Encoding": "gzip"})})
    site.routes["/"] = html("", "", f"{site.external}/huge")
    pages = crawl(site, limits=Limits(max_body_size=2)).pages
    assert pages[f"{site.external}/huge"]["title"] == "緑茶"


def test_a_link_is_judged_by_get_which_visitors_use(fetch):
    # The test server answers HEAD with 501.
    assert fetch(text("%PDF", "application/pdf"))["status"] == 200


def test_an_endless_file_is_not_downloaded(fetch):
    assert fetch(endless("video/mp4", 0))["status"] == 200


def test_retry_counts_the_tries_after_the_first(fetch):
    assert fetch(in_turn(Reply(status=500), Reply(status=503), html()), retry=2)["status"] == 200
    assert fetch.site.paths().count("/p") == 3


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_host(serve, crawl, as_date):
    def refuse(_):
        return Reply(
            status=429,
            headers={"Retry-After": formatdate(time.time() + 2, usegmt=True) if as_date else "1"},
        )

    site = serve({"/": html("", "", "/p", "/q"), "/p": in_turn(refuse, html()), "/q": html()})
    assert crawl(site, retry=1, parallels=1).pages["/p"]["status"] == 200
    refused, following = next(pair for pair in pairwise(site.seen) if pair[0].status == 429)
    assert following.at - refused.at >= 1


def test_a_day_long_wait_is_a_failure(fetch):
    assert fetch(Reply(status=429, headers={"Retry-After": "86400"}), retry=3)["status"] == 429
    assert fetch.site.paths().count("/p") == 1


def test_crawl_delay_spaces_requests_out(serve, crawl):
    robots = text("User-agent: *\nCrawl-delay: 0.2")
    site = serve({"/robots.txt": robots, "/": html("", "", "/a", "/b", "/c", "/d")})
    crawl(site)
    assert site.seen[-1].at - site.seen[0].at >= 0.2 * (len(site.seen) - 1)
    assert "0.2 s between requests" in crawl.result.warnings[0]


def test_a_slow_external_host_gets_two_connections_and_stalls_nothing(serve, crawl):
    site = serve()
    active, most = set(), []

    def slow(handler):
        active.add(handler)
        most.append(len(active))
        deadline = time.monotonic() + 20
        while "/last" not in site.paths() and time.monotonic() < deadline:
            time.sleep(0.01)
        active.remove(handler)
        return html("Before the last" if "/last" not in site.paths() else "After the last")

    links = [f"{site.external}/slow?{number}" for number in range(8)]
    site.routes |= {
        "/": html("", "", *links, "/next"),
        "/next": html("", "", "/last"),
        "/slow": slow,
    }
    stored = crawl(site, parallels=4)
    assert {page["title"] for page in stored.pages.values() if page["isExternal"]} == {
        "After the last"
    }
    assert max(most) <= 2


def test_cookies_are_returned_as_a_browser_would_and_never_stored(serve, crawl, tmp_path):
    def gate(handler):
        return (
            html("In") if "pass=c00kie" in handler.headers.get("Cookie", "") else redirect("/set")
        )

    site = serve({"/p": gate, "/set": redirect("/p", 302, **{"Set-Cookie": "pass=c00kie; Path=/"})})
    site.routes["/"] = Reply(
        html("", "", "/p", f"{site.external}/x"), headers={"Set-Cookie": "a=c00kie"}
    )
    page = crawl(site, credentials=Credentials(cookies=["mine=1", "a=old"])).pages["/p"]
    assert (page["title"], page["redirectDestId"]) == ("In", None)
    assert site.seen[-1].headers["cookie"] == "mine=1; a=c00kie; pass=c00kie"
    assert not any("cookie" in seen.headers for seen in site.seen if seen.host == "localhost")
    assert b"c00kie" not in (tmp_path / FILE).read_bytes()


def test_credentials_stay_with_their_origin_and_out_of_the_archive(serve, cli, tmp_path):
    other = serve({"*": html()})

    def guarded(reply):
        allowed = "Basic bWU6aHVudGVyMg=="
        return lambda h: reply if h.headers.get("Authorization") == allowed else Reply(status=401)

    home = html("", f'<img src="{other.url}/i.png">', "/go")
    site = serve({"/": guarded(home), "/go": guarded(redirect(f"{other.external}/x"))})
    secrets = ("--header", "X-Key: hunter2", "--cookie", "s=hunter2", "--verbose")
    done = cli("crawl", site.url.replace("//", "//me:hunter2@"), "-o", FILE, *secrets)
    assert site.seen[1].headers["x-key"] == "hunter2" and site.seen[1].status == 200
    assert sorted(other.paths()) == ["/i.png", "/x"]
    assert not any({"authorization", "x-key", "cookie"} & set(seen.headers) for seen in other.seen)
    assert "NITPICKER_AUTH" in cli("crawl", "-U", FILE, code=1).stderr
    cli("crawl", "-U", FILE, env={"NITPICKER_AUTH": "me:hunter2"})
    cli("crawl", "-U", FILE, "--auth", "me:hunter2")
    assert b"hunter2" not in (tmp_path / FILE).read_bytes() + (done.stdout + done.stderr).encode()


@pytest.fixture
def staging(serve, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    site = serve(tls=tls)
    site.routes["/"] = html("Secure", "", f"{site.external}/wrong-name")
    return site


def test_an_unknown_certificate_is_refused(staging, crawl):
    with pytest.raises(RunRefusedError, match="bad certificate.*--ca-bundle"):
        crawl(staging)


@pytest.mark.parametrize(
    ("flags", "status"), [(("--ca-bundle", "ca.pem"), -1), (("--insecure",), 404)]
)
def test_a_staging_certificate_can_be_accepted(staging, cli, tmp_path, flags, status):
    cli("crawl", staging.url, "-o", FILE, *flags)
    pages = Stored(tmp_path / FILE, staging.url).pages
    assert (pages["/"]["title"], pages[f"{staging.external}/wrong-name"]["status"]) == (
        "Secure",
        status,
    )


def test_the_systems_folder_of_authorities_is_trusted_beside_its_file(
    staging, crawl, tmp_path, monkeypatch
):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.crt.txt")
    subprocess.run(["openssl", "rehash", tmp_path], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "other.crt.txt"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert crawl(staging).pages["/"]["title"] == "Secure"


def test_another_hosts_missing_intermediate_leaves_a_link_unverified(serve, crawl, tmp_path):
    root = trustme.CA()
    root.cert_pem.write_to_path(tmp_path / "ca.pem")
    leaf = root.create_child_ca().issue_cert("localhost")
    (tmp_path / "leaf.pem").write_bytes(
        leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes()
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "leaf.pem")
    site = serve({"/": html("", "", serve({"/": html()}, tls=tls).external)})
    crawl(site, ca_bundle=str(tmp_path / "ca.pem"))
    found = create_service().analyze(tmp_path / FILE, AnalysisOptions(plugins=["links"]))
    assert [violation.rule for violation in found.violations] == ["unverified-link"]


def test_proxy_variables_are_honoured(serve, crawl, monkeypatch):
    site = serve({"/": html("Direct")})
    proxy = serve({f"{site.url}/": html("Proxied")})
    monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//me:hunter2@"))
    assert crawl(site).pages["/"]["title"] == "Proxied"
    assert proxy.seen[0].headers["proxy-authorization"] == "Basic bWU6aHVudGVyMg=="
    for exempt, title in {
        "a.test, 127.0.0.1": "Direct",
        "::1,127.0.0.0/8": "Direct",
        "10.0.0.0/8": "Proxied",
    }.items():
        monkeypatch.setenv("NO_PROXY", exempt)
        assert crawl(site, force=True).pages["/"]["title"] == title


@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(bytes(20_000_000)),
        b"<!DOCTYPE u [<!ENTITY e0 'aaaaaaaaaa'>"
        + b"".join(b"<!ENTITY e%d '%s'>" % (n + 1, b"&e%d;" % n * 10) for n in range(9))
        + b"]><urlset>&e9;</urlset>",
    ],
    ids=["gzip", "entities"],
)
def test_a_sitemap_that_explodes_is_a_warning(serve, crawl, body):
    site = serve({"/": html(), "/robots.txt": text("Sitemap: /s"), "/s": text(body, "text/xml")})
    crawl(site, limits=Limits(max_sitemap_size=1))
    assert "was not read" in crawl.result.warnings[0]


def test_a_connection_that_the_server_has_closed_is_opened_again(serve, crawl):
    def without_notice(handler):
        handler.wfile.write(HTML_HEAD + b"Content-Length: %d\r\n\r\n%b" % (len(PAGE), PAGE))
        handler.close_connection = True

    paths = [f"/{number}" for number in range(20)]
    site = serve({"/": html("Home", "", *paths), **dict.fromkeys(paths, without_notice)})
    stored = crawl(site, parallels=1)
    assert {stored.pages[path]["title"] for path in paths} == {"緑茶"}


def test_a_request_that_a_used_connection_drops_is_sent_again_without_a_retry(serve, crawl):
    used, dropped = set(), []

    def once_for_each_connection(handler):
        if handler in used:
            dropped.append(handler.path)
            handler.close_connection = True
            return None
        used.add(handler)
        return html("緑茶")

    paths = [f"/{number}" for number in range(5)]
    site = serve({"/": html("Home", "", *paths), **dict.fromkeys(paths, once_for_each_connection)})
    stored = crawl(site, parallels=1)
    assert dropped
    assert {stored.pages[path]["title"] for path in paths} == {"緑茶"}


def test_a_page_of_many_reads_arrives_whole_and_its_trailer_is_no_header(fetch):
    body = b"<p>" + b"tea " * 1_000_000 + b"<title>Last</title>"
    chunks = b"%x\r\n%b\r\n0\r\nX-Robots-Tag: noindex\r\n\r\n" % (len(body), body)
    row = fetch(raw(HTML_HEAD + b"Transfer-Encoding: chunked\r\n\r\n" + chunks))
    assert row["title"] == "Last"
    assert "x-robots-tag" not in row["responseHeaders"]


@pytest.mark.parametrize("ending", [b"  \r\n", b"; a=b\r\n", b' ;a = "b c"\r\n', b"\t\n"])
def test_a_sloppy_chunk_size_is_read_as_in_a_browser(fetch, ending):
    parts = (PAGE[:9], PAGE[9:], b"")
    chunks = b"".join(b"%x%b%b\r\n" % (len(part), ending, part) for part in parts)
    assert fetch(raw(HTML_HEAD + b"Transfer-Encoding: chunked\r\n\r\n" + chunks))["title"] == "緑茶"


def test_chunks_are_read_wherever_the_network_cuts_them():
    data = b"3 ;x\r\na\nb\r\n0A\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n"
    for size in range(1, len(data)):
        framing = Framing(200, [(b"Transfer-Encoding", b"chunked")], is_head=False)
        body = b"".join(framing.feed(data[at : at + size]) for at in range(0, len(data), size))
        assert (body, framing.is_complete, framing.has_surplus) == (b"a\nb0123456789", True, False)


@pytest.mark.parametrize("closes", [True, False])
def test_a_redirect_is_followed_though_its_body_never_comes(serve, crawl, closes):
    def short(handler):
        handler.wfile.write(b"HTTP/1.1 302 Found\r\nLocation: /q\r\nContent-Length: 99\r\n\r\nab")
        handler.close_connection = closes

    site = serve({"/": html("", "", "/p"), "/p": short, "/q": html("Q")})
    assert crawl(site).pages["/q"]["title"] == "Q"


@pytest.mark.parametrize(
    "first",
    [
        HTML_HEAD + b"Content-Length: %d\r\n\r\n%b" % (len(PAGE), PAGE),
        HTML_HEAD + b"Sloppy line\r\nTransfer-Encoding: chunked" + CHUNKS,
        b"HTTP/1.1 204 No Content\r\n\r\n",
    ],
    ids=["length", "chunks", "no body"],
)
def test_an_unasked_response_is_never_taken_for_the_next_page(serve, crawl, first):
    def twice(handler):
        handler.wfile.write(first + HTML_HEAD + b"Content-Length: 14\r\n\r\n<title>Unasked")

    site = serve({"/": html("", "", "/a", "/b"), "/a": twice, "/b": html("B")})
    assert crawl(site, parallels=1).pages["/b"]["title"] == "B"


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA", "AES256-SHA"])
def test_a_server_with_only_an_older_cipher_is_reached(serve, crawl, tmp_path, cipher):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers(cipher)
    authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(tls)
    site = serve({"/": html("Old")}, tls=tls)
    assert crawl(site, ca_bundle=str(tmp_path / "ca.pem")).pages["/"]["title"] == "Old"


@pytest.mark.parametrize(
    ("body", "headers", "is_page"),
    [
        (b"\n" + PAGE + b" " * 200_000, {}, True),
        (gzip.compress(PAGE), {"Content-Encoding": "gzip"}, True),
        (PAGE, {"X-Content-Type-Options": "nosniff"}, False),
        (b"%PDF " + PAGE, {}, False),
        (b"", {}, False),
    ],
    ids=range(5),
)
def test_a_response_without_a_type_is_a_page_if_it_starts_like_one(fetch, body, headers, is_page):
    row = fetch(Reply(body, headers=headers, content_type=None))
    assert (row["status"], row["title"] == "緑茶") == (200, is_page)


class Tunnel(socketserver.BaseRequestHandler):
    """An HTTP or SOCKS proxy that leads to one port, whatever it is asked for."""

    def handle(self):
        client = self.request
        if client.recv(4096).startswith(b"CONNECT"):
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        else:
            client.sendall(b"\5\0")
            client.recv(4096)
            client.sendall(b"\5\0\0\1" + bytes(6))
        self.server.was_used = True
        with socket.create_connection(("127.0.0.1", self.server.leads_to)) as site:
            other = {client: site, site: client}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_secure_site_is_reached_through_a_proxy(staging, crawl, tmp_path, monkeypatch, scheme):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads, proxy.leads_to = True, staging.port
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        pages = crawl(staging, ca_bundle=str(tmp_path / "ca.pem")).pages
        proxy.shutdown()
    assert pages["/"]["title"] == "Secure" and proxy.was_used
