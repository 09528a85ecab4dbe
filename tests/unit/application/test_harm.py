"""Each harm is one cause and one error, which stays until it is mended. An edit is neither."""

from dataclasses import replace

import pytest

from nitpicker import AnalysisOptions, FindingState
from tests.support.memory import SITE, World, file, moved, report_of, response, short

NAMES = ("a", "b", "c", "d")
FORM = (
    '<form method="post" action="/send"><label>Mail <input name="mail"></label>'
    '<textarea name="message"></textarea><button>Send</button></form>'
)
TAG = "<script>gtag('config','G-TEST12345')</script>"
FATAL = "Fatal error: Uncaught Error: Call to undefined function f() in /var/www/x.php:12"
PRINTED = "<br><b>Fatal error</b>:  Uncaught Error: f() in /var/www/x.php:12 Stack trace: #0 {main}"
ERROR = "<title>Error</title>"
CRASHED = ERROR + PRINTED
TRACE = 'Traceback (most recent call last):\n  File "app.py", line 3\nKeyError: 1'
NOINDEX = '<meta name="robots" content="noindex">'


def text(name):
    return (
        f"<p>The tea {name} grows high in the hills, and is picked in spring.</p>"
        f"<p>Steep {name} for two minutes, and drink it while it is hot.</p>"
    )


def page(name, body=None, head="", tag=TAG, canonical=None, form=None):
    path = "/" if name == "home" else f"/{name}"
    form = FORM * (name == "c") if form is None else form
    menu = "".join(f'<a href="/{other}">{other}</a> ' for other in ("", *NAMES))
    return (
        f'<title>Tea {name}</title><link rel="canonical" href="{canonical or SITE + path}">'
        f"{head}{tag}<nav>{menu}</nav><main><h1>Tea {name}</h1><p class=date>2 March 2026</p>"
        f"<div class=body>{text(name) if body is None else body}</div>{form}</main>"
        "<footer>The Leaf Shop</footer>"
    )


def pages(names=("home", *NAMES), **changed):
    return {"/" if name == "home" else f"/{name}": page(name, **changed) for name in names}


def robots(rule, agent="Googlebot"):
    return {"/robots.txt": file(f"User-agent: {agent}\nDisallow: {rule}\n", "text/plain")}


def analyze(world, plugins=("links", "seo"), **options):
    analysis = AnalysisOptions(plugins=plugins, workers=0, cache=False, **options)
    return world.service.analyze(world.archive, analysis)


def errors(world, *plugins, **options):
    findings = analyze(world, *plugins, **options).findings
    return [(found.rule, found.state.value) for found in findings if found.is_error]


def open_harm(world, *plugins):
    return [found for found in analyze(world, *plugins).findings if found.is_open_harm]


def harmful(world):
    return [cause.summary for cause in world.result.causes if cause.harmful]


@pytest.fixture
def world():
    world = World(pages() | robots("/none")).crawl(fetch_external=False)
    assert errors(world) == []
    return world


def with_form(old, new):
    return pages("c", form=FORM.replace(old, new))


