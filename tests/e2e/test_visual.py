"""The visual check in a real browser. Each case is a page before and after one edit."""

import json
from itertools import count

import pytest

from nitpicker import AnalysisOptions, Options, create_service
from tests.support.browser import needs_browser
from tests.support.server import Server, html, text

pytestmark = needs_browser

ORDER = '<h1>Tea</h1><p>Tea from small farms in the hills.</p><p><a id=o href="/">Order now</a></p>'
SLIDES = "<div>" + "".join(f'<div class=item><a href="/">{n}</a></div>' for n in "ABC") + "</div>"
BANNER = '<div id=b style="position:fixed;bottom:0">We use cookies <button>Accept</button></div>'
REVEAL = (
    "<style>h2{opacity:0;transition:opacity 9s}h2.in{opacity:1}</style><h2>Our farms</h2><script>"
    "new IntersectionObserver(([e]) => e.target.classList.toggle('in', e.isIntersecting))"
    ".observe(document.querySelector('h2'))</script>"
)
FADE = (
    "<script>let n = 0; o.style.opacity = 0; const t = setInterval(() => "
    "{o.style.top = ++n + 'px'; if (n > 15) {o.style.opacity = 1; clearInterval(t)}}, 16)</script>"
)
CURTAIN = '<div style="position:fixed;inset:0;background:#fff;z-index:9">Loading</div>'


def styled(css, body=ORDER):
    return f"<style>{css}</style>{body}"


HIDDEN, WIDE, THROWS = "hidden-content", "horizontal-overflow", "script-error"
HARMFUL = {
    "none": (ORDER, styled("#o{display:none}"), HIDDEN),
    "off-page": (ORDER, styled("#o{position:absolute;left:-9999px}"), HIDDEN),
    "clipped": (ORDER, styled("p:has(#o){height:0;overflow:hidden}"), HIDDEN),
    "white": (ORDER, styled("#o{color:#fff}"), HIDDEN),
    "on-phone": (ORDER, styled("@media(max-width:500px){h1{opacity:0}}"), HIDDEN),
    "curtain": (ORDER, ORDER + CURTAIN, HIDDEN),
    "one-item": (SLIDES, styled(".item:last-child{display:none}", SLIDES), HIDDEN),
    "beside-news": (
        f"<div>{ORDER}</div>{SLIDES}",
        styled("div:has(#o){display:none}", f"<div>{ORDER}</div>{SLIDES.replace('>A<', '>D<')}"),
        HIDDEN,
    ),
    "wide": (ORDER, styled("h1{width:600px}"), WIDE),
    "rejected": (ORDER, ORDER + "<script>Promise.reject(new Error('no cart'))</script>", THROWS),
    "syntax": (ORDER, ORDER + "<script>let let</script>", THROWS),
}
HARMLESS = {
    "slides": tuple(styled(f".item:not(:nth-child({n})){{display:none}}", SLIDES) for n in (1, 2)),
    "consent": (ORDER + BANNER, styled("#b{display:none}", ORDER + BANNER)),
    "animated": (ORDER, styled("@keyframes f{0%,90%{opacity:0}}#o{animation:f 60s}")),
    "faded-by-script": (ORDER, ORDER + FADE),
    "revealed": (REVEAL, '<div style="height:2500px"></div>' + REVEAL),
    "in-a-pane": (ORDER, styled("p{overflow:auto}#o{margin-left:2000px}")),
    "removed": (ORDER, "<h1>Tea</h1>"),
    "widget": (ORDER, ORDER + '<script src="EXTERNAL/w.js"></script><script>hbspt.go()</script>'),
    "in-a-frame": (ORDER, ORDER + '<iframe srcdoc="<script>nothing()</script>"></iframe>'),
}


