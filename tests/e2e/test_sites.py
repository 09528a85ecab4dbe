"""`init` and `run`, and a static build, through the real command."""

import json

from tests.support.server import Reply, html


def test_one_site_s_trouble_does_not_stop_the_next(serve, receiver, cli, tmp_path):
    sites = {name: serve({"/": html(name, "", "/a"), "/a": html("A")}) for name in ("a", "b")}
    files = [f"clients/{name}.toml" for name in sites]
    for file, site in zip(files, sites.values(), strict=True):
        cli("init", site.url, "--output", file)
        text = (tmp_path / file).read_text().replace("# notify", "notify").replace("# axe", "axe")
        (tmp_path / file).write_text(text.replace("# visual", "visual"))
    assert "exists" in cli("init", "a.test", "-o", files[0], code=1).stderr
    assert cli("run", *files, code=2).stderr.count("SLACK_URL") == 2 and not sites["a"].seen

    env = {"SLACK_URL": receiver.url, "NITPICKER_AUTH": "a:b"}
    cli("run", *files, env=env)
    assert (tmp_path / "clients/b.html").exists() and receiver.messages == []
    assert not any("authorization" in seen.headers for seen in sites["b"].seen)

    del sites["b"].routes["/a"]
    cli("run", files[1], "--fail-on", "harmful", env=env, code=3)
    assert "/a" in receiver.messages[0]["message"]

    sites["a"].close()
    receiver.status = 500
    done = cli("run", *files, "--retry", 0, env=env, code=1)
    assert [line.split()[1] for line in done.stdout.splitlines()[-2:]] == ["could", "needs"]
    assert "not delivered" in done.stderr and "s3cret" not in done.stderr


def test_a_silent_run_prints_whatever_makes_it_fail(serve, receiver, cli, tmp_path):
    site = serve({"/": html("Home", "", "/a", "/dead"), "/a": html("A")})
    top = f'url = "{site.url}"\nnotify = "{receiver.url}"\nvisual = false\n[analyze]\naxe = false\n'
    (tmp_path / "tea.toml").write_text(top)
    (tmp_path / "wrong.toml").write_text(f'{top}[crawl]\ncookie-file = "lost.txt"')
    first = cli("run", "tea.toml", "--silent", code=3).stdout
    assert "broken-link" in first and "/dead" in first and "fail-on (harmful)" in first
    quiet = cli("run", "tea.toml", "--silent")
    assert quiet.stdout + quiet.stderr == ""

    del site.routes["/a"]
    receiver.status = 503
    assert "not delivered" in cli("run", "tea.toml", "--silent", code=1).stderr
    assert b"s3cret" not in (tmp_path / "tea.nitpicker").read_bytes()
    receiver.status, receiver.messages = 200, []
    done = cli("run", "wrong.toml", "tea.toml", "--json", code=2)
    wrong, tea = map(json.loads, done.stdout.splitlines())
    assert (wrong["verdict"], tea["verdict"], tea["gate_is_met"]) == ("incomplete", "action", True)
    assert ["lost.txt" in one["message"] for one in receiver.messages] == [True, False]
    assert "/a" in receiver.messages[1]["message"]


def test_a_static_build_is_checked_and_updated_without_a_server(cli, tmp_path):
    dist, links = tmp_path / "dist", ("お茶/", "docs", "about", "out.html", "..%2Fsecret.html")
    pages = {"index.html": html("Home", "", *links), "about.html": html("About")}
    for name, text in (pages | {f"{d}/index.html": html(d) for d in ("お茶", "docs")}).items():
        (dist / name).parent.mkdir(exist_ok=True)
        (dist / name).write_text(text, "utf-8")
    (tmp_path / "secret.html").write_text(html("Secret"))
    (dist / "out.html").symlink_to(tmp_path / "secret.html")
    cli(
        "crawl", "./dist", "--base-url", "https://shop.example/v1", "-o", "s", "--no-fetch-external"
    )
    events = map(json.loads, cli("changes", "s.nitpicker", "--json").stdout.splitlines())
    statuses = {e["url"].partition("/v1/")[2]: e["changes"]["status"][1] for e in events}
    assert {url for url in statuses if statuses[url] == 404} == set(links[3:])
    assert len(statuses) == 7

    (dist / "about.html").write_text(html("About us"))
    assert '"About" -> "About us"' in cli("crawl", "-U", "s.nitpicker").stdout
    dist.rename(tmp_path / "public")
    assert "not a folder" in cli("crawl", "-U", "s.nitpicker", code=1).stderr
    assert "0 changed" in cli("crawl", "public", "-U", "s.nitpicker").stdout


def test_a_build_follows_its_redirects_and_leaves_other_paths_to_the_live_site(
    cli, tmp_path, serve
):
    live = serve({"/main.css": Reply("a{}", content_type="text/css")})
    crawl = ("crawl", "./dist", "--base-url", f"{live.url}/docs/", "--force", "-o", "s")
    (dist := tmp_path / "dist").mkdir()
    assert "has no index.html" in cli(*crawl, code=1).stderr
    assert not (tmp_path / "s.nitpicker").exists()

    head = '<link rel="stylesheet" href="/main.css">'
    (dist / "index.html").write_text(html("Home", '<p id="fees">', "old#prices", "#/a", head=head))
    (dist / "_redirects").write_text("/docs/old /docs/#fees 302")
    for flags, asked in ((["--no-fetch-external"], []), ([], ["/main.css"])):
        assert "routes after a # are not crawled" in cli(*crawl, *flags).stderr
        assert [seen.path for seen in live.seen] == asked
        cli("analyze", "s.nitpicker", "--plugin", "links", "--fail-on", "info")


def test_two_roots_on_two_ports_update_with_no_false_event(serve, cli):
    one, two = (serve({"/": html(name, "", "/a"), "/a": html(f"{name} a")}) for name in "AB")
    assert "4 added" in cli("crawl", one.url, two.url, "-o", "s").stdout
    assert "4 unchanged" in cli("crawl", "-U", "s.nitpicker").stdout
    assert cli("changes", "s.nitpicker").stdout == "No changes.\n"


def test_an_inventory_names_its_orphans_or_says_that_it_has_none(serve, cli, tmp_path):
    site = serve({"/": html("Home", "", "/a"), "/a": html("A"), "/old": html("Old")})
    (tmp_path / "list.txt").write_text("/a\n")
    assert "has no orphans" in cli("crawl", site.url, "-o", "s", "--inventory", "list.txt").stdout
    (tmp_path / "list.txt").write_text("/a\n/old\n")
    printed = cli("crawl", "-U", "s.nitpicker", "--inventory", "list.txt").stdout
    assert f"1 URL of the inventory\n  orphan     {site.url}/old\n" in printed