HARMS = {
    "noindex": ("newly-noindex", "hidden from search", pages("ab", head=NOINDEX)),
    "header": ("newly-noindex", "hidden", {"/a": response(page("a"), x_robots_tag="noindex")}),
    "all noindex": ("site-noindex", "hidden from search", pages(head=NOINDEX)),
    "title": (
        "missing-title",
        "title is gone",
        {"/a": page("a").replace("<title>Tea a</title>", "")},
    ),
    "dead": ("broken-link", "404", {"/a": None}),
    "fatal": ("error-message", "Fatal error: Uncaught", {"/b": CRASHED, "/c": CRASHED}),
    "fatal below": ("error-message", "x.php:12", {"/a": page("a") + PRINTED}),
    "fatal inside": ("error-message", "x.php:12", pages("a", body=f"{text('a')}<p>{FATAL}</p>")),
    "warning": (
        "error-message",
        "Undefined variable",
        pages(head="<b>Warning</b>: Undefined variable $a in <b>/a.php</b> on line <b>3</b><br>"),
    ),
    "trace": ("error-message", "Traceback", {"/a": f"{ERROR}<pre>{TRACE}</pre>"}),
    "node": ("error-message", "TypeError", {"/a": f"{ERROR}<pre>TypeError at f (/a.js:1:2)"}),
    "screen": (
        "error-message",
        "critical error",
        pages("c", body="<p>There has been a critical error on this website.</p>", form=""),
    ),
    "empty": ("lost-text", "main text is gone", pages("abd", body="")),
    "one empty": ("lost-text", "main text is gone", pages("a", body="Loading…")),
    "shortcodes": ("lost-text", "main text is gone", pages("a", body="[vc_row][/vc_row]")),
    "blank": ("lost-text", "main text is gone", {"/c": "<title>Tea c</title>"}),
    "no form": ("lost-form", "form is gone (mail, message)", pages("c", form="")),
    "shortcode": ("lost-form", "form is gone", pages("c", form='<p>[contact-form-7 id="5"]</p>')),
    "no button": ("lost-submit", "no longer be sent", with_form("<button>Send</button>", "")),
    "disabled": ("lost-submit", "no longer be sent", with_form("<button", "<button disabled")),
    "idle": ("lost-submit", "no longer be sent", with_form("<button", "<button type=button")),
    "host": ("form-turned-away", "to b.test", with_form("/send", "https://b.test/send")),
    "formaction": (
        "form-turned-away",
        "to b.test",
        with_form("<button", "<button formaction=https://b.test/"),
    ),
    "canonical": ("canonical-turned-away", "instead", pages("abc", canonical=SITE + "/")),
    "analytics": ("lost-analytics", "G-TEST12345 is gone", pages(tag="")),
    "robots": ("blocked-from-search", "shuts Googlebot out", robots("/b")),
    "robots for all": ("blocked-from-search", "Googlebot, bingbot", robots("/b", "*")),
    "no way on": (
        "cut-off",
        "can no longer be reached",
        {"/": page("home").replace("<a href", "<a name")},
    ),
}


@pytest.mark.parametrize("name", HARMS)
def test_harm_is_one_cause_and_one_error_until_it_is_mended(world, name):
    rule, words, edit = HARMS[name]
    told = world.week(edit)
    assert len(told) == len(harmful(world)) == 1
    assert words in told[0]
    assert errors(world) == errors(world) == [(rule, "new")]

    assert world.week() == []
    result = analyze(world)
    assert not result.reaches("new-error")
    assert [(f.rule, f.harm_since) for f in result.findings if f.is_open_harm] == [(rule, 2)]

    world.week(pages() | robots("/none"))
    assert harmful(world) == []
    assert errors(world) == [(rule, "fixed")]
    report = report_of(world, since=1)
    assert [report.is_mended(cause) for cause in report.causes if cause.harmful] == [True]
    world.week()
    assert errors(world) == []


