"""Any input to a parser of ours gives a result or a clear error.

FUZZ_EXAMPLES=20000 makes it a long run, with new inputs each time.
"""

import gzip
import os
import shutil
import zlib
from contextlib import suppress
from datetime import UTC, datetime

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nitpicker import (
    ArchiveError,
    FetchError,
    Purpose,
    Request,
    Response,
    UsageError,
    create_service,
)
from nitpicker.adapters.cookies import Cookies
from nitpicker.adapters.http.codings import decoded, zstd
from nitpicker.adapters.http.messages import header_text, repaired
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.application.fetching.visiting import read_response, result_without_parsing
from nitpicker.domain.archive.page import Answer
from nitpicker.domain.crawling.sitemaps import parse_sitemap
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.robots import Robots
from nitpicker.domain.fetching.visits import Failed, Fetched, ReadingRules, Visit
from tests.support.archives import FIXTURES, members, write_tar

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(max_examples=EXAMPLES or 100, derandomize=not EXAMPLES)
URL = "https://a.test/dir/p"
ARCHIVE = FIXTURES / "format-1/rendered.nitpicker"
MEMBERS = members(ARCHIVE)
ZIP = "rendered/snapshot-html.zip"


def pieces(*known):
    """Bytes made of a format's own words, with others in between."""
    words = st.sampled_from([word.encode() if isinstance(word, str) else word for word in known])
    return st.lists(words | words | st.binary(max_size=4), max_size=25).map(b"".join)


@st.composite
def damaged(draw, data, places=None):
    data = bytearray(data)
    place = st.integers(0, len(data)) if places is None else places
    for at, new, length in draw(
        st.lists(
            st.tuples(place, pieces(b"\xff", b"\0", "7", "-", "x"), st.none() | st.integers(0, 9)),
            max_size=3,
        )
    ):
        data[at : at + (len(new[:8]) if length is None else length)] = new[:8]
    return bytes(data[: draw(st.none() | st.none() | place)])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "site.nitpicker"


def open_and_copy(file):
    with suppress(ArchiveError):
        if create_service().verify(file) == []:
            copy = create_service().export(file, 2, file.with_name("copy"), force=True)
            assert create_service().verify(copy) == []


def tar_headers(data):
    starts = [at for at in range(0, len(data), 512) if data[at + 257 : at + 262] == b"ustar"]
    return st.builds(int.__add__, st.sampled_from(starts), st.integers(0, 300))


