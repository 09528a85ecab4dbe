"""`status`, a digest, and site files in place of archives, through the real command."""

import json
from datetime import date

from filelock import FileLock

from tests.support.server import html


def write_sites(serve, tmp_path, *names):
    sites = {name: serve({"/": html(name, "", "/a"), "/a": html("A")}) for name in names}
    for name, site in sites.items():
        top = f'url = "{site.url}"\nnotify = "${{HOOK}}"\narchive = "data/{name}"\nvisual = false'
        analyze = '[analyze]\naxe = false\nrules = { missing-description = "off" }'
        (tmp_path / f"{name}.toml").write_text(f'{top}\n{analyze}\n[crawl]\nauth = "${{AUTH}}"')
    (tmp_path / "data").mkdir()
    return sites


def test_a_monday_morning(serve, receiver, cli, tmp_path):
    sites = write_sites(serve, tmp_path, "ale", "bun", "cod", "new", "tea")
    files, env = [f"{name}.toml" for name in sites], {"HOOK": receiver.url, "AUTH": "a:s3cret"}
    running = [file for file in files if file != "new.toml"]
    cli("run", *running, env=env)
    del sites["tea"].routes["/a"]
    sites["cod"].close()
    done = cli(
        "run", *running, "--digest", "--index", "i.html", "--retry=0", "--json", env=env, code=1
    )
    [message] = receiver.messages
    assert message["message"].startswith("tea: ") and "cod: could not finish" in message["message"]
    assert len(done.stdout.splitlines()) == 4 and "tea.html" in (tmp_path / "i.html").read_text()

    (tmp_path / "data/bun.nitpicker").write_bytes(b"damaged")
    stored = {file: file.read_bytes() for file in (tmp_path / "data").iterdir()}
    sites["ale"].seen.clear()
    with FileLock(tmp_path / "data/.ale.nitpicker.lock"):
        lines = cli("status", *files, "lost.toml", "--json").stdout.splitlines()
    verdicts = [(one["site"], one["verdict"]) for one in map(json.loads, lines)]
    unknown = [(f"{name}.toml", "incomplete") for name in ("cod", "bun", "lost", "new")]
    assert verdicts == [("tea.toml", "action"), *unknown, ("ale.toml", "ok")]
    assert json.loads(lines[4])["reasons"] == ["The site has not been crawled."]
    assert not sites["ale"].seen and stored == {file: file.read_bytes() for file in stored}
    assert not any(b"s3cret" in data for data in stored.values())
    assert "要対応" in cli("status", *files, "--lang", "ja", "--fail-on", "action", code=3).stdout
    cli("status", "ale.toml", "data/tea.nitpicker", "--fail-on", "incomplete")
    assert "takes any of" in cli("status", "ale.toml", "--fail-on", "gone", code=2).stderr


def test_a_site_file_stands_for_its_archive(serve, receiver, cli, tmp_path):
    site = write_sites(serve, tmp_path, "tea")["tea"]
    cli("run", "tea.toml", env={"HOOK": receiver.url, "AUTH": "a:b"})
    del site.routes["/a"]
    site.seen.clear()
    cli("crawl", "--update", "tea.toml", env={"AUTH": "a:b"})
    assert all("authorization" in seen.headers for seen in site.seen if seen.path == "/")
    assert "missing-description" not in cli("analyze", "tea.toml").stdout
    for command, *rest in (
        ["history"],
        ["changes", "--since", date.today().isoformat()],
        ["diff", "/a"],
        ["findings"],
        ["query", "pages"],
    ):
        by_archive = cli(command, "data/tea.nitpicker", *rest).stdout
        assert by_archive and cli(command, "tea.toml", *rest).stdout == by_archive
    assert "no damage" in cli("verify", "tea.toml").stdout
    cli("report", "tea.toml", "-o", "r.html", "--since", "2020-01-01")
    assert "/a" in cli("relaunch", "tea.toml", "--run", 1, env={"AUTH": "a:b"}).stdout
    cli("export", "tea.toml", "--run", 1, "-o", "old")
    assert "gone" in cli("crawl", "--diff", "old.nitpicker", "tea.toml").stdout
    assert "dropped 1 run" in cli("prune", "tea.toml", "--keep", 1).stdout
