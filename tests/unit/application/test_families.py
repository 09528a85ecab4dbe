"""Faults that name different URLs and have one fix are one finding."""

import pytest

from tests.support.memory import SITE, World, file, short
from tests.unit.application.test_findings import analyze, analyzed, listed, page, states, week
from tests.unit.domain.test_analysis_rules import PROSE, to

LANGUAGES = ("en", "de", "pt-br")
TEAS = ("Sencha", "Matcha", "Bancha")
PICTURE = file("", "image/png")


def site(bodies, **template):
    """Only the home page has a menu."""
    pages = {path: page(path, body, paths=(), **template) for path, body in bodies.items()}
    return pages | {"/": page("/", paths=list(bodies))}


def manual(body, languages=LANGUAGES):
    return site(
        {f"/{lang}/{name}": body if name == "a" else "" for lang in languages for name in "ab"}
    )


def wiki(teas=TEAS):
    return site({f"/wiki/{tea}": to(f"/w?title=Talk:{tea}&redlink=1") for tea in teas})


def as_an_older_release_left_it(world):
    ledger = world.store.archives[world.archive].ledger
    ledger.entries = [entry._replace(family="") for entry in ledger.entries]


def test_the_same_fault_in_each_language_is_one_finding_that_names_them_all():
    findings = listed(analyzed(manual(to("dead", "other", "b#lost"))))
    assert states(findings) == [
        ("open", rule, 3) for rule in ("broken-link", "broken-link", "missing-fragment")
    ]
    [dead] = [found for found in findings if "/dead" in found.message]
    said = " ".join([dead.message, *(fault.message for fault in dead.alike)])
    assert all(f"{SITE}/{language}/dead" in said for language in LANGUAGES)


def test_short_folders_with_other_pages_are_no_languages():
    bodies = {"/js/a": to("dead"), "/js/b": "", "/db/c": to("dead"), "/db/d": ""}
    assert states(listed(analyzed(site(bodies)))) == [("open", "broken-link", 1)] * 2


def test_untranslated_copies_are_one_finding_and_other_copies_are_not():
    copies = {f"/{lang}/{name}": name for lang in LANGUAGES for name in "abc"} | {
        "/x": "x",
        "/y": "x",
    }
    pages = {path: page(name, PROSE, paths=()) for path, name in copies.items()}
    findings = listed(analyzed(pages | {"/": page("/", paths=list(pages))}))
    assert states(findings) == [("open", "duplicate-content", 2), ("open", "duplicate-content", 9)]


def test_a_page_that_is_lost_in_one_more_language_is_news():
    pages = manual(to("c"))
    world = analyzed(pages | {"/en/c": page("/en/c", paths=())})
    assert week(world, {"/en/c": None}, "links") == [
        ("new", "broken-link", 1),
        ("open", "broken-link", 2),
    ]
    assert week(world, {}, "links") == [("open", "broken-link", 3)]


def test_a_family_keeps_its_id_until_its_last_fault_is_mended():
    world = analyzed(manual(to("dead")))
    [before] = listed(world)
    for left, language in zip((2, 1, 0), sorted(LANGUAGES), strict=True):
        world.update({f"/{language}/a": page(f"/{language}/a", paths=())})
        [found] = analyze(world).findings
        assert (found.id, found.state, len(found.urls)) == (
            before.id,
            "open" if left else "fixed",
            left or 1,
        )


def test_a_templates_link_is_one_finding_that_new_articles_join():
    world = analyzed(wiki())
    [before] = listed(world)
    assert week(world, wiki(("Assam", *TEAS))) == [("open", "broken-link", 4)]
    assert listed(world)[0].id == before.id


def test_a_few_missing_files_of_a_pattern_that_mostly_works_stay_apart():
    pages = site({f"/item/{n}": to(f"/manual/{n}.pdf") for n in range(8)})
    manuals = {f"/manual/{n}.pdf": file("", "application/pdf") for n in range(3, 8)}
    assert states(listed(analyzed(pages | manuals))) == [("open", "broken-link", 1)] * 3


def test_an_accepted_family_covers_those_that_join_it_until_it_is_reopened():
    world = analyzed(wiki())
    key = listed(world)[0].id
    world.service.accept(world.archive, [key], reason="Nobody talks")
    assert week(world, wiki(("Assam", *TEAS))) == [("accepted", "broken-link", 4)]
    world.service.reopen(world.archive, [key])
    assert week(world, wiki(("Assam", "Uva", *TEAS))) == [("open", "broken-link", 5)]


