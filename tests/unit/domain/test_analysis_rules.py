"""The built-in analyzers' rules, on the in-memory adapters."""

import json
import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from nitpicker import AnalysisOptions, FetchError
from nitpicker.adapters.analysis.document import Document
from nitpicker.domain.analysis.catalogue import RULES
from nitpicker.domain.analysis.rules.markup import display_width
from nitpicker.domain.archive.page import Snapshot
from tests.support.memory import SITE, World, dropped, moved, response, short

PROSE = "Green tea is picked in spring, steamed, rolled and dried. " * 3


def page(body="", head="", title=None, description=None, lang=' lang="en"'):
    """A page that breaks no rule, unless its arguments do."""
    title = f"Page {abs(hash((body, head)))}" if title is None else title
    description = f"About {title}" if description is None else description
    return (
        f"<!doctype html><html{lang}><head><title>{title}</title>{head}"
        f'<meta name="description" content="{description}"></head><body><h1>Tea</h1>{body}'
    )


def to(*hrefs):
    return "".join(f'<a href="{href}">to {href}</a>' for href in hrefs)


def site(pages):
    """Crawl these pages, with a home page that links to each."""
    return World({"/": page(to(*pages)), **pages}).crawl()


def analyze(world, name, **options):
    analysis = AnalysisOptions(plugins=[name], config={name: options}, workers=0)
    return world.service.analyze(world.archive, analysis)


def found(world, name, **options):
    return sorted((short(v.url), v.rule) for v in analyze(world, name, **options).violations)


def cells(world, name, **options):
    analyze(world, name, **options)
    table = json.loads(world.store.archives[world.archive].analysis["table.json"])
    return {short(url): row for url, row in table["data"].items()}


def failing(message):
    def fail(_request):
        raise FetchError(message)

    return fail


def test_a_broken_link_names_its_page_text_and_target_once():
    link = '<a href="/お茶">緑茶 &lt;new&gt;</a>'
    [violation] = analyze(World({"/": page(link * 2)}).crawl(), "links").violations
    assert (violation.url, violation.rule, violation.severity) == (SITE, "broken-link", "error")
    assert violation.message == f'The link "緑茶 <new>" to {SITE}/お茶 is broken: 404 Not Found'
    assert violation.code == link


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        (response(), None),
        (moved("https://b.test/fine"), None),
        (response(status=404), "broken-external-link"),
        (response(status=500), "unverified-link"),
        (response(status=503), "unverified-link"),
        (failing("the host name does not resolve"), "broken-external-link"),
        (response(status=400), "unverified-link"),
        (response(status=401), "unverified-link"),
        (response(status=403), "unverified-link"),
        (response(status=429), "unverified-link"),
        (response(status=999), "unverified-link"),
        (response(status=503, cf_mitigated="challenge"), "unverified-link"),
        (failing("timed out after 30 s (--timeout)"), "unverified-link"),
    ],
)
def test_blocked_is_not_broken(reply, rule):
    pages = {"/": page(to("https://b.test/x")), "https://b.test/x": reply}
    world = World(pages | {"https://b.test/fine": response()}).crawl()
    assert found(world, "links") == ([("/", rule)] if rule else [])


@pytest.mark.parametrize(
    ("robots", "rule"),
    [
        (response(status=429), "unverified-link"),
        (response(status=500), "unverified-link"),
        (response(status=404), "broken-external-link"),
        (failing("connection refused"), "broken-external-link"),
    ],
)
def test_trouble_with_another_hosts_robots_txt_breaks_no_link(robots, rule):
    world = World({"/": page(to("https://b.test/x")), "https://b.test/robots.txt": robots}).crawl()
    assert found(world, "links") == [("/", rule)]


def test_links_that_were_not_requested_are_counted_and_not_judged():
    world = World({"/": page(to("https://b.test/", "/drafts/a"))})
    result = analyze(world.crawl(fetch_external=False, excludes=["/drafts/**"]), "links")
    assert not result.violations
    assert result.notes == ("links: linked URLs not judged, since they were not requested: 2",)


def test_redirect_chains_loops_and_dead_ends():
    redirects = {"/one": "/end", "/two": "/one", "/a": "/b", "/b": "/a", "/dead": "/nowhere"}
    pages = {"/": page(to("/one", "/two", "/a", "/dead")), "/end": page()}
    world = World(pages | {path: moved(target) for path, target in redirects.items()}).crawl()
    messages = {v.rule: v.message for v in analyze(world, "links").violations}
    assert messages.keys() == {
        "redirect-chain",
        "redirect-loop",
        "broken-link",
        "permanent-redirect",
    }
    assert messages["redirect-chain"].endswith(f"takes 2 redirects: {SITE}/one -> {SITE}/end")
    assert f"{SITE}/a -> {SITE}/b -> {SITE}/a" in messages["redirect-loop"]
    assert messages["broken-link"].endswith(f"404 Not Found at {SITE}/nowhere")


