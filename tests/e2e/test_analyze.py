"""`nitpicker analyze` and `pipeline` as commands, with real workers."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import psutil
import pytest

import nitpicker
from tests.conftest import COMMAND
from tests.support.archives import Stored, members
from tests.support.server import html, text

REPOSITORY = Path(__file__).parents[2]
SAMPLE = REPOSITORY.parent / "shared" / "archives" / "sample-analyzed.nitpicker"
ARCHIVE = "site.nitpicker"
UNRULY = """
import os, pathlib, time
from nitpicker import Analyzer, Cell, PageResult

class Unruly(Analyzer):
    columns = {"pid": "Process"}

    def analyze(self, url, document):
        print("chatter")
        if url.endswith(self.options.get("crash", "never")):
            os._exit(1)
        if url.endswith(self.options.get("hang", "never")):
            pathlib.Path("hanging").touch()
            time.sleep(600)
        return PageResult(cells={"pid": Cell(os.getpid())})
"""


@pytest.fixture
def server(serve):
    home = html("Home", '<a href="/terms.pdf">Terms</a>', "/a", "/b", "/none")
    pdf = text("%PDF", "application/pdf")
    return serve({"/": home, "/a": html("A"), "/b": html("B"), "/terms.pdf": pdf})


@pytest.fixture
def crawled(server, tmp_path):

    return nitpicker.create_service().crawl_sync(server.url, tmp_path / ARCHIVE).path


def report_of(path):
    return json.loads(Stored(path).files["analysis/report.json"])


def install(folder, module, source, entry_points, **config):
    """Lay out a package as pip would, and return the environment that finds it."""
    (folder / f"{module}.py").write_text(source)
    info = folder / f"{module}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    lines = "".join(f"{name} = {target}\n" for name, target in entry_points.items())
    (info / "entry_points.txt").write_text(f"[nitpicker.analyzers]\n{lines}")
    settings = {"plugins": {"analyze": {"@nitpicker/analyze-axe": False, **config}}}
    (folder / ".nitpickerrc.json").write_text(json.dumps(settings))
    return {"PYTHONPATH": str(folder)}


def test_fail_on_saves_then_exits_3_and_no_request_is_sent(cli, crawled, server):
    server.seen.clear()
    done = cli("analyze", ARCHIVE, "--plugin", "links", "--fail-on", "error", code=3)
    assert "1  error     links/broken-link" in done.stdout
    done = cli("analyze", ARCHIVE, "--plugin", "seo", "--fail-on", "error", "--json")
    assert json.loads(done.stdout)["analyzers"] == ["seo"]
    assert {found["validator"] for found in report_of(crawled)["violations"]} == {"links", "seo"}
    assert not server.seen


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["analyze", "absent.nitpicker", "--plugin", "seo"], 1, "cannot open absent.nitpicker"),
        (["analyze", ARCHIVE, "--all", "--plugin", "seo"], 2, "cannot be used together"),
        (["analyze", ARCHIVE, "--fail-on", "gone"], 2, "--fail-on takes any of: info"),
        (["analyze", ARCHIVE, "--config", ARCHIVE], 2, "is not JSON"),
        (["pipeline", "-U", ARCHIVE, "--sheet", "a-sheet"], 2, "docs.google.com"),
        (["pipeline", "-U", ARCHIVE, "--report", "r.pdf"], 2, "must end in .html"),
        (["pipeline", "-U", ARCHIVE, "--plugin", "lighthouse"], 2, "no analyzer 'lighthouse'"),
        (["pipeline", "-U", ARCHIVE, "--fail-on", "bad"], 2, "recovered, harmful, info"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    cli, crawled, server, arguments, code, message
):
    before = crawled.read_bytes()
    server.seen.clear()
    [line] = cli(*arguments, code=code).stderr.splitlines()
    assert message in line
    assert crawled.read_bytes() == before and not server.seen


def test_without_a_browser_all_skips_axe_and_says_so(cli, crawled, tmp_path):
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    assert (
        "axe is skipped: it needs a browser" in cli("analyze", ARCHIVE, "--all", env=nowhere).stderr
    )
    assert (
        "axe needs a browser"
        in cli("analyze", ARCHIVE, "--plugin", "axe", env=nowhere, code=1).stderr
    )


@pytest.mark.own_process  # what is reused must hold from one process to the next
def test_a_weekly_pipeline(cli, server, tmp_path):
    flags = ("--plugin", "links", "seo", "--report", "report.html")
    cli("pipeline", server.url, "-o", ARCHIVE, *flags, "--fail-on", "gone,critical")
    server.routes["/a"] = html("A title for spring")
    del server.routes["/b"]
    done = cli("pipeline", "--update", ARCHIVE, *flags, "--fail-on", "gone", "--json", code=3)
    summary = json.loads(done.stdout)
    assert (summary["crawl"]["counts"]["gone"], summary["analysis"]["reused"]) == (1, 1)
    assert summary["analysis"]["rules"][0] == {
        "validator": "links",
        "rule": "broken-link",
        "severity": "error",
        "count": 2,
    }
    assert "A title for spring" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "discarded" not in done.stderr


@pytest.mark.skipif(not SAMPLE.exists(), reason="the original's analyzed sample is not there")
def test_the_originals_results_are_kept_and_ours_agree_with_them(cli, tmp_path):
    path = tmp_path / ARCHIVE
    path.write_bytes(SAMPLE.read_bytes())
    theirs = report_of(path)
    plugins = ("@nitpicker/analyze-main-contents", "@nitpicker/analyze-search")
    searches = ("--search-keywords", "tea", "茶", "--search-selector", "table")
    cli("analyze", ARCHIVE, "--plugin", *plugins, *searches)
    ours = report_of(path)
    assert ours["violations"] == theirs["violations"]
    assert ours["pageData"]["headers"] == theirs["pageData"]["headers"]
    assert ours["pageData"]["data"].keys() == theirs["pageData"]["data"].keys()
    for url, row in theirs["pageData"]["data"].items():
        assert row.items() <= ours["pageData"]["data"][url].items(), url


def test_the_manuals_analyzer_runs_installed_and_embedded(cli, crawled, tmp_path):
    manual = (REPOSITORY / "docs" / "writing-an-analyzer.md").read_text(encoding="utf-8")
    source, packaging, command, program = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    points = tomllib.loads(packaging)["project"]["entry-points"]["nitpicker.analyzers"]
    cli(*command.splitlines()[-1].split()[1:], env=install(tmp_path, "pdf_links", source, points))
    stored = report_of(crawled)
    assert stored["pageData"]["headers"] == {"pdf-links:count": "PDF links"}
    assert [found["code"] for found in stored["violations"]] == ['<a href="/terms.pdf">Terms</a>']

    (tmp_path / "program.py").write_text(program)
    cold = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cold")}
    done = subprocess.run(
        [sys.executable, "program.py"], cwd=tmp_path, env=cold, capture_output=True, text=True
    )
    [line] = done.stdout.splitlines()
    assert line.endswith('The link "Terms" does not say PDF') and not done.stderr


def test_a_crash_a_hang_and_a_broken_import_are_each_reported(cli, crawled, tmp_path):
    points = {"unruly": "unruly:Unruly", "absent": "no_such_module:Analyzer"}
    env = install(tmp_path, "unruly", UNRULY, points, unruly={"crash": "/a", "hang": "/b"})
    done = cli("analyze", ARCHIVE, "--page-timeout", 2, "--workers", 2, "--json", env=env, code=1)
    assert "No module named 'no_such_module'" in json.loads(done.stdout)["failed"]["absent"]
    assert "unruly failed on 2 of 3 pages" in done.stderr
    stored = report_of(crawled)
    failures = [found for found in stored["violations"] if found["rule"] == "analysis-failed"]
    assert [(found["validator"], found["message"].partition(": ")[2]) for found in failures] == [
        ("unruly", "its worker process crashed"),
        ("unruly", "it took over 2 s (--page-timeout)"),
    ]
    assert all("wordCount" in row for row in stored["pageData"]["data"].values())


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_command(crawled, tmp_path, ending, code):
    env = install(tmp_path, "unruly", UNRULY, {"unruly": "unruly:Unruly"}, unruly={"hang": "/b"})
    before = members(crawled)
    command = [*COMMAND, "analyze", ARCHIVE, "--plugin", "unruly", "--workers", "2"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | env) as process:
        while not (tmp_path / "hanging").exists() and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
    assert process.returncode == code and len(children) >= 2
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_alive, children))
    assert members(crawled) == before


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_plain_crawl_imports_nothing_of_the_analyzers(cli, server):
    done = cli("crawl", server.url, "-o", ARCHIVE, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "nitpicker.application.service" in imported
    assert not imported & {"bs4", "soupsieve", "loky", "playwright", "nitpicker.domain.analysis"}