@pytest.mark.parametrize(
    ("accepted", "regrouped", "grown"),
    [
        (0, [("open", 3)], [("open", 4)]),
        (1, [("accepted", 1), ("open", 2)], [("accepted", 1), ("open", 3)]),
        (3, [("accepted", 3)], [("accepted", 3), ("new", 1)]),
    ],
)
def test_regrouping_makes_nothing_new_fixed_or_accepted(accepted, regrouped, grown):
    world = analyzed(wiki())
    as_an_older_release_left_it(world)
    ids = [found.id for found in listed(world)]
    assert len(ids) == 3
    for key in ids[:accepted]:
        world.service.accept(world.archive, [key], reason="Known")
    assert [(state, n) for state, _, n in week(world)] == regrouped
    assert {found.id for found in listed(world)} <= set(ids)
    assert [(state, n) for state, _, n in week(world, wiki(("Assam", *TEAS)))] == grown


def test_the_sizes_of_a_missing_picture_are_one_finding():
    def showing(*names):
        return site({"/a": "".join(f'<img alt="" src="/{name}">' for name in names)})

    world = analyzed(showing("pot.jpg", "pot-300x200.jpg", "pot-2.jpg"))
    assert states(listed(world)) == [("open", "broken-resource", 1)] * 2
    more = showing("pot.jpg", "pot-300x200.jpg", "pot-2.jpg", "pot@2x.webp?w=90")
    assert week(world, more, "links") == [("open", "broken-resource", 1)] * 2


def listing(path, layout="listing"):
    return page(path, paths=(), described=False).replace("<main>", f'<main class="{layout}">')


@pytest.mark.parametrize(
    ("path", "markup", "joins"),
    [
        ("/tags", listing("/tags"), True),
        ("/news/page/2/", listing("/news/page/2/", "paged"), True),
        ("/news?replytocom=5", listing("/news", "reply").replace("<h1>", "<h1>Reply to "), True),
        ("/news?p=5", listing("/news?p=5", "post"), False),
        ("/d", page("/d", paths=(), described=False), False),
    ],
)
def test_a_new_page_joins_the_fault_of_its_template_or_its_original(path, markup, joins):
    bodies = dict.fromkeys(("/a", "/b", "/c", "/news"), "")
    world = analyzed(site(bodies) | {"/news": listing("/news")})
    world.update({"/": page("/", paths=[*bodies, path]), path: markup})
    analyze(world)
    found = [(state, n) for state, _, n in states(listed(world, rule="missing-description"))]
    assert found == ([("open", 2)] if joins else [("new", 1), ("open", 1)])


def test_one_pages_acceptance_does_not_pass_to_its_template():
    world = analyzed(site({"/news": ""}) | {"/news": listing("/news")})
    world.service.accept(world.archive, [listed(world)[0].id], reason="Known")
    pages = {"/": page("/", paths=["/news", "/tags"]), "/tags": listing("/tags")}
    assert [state for state, *_ in week(world, pages)] == ["accepted", "new"]


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("<A class=x HREF='../お茶?b=1&amp;a=2'><b>Tea</b></A>", None),
        ("<a href=#lost>Down</a>", None),
        ("<img alt='' srcset='ok.png 1x, lost.png 2x'>", None),
        ("<script src=lost.js></script>", "<script src=lost.js>"),
        ("<style>p{background:url(../lost.png)}</style>", "../lost.png"),
        ("<link rel=stylesheet href=/site.css>", "img/lost.png"),
        ("<a href='https://me:secret@a.test/x'>X</a>", "<a href='https://me:***@a.test/x'>X</a>"),
        ("<link href='lost' rel=canonical>", None),
        ("<link rel=alternate hreflang=ja href=lost>", None),
    ],
)
def test_a_findings_code_is_quoted_as_it_is_written(markup, code):
    files = {"/site.css": file("p{background:url(img/lost.png)}"), "/in/ok.png": PICTURE}
    marked = page("/in/a", paths=()).replace("<nav>", f"{markup}<nav>")
    world = World(site({"/in/a": ""}) | {"/in/a": marked} | files).crawl()
    assert [(short(f.urls[0]), f.code) for f in analyze(world).findings] == [
        ("/in/a", code or markup)
    ]


def test_links_that_were_not_requested_do_not_speak_for_a_template():
    world = World(wiki((*TEAS, *(f"Old{n}" for n in range(5))))).crawl(
        exclude_urls=[f"{SITE}/w?redlink=1&title=Talk%3AOld"]
    )
    assert "/w?title=Talk:Old1&redlink=1" not in world.requested()
    assert states(analyze(world).findings) == [("open", "broken-link", 3)]


def test_hidden_pages_do_not_speak_for_a_template():
    hidden = {
        path: listing(path).replace("<nav>", "<meta name=robots content=noindex><nav>")
        for path in ("/x", "/y")
    }
    world = analyzed(
        site(dict.fromkeys(("/news", *hidden), "")) | hidden | {"/news": listing("/news")}
    )
    pages = {"/": page("/", paths=["/news", "/tags", *hidden]), "/tags": listing("/tags")}
    assert week(world, pages) == [("open", "missing-description", 2)]