def test_fragments():
    fine = ["/t#id", "/t#name", "/t#緑茶", "/t#top", "/t#", "/t#:~:text=a", "/t#/route", "/old#id"]
    target = page('<p id="id"><a name="name"></a><p id="緑茶"><template><p id="inert"></template>')
    missing = ["/t#ID", "/t#inert", "/old#none", "#here"]
    pages = {
        "/t": target,
        "/old": moved("/t", 302),
        "/f.pdf": response(content_type="application/pdf"),
    }
    world = World({"/": page(to(*fine, *missing, "/f.pdf#p2")), **pages}).crawl()
    violations = analyze(world, "links").violations
    assert [re.search('"to (.*?)"', v.message)[1] for v in violations] == missing
    assert {v.rule for v in violations} == {"missing-fragment"}


def test_resources_and_mixed_content():
    insecure = '<img alt="" src="http://b.test/i.png"><a href="http://b.test/i.png">a link</a>'
    upgrade = "upgrade-insecure-requests"
    world = site(
        {
            "/broken": page('<script src="/none.js"></script><img alt="" src="/denied.png">'),
            "/mixed": page(insecure),
            "/meta": page(insecure, f"<meta http-equiv=Content-Security-Policy content={upgrade}>"),
            "/header": response(page(insecure), content_security_policy=upgrade),
        }
    )
    world.update({"http://b.test/i.png": response(), "/denied.png": response(status=403)})
    assert found(world, "links") == [
        ("/broken", "broken-resource"),
        ("/broken", "unverified-resource"),
        ("/mixed", "mixed-content"),
    ]


def test_a_listed_page_is_broken_with_no_link_to_blame():
    world = World({"/a": page()}).crawl([f"{SITE}/a", f"{SITE}/b"])
    assert found(world, "links") == [("/b", "broken-page")]


def test_a_failed_page_is_read_as_it_last_answered_and_links_to_it_say_why():
    world = site({"/hub": page(to("/none"))})
    world.update({"/hub": dropped})
    result = analyze(world, "links")
    assert [short(v.url) for v in result.violations] == ["/", "/hub"]
    assert result.violations[0].message.endswith("is broken: the connection was dropped")
    assert "failing or refusing pages, analyzed as they last answered: 1" in result.notes


def test_unreached_pages_and_error_pages_get_no_seo_findings():
    world = site({"/left": "<p>bare", "/error": response("<p>bare", 404)})
    world.update({"/": page(to("/error"))})
    result = analyze(world, "seo")
    assert (result.violations, result.pages) == ((), 1)
    assert "pages left out, since the last run did not reach them: 1" in result.notes
    assert cells(world, "main-contents").keys() == {"/", "/error"}


@pytest.mark.parametrize(
    ("html", "rules"),
    [
        (page(), []),
        (page(title=" ", description="d"), ["missing-title"]),
        (page(description=""), ["missing-description"]),
        (page(head='<meta name="robots" content="noindex">', description=""), ["site-noindex"]),
        (page(title="a" * 60), []),
        (page(title="a" * 61), ["long-title"]),
        (page(title="茶" * 30), []),
        (page(title="茶" * 31), ["long-title"]),
        (page(description="茶" * 81), ["long-description"]),
        (page("<p>" + "茶" * 5000), []),
        (page(lang=""), ["missing-lang"]),
        (page().replace("h1", "p"), ["missing-h1"]),
        (page("<h1>Again</h1>"), ["multiple-h1"]),
        (page("<div hidden><h1>Again</h1></div>"), []),
        (page("<h2> </h2>"), ["empty-heading"]),
        (page('<h2><img src="data:," alt="Logo"></h2>'), []),
        (page("<h3>Deep</h3>"), ["skipped-heading-level"]),
        (page("<main><h2>a</h2></main><footer><h5>b</h5></footer>"), []),
        (page('<img src="data:,">'), ["missing-alt"]),
        (page('<img alt=""><img role="presentation"><noscript><img src="/pixel"></noscript>'), []),
    ],
)
def test_seo_of_one_page(html, rules):
    assert [rule for _, rule in found(World({"/": html}).crawl(), "seo")] == rules


def test_the_widths_are_options():
    world = World({"/": page(title="a" * 61)}).crawl()
    assert found(world, "seo", maxTitleWidth=70) == []


@pytest.mark.parametrize(
    ("text", "width"),
    [("tea", 3), ("緑茶", 4), ("ﾁｬ", 2), ("か\u3099", 2), ("①茶", 4), ("café — thé", 10)],
)
def test_display_width(text, width):
    assert display_width(text) == width


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def hreflang(**versions):
    return "".join(
        f'<link rel="alternate" hreflang="{code.replace("_", "-")}" href="{href}">'
        for code, href in versions.items()
    )


