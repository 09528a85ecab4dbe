"""Each `nitpicker` command in the manual's code blocks, against a small site on loopback."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from distributed import LocalCluster

from nitpicker import AnalysisOptions, create_service
from tests.support.browser import needs_browser
from tests.support.server import Server, html

pytestmark = [pytest.mark.slow, pytest.mark.own_process]

ROOT = Path(__file__).parents[2]
# The first needs certificates and the second an installed package. Both have tests of their own.
ELSEWHERE = ("tls://", "pdf-links")


def commands():
    found = []
    for page in (*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))):
        for block in re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            lines = re.findall(r"^(?:\$ | *)nitpicker (.*)", block.replace("&&", "\n"), re.M)
            found += (
                shlex.join(shlex.split(line.partition(" > ")[0], comments=True)) for line in lines
            )
    return [line for line in dict.fromkeys(found) if not any(word in line for word in ELSEWHERE)]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The site, a folder with every file that the manual names, and a finding's id."""
    folder, service = tmp_path_factory.mktemp("manual"), create_service()
    routes = {"/": html("Home", "", "/about/", "/news/"), "/about/": html("A"), "/news/": html("N")}
    site = Server(routes)
    archive = service.crawl_sync(site.url, folder / "site.nitpicker").path
    site.routes["/about/"] = html("About us")
    service.update_sync(archive)
    service.analyze(archive, AnalysisOptions(plugins=["seo"], cache=False, workers=0))
    for name in ("tea", "old", "new", "live", "stage", "client"):
        shutil.copyfile(archive, folder / f"{name}.nitpicker")
    (folder / "clients").mkdir()
    for name in ("client", "site", "clients/tea"):
        service.init(site.url, folder / f"{name}.toml")
    for name in ("pages.csv", "urls.txt"):
        (folder / name).write_text(f"{site.url}/about/\n")
    (folder / "dist").mkdir()
    (folder / "dist/index.html").write_text(html("Home"))
    yield site, folder, service.findings(archive)[0].id
    site.close()


def interrupt(archive):
    def stop(progress):
        if progress.url:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        create_service().update_sync(archive, on_progress=stop)


@needs_browser
@pytest.mark.parametrize("command", commands())
def test_a_command_of_the_manual_finishes(command, prepared, cli, tmp_path, request):
    site, folder, finding = prepared
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    command = command.replace("blog.example.com", site.external)
    command = re.sub("k3j2h7ab|etdz2it4", finding, command)
    command = command.replace("*.toml", "tea.toml")
    command = re.sub(
        r"(https://)?(staging\.)?example\.com|http://127\.0\.0\.1:8471", site.url, command
    )
    command = re.sub(r"--until \d{4}", "--until 2999", command)
    if output := re.search(r"(?:--output|-o) (\S+)", command):
        for name in (output[1], f"{output[1]}.nitpicker"):
            (tmp_path / name).unlink(missing_ok=True)
    if "--resume" in command:
        interrupt(tmp_path / "site.nitpicker")
        command = command.replace("._nitpicker-NAME", "site.nitpicker")
    if command.startswith("visual client.toml --save"):
        cli("run", "client.toml")  # which takes the pictures
    if "--cluster" in command:
        cluster = LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None)
        request.addfinalizer(cluster.close)
        command = command.replace("tcp://127.0.0.1:8786", cluster.scheduler_address)
    cli(*shlex.split(command))
