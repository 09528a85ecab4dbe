"""Sessions: a form login and exported cookies, on a real server."""

import json
import tarfile

import pytest

from tests.support.server import Reply, html, redirect

PASSWORD = "お茶 & s3cret"
FORM = """<form action="/search"><input name="q"></form><form method="post" action="/session">
<input type="hidden" name="token" value="t0ken"><input name="user">
<input type="password" name="password"><input type="checkbox" name="stay">
<button name="go" value="in">Go</button></form>"""


class Members:
    """Each session ends after its number of pages in `lifetimes`."""

    def __init__(self, serve):
        self.other = serve({"*": html("Other")})
        self.lifetimes, self.left, self.logins = [], 0, 0
        pages = [f"/p/{n}" for n in range(12)]
        links = (*pages, "/logout", "/login", "/admin", self.other.url + "/x")
        routes = {path: self.guarded(html(path, path)) for path in pages}
        routes["/"] = self.guarded(html("Home", "", *links))
        routes["/admin"] = Reply(html("No"), 403)
        routes["/login"] = Reply(html("Log in", FORM), headers={"Set-Cookie": "pre=1"})
        self.site = serve(routes | {"/session": self.log_in})

    def log_in(self, request):
        expected = {"token": "t0ken", "user": "audit", "password": PASSWORD, "go": "in"}
        if request.form != expected or "pre=1" not in request.headers["Cookie"]:
            return html("Log in", FORM)
        self.logins += 1
        self.left = self.lifetimes.pop(0) if self.lifetimes else 999
        return redirect("/", 303, **{"Set-Cookie": f"sid=s3ssion{self.logins}"})

    def guarded(self, page):
        def answer(request):
            self.left -= (has := f"sid=s3ssion{self.logins}" in request.headers.get("Cookie", ""))
            return page if has and self.left >= 0 else redirect("/login?next=1", 302)

        return answer


@pytest.fixture
def members(serve, tmp_path):
    members = Members(serve)
    (tmp_path / "m.toml").write_text(
        f'url = "{members.site.url}"\n[crawl]\nparallels = 2\n[analyze]\naxe = false\n[login]\n'
        f'url = "{members.site.url}/login"\nfields = {{ user = "audit", password = "${{PW}}" }}'
    )
    return members


def run(cli, password=PASSWORD, code=0):
    return cli("run", "m.toml", "--json", "--debug", env={"PW": password}, code=code)


def test_it_logs_in_and_keeps_its_secrets(members, cli, tmp_path):
    done = run(cli)
    assert members.logins == 1 and "/p/11" in members.site.paths()
    assert "/logout" not in members.site.paths()
    assert members.other.seen and not any("cookie" in s.headers for s in members.other.seen)
    with tarfile.open(tmp_path / "m.nitpicker") as tar:
        stored = tar.extractfile("m/db.sqlite").read().decode("latin-1")
    assert not any(s in stored + done.stdout + done.stderr for s in ("s3cret", "s3ssion"))


def test_a_session_that_ends_is_renewed_once(members, cli, tmp_path):
    run(cli)
    members.lifetimes = [8]
    assert json.loads(run(cli).stdout)["crawl"]["causes"] == [] and members.logins == 3
    before, members.lifetimes = (tmp_path / "m.nitpicker").read_bytes(), [6, 6]
    assert "ended a second time" in run(cli, code=1).stderr
    assert (tmp_path / "m.nitpicker").read_bytes() == before


def test_a_wrong_password_leaves_the_archive_as_it_is(members, cli, tmp_path):
    run(cli)
    before = (tmp_path / "m.nitpicker").read_bytes()
    assert "check the user name and password" in run(cli, "wrong", code=1).stderr
    assert (tmp_path / "m.nitpicker").read_bytes() == before


def test_a_form_that_posts_to_another_origin_is_not_sent(members, cli):
    members.site.routes["/login"] = html("In", FORM.replace("/session", members.other.url))
    assert "cookie-file" in run(cli, code=1).stderr and not members.other.seen


@pytest.mark.parametrize(
    "export",
    [
        "\ufeff# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t"
        "s3ssion0\r\n.b.test\tTRUE\t/\tFALSE\t0\tforeign\t1\r\n127.0.0.1\tFALSE\t/\tFALSE\t9\told\t1",
        json.dumps(
            {
                "cookies": [
                    {"name": "sid", "value": "s3ssion0", "domain": "127.0.0.1", "expires": -1}
                ]
            }
        ),
    ],
)
def test_exported_cookies(export, members, cli, tmp_path):
    members.left = 999
    (tmp_path / "cookies").write_bytes(export.encode())
    cli("crawl", members.site.url, "-o", "a", "--cookie-file", "cookies")
    assert members.site.seen[1].headers["cookie"] == "sid=s3ssion0"
    assert "/p/11" in members.site.paths() and "/logout" not in members.site.paths()
    assert not any("cookie" in seen.headers for seen in members.other.seen)
    refused = cli("crawl", members.site.external, "--cookie-file", "cookies", code=1)
    assert "no unexpired cookie for localhost" in refused.stderr