def test_duplicates():
    versions = hreflang(en_us="/us", en_gb="/gb")
    world = site(
        {
            "/a": page("a", title="Same", description="a"),
            "/b": page("b", title="Same", description="b"),
            "/c": page("c", description="Same"),
            "/d": page("d", description="Same"),
            "/copy1": page(PROSE),
            "/copy2": page(PROSE),
            "/print": page(PROSE, canonical("/copy1")),
            "/hidden": response(page(PROSE), x_robots_tag="googlebot: noindex"),
            "/us": page(PROSE + "!", versions),
            "/gb": page(PROSE + "!", versions),
        }
    )
    assert found(world, "seo") == [
        ("/a", "duplicate-title"),
        ("/b", "duplicate-title"),
        ("/c", "duplicate-description"),
        ("/copy1", "duplicate-content"),
        ("/copy2", "duplicate-content"),
        ("/d", "duplicate-description"),
    ]


def test_a_staging_site_whose_canonicals_name_production_is_still_checked():
    world = site({"/a": page(head=canonical("https://live.test/a"), description="")})
    world.update({"https://live.test/a": page()})
    assert found(world, "seo") == [("/a", "missing-description")]


def test_canonicals_and_noindex():
    noindex = '<meta name="robots" content="noindex">'
    world = site(
        {
            "/self": page(head=canonical("/self#top")),
            "/two": response(page(head=canonical("/two")), link='</self>; rel="canonical"'),
            "/file": page(head=canonical("file:///a.html")),
            "/old": moved("/self"),
            "/gone": response(status=404),
            "/noindex": page(head=noindex),
            "/to-old": page(head=canonical("/old")),
            "/to-gone": page(head=canonical("/gone")),
            "/to-noindex": page(head=canonical("/noindex")),
            "/to-to": page(head=canonical("/to-old")),
            "/both": page(head=noindex + canonical("/self")),
        }
    )
    sitemap = f"<urlset><url><loc>{SITE}/noindex</loc></url></urlset>"
    world.update({"/sitemap.xml": response(sitemap, content_type="text/xml")})
    assert found(world, "seo") == [
        ("/both", "noindex-with-canonical"),
        ("/file", "invalid-canonical"),
        ("/noindex", "noindex-in-sitemap"),
        *((f"/to-{name}", "bad-canonical-target") for name in ("gone", "noindex", "old", "to")),
        ("/two", "conflicting-canonicals"),
    ]


def test_hreflang():
    pair = hreflang(en="/en", ja="/ja", x_default="/en", zh_Hant_TW="https://b.test/zh")
    world = site(
        {
            "/en": page("en", pair),
            "/ja": page("ja", pair),
            "https://b.test/zh": page("zh"),
            "/code": page(head=hreflang(jp="/code")),
            "/lonely": page(head=hreflang(ja="/ja")),
            "/gone": response(status=404),
            "/to-gone": page(head=hreflang(fr="/gone")),
            "/twice": page(head=hreflang(de="/twice") + hreflang(de="https://b.test/zh")),
        }
    )
    assert found(world, "seo") == [
        ("/code", "invalid-hreflang"),
        ("/lonely", "missing-hreflang-return"),
        ("/to-gone", "bad-hreflang-target"),
        ("/twice", "conflicting-hreflang"),
    ]


def test_main_contents():
    table = "<table><thead><tr><th>a<th>b</thead><tr><td colspan=2>c</table>"
    body = (
        f'<div class="content">side</div><main><h2>緑 茶</h2><img><script>x</script>{table}</main>'
    )
    world = site({"/main": page(body), "/named": page('<p id="contents">four')})
    rows = cells(world, "main-contents")
    assert rows["/main"] == {
        "wordCount": {"value": 5},
        "headings": {"value": 1},
        "images": {"value": 1},
        "table": {"value": 1, "note": "| r | c | h | f | m |\n|  2|   2 | o | x | o |"},
    }
    assert rows["/named"]["wordCount"] == {"value": 4}
    assert rows["/"]["wordCount"] == {"value": 0, "note": "no main content found"}
    chosen = cells(world, "main-contents", mainContentSelector=".content")
    assert chosen["/main"]["wordCount"] == {"value": 4}


def test_search():
    body = '<main>pot, pot<img alt="Pot" class="pot"><!--pot--><script>pot</script></main><p>pot'
    world = World({"/": page(body)}).crawl()
    row = cells(world, "search", keywords=["pot", "/pot/i"], selectors=["img", "table"])["/"]
    values = {key: cell["value"] for key, cell in row.items()}
    assert values == {"keyword:pot": 2, "keyword:/pot/i": 3, "selector:img": True}
    assert cells(world, "search", keywords=["pot"], scope="main") == {
        "/": {"keyword:pot": {"value": 1}}
    }


