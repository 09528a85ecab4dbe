import asyncio
import gc
import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from unittest.mock import patch

import jinja2
import pytest
from filelock import FileLock
from hypothesis import settings

from examples import sample_site
from nitpicker.adapters.reports.html import templates
from nitpicker.entrypoints import cli as command_line
from tests.support.receiver import Receiver
from tests.support.server import Server
from tests.support.wordpress import WordPress

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and our commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

gc.set_threshold(100_000, 20, 100)  # as the command does

COMMAND = (sys.executable, "-m", "nitpicker")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("NITPICKER_"):
            monkeypatch.delenv(name)
    # Compiling the source anew would double the time of most commands that the tests start.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / f"{tmp_path.name}-cache"))


@pytest.fixture(autouse=True, scope="session")
def compiled_templates(tmp_path_factory):
    """Compiling the templates takes longer than the rest of a small site's report."""
    cache = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with patch.object(templates, "Environment", partial(jinja2.Environment, bytecode_cache=cache)):
        yield


def _has_event_loop():
    """An open Playwright keeps one running, and a command could not start its own."""
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False


@pytest.fixture
def cli(request, tmp_path, capfd):
    """Run a command in the test's folder, and check its exit code.

    Starting Python takes most of a small command's time. So a command gets a process only if it
    has `env`, an option of `subprocess.run` or `--debug`, or if the test is marked `own_process`.
    """

    def in_this_process(arguments):
        capfd.readouterr()
        # Outside pytest, a library's warning or traceback is logged to stderr.
        with chdir(tmp_path), patch.object(logging.root, "handlers", []):
            code = command_line.run(arguments)
        return subprocess.CompletedProcess(arguments, code, *capfd.readouterr())

    def in_its_own_process(arguments, env=None, **options):
        return subprocess.run(
            [*COMMAND, *arguments],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
            timeout=180,
            **options,
        )

    def run(*arguments, code=0, **options):
        is_apart = options or "--debug" in arguments or "own_process" in request.keywords
        start = in_its_own_process if is_apart or _has_event_loop() else in_this_process
        done = start(list(map(str, arguments)), **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(routes=None, **options):
            server = Server(routes, **options)
            stack.callback(server.close)
            return server

        yield start


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def sample_edition():
    """`with sample_edition(2):` serves the sample site, whose fixed port tests must share."""

    @contextmanager
    def serving(edition):
        with sample_site.make_server(edition) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield sample_site.INTERNAL
            finally:
                server.shutdown()

    with FileLock(Path(gettempdir(), f"nitpicker-tests-port-{sample_site.PORT}.lock")):
        yield serving


@pytest.fixture(scope="session")
def running_wordpress():
    site = WordPress()
    yield site
    site.do("stop")


@pytest.fixture
def wordpress(running_wordpress):
    running_wordpress.do("reset")
    return running_wordpress