@settings(fuzz, max_examples=EXAMPLES // 10 or 30)
@given(data=damaged(ARCHIVE.read_bytes(), tar_headers(ARCHIVE.read_bytes())), mend=st.booleans())
def test_tar(file, data, mend):
    data = bytearray(data)
    for at in (
        range(0, len(data) - 512, 512) if mend else ()
    ):  # a wrong checksum would hide the rest
        if data[at + 257 : at + 262] == b"ustar":
            data[at + 148 : at + 156] = b" " * 8
            data[at + 148 : at + 156] = b"%06o\0 " % sum(data[at : at + 512])
    file.write_bytes(data)
    open_and_copy(file)


@settings(fuzz, max_examples=EXAMPLES // 10 or 30)
@given(data=damaged(MEMBERS[ZIP]))
def test_zip(file, data):
    write_tar(file, MEMBERS | {ZIP: data})
    open_and_copy(file)


def test_the_undamaged_archive_passes(file):
    assert create_service().verify(shutil.copyfile(ARCHIVE, file)) == []


TEXT = b"<title>tea</title>" * 200
PACKED = {
    "gzip": lambda body: gzip.compress(body, mtime=0),
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstd.compress,
}


@fuzz
@given(st.data(), st.lists(st.sampled_from(sorted(PACKED)), min_size=1, max_size=2), st.booleans())
def test_content_codings(data, codings, whole):
    body = TEXT
    for coding in codings:
        body = PACKED[coding](body)
    with suppress(FetchError):
        assert type(decoded(data.draw(damaged(body)), ", ".join(codings), 4000, whole)) is bytes


@fuzz
@given(
    pieces(
        *"\"'\n\r\t,;|#@:/[]% ", "https://", "a.test", "URL", "茶", "\ufeff", b"\xff\xfe", "<meta"
    ),
    st.sampled_from(["list.txt", "list.csv"]),
    st.booleans(),
)
def test_url_lists(data, name, paths):
    with suppress(UsageError):
        assert all(create_service().read_url_list(data, name, paths=paths).urls)


SITEMAP = b"<urlset xmlns='x'><url><loc>https://a.test/</loc><lastmod>2026</lastmod></url></urlset>"
XML = [
    f"<{end}{name}>"
    for name in ("urlset", "url", "loc", "feed", "entry", "item")
    for end in ("", "/")
]


@fuzz
@given(
    damaged(SITEMAP)
    | damaged(gzip.compress(SITEMAP))
    | pieces(
        *XML,
        "<?xml version='1.0' encoding='",
        "sjis",
        "utf-16",
        "'?>",
        "http",
        "<!DOCTYPE a [",
        "&a;",
    )
)
def test_sitemaps(body):
    with suppress(ValueError):
        assert all(parse_sitemap(body, 10_000).lastmods)


@fuzz
@given(
    pieces(
        "User-agent:",
        "Disallow:",
        "Sitemap:",
        "Crawl-delay:",
        "Request-rate:",
        *"\n\r *$/%#1[",
        "%8",
    )
)
def test_robots(body):
    robots = Robots(Fetched(Answer(200), body=body), "Nitpicker/1")
    assert robots.crawl_delay >= 0 and all(robots.sitemaps)
    assert not isinstance(robots.refusal(URL + "%83A"), Failed)


NAMES = [
    "content-type",
    "content-length",
    "location",
    "refresh",
    "retry-after",
    "date",
    "etag",
    "set-cookie",
]
VALUES = pieces(
    *(
        "text/html",
        "; charset=",
        "sjis",
        "utf-16",
        "iso-2022-jp",
        "0;url=",
        "http://",
        "9" * 30,
        "²",
    ),
    *(
        "Mon, 01 Jan ",
        "2026 ",
        "00:00:00 ",
        "+9999",
        "a=b",
        "; Expires=",
        "; Max-Age=",
        *'"[]?/%-, ',
    ),
)


@fuzz
@given(
    st.lists(st.tuples(st.sampled_from(NAMES), VALUES), max_size=5),
    st.sampled_from([200, 302, 304]),
)
def test_headers(fields, status):
    received = header_text((name.encode(), value) for name, value in fields)
    assert (headers.retry_after(received, datetime.now(UTC)) or 0) >= 0
    cookies = Cookies()
    cookies.take(URL, [value for name, value in fields if name == "set-cookie"])
    assert type(cookies.header_for(URL)) is bytes
    assert_is_read(Response(status, "", received, b"<a href='?\x88\x9f'>"))


@fuzz
@given(
    pieces(
        "HTTP/1.1 200",
        "\r\n",
        "\n",
        "Content-Length:",
        "Transfer-Encoding:",
        "chunked",
        *": ,1\t\0",
    )
)
def test_heads(lines):
    head = repaired(b"HTTP/1.1 200 OK\r\n" + lines + b"\r\n\r\n")
    assert repaired(head) == head and head.index(b"\r\n\r\n") == len(head) - 4


@fuzz
@given(
    pieces(
        *(
            "<meta",
            " charset=",
            "euc-jp",
            " http-equiv=refresh content=",
            "<a href=",
            "<base href=",
        ),
        *(
            "<img srcset=",
            "<title>",
            "<svg>",
            "<template>",
            "http://",
            "&#xD800;",
            "茶",
            *"\"'>?[%/ 0;",
        ),
    )
)
def test_pages(body):
    assert_is_read(Response(200, "", {"content-type": "text/html"}, body))


def assert_is_read(response):
    visit = Visit(Request(URL, {}, Purpose.PAGE, 1, 2**20), ReadingRules())
    result = result_without_parsing(visit, response) or read_response(
        visit, response, LexborReader()
    )
    assert not isinstance(result, Failed) or result.error == "redirect to a malformed URL"
