"""Several roots, the sitemap, an inventory and two copies of one site."""

import re

import pytest

from nitpicker import AnalysisOptions, Options, RunRefusedError
from tests.support.memory import SITE, World, dropped, file, moved, response, short
from tests.support.server import html

B = "https://a.test:8443"


def tree(root, count):
    pages = {f"{root}/{n}": html(f"{root} {n}", f"On {n}") for n in range(count)}
    return pages | {f"{root}/": html(root, "", *pages, "/docs/x", "/shop/x")}


def two_roots():
    world = World(tree(f"{SITE}/docs", 8) | tree(f"{B}/shop", 30))
    start, options = "https://u:one@a.test/docs/", Options(retry=0)
    more = ["https://u:two@a.test:8443/shop/"]
    world.service.crawl_sync(start, world.archive, options=options, append=more)
    return world


def test_each_root_has_its_own_scope_and_credentials():
    world = two_roots()
    sent = {(r.url.startswith(B), r.headers["authorization"]) for r in world.fetcher.requests}
    assert sent == {(False, "Basic dTpvbmU="), (True, "Basic dTp0d28=")}
    asked = {request.url for request in world.fetcher.requests}
    assert {f"{SITE}/docs/x", f"{B}/shop/x"} < asked
    assert asked.isdisjoint({f"{SITE}/shop/x", f"{B}/docs/x"})
    assert world.update() == {}


def test_one_root_s_outage_costs_it_no_page():
    world, shop = two_roots(), tree(f"{B}/shop", 30)
    events = world.update(dict.fromkeys(shop, dropped) | {"/docs/1": html("Edited")})
    assert events.pop("/docs/1") == "changed" and set(events.values()) == {"failed"}
    assert set(world.update(shop).values()) == {"recovered"}
    with pytest.raises(RunRefusedError):
        world.update(dict.fromkeys([*shop, "/docs/"], dropped))


def test_a_wall_before_the_smaller_root_is_seen():
    world = two_roots()
    walled = {f"/docs/{n}": moved("/docs/login", 302) for n in range(8)}
    with pytest.raises(RunRefusedError, match="login"):
        world.update(walled | {"/docs/login": html("Log in")})


def test_an_appended_root_stays():
    world = World({"/": html("A", "", "https://b.test/")} | tree("https://b.test", 2)).crawl()
    events = world.service.update_sync(world.archive, append=["https://b.test/"]).events
    assert "https://b.test/1" in {event.url for event in events}
    assert world.update() == {} and "https://b.test/1" in world.requested()


def sitemap(*paths):
    listed = "".join(f"<url><loc>{SITE}{path}</loc></url>" for path in paths)
    return response(f"<urlset>{listed}</urlset>", content_type="text/xml")


def test_what_only_the_sitemap_lists_is_crawled_from_then_on():
    pages = {"/": html("Home"), "/alone": html("Alone", "", "/deep"), "/deep": html("Deep")}
    world = World(pages | {"/sitemap.xml": sitemap("/alone")}).crawl(from_sitemap=True)
    assert world.update({"/deep": html("Deeper")}) == {"/deep": "changed"}
    assert world.update({"/sitemap.xml": response(status=500)}) == {}
    assert set(world.update({"/sitemap.xml": sitemap("/")}).values()) == {"unlinked"}


def test_an_inventory_shows_what_no_link_leads_to():
    pages = {
        "/": html("Home", "", "/a/", head='<link rel="stylesheet" href="/a.css?v=1">'),
        "/a/": html("A"),
        "/a.css?v=1": file("p { background: url(bg.png) }"),
        "/bg.png": file(b"1", "image/png"),
        "/old.html": html("Old", '<img src="/old.png" alt="">'),
        "/old.png": file(b"2", "image/png"),
    }
    world = World(pages)
    held = ["/index.html", "/a/index.html", "/a.css", "/bg.png", "/old.html", "/old.png", "/gone"]
    result = world.service.crawl_sync(SITE, world.archive, inventory=held)
    assert list(map(short, result.orphans)) == ["/old.html", "/old.png"]
    assert world.update() == {} and world.result.orphans == result.orphans
    findings = world.service.analyze(world.archive, AnalysisOptions(plugins=["links"])).findings
    assert sorted(f.rule for f in findings) == ["broken-page", "orphan-file", "orphan-file"]


def copy_at(root, price=900, links_to=None):
    path = "/" + root.split("/", 3)[3] if root.count("/") > 2 else ""
    head = (
        f'<link rel="canonical" href="{links_to or root}/"><link rel=stylesheet href={path}/a.css>'
        f'<script>var api = "{root.replace("/", chr(92) + "/")}\\/api"</script>'
    )
    pages = {
        f"{root}/": html(
            "Home", f'<img src="{root}/i.png" alt="">', "tea", f"{path}/old", head=head
        ),
        f"{root}/tea": html("Tea", f"{price} yen, at {root}/tea", f"{path}/", f"{root}/#top"),
        f"{root}/old": moved(f"{root}/tea"),
        f"{root}/a.css": file(f"p {{ background: url({root}/i.png) }}"),
        f"{root}/i.png": file(b"png", "image/png"),
    }
    return {u: re.sub(">to [^<]*", ">Go", p) if isinstance(p, str) else p for u, p in pages.items()}


@pytest.mark.parametrize("stage", ["http://stage.test:8080", "https://b.test/v2", f"{SITE}/v2"])
@pytest.mark.parametrize("is_swapped", [False, True])
def test_two_copies_differ_by_the_edit_alone(stage, is_swapped):
    roots = [stage, SITE] if is_swapped else [SITE, stage]
    world = World(copy_at(roots[0]) | copy_at(roots[1], 950))
    old, new = (world.service.crawl_sync(f"{u}/", f"{n}").path for n, u in enumerate(roots))
    [cause] = world.service.diff_archives(old, new, same_site=True).causes()
    assert cause.urls == [f"{roots[1]}/tea"] and "900 yen" in cause.summary


def test_a_staging_site_may_name_the_live_one():
    world = World(copy_at(SITE) | copy_at("https://stage.test", links_to=SITE))
    old, new = (world.service.crawl_sync(u, u[8:]).path for u in (SITE, "https://stage.test"))
    assert world.service.diff_archives(old, new, same_site=True).events == []
