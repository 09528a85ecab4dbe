"""Redirects, scope, lists, limits and private addresses, on the in-memory adapters."""

from urllib.parse import quote

import pytest

from nitpicker import Credentials, FetchError, Limits, RunRefusedError, SoupReader, create_service
from tests.support.memory import SITE, World, dropped, moved, response, short
from tests.support.server import html


def destination(world, path):
    redirect = world.pages()[path].redirect
    return redirect and short(redirect.destination)


@pytest.fixture
def chain():
    pages = {"/a": moved("/b", 301), "/b": moved("/c", 307), "/c": html("C", "", "/")}
    return World({"/": html("Home", "", "/a", "/c", "/d"), "/d": html("D"), **pages}).crawl()


def test_every_hop_points_at_the_end_and_keeps_its_code_and_order(chain):
    pages = chain.pages()
    assert pages["/a"].redirect == (f"{SITE}/c", f"{SITE}/b", 301, None)
    assert pages["/b"].redirect == (f"{SITE}/c", f"{SITE}/c", 307, None)
    assert len(pages["/c"].links) == 1


def test_a_page_that_becomes_a_redirect_loses_its_content(chain):
    assert chain.update({"/c": moved("/d")}) == dict.fromkeys(["/a", "/b", "/c"], "redirected")
    page = chain.pages()["/c"]
    assert (page.answer, page.meta.title, page.links, chain.snapshot("/c")) == (
        None,
        None,
        (),
        None,
    )
    assert destination(chain, "/a") == "/d"


def test_a_redirect_that_becomes_a_page_loses_its_pointer(chain):
    assert chain.update({"/b": html("B")}) == {"/a": "redirected", "/b": "redirected"}
    assert (destination(chain, "/a"), destination(chain, "/b")) == ("/b", None)


def test_a_failing_hop_still_leads_where_it_led(chain):
    kinds = chain.update({"/": html("Home", "", "/a", "/d"), "/b": dropped})
    assert kinds == {"/": "changed", "/b": "failed"}
    assert (destination(chain, "/a"), chain.pages()["/c"].scraped) == ("/c", True)


def test_a_loop_is_a_bounded_failure_that_names_the_chain(chain):
    kinds = chain.update({"/c": moved("/b")})
    assert (kinds["/b"], kinds["/c"]) == ("failed", "failed")
    error = chain.pages()["/b"].trace.error
    assert error.startswith("redirect loop") and f"{SITE}/b -> {SITE}/c" in error
    assert len(chain.requested()) < 20


def test_an_endless_chain_stops_at_the_limit():
    hops = {f"/{number}": moved(f"/{number + 1}") for number in range(50)}
    world = World({"/": html("", "", "/0"), **hops}).crawl(limits=Limits(max_redirects=3))
    assert "--max-redirects" in world.pages()["/0"].trace.error
    assert world.requested() == ["/", "/0", "/1", "/2", "/3"]


def test_a_redirect_to_another_spelling_of_the_same_url_is_no_redirect():
    pages = {"/p?b=1&a=2": moved("/p?a=2&b=1"), "/p?a=2&b=1": html("P")}
    page = World({"/": html("", "", "/p?b=1&a=2"), **pages}).crawl().pages()["/p?a=2&b=1"]
    assert (page.redirect, page.meta.title) == (None, "P")


def test_a_refresh_is_a_redirect():
    refresh = '<meta http-equiv="refresh" content="0; url=/new">'
    world = World({"/": html("", "", "/old"), "/old": refresh, "/new": html("New")}).crawl()
    assert world.pages()["/old"].redirect == (f"{SITE}/new", f"{SITE}/new", 200, None)


def test_rules_are_applied_to_each_hop():
    world = World(
        {
            "/": html("", "", "/1", "/2", "/3"),
            "/1": moved("/private"),
            "/2": moved("/drafts/x"),
            "/3": moved("https://b.test/"),
            "/robots.txt": response("User-agent: *\nDisallow: /private", 200, "text/plain"),
        }
    ).crawl(excludes=["/drafts/**"], fetch_external=False)
    assert world.requested() == ["/", "/1", "/2", "/3"]
    assert [destination(world, hop) for hop in ("/1", "/2", "/3")] == [
        "/private",
        "/drafts/x",
        "https://b.test",
    ]


