"""A site file's job, on the in-memory adapters."""

import pytest

from nitpicker import UsageError, create_service
from tests.support.memory import SITE, FakeResolver, World, dropped, short
from tests.support.server import html

PAGES = {
    "/": html("Home", "", "/a", "/drafts/"),
    "/a": html("A"),
    "/drafts/": html("Drafts", "", *(f"/drafts/{n}" for n in range(30))),
    **{f"/drafts/{n}": html(f"Draft {n}") for n in range(30)},
}


class Outbox(list):
    def accepts(self, url):
        return url.startswith("json:")

    def send(self, url, title, body, is_alarm):
        self.append((title, body))
        return True


class Client:
    def __init__(self, folder):
        self.world, self.outbox, self.file = World(PAGES), Outbox(), folder / "tea.toml"
        self.service = create_service(
            fetcher=self.world.fetcher,
            store=self.world.store,
            clock=self.world.clock,
            resolver=FakeResolver(),
            notifier=self.outbox,
        )

    def run(self, crawl="", flags=None, url=f'"{SITE}"'):
        top = f'url = {url}\nnotify = "json://x"\nreport = "tea.xml"'
        analyze = "[analyze]\naxe = false\nworkers = 0"
        self.file.write_text(f"{top}\n{analyze}\n[crawl]\nretry = 0\n{crawl}")
        self.world.fetcher.requests.clear()
        self.result = self.service.run_sync(self.service.read_site_file(self.file, flags))
        return self.result

    def kinds(self, *arguments, **named):
        return {event.kind for event in self.run(*arguments, **named).run.events}


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path)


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
    assert "channel" in body and not any(mark in body for mark in ("@c", "<", "](", "\r", "\n"))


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


def test_unfinished_work_is_resumed(client):
    def interrupt(progress):
        if progress.done > 5:
            raise KeyboardInterrupt

    client.run()
    with pytest.raises(KeyboardInterrupt):
        client.service.run_sync(client.file, on_progress=interrupt)
    assert client.world.store.unfinished
    assert client.run().run.run == 2 and not client.world.store.unfinished


def test_the_file_s_start_urls_are_the_archive_s(client):
    client.world.edit({"https://b.test": html("B")})
    client.run()
    added = client.run(url=f'["{SITE}", "https://b.test"]').run.events
    assert [short(event.url) for event in added] == ["https://b.test"]
    assert client.kinds() == {"unlinked"}
    assert "another archive" in client.run(url='"https://c.test"').error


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
