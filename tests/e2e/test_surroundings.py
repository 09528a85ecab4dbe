"""The command in cron: signals, closed pipes, few open files, odd names and walls."""

import json
import os
import resource
import signal
import subprocess
import time

import psutil
import pytest

from nitpicker import create_service
from tests.conftest import COMMAND
from tests.support.archives import Stored
from tests.support.server import Reply, html

pytestmark = pytest.mark.own_process

FILE = "site.nitpicker"
PATHS = [f"/{number}" for number in range(80)]


@pytest.fixture
def site(serve, tmp_path):
    site = serve({"/": html("Home", "", *PATHS)} | {path: html(f"Page {path}") for path in PATHS})
    create_service().crawl_sync(site.url, tmp_path / FILE)
    return site


def start(folder, *arguments, ctrl_c=signal.SIG_DFL, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, ctrl_c),
        **options,
    )


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.001)


@pytest.mark.parametrize("ctrl_c", [signal.SIG_DFL, signal.SIG_IGN], ids=["shell", "background"])
@pytest.mark.parametrize(
    "command",
    [("crawl", "-U", FILE, "--dry-run"), ("report", FILE, "-o", "r.xlsx")],
    ids=["dry-run", "report"],
)
def test_sigterm_leaves_no_temporary_file(site, tmp_path, tmp_path_factory, command, ctrl_c):
    temporary = tmp_path_factory.mktemp("temporary")
    site.routes["/1"] = lambda _: site.closing.wait() and None
    process = start(tmp_path, *command, ctrl_c=ctrl_c, env=os.environ | {"TMPDIR": str(temporary)})
    site.seen.clear()
    wait_until(
        lambda: (
            "/1" in site.paths() or any(temporary.glob("*/db.sqlite-wal")) and "report" in command
        ),
        process,
    )
    process.terminate()
    assert (process.communicate(timeout=60)[1].partition(":")[0], process.returncode) == (
        "interrupted",
        130,
    )
    assert [path.name for path in (*tmp_path.iterdir(), *temporary.iterdir())] == [FILE]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("children", [1, 3, 4])
def test_a_signal_while_the_analysis_workers_start_gives_no_traceback(
    site, tmp_path, children, ending
):
    process = start(tmp_path, "analyze", FILE, "--plugin", "seo", "--workers", "2")
    wait_until(lambda: len(psutil.Process(process.pid).children()) >= children, process)
    time.sleep(0.03)
    os.killpg(process.pid, ending)  # as a terminal or systemd does
    assert (process.communicate(timeout=60)[1].count("\n"), process.returncode) == (1, 130)


@pytest.mark.parametrize("closing", ["| true", ">&-", "2>&1 | true", ">&- 2>&-"])
def test_an_exit_code_survives_closed_output(site, tmp_path, closing):
    del site.routes["/1"]
    script = f'set -o pipefail; "$@" {closing}'
    command = [*COMMAND, "crawl", "-U", FILE, "--fail-on", "gone", "--verbose", "--json"]
    done = subprocess.run(["bash", "-c", script, "-", *command], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"Error" in done.stderr) == (3, False)
    assert Stored(tmp_path / FILE, site.url).kinds() == {"/1": "gone"}


def test_every_command_works_on_a_name_in_shift_jis(serve, cli, tmp_path):
    site, name = serve({"/": html("Home")}), os.fsdecode("お茶".encode("cp932"))
    archive = f"{name}.nitpicker"
    cli("crawl", site.url, "-o", name)
    assert json.loads(cli("crawl", "-U", archive, "--json").stdout)["file"] == archive
    cli("pipeline", "-U", archive, "--plugin", "seo", "--report", f"{name}.html")
    for line in (
        *("history", "changes", "diff /", "analyze --plugin seo", "verify"),
        *(f"report -o {name}.xlsx", f"export --run 1 -o {name}1", "prune --keep 1"),
    ):
        command, *rest = line.split(" ")
        cli(command, archive, *rest)
    assert len(list(tmp_path.glob(f"{name}*"))) == 4


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (
            {"plugins": {"analyze": {"seo": {"maxTitleWidht": 9}}}},
            "'maxTitleWidht'; the nearest is 'maxTitleWidth'",
        ),
        ({"plugins": {"analyse": {}}}, "'analyse'; the nearest is 'analyze'"),
        ({"plugin": {}}, "'plugin'; the nearest is 'plugins'"),
    ],
)
def test_a_misspelt_key_is_named(cli, tmp_path, config, words):
    (tmp_path / ".nitpickerrc.json").write_text(json.dumps(config))
    assert words in cli("analyze", FILE, "--plugin", "seo", code=2).stderr


def test_links_to_400_hosts_with_256_open_files(serve, cli, tmp_path):
    # One proxy of our own stands in for all the hosts. Each of them still gets a connection.
    proxy, links = serve({"*": html("Away")}), [f"http://host{n}.test/" for n in range(400)]
    site = serve({"/": html("Home", "", *links)})
    few_files = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))  # noqa: E731
    env = {"HTTP_PROXY": proxy.url, "NO_PROXY": "127.0.0.1"}
    cli("crawl", site.url, "-o", FILE, "--retry", 0, env=env, preexec_fn=few_files)
    assert [page["status"] for page in Stored(tmp_path / FILE).pages.values()] == [200] * 401


def test_a_wall_exits_1_and_force_saves(site, cli, tmp_path):
    site.routes |= dict.fromkeys(PATHS, Reply(status=403))
    before = (tmp_path / FILE).read_bytes()
    message = cli("crawl", "-U", FILE, code=1).stderr
    assert f"403 Forbidden, such as {site.url}/" in message and "--force" in message
    assert ((tmp_path / FILE).read_bytes(), os.listdir(tmp_path)) == (before, [FILE])
    assert "80 changed" in cli("crawl", "-U", FILE, "--force").stdout


def test_an_update_keeps_the_first_crawls_limit_unless_a_flag_overrides_it(serve, cli):
    site = serve({"*": lambda handler: html("Day", "", f"/{int(handler.path[1:] or 0) + 1}")})
    site.routes |= dict.fromkeys(["/robots.txt", "/sitemap.xml"], Reply(status=404))
    cli("crawl", site.url, "-o", FILE, "--max-pages", 20, "--include", "*")
    for flags, pages in (((), 20), (("--max-pages", 50), 50), ((), 20)):
        site.seen.clear()
        assert f"--max-pages {pages}" in cli("crawl", "-U", FILE, *flags).stderr
        assert len(set(site.paths())) == pages