def test_a_start_url_is_crawled_at_its_twin():
    www = "https://www.a.test"
    pages = {
        "http://a.test/": moved(f"{www}/"),
        f"{www}/": html("Home", "", "/p"),
        f"{www}/p": html("P"),
    }
    world = World(pages).crawl("http://a.test", fetch_external=False)
    assert world.pages()[f"{www}/p"].is_target
    assert world.update({f"{www}/p": html("Edited")}, ["/p"]) == {f"{www}/p": "changed"}
    assert world.update() == {}


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (None, ["/docs/a", "/docs/index.html", "/docs/sub/b"]),
        (["/blog/"], ["/blog/c", "/docs/a", "/docs/index.html", "/docs/sub/b"]),
        (["/docs/sub/"], ["/docs/index.html", "/docs/sub/b"]),
    ],
)
def test_scope(scope, expected):
    world = World({"/docs/index.html": html("", "", "a", "sub/b", "/blog/c", "/other")})
    world.crawl(f"{SITE}/docs/index.html", scope=scope and [SITE + folder for folder in scope])
    assert world.requested() == expected
    assert not world.pages()["/other"].scraped


def test_a_list_reads_its_pages_in_full_and_their_links_for_titles():
    pages = {"/a": html("A", "", "/b", "/c"), "/old": moved("/b"), "/b": html("B", "", "/a")}
    world = World(pages | {"/c": html("C", "", "/far")}).crawl([f"{SITE}/old", f"{SITE}/a"])
    assert {path for path, page in world.pages().items() if page.is_target} == {"/a", "/b"}
    assert world.requested() == ["/a", "/b", "/c", "/old"]
    assert world.update({"/b": html("B2", "", "/a"), "/c": html("C2")}) == {
        "/b": "changed",
        "/c": "changed",
    }
    assert world.snapshot("/c") is None


def test_queries_can_be_dropped():
    world = World({"/": html("", '<img src="/i?id=1">', "/p?a=1", "/p?a=2")}).crawl(
        disable_queries=True
    )
    assert world.requested() == ["/", "/i?id=1", "/p"]


def test_a_first_crawl_that_gets_no_answer_saves_nothing():
    world = World({"/": dropped})
    with pytest.raises(RunRefusedError, match="dropped"):
        world.crawl()
    assert world.store.archives == {}


def test_a_repeating_path_is_a_trap_but_a_real_one_is_not():
    pages = {"/" + "products/" * depth: html("", "", "products/") for depth in range(1, 30)}
    world = World({"/": html("", "", "products/", "/img/img/img/a.png"), **pages}).crawl()
    assert "crawler trap" in world.pages()["/" + "products/" * 6].skip_reason
    assert "crawler trap" in world.result.warnings[0]
    assert "/img/img/img/a.png" in world.requested() and world.result.complete


def test_an_overlong_url_is_recorded_and_not_requested():
    world = World({"/": html("", "", "/" + "x" * 100)}).crawl(limits=Limits(max_url_length=100))
    assert "--max-url-length" in world.pages()["/" + "x" * 100].skip_reason
    assert world.requested() == ["/"]


LADDER = {"/": html("", "", "/1")} | {f"/{n}": html("", "", f"/{n + 1}") for n in range(1, 5)}


@pytest.mark.parametrize("limits", [Limits(max_pages=3), Limits(max_depth=2)])
def test_a_limit_cuts_a_run_short_and_marks_nothing_unlinked(limits):
    world = World(LADDER).crawl(limits=limits)
    assert world.requested() == ["/", "/1", "/2"]
    assert "--max-" in world.pages()["/3"].skip_reason
    assert (world.update(), world.requested()) == ({}, ["/", "/1", "/2"])
    assert "--max-" in world.result.warnings[0]
    wider = Limits(max_pages=1_000_000, max_depth=9)
    assert world.update(limits=wider) == dict.fromkeys(["/3", "/4", "/5"], "added")
    before = world.pages()
    assert world.update() == {}
    assert (world.pages(), world.result.complete) == (before, False)


def test_under_a_page_limit_an_update_sees_the_stored_pages_first():
    world = World({"/": html("", "", "/a", "/b", "/c"), "/a": html(), "/b": html(), "/c": html()})
    world.crawl(limits=Limits(max_pages=3), parallels=1)
    assert world.update({"/": html("", "", "/new", "/c", "/b", "/a")}) == {"/": "changed"}
    assert world.requested() == ["/", "/a", "/b"]


