"""A site file's job, on the in-memory adapters."""

import pytest

from nitpicker import Selection, UsageError, WrongFile
from tests.support.jobs import Client
from tests.support.memory import SITE, dropped, short
from tests.support.server import html

PAGES = {
    "/": html("Home", "", "/a", "/drafts/"),
    "/a": html("A"),
    "/drafts/": html("Drafts", "", *(f"/drafts/{n}" for n in range(30))),
    **{f"/drafts/{n}": html(f"Draft {n}") for n in range(30)},
}


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path, PAGES)


def test_a_message_is_sent_only_for_news_or_trouble(client):
    assert client.run().run.mode == "crawl" and client.run().run.mode == "full"
    assert client.outbox == [] and not client.result.gate_is_met
    client.world.edit({"/a": html("A", "", "/dead")})
    assert client.run().gate_is_met
    [(title, body)] = client.outbox
    assert title == "tea: 1 harmful change, 1 new finding" and body.count("/dead") >= 2
    client.world.edit({"/": dropped})
    assert "dropped" in client.run().error and client.outbox[1][0] == "tea: could not finish"


def test_crawled_text_stays_text_in_a_message(client):
    client.run()
    client.world.edit({"/a": html("@channel &lt;!here&gt; [a](b)\r\nBcc: x")})
    client.run()
    [(_, body)] = client.outbox
    assert "channel" in body and not any(mark in body for mark in ("@c", "<", "](", "\r"))
    assert "\nBcc" not in body


def test_a_changed_setting_holds_until_it_is_taken_out(client):
    client.run()
    excluded = 'exclude = ["/drafts/**"]'
    assert client.kinds(excluded) == {"skipped"} and len(client.result.run.events) == 31
    assert client.kinds(excluded) == set() and client.result.run.complete
    assert client.service.update_sync(client.result.run.path).events == []
    assert client.kinds() == {"recovered"}


def test_a_flag_wins_for_one_run_only(client):
    def agent(*arguments):
        client.run(*arguments)
        return client.world.fetcher.requests[-1].headers["user-agent"]

    assert agent("", {"user-agent": "First"}) == "First"
    assert agent().startswith("Nitpicker")
    assert agent('user-agent = "File"', {"user-agent": "Flag"}) == "Flag"
    assert agent('user-agent = "File"') == "File"


def test_the_file_s_start_urls_are_the_archive_s(client):
    client.world.edit({"https://b.test": html("B")})
    client.run()
    added = client.run(url=f'["{SITE}", "https://b.test"]').run.events
    assert [short(event.url) for event in added] == ["https://b.test"]
    assert client.kinds() == {"unlinked"}
    assert "another archive" in client.run(url='"https://c.test"').error


def test_a_path_is_on_the_start_url_that_the_file_has_now(tmp_path):
    client = Client(tmp_path, {"/": html("Home", "", "/a"), "/a": html("A")})
    moved = f"{SITE}:8443"
    client.run()
    client.world.edit({moved: html("Home", "", "/a"), f"{moved}/a": html("A", "", "/dead")})
    assert client.run(url=f'"{moved}"').error is None
    service, archive = client.service, client.archive
    assert {event.url for event in service.changes(archive, url="/a").events} == {f"{moved}/a"}
    assert "broken-link" in {found.rule for found in service.findings(archive, url="/a")}
    client.world.edit({f"{moved}/a": html("Edited")})
    updated = service.update_sync(archive, Selection(urls=["/a"]))
    assert [event.url for event in updated.events] == [f"{moved}/a"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("notfy = []", "'notfy'; the nearest is 'notify'"),
        ("[crawl]\nexclued = []", "'exclued'; the nearest is 'exclude'"),
        ('[crawl]\nparallels = "4"', "parallels in .crawl. must be a whole number"),
        ("[crawl]\nmax-pages = true", "max-pages in .crawl. must be a whole number"),
        ('[crawl]\nrender = "yes"', "render in .crawl. must be one of never"),
        ("crawl = 3", "crawl must be a table"),
        ("[analyze]\naxee = false", "the nearest is 'axe'"),
        ("[analyze.seo]\nmaxTitleWidht = 3", "the nearest is 'maxTitleWidth'"),
        ('[analyze.rules]\nlong-titel = "off"', "the nearest is 'long-title'"),
        ('fail-on = ["hamful"]', "fail-on takes any of"),
        ('notify = ["nowhere://s3cret"]', "value 1 of notify"),
        ('[login]\nurl = "a.test"\nfields.pw = "${NOT_SET}"', "login.fields.pw needs .* NOT_SET"),
        ('[login]\nurl = "a.test"', "fields in .login."),
        ("url = 1", "not TOML"),
    ],
)
def test_a_wrong_file_names_the_key(client, text, words):
    client.file.write_text(f'url = "{SITE}"\n{text}')
    with pytest.raises(UsageError, match=words) as raised:
        client.service.read_site_file(client.file)
    assert "tea.toml" in str(raised.value) and "s3cret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(client, encoding):
    text = f'url = "{SITE}"\r\n[crawl]\r\nno-image = true\r\nexclude = "/下書き/**"\r\n'
    client.file.write_bytes(text.encode(encoding))
    site = client.service.read_site_file(client.file)
    assert (site.options.image, site.options.excludes) == (False, ("/下書き/**",))
    assert (site.archive.name, site.report.name) == ("tea.nitpicker", "tea.html")