@pytest.fixture(scope="module")
def rules_by_page(tmp_path_factory):
    archive, cases = tmp_path_factory.mktemp("visual") / "site.nitpicker", HARMFUL | HARMLESS
    service, site, pages = create_service(), Server(), [f"/{name}" for name in cases]
    try:
        for edition in (0, 1):
            for name, case in cases.items():
                site.routes[f"/{name}"] = html(
                    name, case[edition].replace("EXTERNAL", site.external)
                )
            if not edition:
                urls = [site.url + page for page in pages]
                service.crawl_sync(urls, archive, options=Options(fetch_external=False))
            result = service.visual_sync(archive, pages)
            assert len(result.pages) == len(cases) and bool(result.findings) == bool(edition)
    finally:
        site.close()
    assert "/w.js" not in site.paths()
    return {
        name: {found.rule for found in result.findings if f"{site.url}/{name}" in found.urls}
        for name in cases
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", HARMFUL)
def test_harm_gets_its_rule(name, rules_by_page):
    assert rules_by_page[name] == {HARMFUL[name][2]}


@pytest.mark.slow
@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_raises_nothing(name, rules_by_page):
    assert rules_by_page[name] == set()


def test_a_job_tells_a_broken_theme_with_its_pictures(serve, cli, tmp_path):
    head, visits = '<link rel=stylesheet href="/s.css"><script src="/s.js"></script>', count()
    site = serve({"/s.css": text("", "text/css"), "/s.js": text("", "text/javascript")})
    site.routes["/"] = lambda _: html("Tea", f"{ORDER}<!-- {next(visits)} -->", head=head)
    (tmp_path / "tea.toml").write_text(f'url = "{site.url}"\nlang = "ja"\n[analyze]\naxe = false')
    cli("run", "tea.toml")

    site.routes["/s.css"] = text("#o{display:none}main{width:3000px}", "text/css")
    site.routes["/s.js"] = text("jQuery()", "text/javascript")
    told = json.loads(cli("run", "tea.toml", "--json", code=3).stdout)
    messages = {found["rule"]: found["message"] for found in told["visual"]["findings"]}
    assert messages[THROWS] == f"{site.url}/s.js throws ReferenceError: jQuery is not defined"
    assert '"Order now"' in messages[HIDDEN] and messages[WIDE].endswith(f"{site.url}/s.css")
    report = (tmp_path / "tea.html").read_text("utf-8")
    assert report.count("data:image/webp") == 4 and "が見えなくなりました" in report

    site.close()
    cli("visual", "tea.nitpicker", "--run", 1, "--save", "pictures")
    assert [file.read_bytes()[8:12] for file in (tmp_path / "pictures").iterdir()] == [b"WEBP"] * 2
    assert "--save" in cli("visual", "tea.nitpicker", "--run", 1, code=2).stderr
    cli("verify", "tea.nitpicker")


def test_a_rendered_crawl_records_exceptions_and_the_check_lists_them_once(serve, tmp_path):
    site = serve({"/": html("Tea", '<script src="/s.js"></script>')})
    site.routes["/s.js"] = text("", "text/javascript")
    service, archive = create_service(), tmp_path / "site.nitpicker"
    service.crawl_sync(site.url, archive, options=Options(render="always"))
    site.routes["/s.js"] = text("cart.add()", "text/javascript")
    service.update_sync(archive)
    analysis = AnalysisOptions(plugins=["links"], cache=False, workers=0)
    [found] = service.analyze(archive, analysis).findings
    assert found.message == f"{site.url}/s.js throws ReferenceError: cart is not defined"
    service.visual_sync(archive)
    assert [found.rule for found in service.findings(archive)] == [THROWS]


@pytest.mark.slow
def test_a_crash_that_empties_a_rendered_site_gets_its_rule(serve, cli, tmp_path):
    paths = ["/", *(f"/{n}" for n in range(14))]
    head = '<script defer src="/s.js"></script>'
    site = serve({path: html(f"Tea {path}", ORDER + path, *paths, head=head) for path in paths})
    site.routes["/s.js"] = text("", "text/javascript")
    settings = '[crawl]\nrender = "always"\n[analyze]\naxe = false'
    (tmp_path / "tea.toml").write_text(f'url = "{site.url}"\n{settings}')
    cli("run", "tea.toml")
    crash = 'document.title = document.body.textContent = "Application error"; dataLayer.push(1)'
    site.routes["/s.js"] = text(crash, "text/javascript")
    told = cli("run", "tea.toml", code=1).stdout
    assert f"new: script-error: {site.url}/s.js throws ReferenceError: dataLayer" in told