def test_the_services_limits_hold_for_every_run_that_sets_none():
    world = World(LADDER)
    world.service = create_service(
        fetcher=world.fetcher, store=world.store, limits=Limits(max_pages=2, timeout=7)
    )
    assert world.crawl().requested() == ["/", "/1"]
    assert world.update(limits=Limits(max_pages=3)) == {"/2": "added"}
    assert {request.timeout for request in world.fetcher.requests} == {7}


LOGOUTS = [
    *("/logout", "/account/sign-out/", "/wp-login.php?action=logout&_wpnonce=1", "/Logoff.aspx"),
    *("/users/sign_out", "/w/Special:UserLogout", "/my/customer-logout/", "/?logout=1"),
]


@pytest.mark.parametrize("link", LOGOUTS)
def test_a_logout_link_is_skipped_while_we_hold_a_session(link):
    article, session = "/help/logout-button-design", Credentials(cookies=["s=1"])
    world = World({"/": html("", f'<img src="{link}">', link, "/go", article), "/go": moved(link)})
    assert world.crawl(credentials=session).requested() == ["/", "/go", article]
    [skipped] = [page for page in world.pages().values() if page.skip_reason]
    assert "--follow-logout" in skipped.skip_reason
    world.update(credentials=session, follow_logout=True)
    assert link in world.requested()
    world.update()
    assert link in world.requested()


@pytest.mark.parametrize(
    ("groups", "agent", "allowed"),
    [
        ({"Python": "/a", "Nit": "/a", "Nitpicker-News": "/a", "*": "/b"}, None, ["/a"]),
        ({"nitpicker/0.4": "/a", "*": "/b"}, None, ["/b"]),
        ({"Nitpicker": "/a", "NITPICKER/2": "/b"}, None, []),
        ({"Googlebot": "/a", "Google": "/b"}, "Mozilla/5.0 (compatible; Googlebot/2.1)", ["/b"]),
    ],
)
def test_a_robots_group_applies_by_its_whole_product_token(groups, agent, allowed):
    rules = "".join(f"User-agent: {name}\rDisallow: {path}\r" for name, path in groups.items())
    world = World(
        {"/": html("", "", "/a", "/b"), "/robots.txt": response(rules, 200, "text/plain")}
    )
    assert world.crawl(user_agent=agent).requested() == ["/", *allowed]


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-8"])
@pytest.mark.parametrize("escaped", [False, True])
def test_robots_paths_match_by_octets(encoding, escaped):
    secret, public = (quote(word, encoding=encoding) for word in ("/秘密だ", "/公開だ"))
    rule = secret.encode() if escaped else "/秘密だ".encode(encoding)
    robots = response(b"User-agent: *\nDisallow: " + rule, 200, "text/plain")
    world = World({"/": html("", "", secret, public), "/robots.txt": robots}).crawl()
    assert world.requested() == ["/", public]


@pytest.mark.parametrize(
    ("encoding", "written", "sent"),
    [
        ("EUC-JP", b"\xad\xa1\xa1\xc1", "%AD%A1%A1%C1"),
        ("Shift_JIS", b"\xee\xe0\x81\x60\xb1", "%FB%FC%81%60%B1"),
        ("Shift_JIS", b"&#x1F375;", "%26%23127861%3B"),
        ("windows-1252", b"\x80\xe9", "%80%E9"),
    ],
)
def test_a_query_is_sent_in_the_pages_encoding(encoding, written, sent):
    page = response(b'<a href="/s?q=%b">s</a>' % written, 200, f"text/html; charset={encoding}")
    assert World({"/": page}).crawl().requested() == ["/", f"/s?q={sent}"]


@pytest.mark.parametrize(
    ("content", "target"),
    [
        *(("5;URL=", None), ("5 ;", None), ("5", None), ("0; url=''", None), ("5x;/t", None)),
        *((".5;URL=/t", "/t"), ("0 , url = '/t'x", "/t"), ("1 /t", "/t"), ("11;url=/t", None)),
    ],
)
def test_a_refresh_is_read_as_a_browser_reads_it(content, target):
    page = f'<meta http-equiv="refresh" content="{content}">'
    world = World({"/": html("", "", "/dir/p"), "/dir/p": page}).crawl()
    assert destination(world, "/dir/p") == target