TUTORIAL = "<p>When a function is missing, PHP stops and prints the following message.</p>"
EDITS = {
    "rewrite": pages("ab", body="<p>We have found better words for it.</p>"),
    "shortened": pages("abd", body="<p>It is a good tea.</p>"),
    "cut down": {f"/{n}": page(n, text(n).partition("</p>")[0]) for n in "abd"},
    "video": pages("a", body='<video src="https://b.test/a.mp4"></video>'),
    "pre": pages("a", body=f"{text('a')}<pre>{FATAL}\n{TRACE}</pre>"),
    "code": pages("a", body=f"{text('a')}<p><code>{FATAL}</code></p>"),
    "sentence": pages("a", body=f"{text('a')}<p>You may see {FATAL} there.</p>"),
    "explained": pages("a", body=f"{text('a')}{TUTORIAL}<p>{FATAL}</p>"),
    "new tutorial": pages("a", body=f"{TUTORIAL}<pre>{FATAL}</pre>"),
    "new page": {"/a": page("a") + '<a href="/e">e</a>', "/e": page("e", f"<pre>{TRACE}</pre>")},
    "form moved": pages("c", form="") | pages("d", form=FORM),
    "form on a new page": pages("c", form='<a href="/e">Write</a>') | pages("e", form=FORM),
    "form embedded": pages("c", form='<iframe src="https://b.test/form"></iframe>'),
    "form rebuilt": pages("c", form=FORM.replace('name="', 'name="new_')),
    "other button": with_form("<button>Send</button>", '<input type="submit" value="Go">'),
    "button outside": pages(
        "c",
        form=FORM.replace("<button>Send</button>", "").replace("<form", "<form id=f")
        + "<button form=f>Send it</button>",
    ),
    "other action": with_form("/send", "https://www.a.test/post"),
    "other id": pages(tag=TAG.replace("TEST", "BEST")),
    "other service": pages(tag='<script src="https://plausible.io/js/script.js"></script>'),
    "id in a file": pages(tag='<script src="/t.js"></script>')
    | {"/t.js": file("gtag('config','G-TEST12345')", "text/javascript")},
    "id off one page": pages("a", tag=""),
    "spelling": pages("a", canonical=f"{SITE}/a/") | {"/a/": moved("/a")},
    "moved": {"/a": moved("/e"), "/e": page("a", canonical=f"{SITE}/e")},
    "robots for others": robots("/", "GPTBot"),
    "robots for no page": robots("/admin", "*"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_ordinary_edit_is_no_harm(world, name):
    assert world.week(EDITS[name])
    assert harmful(world) == open_harm(world) == []


@pytest.mark.parametrize("instead", ["", "<p>There are no events.</p>"])
def test_a_listing_may_empty(instead):
    items = "".join(
        f'<article><h2><a href="/{name}">{name}</a></h2>{text(name)}</article>' for name in "bd"
    )
    world = World(pages() | pages("a", body=items)).crawl()
    assert world.week(pages("a", body=instead))
    assert harmful(world) == []


@pytest.mark.parametrize("start", [PRINTED, ""])
def test_a_crashed_start_page_that_cuts_off_a_small_site_is_one_harm(start):
    site = {"/": page("home").replace('"/c"', '"/a"').replace('"/d"', '"/a"')}
    site |= {"/a": "<title>A</title>", "/b": "<title>B</title>"}
    world = World(site).crawl()
    [told] = world.week({"/": start})
    assert "Most of the site can no longer be reached" in told
    assert len(harmful(world)) == len(open_harm(world)) == 1
    world.week(site)
    assert harmful(world) == open_harm(world) == []


def test_one_post_may_close_its_comments_but_all_may_not():
    world = World(pages(form=FORM)).crawl()
    assert world.week(pages("a", form=""))
    assert harmful(world) == []
    world.week(pages(form=""))
    assert len(harmful(world)) == 1


def test_a_page_that_was_always_so_raises_nothing():
    always = {"head": NOINDEX, "canonical": f"{SITE}/b"}
    world = World(pages() | pages("a", body=PRINTED, **always)).crawl()
    assert world.week(pages("a", body=PRINTED.replace("12", "14"), **always))
    assert harmful(world) == open_harm(world) == []


@pytest.mark.parametrize("outage", [response("No", 403), response("Wait", 429), response("", 500)])
@pytest.mark.parametrize("edit", [{"head": NOINDEX}, {"body": ""}])
def test_harm_stays_open_while_its_page_cannot_be_read(world, edit, outage):
    world.week(pages("a", **edit))
    [first] = open_harm(world)
    world.week({"/a": outage})
    assert (first.id, False) in [(found.id, found.checked) for found in open_harm(world)]
    world.week(pages("a", **edit))
    assert [(found.id, found.state) for found in open_harm(world)] == [(first.id, "open")]


def test_harm_comes_back_with_its_page(world):
    world.week(pages("a", head=NOINDEX))
    analyze(world)
    world.week({"/a": None})
    assert [found.rule for found in open_harm(world)] == ["broken-link"]
    world.week(pages("a", head=NOINDEX))
    assert [(f.rule, f.harm_since) for f in open_harm(world)] == [("newly-noindex", 2)]


def test_harm_done_during_an_outage_is_found(world):
    world.week({"/a": None})
    world.week(pages("a", body=""))
    assert [found.rule for found in open_harm(world)] == ["lost-text"]


def test_what_a_crash_took_along_stays_open_after_the_crash(world):
    world.week({"/c": CRASHED})
    assert errors(world) == [("error-message", "new")]
    world.week(pages("c", form=""))
    assert errors(world) == [("lost-form", "new"), ("error-message", "fixed")]


def test_a_late_analysis_opens_only_the_harm_that_lasts(world):
    world.week(pages("a", head=NOINDEX) | pages("b", body=""))
    world.week(pages("b"))
    world.week()
    assert [(f.rule, f.state, f.harm_since) for f in open_harm(world)] == [
        ("newly-noindex", "new", 2)
    ]


@pytest.mark.parametrize("is_analyzed", [True, False])
def test_pruning_the_run_that_did_the_harm_does_not_close_it(world, is_analyzed):
    world.week(pages("a", body=""))
    if is_analyzed:
        analyze(world)
    world.week()
    world.service.prune(world.archive, 1)
    assert [(f.rule, f.harm_since) for f in open_harm(world)] == [("lost-text", 2)]
    world.week(pages())
    assert errors(world) == [("lost-text", "fixed")]


def test_an_edit_beside_a_harm_is_told_by_itself(world):
    warned = pages(head="<b>Notice</b>: Undefined index in <b>/a.php</b> on line <b>3</b><br>")
    told = world.week({url: html.replace("The Leaf Shop", "") for url, html in warned.items()})
    assert (len(told), len(harmful(world))) == (2, 1)


def test_hiding_a_site_is_one_cause_though_some_pages_were_hidden_already():
    world = World(pages() | pages("ab", head=NOINDEX)).crawl()
    assert len(world.week(pages(head=NOINDEX.replace("noindex", "noindex,nofollow")))) == 1


def test_a_new_search_box_does_not_replace_a_lost_form(world):
    world.week(pages("c", form="", head='<form action="/"><input name="q"></form>'))
    assert [found.rule for found in open_harm(world)] == ["lost-form"]


def test_an_update_of_some_pages_neither_misses_nor_mends(world):
    world.update(pages("ab", body=""), ["/a"])
    assert [list(map(short, found.urls)) for found in open_harm(world)] == [["/a"]]
    world.update(pages("ab"), ["/b"])
    assert errors(world) == [("lost-text", "open")]
    world.update({}, ["/a"])
    assert errors(world) == [("lost-text", "fixed")]


def test_harm_is_one_finding_whichever_analyzers_run():
    world, none = World(pages()).crawl(), ["main-contents"]
    world.week({"/a": None})
    assert errors(world, none) == [("broken-url", "new")]
    world.week()
    assert errors(world) == [("broken-link", "open")]
    world.week()
    assert errors(world, none) == [("broken-link", "open")]
    world.week(pages())
    assert errors(world, none) == [("broken-link", "fixed")]


def test_accepting_one_harm_does_not_accept_the_next(world):
    world.week(pages("a", head=NOINDEX))
    [found] = open_harm(world)
    world.service.accept(world.archive, [found.id], "It is a draft")
    world.week(pages("b", head=NOINDEX))
    assert errors(world) == [("newly-noindex", "new"), ("newly-noindex", FindingState.ACCEPTED)]


@pytest.mark.parametrize("level", ["off", "warning"])
def test_the_users_word_on_a_rule_holds_for_its_harm(world, level):
    world.week({"/a": None} | pages("b", body=""))
    assert errors(world, rules={"broken-link": level, "lost-text": level}) == []


def test_the_harmful_events_of_an_older_archive_open_nothing(world):
    world.week(pages("a", head=NOINDEX))
    with world.store.edit(world.archive, 2**40) as work:
        events = work.log.events(2)
        work.log.remove(2, [event.url for event in events])
        work.log.append([replace(event, harms=()) for event in events])
        work.publish()
    assert events[0].harmful
    assert errors(world) == []