def test_every_line_of_a_new_file_can_be_switched_on(client, monkeypatch):
    monkeypatch.setenv("SLACK_URL", "json://x")
    monkeypatch.setenv("CLIENT_PASSWORD", "pw")
    lines = client.service.init("a.test", client.file).read_text().splitlines()
    is_setting = lambda line: " = " in line or line.startswith("# [")  # noqa: E731
    client.file.write_text("\n".join(x.removeprefix("# ") if is_setting(x) else x for x in lines))
    assert client.service.read_site_file(client.file).options.credentials.login.fields["password"]


def test_a_wrong_file_tells_its_own_destinations(client):
    good = client.file.with_name("good.toml")
    good.write_text(f'url = "{SITE}"')
    for fault in ('[crawl]\ncookie-file = "lost.txt"', "[crawl", 'report = "${NOT_SET}"'):
        client.file.write_text(f'url = "{SITE}"\nnotify = "json://x"\nlang = "ja"\n{fault}')
        wrong, site = client.service.read_site_files([client.file, good])
        assert isinstance(wrong, WrongFile) and site.path == good
        assert client.service.run_sync(wrong).verdict.level == "incomplete"
        [(title, body)] = client.outbox.take()
        assert "完了できません" in title and "tea.toml" in body


def test_the_default_report_replaces_only_a_report(client):
    def report():
        return client.service.read_site_file(client.file).report

    client.file.write_text(f'url = "{SITE}"\n[analyze]\naxe = false\nworkers = 0')
    assert client.service.run_sync(client.file).report == report() == client.folder / "tea.html"
    report().write_text(html("The site's own page"))
    assert report().name == "tea.report.html"
    report().write_text("")
    with pytest.raises(UsageError, match="name another with report"):
        report()


def test_two_files_cannot_share_an_archive(client):
    other = client.file.with_name("blog.toml")
    top = f'url = "{SITE}/drafts/"\narchive = "tea.nitpicker"\nreport = "blog.xml"'
    other.write_text(f"{top}\n[analyze]\naxe = false\nworkers = 0")
    client.run()
    both = client.service.read_site_files([client.file, other, client.file])
    assert ["archive of its own" in wrong.error for wrong in both] == [True, True]
    assert "tea.toml too" in client.service.run_sync(other).error
    assert len(client.service.history(client.archive)) == 1
    client.file.unlink()  # as when it is renamed
    assert client.service.run_sync(other).error is None


def test_only_the_analysis_settings_beside_the_file_are_read(client, tmp_path_factory, monkeypatch):
    elsewhere = tmp_path_factory.mktemp("another-project")
    monkeypatch.chdir(elsewhere)
    client.world.edit({"/a": html("A", "", "/dead")})
    for folder, is_found in ((elsewhere, True), (client.folder, False)):
        (folder / ".nitpickerrc.json").write_text('{"rules": {"broken-link": "off"}}')
        assert any(v.rule == "broken-link" for v in client.run().analysis.violations) == is_found


def test_a_secret_in_the_start_url_goes_only_to_the_site(client, monkeypatch):
    def edition(key, *links):
        share = f"https://b.test/share?u=%2F%3Fpreview%3D{key}"
        monkeypatch.setenv("KEY", key)
        client.world.edit(
            {
                f"/?preview={key}": html("Draft", "", f"/a?preview={key}", share, *links),
                f"/a?preview={key}": html(f"A, as {key} shows it"),
            }
        )
        return client.run(url=f'"{SITE}/?preview=${{KEY}}"')

    assert edition("s3cret").run.counts.pages == 3
    told = [request.url for request in client.world.fetcher.requests if "s3cret" in request.url]
    assert told and all(url.startswith(SITE) for url in told)
    client.outbox.take()
    assert edition("s3cret-2").run.events == []
    result = edition("s3cret-2", "/dead?preview=s3cret-2")
    with client.world.store.read(client.archive) as archive:
        pages = list(archive.pages.scan())
    shown = [result.as_json(), client.outbox, (client.folder / "tea.xml").read_text(), pages]
    for one in map(str, shown):
        assert "s3cret" not in one
        assert "preview=MASKED-KEY" in one
    with pytest.raises(UsageError, match="use `nitpicker run` with tea.toml"):
        client.world.update()


def test_an_error_does_not_quote_a_variable(client, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret")
    client.file.write_text('url = "htps://a.test/?preview=1"\n[crawl]\ncookie-file = "${KEY}"')
    with pytest.raises(UsageError, match=r"cannot read .*\$\{KEY\}"):
        client.service.read_site_file(client.file)


def test_a_wrong_flag_is_no_fault_of_the_files(client):
    client.file.write_text(f'url = "{SITE}"')
    with pytest.raises(UsageError, match="fail-on takes any of"):
        client.service.read_site_files([client.file], {"fail-on": ["hamful"]})


def test_an_archive_that_holds_the_secret_is_not_reported_on(client, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret")
    client.world.edit({"/?preview=s3cret": html("Draft")})
    client.world.crawl(f"{SITE}/?preview=s3cret")
    result = client.run(url=f'"{SITE}/?preview=${{KEY}}"')
    assert "plain text" in result.error and result.report is None
    assert client.outbox and "s3cret" not in str([client.outbox, result.as_json()])
