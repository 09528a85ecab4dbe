"""The relaunch command, and its rules in real web servers."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import unquote

import pytest

from nitpicker.domain import urls
from nitpicker.domain.relaunch.rules import RedirectRule, printed_rules

SITE = "http://a.test"
AWKWARD = (
    *("/a.html", "/お茶/煎茶.html", "/%82%A0", "/a b", "/a$b", "/$uri", "/a;b", "/a'b", '/a"b'),
    *("/(a|b)*+.[c]{2}^", "/a%0Ab", "/100%25", "/a%5C", "/a%23b", "/a%3Fb", "/a%251", "/a&b=c"),
    *("/i.php?id=1", "/i.php?id=12", "/i.php?b=2&a=1", "/?p=茶", "/s?q=a+b%20c", "/s?q=\\"),
    *("/s?q=${x};}%{HTTP_HOST}$1%1", '/s?q=";return 200;"', "/dir/index.html"),
)
OTHERS = ("/aXhtml", "/a.html/x", "/x/a.html", "/i.php", "/i.php?id=123", "/", "/dir/", "/b")
CONFIGS = {
    "nginx": """daemon off; master_process off; pid {0}/pid; events {{}}
        http {{ access_log off; absolute_redirect off; server {{ listen 127.0.0.1:{1};
        include {0}/rules; location = /a.html {{ return 302 /wrong; }} location / {{ return 404; }}
        }} }}""",
    "apache": "".join(
        f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n"
        for name in ("mpm_prefork", "authz_core", "rewrite")
    )
    + "ServerName a.test\nListen 127.0.0.1:{1}\nPidFile {0}/pid\nErrorLog {0}/log\n"
    "DocumentRoot {0}\nUser nobody\nGroup nogroup\nInclude {0}/rules\n",
}
COMMANDS = {"nginx": ("nginx", "-e", "stderr", "-c"), "apache": ("apache2", "-X", "-f")}


@contextmanager
def serving(server, rules, folder):
    name, *flags = COMMANDS[server]
    program = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not program:
        pytest.skip(f"{name} is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "rules").write_text(rules)
    (folder / "config").write_text(CONFIGS[server].format(folder, port))

    def ask(path):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers={"Host": "a.test", "Connection": "close"})
        answer = connection.getresponse()
        connection.close()
        return answer.status, unquote(answer.getheader("location", "").removeprefix(SITE))

    with subprocess.Popen([program, *flags, folder / "config"], start_new_session=True) as process:
        try:
            while process.poll() is None and not is_listening(port):
                time.sleep(0.02)
            yield ask
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def spelled(path):
    return urls.parse(SITE + path).request


@pytest.mark.parametrize("server", CONFIGS)
def test_the_rules_redirect_exactly_their_urls_whatever_signs_they_hold(server, tmp_path):
    rules = [RedirectRule(spelled(p), spelled(f"/new{p}"), "?" not in p) for p in AWKWARD]
    rules += [RedirectRule(f"{SITE}/gone", None), RedirectRule(f"{SITE}/{'x' * 5000}", SITE)]
    with serving(server, printed_rules(rules, server), tmp_path) as ask:
        for source, target, _ in rules[: len(AWKWARD)]:
            assert ask(source.removeprefix(SITE)) == (301, unquote(target.removeprefix(SITE)))
        assert ask("/a.html?utm_source=x") == (301, "/new/a.html?utm_source=x")
        assert ask(spelled(AWKWARD[1]).removeprefix(SITE).lower())[0] == 301
        assert ask("/gone") == (410, "")
        assert [path for path in OTHERS if ask(path)[1]] == []


def test_the_rules_for_netlify_hold_no_placeholder_and_no_loop():
    rules = [
        RedirectRule(spelled("/茶 *:x"), spelled("/:splat")),
        RedirectRule(spelled("/i.php?id=1&c=:2"), "https://b.test:8443/"),
        RedirectRule(spelled("/a"), spelled("/a/")),
        RedirectRule(spelled("/gone"), None),
    ]
    assert printed_rules(rules, "netlify").splitlines()[2:] == [
        "/i.php id=1 c=%3A2 https://b.test:8443/ 301!",
        "/%E8%8C%B6%20%2A%3Ax /%3Asplat 301!",
        "# This server's rules cannot express /a",
        "/gone /404.html 410!",
    ]


def test_the_command_prints_a_total_rows_or_rules(cli, serve):
    tea = "<title>Tea</title><p>We pick the first leaves in early May, by hand.</p>"
    live = serve({"/": '<a href="/tea.html">Tea</a>', "/tea.html": tea})
    staging = serve({"/": '<a href="/shop/tea/">Tea</a>', "/shop/tea/": tea})
    cli("crawl", live.url, "-o", "old.nitpicker")
    fine = cli("relaunch", "old.nitpicker", "--fail-on", "warning")
    assert fine.stdout == "2 old URLs: 2 arrive safely, 0 need work\n"

    command = ("relaunch", "old.nitpicker", "--to", staging.url)
    lines = cli(*command, "--json", "--fail-on", "error", code=3).stdout.splitlines()
    lost, home = map(json.loads, lines)
    assert (lost["url"], lost["status"], lost["hops"]) == (f"{live.url}/tea.html", 404, 0)
    assert (lost["problems"], lost["suggestion"]) == (["gone"], f"{staging.url}/shop/tea/")
    assert home["problems"] == []
    rules = cli(*command, "--redirects", "netlify").stdout
    assert rules.splitlines()[-1] == "/tea.html /shop/tea/ 301!"
    assert "nginx, apache, netlify" in cli(*command, "--redirects", "iis", code=2).stderr
