"""URL identity, scope, patterns and order, against the original's recorded answers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nitpicker import UsageError
from nitpicker.domain import urls
from nitpicker.domain.urls.exclusions import Exclusions, find_keyword
from nitpicker.domain.urls.ordering import natural_key
from nitpicker.domain.urls.site import Site
from nitpicker.domain.urls.typed_urls import typed_address
from tests.support.archives import FIXTURES

ORIGINAL = json.loads((FIXTURES / "url-identity.json").read_text("utf-8"))

# Each of these is a fault of the original that we do not repeat.
REPAIRED_IDENTITY = {"https://a.test/p?q=%93%FA%96%7B": "https://a.test/p?q=%93%FA%96%7B"}
ALSO_IN_SCOPE = {
    ("/docs/", "https://a.test/docs/?q=1"),
    ("/docs/", "https://a.test/docs/#h"),
    ("/docs/", "http://a.test/docs/"),
    ("/docs/", "https://u:p@a.test/docs/"),
    ("/docs", "https://a.test/docs/"),
    ("/docs", "https://a.test/docs?q=1"),
    ("/docs/index.html", "https://a.test/docs/a.html"),
    ("/docs/index.html", "https://a.test/docs/"),
    ("/docs/index.html", "https://a.test/docs/index.html?q=1"),
    ("/index.html", "https://a.test/a.html"),
    ("/index.html", "https://a.test/"),
}
DIFFERENT_GLOBS = {
    ("/blog", "https://a.test/blog/"),
    ("/**/*.{jpg,png}", "https://a.test/a.png"),
    ("/日本/**", "https://a.test/日本/a"),
    ("", "https://a.test/"),
}
DIFFERENT_PREFIXES = {
    ("https://x.com", "https://x.company.test/"),
    ("https://a.test/", "https://a.test/"),
}


def identity(text):
    return urls.parse(text).url


@pytest.mark.parametrize("case", ORIGINAL["identity"], ids=lambda case: case["input"])
def test_identity_follows_the_original(case):
    address = urls.parse(case["input"])
    if not case["isHTTP"]:
        assert address is None
        return
    assert address.url == REPAIRED_IDENTITY.get(case["input"], case["pagesUrl"])
    assert address.fragment == case["hash"]
    assert urls.parse(case["input"], drop_query=True).url == case["pagesUrlDisableQueries"]


@pytest.mark.parametrize("case", ORIGINAL["scope"])
def test_scope(case):
    repaired = (urls.path_of(case["scope"]), case["target"]) in ALSO_IN_SCOPE
    site = Site([identity(case["scope"])])
    assert site.in_scope(identity(case["target"])) == (case["inScope"] or repaired)


@pytest.mark.parametrize("case", ORIGINAL["excludeGlobs"])
def test_globs(case):
    differs = (case["pattern"], case["url"]) in DIFFERENT_GLOBS
    covered = Exclusions([case["pattern"]], []).cover(identity(case["url"]))
    assert covered == (case["excluded"] != differs)


@pytest.mark.parametrize("case", ORIGINAL["excludeUrlPrefixes"])
def test_prefixes_end_at_a_host_boundary(case):
    differs = (case["prefix"], case["url"]) in DIFFERENT_PREFIXES
    covered = Exclusions([], [case["prefix"]]).cover(identity(case["url"]))
    assert covered == (case["excluded"] != differs)


@pytest.mark.parametrize("case", ORIGINAL["excludeKeywords"])
def test_keywords(case):
    if isinstance(case["skipped"], str):
        with pytest.raises(UsageError, match="not a regular expression"):
            find_keyword(case["html"], [case["keyword"]])
    else:
        assert (find_keyword(case["html"], [case["keyword"]]) is not None) == case["skipped"]


def test_order_is_the_originals_but_truly_natural():
    expected = [url for url in ORIGINAL["sort"]["output"] if not url.endswith("indexes.html")]
    at = expected.index("https://a.test/item-100")
    expected[at : at + 2] = ["https://a.test/item-19", "https://a.test/item-100"]
    numbered = [url for url in expected if url != "https://a.test/a/02.html" and "_x" not in url]
    numbered.remove("https://a.test/a-1")
    numbered.remove("https://a.test/A2")
    given = [url for url in ORIGINAL["sort"]["input"] if url in numbered]
    assert sorted(given, key=natural_key) == numbered


def test_the_request_keeps_the_spelling_of_the_link():
    address = urls.parse("https://user:secret@a.test//p?b=1&flag&a=%7e#top")
    assert address == (
        "https://a.test/p?a=%7E&b=1&flag=",
        "https://a.test//p?b=1&flag&a=%7e",
        "#top",
    )


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com"),
        (" example.com/docs/ ", "https://example.com/docs/"),
        ("日本語.test", "https://xn--wgv71a119e.test"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("localhost:3000/a", "http://localhost:3000/a"),
        ("staging:8443", "https://staging:8443"),
        ("me:secret@example.com", "https://example.com"),
    ],
)
def test_a_url_may_be_typed_without_a_scheme(typed, url):
    assert typed_address(typed).url == url


@pytest.mark.parametrize("typed", ["", "not a url", "ftp://me:secret@a.test/", "/path", "http://"])
def test_a_bad_url_is_named_without_its_password(typed):
    with pytest.raises(UsageError, match="not an http or https URL") as error:
        typed_address(typed)
    assert "secret" not in str(error.value)


def test_only_printable_text_is_decoded_for_people():
    shown = urls.readable("https://a.test/%E7%B7%91%E8%8C%B6%2F%20?q=%93%FA&r=%E2%80%AE")
    assert shown == "https://a.test/緑茶%2F%20?q=%93%FA&r=%E2%80%AE"


REFERENCES = st.text("ab/.:?#&=%+\\ \t茶", max_size=10) | st.sampled_from(
    ["https:x", "http:x", "https:?q", "https://b.test", "//b.test/x", "./?q", "..", "a:b"]
)


@given(REFERENCES, st.sampled_from(["https://a.test/", "https://a.test/d/p.html?x=/y"]))
def test_the_cached_resolver_agrees_with_a_plain_parse(reference, base):
    assert urls.LinkResolver(base).link(reference) == urls.parse(reference, base)


@given(REFERENCES)
def test_a_rows_url_is_its_own_identity(reference):
    address = urls.parse(reference, "https://a.test/d/")
    assert address is None or identity(address.url) == address.url
