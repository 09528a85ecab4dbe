"""A static build is served as its host would serve it."""

import anyio
import pytest

from nitpicker import FetchError, MemoryFetcher, NitpickerError
from nitpicker.adapters.folder import FolderFetcher
from nitpicker.domain.fetching.visits import Purpose, Request
from tests.support.memory import SITE, response

REDIRECTS = """
# comment
/old            /new#part
/kept           /new
/forced         /new                302!
/news/:year/*   /blog/:year-:splat  308  # comment
/store id=:id   /items/:id
/abroad         /au                 302  Country=au
/app/*          /index.html         200
/gone           /kept               410
/api/*          https://b.test/:splat 200
/call           /.netlify/functions/call 200
/お茶           /tea
http://a.test/* https://a.test/:splat 301!
https://www.a.test/* https://a.test/:splat 301!
nonsense
"""


def fetch(folder, path, files, base="/", others=None):
    for name, text in ({"index.html": "home"} | files).items():
        (folder / name).write_text(text)
    fetcher = FolderFetcher(str(folder), SITE + base, others or MemoryFetcher())
    return anyio.run(fetcher.fetch, Request(SITE + path, {}, Purpose.PAGE, 1, 1000))


@pytest.mark.parametrize(
    ("path", "status", "answer"),
    [
        ("/", 200, "home"),
        ("/old/", 301, "/new#part"),
        ("/old?a=1", 301, "/new?a=1#part"),
        ("/older", 404, ""),
        ("/kept", 200, "kept"),
        ("/forced", 302, "/new"),
        ("/news/2020/a/b", 308, "/blog/2020-a/b"),
        ("/store?id=7", 301, "/items/7"),
        ("/store", 404, ""),
        ("/abroad", 404, ""),
        ("/app", 200, "home"),
        ("/app/a/b", 200, "home"),
        ("/apple", 404, ""),
        ("/gone", 410, "kept"),
        ("/api/a", 307, "https://b.test/a"),
        ("/%E3%81%8A%E8%8C%B6", 301, "/tea"),
        ("/_redirects", 404, ""),
    ],
)
def test_redirects_apply_as_on_netlify(tmp_path, path, status, answer):
    got = fetch(tmp_path, path, {"_redirects": REDIRECTS, "kept.html": "kept", "forced.html": ""})
    assert (got.status, got.headers.get("location") or got.body.decode()) == (status, answer)


def test_a_function_of_the_host_is_not_called_missing(tmp_path):
    with pytest.raises(FetchError, match="a function of the host"):
        fetch(tmp_path, "/call", {"_redirects": REDIRECTS})


def test_on_cloudflare_a_rule_comes_before_a_file(tmp_path):
    files = {"_redirects": "/kept /new", "kept.html": "", "_routes.json": "{}"}
    assert fetch(tmp_path, "/kept", files).status == 302


@pytest.mark.parametrize("rule", ["/old /new", "/docs/old /docs/new"])
def test_a_rule_may_leave_out_the_base_path(tmp_path, rule):
    assert (
        fetch(tmp_path, "/docs/old", {"_redirects": rule}, "/docs/").headers["location"]
        == "/docs/new"
    )


@pytest.mark.parametrize(
    ("path", "tag"), [("/", "nosnippet"), ("/a.html", "nosnippet, noindex"), ("/b", None)]
)
def test_headers_add_up(tmp_path, path, tag):
    rules = """
/*
  X-Robots-Tag: nosnippet
/*.html
  # comment
  X-Robots-Tag: noindex
/b
  ! X-Robots-Tag
https://:project.pages.dev/*
  X-Robots-Tag: none
"""
    assert fetch(tmp_path, path, {"_headers": rules}).headers.get("x-robots-tag") == tag


def test_what_lies_outside_the_base_path_is_asked_of_the_live_site(tmp_path):
    live = MemoryFetcher()
    live.replies[f"{SITE}/main.css"] = response("live")
    assert fetch(tmp_path, "/main.css", {}, "/docs/", live).body == b"live"


def test_a_folder_needs_a_start_page_or_a_rule_for_one(tmp_path):
    with pytest.raises(NitpickerError, match=r"has no index\.html"):
        FolderFetcher(str(tmp_path), f"{SITE}/", MemoryFetcher())
    (tmp_path / "_redirects").write_text("/ /en/")
    FolderFetcher(str(tmp_path), f"{SITE}/", MemoryFetcher())