@pytest.mark.parametrize(
    "html",
    [
        "<title>a &amp; b</title><p class='x y' hidden>one<p>two<br>three<!-- c -->",
        "<table>stray<tr><td>a<td><b>b<i>c</b>d</i></table></body></html><p>late",
        "<ul><li>a<li><a href=x>b<div>c</a>d</ul><svg><title>t</title><path d='M0'/></svg>",
    ],
)
def test_analyzers_get_the_tree_that_html5lib_builds(html):
    assert str(Document(Snapshot.of(html)).soup()) == str(BeautifulSoup(html, "html5lib"))


def test_a_deeply_nested_page_is_analyzed():
    world = World({"/": page("<main>" + "<div>" * 3000 + "deep")}).crawl()
    assert cells(world, "main-contents")["/"]["wordCount"] == {"value": 4}


def test_the_manual_lists_every_rule_with_its_severity():
    manual = (Path(__file__).parents[3] / "docs" / "rules.md").read_text(encoding="utf-8")
    for rule in RULES.values():
        assert f"| `{rule.name}` | {rule.severity} |" in manual
    assert len(re.findall(r"^\| `", manual, re.MULTILINE)) == len(RULES)


@pytest.mark.parametrize(
    ("href", "is_invalid"),
    [
        *((href, True) for href in ("http://", "htp://host/a", "ttps://host", "https://a b/")),
        *((href, True) for href in ("http://http://host", "file:///C:/a", "localhost:3000/a")),
        *((href, False) for href in ("tel:03-1", "mailto:a@b.test", "line://ti/p/", "ftp://a/")),
        *((href, False) for href in ("javascript:void(0)", "/?a:b", "itms-apps://a", "sms:")),
    ],
)
def test_invalid_links(href, is_invalid):
    world = World({"/": page(to(href))}).crawl(fetch_external=False, disable_queries=True)
    assert found(world, "links") == [("/", "invalid-link")] * is_invalid


@pytest.mark.parametrize(
    ("start", "href", "is_found"),
    [
        ("https://www.shop.example", "http://localhost:8000/a", True),
        ("https://www.shop.example", "http://192.168.0.2/", True),
        ("https://www.shop.example", "https://dev.shop.example/", True),
        ("https://www.shop.example", "https://shop-staging.agency.example/", True),
        ("https://www.shop.example", "https://dev.other.example/", False),
        ("https://www.shop.example", "https://devices.shop.example/", False),
        ("https://staging.shop.example", "http://localhost:8000/", False),
        ("http://127.0.0.1", "http://localhost:8000/", False),
    ],
)
def test_links_to_staging(start, href, is_found):
    world = World({start: page(to(href))}).crawl(start, fetch_external=False)
    assert found(world, "links") == [(start, "link-to-staging")] * is_found


@pytest.mark.parametrize(
    ("html", "rules"),
    [
        (page(title="Page not found | Shop"), ["soft-404"]),
        (page(title="404"), ["soft-404"]),
        (page().replace("Tea", "お探しのページは見つかりませんでした。"), ["soft-404"]),
        (page(title="How to fix 404 Not Found errors"), []),
        (page('<script type="application/ld+json">{"a": 1,}</script>'), ["invalid-json-ld"]),
        (page('<script type="application/ld+json"><!-- {"a": 1} --></script>'), []),
    ],
)
def test_soft_404s_and_structured_data(html, rules):
    assert [rule for _, rule in found(World({"/": html}).crawl(), "seo")] == rules


def test_most_of_the_site_is_noindex():
    hidden = {f"/{n}": page(str(n), '<meta name="robots" content="noindex">') for n in range(2)}
    assert found(site(hidden), "seo") == [("/0", "site-noindex"), ("/1", "site-noindex")]
    assert found(site(hidden | {"/a": page("a")}), "seo") == []


def test_sitemap_entries():
    entries = ("/", "/fine", "/gone", "/old", "/alone")
    listed = "".join(f"<url><loc>{SITE}{path}</loc></url>" for path in entries)
    pages = {"/": page(to("/fine", "/gone", "/old")), "/fine": page(), "/old": moved("/fine", 302)}
    pages["/sitemap.xml"] = response(f"<urlset>{listed}</urlset>", content_type="text/xml")
    assert found(World(pages).crawl(), "links") == [
        ("/", "broken-link"),
        ("/alone", "orphan-sitemap-entry"),
        ("/gone", "broken-sitemap-entry"),
        ("/old", "redirected-sitemap-entry"),
    ]