@pytest.mark.parametrize("end", ["<meta", "<META"])
def test_a_body_that_ends_inside_a_tag_is_read(end):
    assert World({"/": response(f"<title>A</title>{end}")}).crawl().pages()["/"].meta.title == "A"


def test_a_page_that_breaks_the_reader_fails_alone():
    class Fragile(SoupReader):
        def soup(self, html):
            return super().soup(html) if "fine" in html else 1 / 0

    world = World({"/": html("fine", "", "/p"), "/p": html("other")})
    world.service = create_service(fetcher=world.fetcher, store=world.store, reader=Fragile())
    assert "cannot be read (ZeroDivisionError" in world.crawl().pages()["/p"].trace.error


def test_a_host_that_asks_for_an_hour_gets_no_more_requests():
    paths = [f"/{number}" for number in range(50)]
    world = World(
        {"/": html("", "", *paths)} | dict.fromkeys(paths, response("", 429, retry_after="3600"))
    )
    assert len(world.crawl(parallels=2, retry=3).requested()) <= 3
    assert "asks us to wait 3,600 s" in world.result.warnings[0]


PRIVATE = [
    "http://127.0.0.1:8080/x",
    "http://localhost/x",
    "http://169.254.169.254/x",
    "http://[::ffff:a00:1]/x",
    "http://intranet.test/x",
]


@pytest.mark.parametrize("url", PRIVATE)
def test_a_public_site_cannot_send_us_to_a_private_address(url):
    pages = {"/": html("", f'<img src="{url}.png">', url, "/go"), "/go": moved(f"{url}2")}
    world = World(pages, addresses={"intranet.test": ["8.8.8.8", "10.0.0.1"]}).crawl()
    assert {short(request.url) for request in world.fetcher.requests} == {
        *("/", "/go", "/robots.txt", "/sitemap.xml")
    }
    assert "--allow-private" in world.pages()[url].skip_reason


@pytest.mark.parametrize(
    ("addresses", "options"),
    [
        ({}, {"allow_private": True}),
        ({}, {"scope": ["http://10.0.0.1/"]}),
        ({"a.test": ["192.168.0.2"]}, {}),
    ],
)
def test_a_private_address_is_followed_when_allowed_in_scope_or_at_home(addresses, options):
    world = World({"/": html("", "", "http://10.0.0.1/x")}, addresses=addresses).crawl(**options)
    assert "http://10.0.0.1/x" in world.requested()


def test_credentials_go_to_the_start_origin_its_https_form_and_the_scope():
    trusted = ["http://a.test/", "https://a.test/x", "https://cdn.test/x"]
    others = ["http://a.test:81/x", "https://www.a.test/x", "https://b.test/x", "http://cdn.test/x"]
    world = World({"http://a.test/": html("", "", *trusted, *others)})
    secrets = Credentials(headers={"X-Key": "k"}, cookies=["s=1"])
    world.crawl("http://me:p%40ss@a.test/", credentials=secrets, scope=["https://cdn.test/"])
    sent = {request.url: request.headers for request in world.fetcher.requests}
    for url in trusted:
        assert [sent[url][name] for name in ("authorization", "x-key", "cookie")] == [
            *("Basic bWU6cEBzcw==", "k", "s=1")
        ]
    for url in others:
        assert set(sent[url]) == {"user-agent", "accept"}


def test_a_password_in_a_listed_url_never_goes_to_another_host():
    world = World({}).crawl([f"{SITE}/a", "https://me:secret@z.test/b"])
    assert not any("authorization" in request.headers for request in world.fetcher.requests)


def test_a_hanging_external_link_gets_a_second_try_only_if_it_was_fine():
    def hanging(_request):
        raise FetchError("timed out after 30 s (--timeout)")

    link = "https://b.test/x"
    world, tries = World({"/": html("", "", link), link: html()}).crawl(retry=3), []
    for _ in range(2):
        world.update({link: hanging})
        tries.append(sum(request.url == link for request in world.fetcher.requests))
    assert tries == [2, 1]


def test_a_dead_external_host_is_given_up_on():
    links = [f"https://dead.test/{number}" for number in range(40)]
    world = World({"/": html("", "", *links)} | dict.fromkeys(links, dropped)).crawl()
    assert world.result.counts.failed == 40
    assert len(world.requested()) < 15
