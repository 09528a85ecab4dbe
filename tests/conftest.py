import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import gettempdir

import pytest
from filelock import FileLock
from hypothesis import settings

from examples import sample_site
from tests.support.receiver import Receiver
from tests.support.server import Server
from tests.support.wordpress import WordPress

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and our commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

COMMAND = (sys.executable, "-m", "nitpicker")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("NITPICKER_"):
            monkeypatch.delenv(name)
    # Compiling the source anew would double the time of most commands that the tests start.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / f"{tmp_path.name}-cache"))


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and check its exit code."""

    def run(*arguments, code=0, env=None, **options):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
            timeout=180,
            **options,
        )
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
