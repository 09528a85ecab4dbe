"""Findings through the real command and a real archive."""

import json
import ssl
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import anyio
import pytest
import trustme

from nitpicker import AnalysisOptions, Options, create_service
from tests.support.server import html

FILE = "site.nitpicker"
WEEK = ("pipeline", "-U", FILE, "--plugin", "links", "--fail-on", "new-error")


def lines(done):
    return list(map(json.loads, done.stdout.splitlines()))


def test_a_finding_is_new_then_accepted_then_fixed(serve, cli, tmp_path):
    site = serve({"/": html("Home", "", "/old")})
    cli("crawl", site.url, "-o", FILE)
    unanalyzed = cli("findings", FILE, code=1)
    assert not unanalyzed.stdout and "nitpicker analyze" in unanalyzed.stderr
    first = cli("analyze", FILE, "--plugin", "links", "--fail-on", "new-error")
    assert first.stdout.startswith("0 new, 0 fixed, 1 still there")

    site.routes["/"] = html("Home", '<a href="/new">\x1b[2J]]></a>', "/old")
    assert cli(*WEEK, code=3).stdout.startswith("1 new, 0 fixed, 1 still there\n")
    [new] = lines(cli("findings", FILE, "--new", "--json"))
    assert (new["rule"], new["severity"], new["urls"]) == ("broken-link", "error", [site.url])
    assert "How to fix it" in cli("findings", FILE, "--rule", "broken-link").stdout

    assert "--reason" in cli("accept", FILE, new["id"], code=2).stderr
    cli("accept", FILE, new["id"], "--reason", "来週直す", "--until", "2999-01-01")
    cli("analyze", FILE, "--plugin", "links", "--fail-on", "new-error")
    assert "until 2999-01-01: 来週直す" in cli("findings", FILE, "--accepted").stdout
    cli("accept", FILE, new["id"], "--undo")
    cli("report", FILE, "-o", "junit.xml")
    suites = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert all(one.text.startswith(one.get("message")) for one in suites.iter("failure"))
    assert [failure.get("type") for failure in suites.iter("failure")] == [
        "harmful",
        *["error"] * 2,
    ]
    assert int(suites.get("tests")) == len(list(suites.iter("testcase"))) > 3

    site.routes["/new"] = html("New")
    cli(*WEEK)
    assert [f["id"] for f in lines(cli("findings", FILE, "--fixed", "--json"))] == [new["id"]]
    cli("verify", FILE)


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
@pytest.mark.parametrize(("days", "rules"), [(10, ["certificate-expiring"]), (20, [])])
def test_a_certificate_that_soon_expires(days, rules, backend, serve, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    end = datetime.now(UTC) + timedelta(days=days)
    authority.issue_cert("127.0.0.1", not_after=end).configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site, service = serve({"/": html("Home")}, tls=tls), create_service()
    options = Options(ca_bundle=str(tmp_path / "ca.pem"))
    anyio.run(lambda: service.crawl(site.url, tmp_path / FILE, options=options), backend=backend)
    findings = service.analyze(tmp_path / FILE, AnalysisOptions(plugins=["links"])).findings
    assert [found.rule for found in findings] == rules
    assert all(end.date().isoformat() in found.message for found in findings)
